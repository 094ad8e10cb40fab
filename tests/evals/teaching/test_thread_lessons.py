"""Lessons on follow-ups and on two pages, written on pages that need no text recognition."""

import re
from random import Random

import pytest
from PIL import Image

from agent.protocols.taught import grammar
from evals.sheets.sheet import Row
from evals.teaching.kinds.follow_ups import MOVES
from evals.teaching.lessons import Author
from evals.teaching.pages.document import Document, Drawing
from evals.teaching.pages.pairs import as_one
from evals.teaching.threads import follow_up
from tests.two_pages import sheet
from tools.toolbox import NAMES

SIGNS = {"hr": "HR", "rr": "RR", "temp": "Temp"}


def document(number, hours, *readings):
    rows = dict(zip(("HR bpm", "RR /min", "Temp °C"), readings, strict=True))
    page = sheet(" ".join(f"{hour:02}:00" for hour in hours), rows).numbered(number)
    drawing = Drawing(
        "sheet",
        Image.new("RGB", (400, 400)),
        [Row(sign, "", "", []) for sign in SIGNS],
        [60 * hour for hour in hours],
    )
    return Document(drawing, page, {sign: page.row(label) for sign, label in SIGNS.items()})


@pytest.fixture(scope="module")
def lessons():
    first = document(1, (8, 10, 12), "76 82 91", "14 15 17", "36.7 37.0 37.4")
    both = as_one([first, document(2, (14, 16, 18), "104 118 110", "21 24 22", "38.1 38.6 38.3")])
    author, rng = Author(""), Random(3)
    return [follow_up(author, both, rng) for _ in range(40)]


def test_a_follow_up_is_taught_four_ways_after_each_paradigms_own_turns(lessons):
    assert len({lesson.kind for lesson in lessons}) > len(MOVES) / 2
    for lesson in lessons:
        for name, messages, _ in lesson.conversations():
            acts = "act" in name
            assert f"Said: {lesson.before[-1].unaided}\nQuestion: " in messages[0].text
            assert ("\nDid: " in messages[0].text) == acts and len(messages[0].images) == 2 * (not acts)
            form = grammar(thinks=name in ("cot", "react"), tools=NAMES if acts else None)
            assert all(re.fullmatch(form, f" {m.text}") for m in messages if m.role == "assistant")


def test_a_sum_on_earlier_answers_uses_only_numbers_that_its_prompt_holds(lessons):
    sums = [lesson for lesson in lessons if lesson.kind == "of_both"]
    assert sums
    for lesson in sums:
        said = " ".join(turn.unaided for turn in lesson.before[-3:])
        assert set(re.findall(r"[\d.]+", lesson.steps[0].argument)) <= {"100", *re.findall(r"[\d.]+", said)}
