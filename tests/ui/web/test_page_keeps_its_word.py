"""Masks, regions, corrections and unfinished work, in Chromium. Most tests share one tab, for speed."""

import re
import threading
from contextlib import ExitStack

import pytest
from gradio.context import Context
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect

from agent.store import load_run
from tests.conftest import PageServer, free_port
from tests.page_support import (
    ask,
    button,
    card,
    choose,
    download,
    drag,
    example,
    item,
    open_readings,
    start,
    tab,
    trace,
    upload,
)
from tests.scripted import ScriptedBackend, steps_taken, uses_tools
from tools.page.pixels import from_data_url

pytestmark = pytest.mark.browser

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}
SIZE = (640, 300)
TABLE = [("Time", "08:00", "10:00", "12:00"), ("HR", "76", "82", "91"), ("Temp (C)", "36.7", "37.1", "38.6")]
HR_AT_NOON = (0.77, 0.51, 0.87, 0.64)
FIRST_TWO_HR = (0.3, 0.5, 0.7, 0.65)


class Model(ScriptedBackend):
    """Makes the call that a test sets, then answers with what it observed. Direct says `guess`."""

    call, guess = "crop[HR at 12:00]", "82"

    def __init__(self):
        super().__init__(self.write)
        self.free = threading.Event()
        self.free.set()

    def write(self, request):
        if not uses_tools(request):
            return f"Answer: {self.guess}"
        if steps_taken(request) == 0:
            return f"Action: {self.call}"
        self.free.wait(60)
        return f"Action: finish[{self.guess}]"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, picture = tmp_path_factory.mktemp("sheets"), Image.new("RGB", SIZE, "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(26)
    pen.text((20, 15), "Name: Ada Quill", "black", font)
    pen.text((20, 55), "Note: Ada Quill reports chest pain", "black", font)
    for y, row in enumerate(TABLE):
        for x, text in enumerate(row):
            pen.text((20 + 160 * x, 115 + 45 * y), text, "black", font)
    picture.save(folder / "sheet.png")
    picture.rotate(90, expand=True).save(folder / "sideways.png")
    picture.save(folder / "pages.tiff", save_all=True, append_images=[Image.new("RGB", (60, 40), "white")])
    return folder


@pytest.fixture(scope="module")
def shared(browser, serve_page_for_module):
    model = Model()
    with tab(browser, serve_page_for_module(model), viewport=LAPTOP) as page:
        yield page, model


@pytest.fixture
def model(shared):
    model = shared[1]
    model.call, model.guess, model.requests = Model.call, Model.guess, []
    yield model
    model.free.set()


@pytest.fixture
def page(shared, model):
    return shared[0]


def opened(page, file):
    upload(page, file)
    expect(button(page, "Mask name")).to_be_visible()
    open_readings(page)


def type_over(page, name, text):
    with page.expect_response(lambda response: '"correct"' in (response.request.post_data or "")):
        page.get_by_label(name, exact=True).fill(text)
        page.keyboard.press("Enter")


def reopen(page, file):
    page.set_input_files("#run-file", file)
    expect(page.locator(".run-head")).to_contain_text("Saved run")


def test_a_masked_name_is_nowhere_and_stays_masked_in_an_opened_run(page, model, files):
    opened(page, files / "sheet.png")
    button(page, "Mask name (2 places)").click()
    expect(page.locator(".pairs")).to_contain_text("masked")
    model.call = "crop[Note]"
    ask(page, "What does the note say of Ada Quill?")
    expect(trace(page, "react")).to_contain_text("[masked] reports chest pain")
    saved, exported = (download(page, name, files / name) for name in ("Save this case", "Export a web page"))
    for text in (saved.read_text(), exported.read_text(), page.content(), repr(model.requests)):
        assert not re.search(r"(?i)\bada\b|quill", re.sub(r"base64,[\w+/=]+", "", text))
    picture = from_data_url(load_run(saved).image).convert("L")
    assert [picture.crop(name).getextrema()[1] for name in ((104, 20, 205, 44), (92, 60, 190, 84))] == [0, 0]

    reopen(page, saved)
    expect(page.locator(".image-tools")).to_contain_text("2 regions masked")
    expect(item(page, "Undo the last mask")).to_have_count(0)


def test_a_masked_cell_is_called_masked_and_a_guess_at_it_is_flagged(page, files):
    opened(page, files / "sheet.png")
    choose(page, "Draw a mask")
    drag(page, *HR_AT_NOON)
    expect(page.locator("table .masked")).to_have_count(1)
    ask(page, "What was the HR at 12:00?")
    expect(trace(page, "react").locator(".observation")).to_contain_text("HR at 12:00 is masked.")
    expect(page.locator(".chain .flag", has_text="HR at 12:00 is masked").first).to_be_attached()
    choose(page, "Undo the question")
    choose(page, "Undo the last mask")
    expect(page.get_by_label("HR at 12:00")).to_have_value("91")


def test_answers_are_judged_by_their_own_region_and_keep_it(page, model, files):
    opened(page, files / "sheet.png")
    choose(page, "Ask about a region")
    drag(page, *FIRST_TWO_HR)
    model.call = "row[HR]"
    ask(page, "What was the highest HR?")
    expect(page.locator(".facts")).to_contain_text("Asked about the dashed region")
    expect(page.locator(".card[data-paradigm=react] [data-verdict=in_doubt]")).to_have_count(0)
    choose(page, "Ask about a region")
    drag(page, *HR_AT_NOON)
    expect(page.locator(".facts")).to_contain_text("Asked about an earlier region")
    button(page, "Clear the region").click()
    expect(page.locator(".sheet .focus")).to_have_count(0)


def test_news2_adds_up_and_corrections_are_saved(page, model, files):
    example(page, "NEWS2 on a ward chart")
    expect(page.locator(".question")).to_contain_text("NEWS2")
    card(page, "react").locator(".number").first.click()
    points = page.locator(".chain:visible .points .value")
    expect(points).to_have_count(7)
    assert sum(map(int, points.all_inner_texts())) == 9
    expect(page.locator(".sheet .source:visible rect")).to_have_count(7)

    open_readings(page)
    labels = page.locator(".readings tbody th").all_inner_texts()
    last = [page.locator(".readings tbody tr").nth(at).locator("input").last for at in range(len(labels))]
    names = {field.input_value(): field.get_attribute("aria-label") for field in last}
    oxygen = next(name for name in names.values() if re.search("(?i)oxygen|air", name))
    score = page.locator(".scores li b").last
    for name, text in (
        (names["38.6"], "103 F"),
        (names["38.6"], "38.6"),
        (names["118"], "88"),
        (oxygen, "Air"),
    ):
        type_over(page, name, text)
    expect(score).to_have_text("5 (medium risk)")
    reopen(page, download(page, "Save this case", files / "news2.json"))
    expect(score).to_have_text("5 (medium risk)")
    expect(page.locator(".readings")).to_contain_text("made before the latest correction")

    type_over(page, "Weight", "61 lb")
    model.call = "crop[Weight]"
    ask(page, "What is the weight?")
    expect(trace(page, "react")).to_contain_text("Weight = 61 lb")


def test_work_survives_a_page_turn_an_example_and_a_reload(page, files):
    opened(page, files / "pages.tiff")
    button(page, "Mask name").click()
    type_over(page, "HR at 10:00", "83")
    ask(page, "Which way is the pulse going?")

    def it_is_all_there():
        expect(page.locator(".question")).to_have_text("Which way is the pulse going?")
        expect(page.get_by_label("HR at 10:00")).to_have_value("83")
        expect(page.locator(".image-tools")).to_contain_text("2 regions masked")
        expect(card(page, "direct")).to_contain_text("82")

    for number, height in (("2", "40"), ("1", "300")):
        button(page, f"Page {number}").click()
        expect(page.locator(".sheet")).to_have_attribute("data-height", height)
    it_is_all_there()
    example(page, "Compound interest")
    choose(page, "Back to “Which way")
    it_is_all_there()
    with page.expect_response(lambda response: '"draft"' in (response.request.post_data or "")):
        page.locator("#question").fill("And the temp")
    assert page.evaluate("sessionStorage.fourlens") is None  # so a duplicated tab starts afresh
    page.reload()
    it_is_all_there()
    expect(page.locator("#question")).to_have_value("And the temp")
    page.goto("data:text/html,elsewhere")
    page.go_back()
    it_is_all_there()


def test_a_double_click_runs_and_stop_takes_its_refusal_away(page, model, files):
    opened(page, files / "sheet.png")
    page.locator("#question").fill("Twice?")
    page.locator("#run").dblclick(delay=50)
    expect(page.locator(".card[data-outcome=answered]")).to_have_count(4)

    model.free.clear()
    start(page, "Slowly?")
    expect(trace(page, "react").locator(".observation")).to_be_visible()
    page.locator("#question").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Your question stays in the box")
    example(page, "Compound interest")
    expect(page.get_by_role("alert")).to_contain_text("Press Stop, or let it finish")
    with page.expect_response(lambda response: '"stop"' in (response.request.post_data or "")):
        page.locator("#stop").click()
    model.free.set()
    expect(page.locator(".toast")).to_be_hidden()


def test_a_sideways_photo_is_upright_for_all_and_can_be_rotated(page, model, files):
    opened(page, files / "sideways.png")
    expect(page.locator(".sheet")).to_have_attribute("data-width", "640")
    ask(page, "Upright?")
    choose(page, "Rotate")
    expect(page.locator(".sheet")).to_have_attribute("data-width", "300")
    ask(page, "On its side?")
    seen = [request.messages[0].images[0].size for request in model.requests if not uses_tools(request)]
    assert seen == [SIZE] * 2 + [SIZE[::-1]] * 2


def test_an_upload_is_in_view_on_a_phone_and_a_laptop(page, files):
    for screen in (PHONE, LAPTOP):
        page.set_viewport_size(screen)
        page.evaluate("scrollTo(0, 0)")
        upload(page, files / "pages.tiff")
        for part in (".page-rail", ".suggestions", ".sheet"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.95)


def test_the_keyboard_is_enough(page, files):
    opened(page, files / "sheet.png")
    page.locator(".stage-bar summary").focus()
    draw_a_mask = ("Enter", "Tab", "Tab", "Enter")
    for key in (*draw_a_mask, *["ArrowDown"] * 6, "Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".image-tools")).to_contain_text("1 region masked")
    for key in draw_a_mask:
        page.keyboard.press(key)
    page.get_by_label("Or mask these words").fill("chest pain")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Note", exact=True)).to_have_value("Ada Quill reports [masked]")

    page.locator("#question").fill("By keys?")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".announcer")).to_contain_text(
        re.compile(r"Direct: 82\. (Checked|In doubt)\. Chain of thought: 82\.")
    )
    expect(page.locator("#run")).to_be_focused()
    for key in ("Tab", "Tab", "Enter", "ArrowDown"):  # past Options, to the way to the steps
        page.keyboard.press(key)
    expect(trace(page, "react").locator(".step").nth(1)).to_be_focused()
    page.keyboard.press("ArrowLeft")
    expect(trace(page, "act").locator(".step").nth(1)).to_be_focused()
    assert load_run(download(page, "Save this case", files / "keys.json")).masks[0] == pytest.approx(
        (0.4, 0.52, 0.61, 0.6)
    )


