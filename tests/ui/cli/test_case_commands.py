"""The command line on a case of several pages and turns."""

import json

import pytest
from PIL import Image

from agent.store import load_run
from tests.scripted import playing
from tests.two_pages import EVENING, MORNING


@pytest.fixture
def pages(monkeypatch, tmp_path):
    """notes.tiff has two pages, which are told apart by their shape."""

    def read(image):
        return MORNING if image.width > image.height else EVENING

    for place in ("agent.comparison.read_page", "ui.cli.tool.read_page"):
        monkeypatch.setattr(place, read)
    wide, tall = Image.new("RGB", (90, 60), "white"), Image.new("RGB", (60, 90), "white")
    wide.save(tmp_path / "notes.tiff", save_all=True, append_images=[tall])
    wide.save(tmp_path / "long.tiff", save_all=True, append_images=[tall] * 20)
    tall.save(tmp_path / "more.png")


def test_a_thread_on_several_files_is_continued_and_branched(fourlens, pages):
    fourlens.backend = playing("Action: crop[HR at 14:00]", "Action: finish[104]")
    files = ("--image", "notes.tiff", "--image", "more.png", "--pages", "1-2")
    status, out, _ = fourlens("ask", "HR at 14:00?", *files, "--out", "1.json")
    assert status == 0 and "Pages 1, 2, 3" in out and "] on page 2" in out
    fourlens.backend = playing("Action: calc[104 * 2]", "Action: finish[208, from 104]")
    status, out, _ = fourlens(
        "ask", "Double that.", "--after", "1.json", "--image", "more.png", "--out", "2.json"
    )
    assert status == 0 and "page 2, carried from question 1" in out
    assert [page.page_number for page in load_run("2.json").pages] == [1, 2, 3, 4]
    edit = ("branch", "2.json", "--paradigm", "react", "--step", 1, "--observation", "= 9", "--json")
    last, first = (json.loads(fourlens(*edit, *turn)[1]) for turn in ((), ("--turn", 1)))
    assert (last["question"], len(last["earlier"]), list(last["traces"])) == ("Double that.", 1, ["react"])
    assert (first["question"], len(first["more_pages"])) == ("HR at 14:00?", 2)


def test_a_tool_reaches_all_pages_and_unused_ones_are_mentioned(fourlens, pages):
    found = json.loads(
        fourlens("tool", "crop", "RR at 16:00", "--image", "notes.tiff", "--pages", "all", "--json")[1]
    )
    assert (found["value"], found["pages"], fourlens.loads) == (24, [2], [])
    assert "Only page 1 of the 2" in fourlens("tool", "crop", "Weight", "--image", "notes.tiff")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--image long.tiff --pages all", "20 pages at most"),
        ("--image more.png " * 21, "20 pages at most"),
        ("--image long.tiff --image notes.tiff --pages 3", "notes.tiff: There is no page 3"),
        ("--image notes.tiff --page 2 --pages 1", "not both"),
        ("--pages all", "--pages needs --image"),
        ("--after more.png", "not a saved Fourlens run"),
    ],
)
def test_a_bad_case_is_refused_before_the_model_loads(fourlens, pages, arguments, message):
    status, _, errors = fourlens("ask", "HR?", *arguments.split())
    assert status == 2 and message in errors and not fourlens.loads
