import base64
import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pypdfium2 as pdfium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps, PngImagePlugin

from tools.errors import InputError
from tools.page import upload
from tools.page.box import Box
from tools.page.pixels import data_url, fingerprint, from_data_url, masked
from tools.page.upload import count_pages, decode_raster, open_picture


def drawing(size=(120, 80)):
    """Black on white, and unlike itself however it is turned or mirrored."""
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).rectangle((0, 0, size[0] // 2, size[1] // 4), fill="black")
    return image


def looks_like(picture, clean):
    assert (picture.mode, picture.size, picture.info) == ("RGB", clean.size, {})
    return np.abs(np.array(picture, float) - np.array(clean, float)).mean() < 4


def encoded(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


@pytest.fixture
def file(tmp_path):
    def write(content, name="upload.txt"):  # the extension is wrong on purpose
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


def blank_pdf(pages=1, size=(595, 842)):
    document, buffer = pdfium.PdfDocument.new(), io.BytesIO()
    for _ in range(pages):
        document.new_page(*size)
    document.save(buffer)
    document.close()
    return buffer.getvalue()


def png_claiming(width, height):
    content = encoded(Image.new("1", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("JPEG", "RGB"), ("JPEG", "CMYK"), ("JPEG", "L"), ("PNG", "P"), ("PNG", "1"), ("PNG", "LA")]
    + [("WEBP", "RGB"), ("GIF", "P"), ("TIFF", "CMYK"), ("TIFF", "F"), ("BMP", "RGB")],
)
def test_every_format_reads_like_the_clean_file(file, kind, mode):
    path = file(encoded(drawing().convert(mode), kind))
    assert looks_like(open_picture(path), drawing())
    assert count_pages(path) == 1


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_comes_upright(file, kind, orientation):
    stored = drawing()
    stored.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)  # the turn that undoes it
    stored = ImageOps.exif_transpose(stored)
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = orientation, "A photographer"
    picture = open_picture(file(encoded(stored, kind, exif=exif)))
    assert looks_like(picture, drawing())
    assert not picture.getexif()


@pytest.mark.parametrize("white", [255, 4095, 65535])
@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_deep_grey_keeps_its_shades(file, kind, white):
    clean = drawing().convert("L").point(lambda level: max(level, 60))
    deep = Image.fromarray((np.array(clean) / 255 * white).astype(np.uint16))
    assert looks_like(open_picture(file(encoded(deep, kind))), clean.convert("RGB"))


@pytest.mark.parametrize("ink", ["black", "white"])
def test_ink_on_nothing_stays_visible(file, ink):
    clear = Image.new("RGBA", drawing().size, ink)
    clear.putalpha(ImageOps.invert(drawing().convert("L")))
    expected = drawing() if ink == "black" else ImageOps.invert(drawing())
    assert looks_like(open_picture(file(encoded(clear, "PNG"))), expected)


def test_a_fax_gets_square_pixels(file):
    fax = drawing().resize((120, 40), Image.Resampling.NEAREST)
    assert looks_like(open_picture(file(encoded(fax, "TIFF", dpi=(200, 100)))), drawing())


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_pages_can_be_picked(file, kind):
    pages = [Image.new("RGB", (60, 80), shade) for shade in ("white", "black", "white")]
    path = file(encoded(pages[0], kind, save_all=True, append_images=pages[1:]))
    assert count_pages(path) == 3
    assert [open_picture(path, page).getpixel((30, 30))[0] > 128 for page in (1, 2, 3)] == [True, False, True]
    for page in (0, 4):
        with pytest.raises(InputError, match=f"no page {page}: the file has 3 pages"):
            open_picture(path, page)


def test_an_animation_is_its_first_frame(file):
    path = file(encoded(drawing(), "GIF", save_all=True, append_images=[ImageOps.invert(drawing())]))
    assert count_pages(path) == 1
    assert looks_like(open_picture(path), drawing())


@pytest.mark.parametrize("size", [(14400, 14400), (14400, 3), (20, 10)])
def test_a_pdf_page_of_any_size_renders_within_bounds(file, size):
    assert 1200 <= max(open_picture(file(blank_pdf(size=size))).size) <= 4000


def test_many_threads_may_open_pdfs(file):
    path = file(encoded(drawing(), "PDF"))
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(lambda _: fingerprint(open_picture(path)), range(18)))) == 1