def test_a_chart_question_without_an_image_prompts_for_one(page, model):
    example(page, "Compound interest")
    expect(page.locator(".sheet")).to_have_count(0)
    model.call = "today[]"
    ask(page, "What was the pulse at noon?")
    with page.expect_file_chooser():
        button(page, "Add an image").click()
    ask(page, "What is a normal pulse?")
    expect(page.locator(".card[data-outcome=answered]")).to_have_count(4)
    expect(button(page, "Add an image")).to_have_count(0)


def test_a_broken_stream_and_then_a_restart(browser, files, monkeypatch):
    model, port = Model(), free_port()
    skip_the_silence = "{ const now = Date.now; Date.now = () => now() + 20000 }"
    with ExitStack() as first, ExitStack() as second:
        first_id = Context.id
        with tab(browser, PageServer(first)(model, port=port)) as page:
            opened(page, files / "sheet.png")
            model.free.clear()
            start(page, "Cut off?")
            expect(trace(page, "react").locator(".observation")).to_be_visible()
            page.evaluate("window.stop()")  # aborts the open stream, as a dropped connection does
            page.evaluate(skip_the_silence)
            expect(page.get_by_role("alert")).to_contain_text("connection broke")
            expect(trace(page, "react")).to_contain_text("HR at 12:00 = 91")
            expect(card(page, "react")).to_contain_text("Stopped")
            model.free.set()
            ask(page, "Again?")
            expect(page.locator(".card[data-outcome=answered]")).to_have_count(4)

            first.close()
            choose(page, "Rotate")
            expect(page.get_by_role("alert")).to_contain_text("did not answer")
            monkeypatch.setattr(Context, "id", first_id)  # a new process numbers its components as before
            PageServer(second)(model, port=port)
            choose(page, "Rotate")
            expect(page.get_by_role("alert")).to_contain_text("Fourlens restarted")
            opened(page, files / "sheet.png")
            ask(page, "And now?")
            expect(page.locator(".card[data-outcome=answered]")).to_have_count(4)
