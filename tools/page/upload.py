"""Opens the chosen pages of files as people have them, as upright RGB pictures without metadata."""

import io
import math
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from tools.errors import InputError

MAX_BYTES = 50 * 1024 * 1024
MAX_PIXELS = 120_000_000
MAX_PAGES = 200

PDF_DPI = 200
PDF_LONGEST_SIDE = (1200, 4000)  # pixels, least and most, whatever size the page claims

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "HEIF")
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*", b"WEBP", b"ftyphei", b"ftypmif")
_DAMAGED = "The file is damaged or incomplete. Save or scan it again."
_LOCKED = "The PDF is password-protected. Save a copy without the password."
_TOO_MANY_PIXELS = f"The picture is larger than the limit of {MAX_PIXELS // 10**6} megapixels."
_pdfium_lock = threading.Lock()  # pdfium is not thread-safe, even across documents
_RANGE = re.compile(r"(\d{1,6})(-(\d{1,6})?)?", re.ASCII)


def open_picture(path: str | Path, page: int = 1) -> Image.Image:
    """That page, counted from 1. The kind of file is told by its content, never by its name."""
    with open_file(path) as file:
        return _render_pdf(file, page) if _is_pdf(file) else decode_raster(file, page)


def count_pages(path: str | Path) -> int:
    with open_file(path) as file:
        if _is_pdf(file):
            with _open_pdf(file) as document:
                return len(document)
        with _open_raster(file, _FORMATS) as image:
            return _count_frames(image)


def count_pixels(path: str | Path, page: int = 1) -> int:
    """Of the picture that `open_picture` would give, without decoding any."""
    with open_file(path) as file:
        if not _is_pdf(file):
            return math.prod(raster_size(file, page))
        with _open_pdf(file) as document:
            _check_page(page, len(document))
            size = document[page - 1].get_size()
            return round(math.prod(size) * _scale(max(size)) ** 2)


def raster_size(file: IO[bytes], page: int = 1, formats: tuple[str, ...] = _FORMATS) -> tuple[int, int]:
    with _open_raster(file, formats) as image:
        _turn_to(image, page)
        return image.size


def _turn_to(image: Image.Image, page: int) -> None:
    _check_page(page, _count_frames(image))
    if page > 1:
        image.seek(page - 1)
    if image.width * image.height > MAX_PIXELS:
        raise InputError(f"{_TOO_MANY_PIXELS} It has {image.width} × {image.height} pixels.")


def decode_raster(file: IO[bytes], page: int = 1, formats: tuple[str, ...] = _FORMATS) -> Image.Image:
    with _open_raster(file, formats) as image:
        _turn_to(image, page)
        image.load()
        picture = _square_pixels(_to_rgb(image), image)
        picture.info = {}
        with suppress(Exception):  # damaged EXIF data is no reason to refuse sound pixels
            picture.getexif()[ExifTags.Base.Orientation] = image.getexif()[ExifTags.Base.Orientation]
            picture = ImageOps.exif_transpose(picture)
    return picture


def open_file(path: str | Path) -> IO[bytes]:
    """An ordinary file that is neither empty nor over the size limit."""
    path = Path(path)
    try:
        if not path.is_file():
            raise InputError(f"{path.name} {'is not a file' if path.exists() else 'does not exist'}.")
        size = path.stat().st_size
        if size == 0:
            raise InputError("The file is empty.")
        if size > MAX_BYTES:
            raise InputError(
                f"The file is too large ({size / 2**20:.1f} MB); the limit is {MAX_BYTES >> 20} MB."
            )
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from error