def locked_pdf():
    keys = b"/O<" + b"ab" * 32 + b">/U<" + b"cd" * 32 + b">"
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4" + keys + b">>/Root"
    return blank_pdf().replace(b"/Root", lock)


def many_page_tiff():
    dot = Image.new("1", (1, 1))
    return encoded(dot, "TIFF", save_all=True, append_images=[dot] * 200)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"just words", "not a supported picture"),
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a supported picture"),
        (lambda: encoded(drawing(), "EPS"), "not a supported picture"),
        (lambda: encoded(drawing(), "PNG")[:90], "damaged"),
        (lambda: encoded(drawing(), "JPEG")[:-60], "damaged"),
        (lambda: b"\0\0\0\x18ftypheic" + bytes(40), "damaged"),
        (lambda: blank_pdf()[:60], "damaged"),
        (locked_pdf, "password"),
        (lambda: blank_pdf(201), "200 pages"),
        (many_page_tiff, "200 pages"),
        (lambda: png_claiming(11_000, 11_000), "120 megapixels"),
        (lambda: png_claiming(60_000, 60_000), "120 megapixels"),
    ],
)
def test_a_refusal_names_its_cause(file, make, cause):
    with pytest.raises(InputError, match=cause):
        open_picture(file(make()))


def test_the_size_limit_and_paths_that_are_not_files(file, tmp_path):
    path = file(b"")
    with path.open("wb") as large:
        large.truncate(upload.MAX_BYTES + 1)
    for given_path, cause in [(path, "50 MB"), (tmp_path, "not a file"), (tmp_path / "no", "does not exist")]:
        with pytest.raises(InputError, match=cause):
            open_picture(given_path)
    assert count_pages(file(blank_pdf(200))) == 200


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.sampled_from(["PNG", "JPEG", "GIF", "WEBP"]), st.integers(0, 999), st.binary(min_size=1, max_size=2)
)
def test_a_corrupted_file_opens_or_is_refused(kind, at, noise):
    content = bytearray(encoded(drawing(), kind))
    at %= len(content)
    content[at : at + len(noise)] = noise
    try:
        assert decode_raster(io.BytesIO(content)).mode == "RGB"
    except InputError as refusal:
        assert str(refusal).endswith(".")


def test_the_fingerprint_covers_size_and_every_pixel():
    tall = Image.new("RGB", (10, 600))
    changed = tall.copy()
    changed.putpixel((9, 599), (0, 0, 1))
    assert fingerprint(tall) == fingerprint(tall.copy())
    assert len({fingerprint(image) for image in (tall, changed, Image.new("RGB", (600, 10)))}) == 3


def test_a_mask_covers_every_pixel_it_touches_on_a_copy():
    white = Image.new("RGB", (10, 10), "white")
    for box in (Box(0.19, 0.19, 0.41, 0.41), Box(0.41, 0.41, 0.19, 0.19)):
        assert ImageOps.invert(masked(white, [box])).getbbox() == (1, 1, 5, 5)
    assert white.getcolors() == [(100, (255, 255, 255))]
    with pytest.raises(InputError, match="mask"):
        masked(white, [Box(0, 0, float("nan"), 1)])


def test_a_data_url_holds_the_pixels_and_nothing_else():
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", "Somebody")
    source = Image.open(io.BytesIO(encoded(drawing(), "PNG", pnginfo=text, icc_profile=b"Somebody")))
    url = data_url(source)
    assert Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).info == {}
    assert fingerprint(from_data_url(url)) == fingerprint(drawing())


def test_a_large_photo_is_saved_as_a_smaller_jpeg():
    photo = Image.fromarray(np.random.default_rng(0).integers(0, 255, (300, 3000, 3), dtype=np.uint8))
    photo.info["comment"] = b"Somebody"
    url = data_url(photo)
    assert url.startswith("data:image/jpeg;")
    assert b"Somebody" not in base64.b64decode(url.partition(",")[2])
    assert from_data_url(url).size == (2000, 200)


def test_the_pictures_inside_a_pdf_are_counted(file):
    scan = encoded(drawing(), "PDF").replace(b"/Width 120\n/Height 80", b"/Width 20000/Height 9000")
    with pytest.raises(InputError, match="pictures on a page of the PDF"):
        open_picture(file(scan))
