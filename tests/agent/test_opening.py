"""Choosing a file's pages, and the limits of a case."""

import random

import pytest
from PIL import Image

from agent import opening
from agent.case import Case
from agent.opening import TooManyPages, page_numbers, with_file
from tools.errors import InputError


@pytest.fixture
def tiff(tmp_path):
    pages = [Image.new("RGB", (10 + number, 10), "white") for number in range(1, 26)]
    pages[0].save(tmp_path / "scan.tiff", save_all=True, append_images=pages[1:])
    return tmp_path / "scan.tiff"


@pytest.mark.parametrize("typed", ["1-3,7", " 7, 1 – 3 ", "1 to 3; 7", "1 2 3 7", "3-1, 2, 7,"])
def test_pages_as_people_type_them(typed):
    assert page_numbers(typed, 9) == [1, 2, 3, 7]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "as in 2"),
        ("two", "as in 2"),
        ("1-", "as in 2"),
        ("0", "no page 0"),
        ("2-999999999", "has 9 pages"),
    ],
)
def test_a_bad_choice_names_its_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        page_numbers(typed, 9)


def test_any_text_gives_pages_of_the_file_or_a_refusal():
    luck, understood = random.Random(1), 0
    for _ in range(2000):
        try:
            numbers = page_numbers("".join(luck.choices("0123349 ,-–to٣²", k=luck.randrange(7))), 30)
        except InputError:
            continue
        understood += 1
        assert numbers and numbers == sorted(set(numbers) & set(range(1, 31)))
    assert understood > 100


def test_chosen_pages_keep_their_numbers_and_a_second_file_follows_on(tiff):
    case = with_file(with_file(Case(), tiff, "3, 5"), tiff, "1")
    assert [(page.number, page.original.width) for page in case.pages] == [(3, 13), (5, 15), (6, 11)]


def test_too_many_pages_are_refused_before_any_is_drawn(tiff, monkeypatch):
    nearly_full, full = with_file(Case(), tiff, "1-18"), with_file(Case(), tiff, "1-20")
    monkeypatch.setattr(opening, "open_picture", None)
    with pytest.raises(TooManyPages, match=r"That is 25 pages\. A case holds 20 at most\."):
        with_file(Case(), tiff)
    with pytest.raises(TooManyPages, match="room for 2 more"):
        with_file(nearly_full, tiff, "1-3")
    with pytest.raises(InputError, match="is full"):
        with_file(full, tiff, "1")


def test_too_many_pixels_are_refused(tiff, monkeypatch):
    monkeypatch.setattr(opening, "MOST_PIXELS", 300)
    with pytest.raises(InputError, match="megapixels"):
        with_file(Case(), tiff, "1-3")
