"""A whole case in Chromium: a two-page PDF, a thread, a what-if, and every way of coming back to them."""

import re

import pytest
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect

from tests.page_support import (
    ask,
    button,
    card,
    choose,
    download,
    open_readings,
    serious_violations,
    tab,
    trace,
    upload,
)
from tests.scripted import ScriptedBackend, steps_taken, uses_tools

pytestmark = pytest.mark.browser

QUESTIONS = ["What was the HR at 08:00?", "And at 14:00?", "How much of a rise is that?"]
SHEETS = [
    ("Name: Ada Quill", ("Time", "08:00", "10:00"), ("HR", "76", "82"), ("Temp (C)", "36.7", "37.1")),
    (
        "Note: Ada Quill is restless",
        ("Time", "12:00", "14:00"),
        ("HR", "91", "104"),
        ("Temp (C)", "37.6", "38.1"),
    ),
]


def follow_on(request):
    """Answers a follow-up from the earlier turns in its prompt, and says whatever it last observed."""
    opening = request.messages[0].text
    if not uses_tools(request):
        return f"Answer: {len(request.messages[0].images)} pages"
    if steps_taken(request):
        seen = re.findall(r"= (\d+)", request.messages[-1].text)[-1]
        return f"Thought: That is it.\nAction: finish[{seen}]"
    asked, said = opening.rpartition("Question: ")[2], re.findall(r"You answered: (\d+)", opening)
    if "rise" in asked:
        return f"Thought: I have both.\nAction: calc[{said[1]} - {said[0]}]"
    label = re.search(r"What was the (\w+) at", opening)[1]
    return f"Thought: I need that cell.\nAction: crop[{label} at {re.search('[0-9:]{5}', asked)[0]}]"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, pages, font = tmp_path_factory.mktemp("case"), [], ImageFont.load_default(26)
    for heading, *table in SHEETS:
        pages.append(Image.new("RGB", (600, 230), "white"))
        pen = ImageDraw.Draw(pages[-1])
        pen.text((20, 15), heading, "black", font)
        for y, row in enumerate(table):
            for x, text in enumerate(row):
                pen.text((20 + 190 * x, 80 + 45 * y), text, "black", font)
    pages[0].save(folder / "ward.pdf", save_all=True, append_images=pages[1:], resolution=100)
    blank = Image.new("RGB", (60, 40), "white")
    blank.save(folder / "blank.png")
    blank.save(folder / "long.tiff", save_all=True, append_images=[blank] * 24)
    (folder / "notes.png").write_text("no picture")
    return folder


@pytest.fixture(scope="module")
def page(browser, serve_page_for_module):
    with tab(browser, serve_page_for_module(ScriptedBackend(follow_on))) as page:
        yield page


def open_page_is(page, number):
    expect(page.locator(".sheet")).to_have_attribute("data-page", str(number))
    expect(page.locator(".panel:visible h2")).to_have_text(f"Page {number}")


def the_whole_case_is_there(page):
    expect(page.locator(".turn .asked > span")).to_have_text(QUESTIONS)
    open_readings(page)
    expect(page.locator(".turn [data-hue=react] > span")).to_contain_text(["76", "104", "28"])
    button(page.locator(".thread"), QUESTIONS[1]).click()
    button(page, "What if 1: ReAct, step 1’s observation").click()
    expect(page.locator(".card .answer-text")).to_have_text(["104", "140"])
    expect(page.locator(".facts")).to_contain_text("2 masks")
    button(page, "Page 1").first.click()
    open_page_is(page, 1)
    page.locator(".step .action").first.click()
    open_page_is(page, 2)
    expect(page.locator(".panel:visible")).to_contain_text("was 91")


def test_a_thread_on_two_pages_with_a_what_if_comes_back_whole(browser, page, files):
    upload(page, files / "ward.pdf")
    button(page, "Mask name (2 pages)").click()
    button(page, "Page 2").click()
    open_readings(page)
    page.get_by_label("HR at 12:00").fill("93")
    button(page, "Page 1").click()
    open_page_is(page, 1)
    for question in QUESTIONS:
        ask(page, question)
        expect(page.locator("#question")).to_have_value("")
    expect(card(page, "direct")).to_contain_text("2 pages")

    button(card(page, "react"), "28").click()
    expect(page.locator(".chain:visible")).to_contain_text("From its answer to question 2")
    for number in (2, 1):
        button(page.locator(".chain:visible"), f"Page {number}").click()
        open_page_is(page, number)
        expect(page.locator(".sheet .source:visible rect")).to_have_count(1)

    button(page.locator(".thread"), QUESTIONS[1]).click()
    open_page_is(page, 2)
    button(trace(page, "react"), "What if").first.click()
    expect(page.get_by_label("What it says instead")).to_have_value("Page 2: HR at 14:00 = 104")
    page.keyboard.press("Control+A")
    page.keyboard.type("HR at 14:00 = 140\n")
    expect(page.locator(".card[data-branch]")).to_contain_text("Differs from the original")
    expect(page.locator("#fourlens")).to_have_attribute("data-state", "finished")
    assert serious_violations(page) == []

    page.reload()
    the_whole_case_is_there(page)
    saved = download(page, "Save this case", files / "case.json")
    exported = download(page, "Export a web page", files / "case.html")
    assert not re.search(
        "(?i)quill", re.sub(r"base64,[\w+/=]+", "", saved.read_text() + exported.read_text())
    )
    choose(page, "New case")
    expect(page.locator(".turn, .leaf")).to_have_count(0)
    page.set_input_files("#run-file", saved)
    the_whole_case_is_there(page)

    with tab(browser, exported.as_uri(), offline=True, viewport={"width": 375, "height": 740}) as export:
        the_whole_case_is_there(export)
        assert export.evaluate("document.documentElement.scrollWidth") <= 375
        choose(export, "Present")
        for keys, number in (("4", 1), ("n4", 2)):
            export.keyboard.type(keys)
            expect(export.locator(".sheet")).to_have_attribute("data-page", str(number))


def test_several_files_make_one_case_of_twenty_pages_at_most(page, files):
    page.set_input_files("#image-file", [files / name for name in ("blank.png", "notes.png", "blank.png")])
    expect(page.get_by_role("alert")).to_contain_text("notes.png: The file is not a supported picture")
    expect(page.locator(".page-rail button")).to_have_count(2)

    page.set_input_files("#more-files", files / "long.tiff")
    expect(page.get_by_role("dialog")).to_contain_text(
        "25 pages. A case holds 20 at most and has room for 18"
    )
    page.keyboard.type("8-25\n")
    expect(page.locator(".page-rail button")).to_have_count(20)
    page.set_input_files("#more-files", files / "blank.png")
    expect(page.get_by_role("alert")).to_contain_text("this one is full")
    choose(page, "Remove this page")
    expect(page.locator(".page-rail button")).to_have_count(19)
