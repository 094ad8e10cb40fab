from random import Random

import pytest
from PIL import Image, ImageDraw, ImageFont

from evals.cases import read_cases
from evals.scoring.rules import is_correct
from sample_images import FOLDER
from synth import paper
from synth.photo import photograph
from synth.samples.__main__ import draw_samples
from tools.page.box import Box
from ui.samples import load_samples


@pytest.mark.parametrize(("tilt", "quarter_turns"), [(7, 0), (-5, 1), (2, 3)])
def test_a_box_follows_its_mark_into_the_photo(tilt, quarter_turns):
    page = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(page).rectangle((320, 30, 360, 60), fill="blue")
    photo, move = photograph(page, Random(1), tilt, quarter_turns)
    red, _, blue = photo.split()
    mark = Image.composite(
        blue.point(lambda v: 255 * (v > 125)), Image.new("L", photo.size), red.point(lambda v: 255 * (v < 50))
    )
    assert move(Box(0.8, 0.1, 0.9, 0.2)).pixels(photo.size) == pytest.approx(mark.getbbox(), abs=3)


def test_a_machine_without_fonts_prints_every_sign(monkeypatch):
    monkeypatch.setitem(paper.TYPEFACES, "absent", (("no-such-font",) * 3,))
    face = paper.font("absent", 30)
    assert face.getname() == ImageFont.load_default(30).getname()
    missing_glyph = bytes(face.getmask("\uffff"))
    assert all(bytes(face.getmask(paper.printable(sign, face))) != missing_glyph for sign in "°–µ'\"")


def test_the_samples_are_whole_and_small():
    samples = load_samples()
    pictures = {sample.image for sample in samples if sample.image}
    assert [sample.id for sample in samples[:2]] == ["icu-bmi", "icu-review"]
    assert len(pictures) >= 6 and all(picture.stat().st_size < 300_000 for picture in pictures)
    assert all(sample.title and is_correct(sample.case.answer, sample.case) for sample in samples)


def test_the_script_draws_the_samples_that_ship(tmp_path):
    draw_samples(tmp_path)
    for drawn, shipped in zip(
        *(read_cases(at / "cases.jsonl").cases for at in (tmp_path, FOLDER)), strict=True
    ):
        centres = [[edge for box in case.boxes for edge in (box.x, box.y)] for case in (drawn, shipped)]
        assert centres[0] == pytest.approx(
            centres[1], abs=0.05
        )  # they move a little with the machine's fonts
    assert all((tmp_path / sample.image.name).exists() for sample in load_samples() if sample.image)
