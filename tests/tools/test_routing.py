"""Tools on a case of several pages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.two_pages import EVENING, MORNING, case_of, sheet
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import UNSURE, Line, Page
from tools.page.together import stacked, together, unstacked
from tools.page.upload import pages_chosen
from tools.routing import reaching_every_page
from tools.tool import Context, NumberedPage
from tools.toolbox import get_tool

NEXT_DAY = sheet("08:00 10:00 12:00", {"HR bpm": "120 99 88"}, Name="Alex Sample", Weight="90 | kg")
STRANGER = sheet("14:00 16:00 18:00", {"HR bpm": "60 61 62"}, Name="Kim Testcase")


def tools_on(*pages, **options):
    sheets = tuple(NumberedPage(one.number, one.original, one.page) for one in case_of(*pages).pages)
    whole = together({one.number: one.page for one in sheets})
    context = Context(image=sheets[0].image, read_page=lambda: whole, sheets=sheets, terse=True, **options)
    return lambda name, argument: reaching_every_page(get_tool(name))(argument, context)


@pytest.mark.parametrize(
    ("argument", "text", "page"),
    [
        ("HR at 10:00", "Page 1: HR at 10:00 = 82 bpm", 1),
        ("heart rate at 2 pm", "Page 2: Pulse at 14:00 = 104 bpm", 2),
        ("HR at last", "Page 2: Pulse at 18:00 = 110 bpm", 2),
        ("HR at first", "Page 1: HR at 08:00 = 76 bpm", 1),
        ("HR at last on page 1", "Page 1: HR at 12:00 = 91 bpm", 1),
        ("page 2, RR at first", "Page 2: RR at 14:00 = 21 /min", 2),
        ("Height on the last page", "Page 2: Height = 178 cm", 2),
        ("Height", "Page 2: Height = 178 cm", 2),
        ("Name", "Page 1: Name = Alex Sample", 1),
    ],
)
def test_a_value_is_found_on_its_page(argument, text, page):
    result = tools_on(MORNING, EVENING)("crop", argument)
    assert (result.text, result.pages, result.doubt) == (text, [page], None)
    assert result.regions == [result.cells[0].box] and result.regions[0].bottom <= 1


def test_a_row_runs_on_overleaf_under_another_name():
    use = tools_on(MORNING, EVENING)
    row = use("row", "pulse")
    assert row.text.startswith("Pages 1, 2: x = HR: first 76, last 110 bpm") and row.pages == [1, 2]
    top = use("calc", "max(x)")
    assert top.text == "= 118 bpm at 16:00"
    assert (2, EVENING.row("Pulse")[1].box) in zip(top.pages, top.regions, strict=True)
    assert [cell.text for cell in use("row", "HR from 12:00 to 16:00").cells] == ["91", "104", "118"]
    assert use("row", "HR last 4 h").text.startswith("Page 2: ")


def test_a_repeated_column_or_page_counts_once():
    carried_over = sheet("12:00 14:00", {"HR bpm": "91 104"})
    assert [cell.text for cell in tools_on(MORNING, carried_over)("row", "HR").cells] == [
        "76",
        "82",
        "91",
        "104",
    ]
    assert len(tools_on(MORNING, MORNING)("row", "HR").cells) == 3


def test_a_second_day_joins_the_row_and_its_times_name_their_page():
    use = tools_on(MORNING, NEXT_DAY)
    assert len(use("row", "HR").cells) == 6
    assert use("calc", "max(x)").text == "= 120 bpm at 08:00 (page 2)"
    assert use("crop", "RR at 08:00 (page 1)").value == 14


@pytest.mark.parametrize(
    ("second", "tool", "argument", "both"),
    [
        (NEXT_DAY, "crop", "HR at 08:00", ("76", "120")),
        (NEXT_DAY, "crop", "Weight", ("92", "90")),
        (STRANGER, "row", "HR", ("x = HR: first 76", "y = HR: first 60")),
        (STRANGER, "crop", "HR at last", ("91", "62")),
        (EVENING, "row", "Temp", ("°C", "°F")),
    ],
)
def test_pages_that_differ_are_listed_and_never_mixed(second, tool, argument, both):
    result = tools_on(MORNING, second)(tool, argument)
    opening, one, other = result.text.split(" Page ")
    assert opening == "Several pages fit." and both[0] in one and both[1] in other
    assert result.value is None and result.doubt and set(result.pages) == {1, 2}


def test_a_row_is_in_doubt_if_another_page_was_poorly_read():
    blurred = EVENING.model_copy(
        update={"cells": [cell.model_copy(update={"doubt": UNSURE}) for cell in EVENING.row("RR")]}
    )
    assert "Page 2" in tools_on(MORNING, blurred)("row", "HR").doubt


def test_a_search_is_held_against_pages_outside_the_drawn_region():
    box = Box(0.1, 0.1, 0.6, 0.15)
    named = Page(lines=[Line(text="Name: Alex Sample", box=box)])
    context = Context(image=case_of(MORNING).pages[0].original, whole_case=named, wiki_url="unused")
    assert get_tool("search")("Alex Sample", context).text.startswith("Not sent")


def test_what_no_page_has_is_refused():
    use = tools_on(MORNING, EVENING)
    assert use("crop", "HR at 03:00").text == "HR at 03:00 is not recorded on these pages."
    assert use("crop", "Weight on page 3").text == "There is no such page. Pages: 1, 2."
    assert not use("crop", "Weight on page 2").ok


def test_news2_finds_its_time_and_typed_values_name_no_page():
    use = tools_on(MORNING, EVENING)
    assert use("news2", "10:00").text.startswith("Page 1: NEWS2 at 10:00")
    assert use("news2", "last").text.startswith("Page 2: NEWS2 at 18:00")
    assert use("news2", "hr=135").text.startswith("NEWS2 = ")


def test_the_model_looks_only_at_the_page_that_is_named():
    seen = []
    use = tools_on(MORNING, EVENING, look=lambda image, prompt: seen.append(image) or "a chart")
    assert use("describe", "page 2").pages == [2]
    assert [image.getpixel((0, 0)) for image in seen] == [(255, 255, 254)]


@settings(derandomize=True, database=None)
@given(st.integers(1, 220), st.lists(st.integers(0, 10_000), min_size=4, max_size=4))
def test_a_stacked_box_comes_back(number, edges):
    box = Box(*(edge / 10_000 for edge in edges))
    assert unstacked(stacked(box, number)) == (number, box)


@pytest.mark.parametrize(
    ("choice", "pages"),
    [
        ("2", [2]),
        ("1-3", [1, 2, 3]),
        (" ALL ", [1, 2, 3, 4, 5]),
        ("4–5, 1", [1, 4, 5]),
        ("2 to 3;3", [2, 3]),
        ("4-", [4, 5]),
    ],
)
def test_pages_are_chosen_as_people_write_them(choice, pages):
    assert pages_chosen(choice, 5) == pages


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("", "names no pages"),
        ("x", "names no pages"),
        ("3-1", "backwards"),
        ("0", "no page 0"),
        ("1-999999", "has 5 pages"),
    ],
)
def test_a_bad_choice_of_pages_says_why(choice, message):
    with pytest.raises(InputError, match=message):
        pages_chosen(choice, 5)


@settings(derandomize=True, database=None)
@given(st.text("0123456789-–,; al.٣", max_size=12))
def test_any_choice_gives_real_pages_or_a_refusal(choice):
    try:
        pages = pages_chosen(choice, 5)
    except InputError:
        return
    assert pages and pages == sorted(set(pages) & {1, 2, 3, 4, 5})