def _head(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    head = file.read(size)
    file.seek(0)
    return head


def _looks_raster(file: IO[bytes]) -> bool:
    head = _head(file, 16)
    return any(signature in head for signature in _SIGNATURES)


def _is_pdf(file: IO[bytes]) -> bool:
    return b"%PDF-" in _head(file, 1024) and not _looks_raster(file)


def _check_page(page: int, pages: int) -> None:
    if not 1 <= page <= pages:
        raise InputError(f"There is no page {page}: the file has {pages} page{'' if pages == 1 else 's'}.")


@contextmanager
def _open_raster(file: IO[bytes], formats: tuple[str, ...]) -> Iterator[Image.Image]:
    """Reads only the header, and turns whatever a decoder raises into an InputError."""
    if _head(file, 8).endswith(b"ftyp"):
        import pi_heif

        pi_heif.register_heif_opener()
    Image.init()
    # Pillow warns from 89 megapixels; the limit that counts is MAX_PIXELS.
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
    try:
        with Image.open(file, formats=[name for name in formats if name in Image.OPEN]) as image:
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(_TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        unknown = "The file is not a supported picture. Use JPEG, PNG, WebP, GIF, HEIC, TIFF or PDF."
        raise InputError(_DAMAGED if _looks_raster(file) else unknown) from error
    except MemoryError as error:
        raise InputError("There is not enough memory to open this picture. Use a smaller one.") from error
    except Exception as error:  # decoders raise a dozen unrelated types
        raise InputError(_DAMAGED) from error


def _count_frames(image: Image.Image) -> int:
    """Only a TIFF has pages. Further frames elsewhere are animation, depth maps or previews."""
    if image.format != "TIFF":
        return 1
    for index in range(1, MAX_PAGES + 1):
        try:
            image.seek(index)
        except EOFError:
            image.seek(0)
            return index
    raise InputError(f"The file has more than the limit of {MAX_PAGES} pages.")


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        return _eight_bit(image).convert("RGB")
    if image.has_transparency_data:
        return _on_paper(image.convert("RGBA"))
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            if converted := ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB"):
                return converted
    return image.convert("RGB")


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep grey by the depth that it really uses: scanners put 10 or 12 bits in 16."""
    import numpy as np

    values = np.nan_to_num(np.array(image, dtype=np.float32), copy=False, posinf=0, neginf=0)
    clear = values == image.info.get("transparency", np.nan)
    brightest = float(values.max())
    white = next((top for top in (1, 255, 1023, 4095, 16383, 65535) if brightest <= top), brightest)
    values *= 255 / white
    values[clear] = 255
    return Image.fromarray(values.clip(0, 255, out=values).round(out=values).astype(np.uint8))


def _on_paper(image: Image.Image) -> Image.Image:
    """Lay a transparent picture on white, or on black if it is only pale ink, which white would hide."""
    alpha = image.getchannel("A")
    shades = image.convert("L").histogram(alpha.point(lambda level: 255 * (level > 127)))
    pale_ink = not any(shades[:200]) and 0 < sum(shades) < image.width * image.height / 2
    paper = Image.new("RGB", image.size, "black" if pale_ink else "white")
    paper.paste(image, mask=alpha)
    return paper


def _square_pixels(picture: Image.Image, source: Image.Image) -> Image.Image:
    """A fax has half as many rows to the inch as columns, which squashes its text."""
    across, down = map(float, source.info.get("dpi", (0, 0))) if source.format == "TIFF" else (0, 0)
    if not down or not 1.5 < across / down < 2.5:
        return picture
    height = round(picture.height * across / down)
    return picture.resize((picture.width, height)) if picture.width * height <= MAX_PIXELS else picture


@contextmanager
def _open_pdf(file: IO[bytes]) -> Iterator[Any]:
    import pypdfium2 as pdfium

    with _pdfium_lock:
        try:
            with pdfium.PdfDocument(file.read()) as document:
                if len(document) > MAX_PAGES:
                    raise InputError(f"The PDF has {len(document)} pages; the limit is {MAX_PAGES} pages.")
                yield document
        except pdfium.PdfiumError as error:
            is_locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
            raise InputError(_LOCKED if is_locked else _DAMAGED) from error


def _render_pdf(file: IO[bytes], number: int) -> Image.Image:
    with _open_pdf(file) as document:
        _check_page(number, len(document))
        document.init_forms()  # or filled-in form fields stay blank
        page = document[number - 1]
        _check_embedded(page)
        bitmap = page.render(scale=_scale(max(page.get_size())))
        try:
            return bitmap.to_pil().convert("RGB")
        finally:
            bitmap.close()  # here, under the lock, and not whenever the collector gets to it


def _scale(points: float) -> float:
    """Pixels to the point, for a page whose longer side has that many points."""
    if not 0 < points < math.inf:
        raise InputError(_DAMAGED)
    least, most = PDF_LONGEST_SIDE
    return min(max(points * PDF_DPI / 72, least), most - 0.5) / points


def _check_embedded(page: Any) -> None:
    """Drawing a page decodes every picture on it, however small it is shown."""
    import pypdfium2 as pdfium

    pictures = page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE], max_depth=64)
    if sum(math.prod(picture.get_px_size()) for picture in pictures) > MAX_PIXELS:
        raise InputError(
            f"The pictures on a page of the PDF pass the limit of {MAX_PIXELS // 10**6} megapixels."
        )


def pages_chosen(choice: str, count: int) -> list[int]:
    """Of 2, 1-3, "1, 4-6" or all: in the file's order, each once. The file has `count` pages."""
    text = re.sub(r"\s*(?:[-–—]|\.\.|\bto\b)\s*", "-", choice.strip().lower())
    if text == "all":
        return list(range(1, count + 1))
    chosen: set[int] = set()
    for piece in re.split(r"[\s,;]+", text.strip(" ,;")):
        if not (found := _RANGE.fullmatch(piece)):
            raise InputError(f"{choice[:40]!r} names no pages. Write like 2, 1-3, 1,4-6 or all.")
        first = int(found[1])
        last = int(found[3]) if found[3] else max(count, first) if found[2] else first
        if last < first:
            raise InputError(f"The pages {piece} run backwards. Write {last}-{first}.")
        for number in (first, last):
            _check_page(number, count)
        chosen.update(range(first, last + 1))
    return sorted(chosen)


def chosen_from(paths: Sequence[Path], choice: str) -> list[tuple[Path, int]]:
    """The choice holds for each file. Beside longer files, one of a single page is simply taken."""
    chosen, counts = [], []
    try:
        for path in paths:
            counts.append(count_pages(path))
        for path, count in zip(paths, counts, strict=True):
            numbers = [1] if count == 1 < max(counts) else pages_chosen(choice, count)
            chosen += [(path, number) for number in numbers]
    except InputError as error:
        is_named = len(paths) == 1 or path.name in str(error)
        raise InputError(str(error) if is_named else f"{path.name}: {error}") from error
    return chosen
