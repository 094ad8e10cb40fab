"""The page in Chromium, on a scripted model with the real loop, tools and text recognition."""

import base64
import json
import re
import threading

import pytest
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect

from agent.backends.download import Progress
from agent.store import load_run
from tests.conftest import wait_until
from tests.page_support import (
    SHEET,
    ask,
    button,
    card,
    choose,
    download,
    drag,
    item,
    open_readings,
    serious_violations,
    start,
    tab,
    trace,
    upload,
)
from tests.scripted import ScriptedBackend, playing
from tools.page.pixels import from_data_url

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=window.hit=1> ${window.hit=2} {{value}} </script><b id=hit>"


def view_width(page):
    return float(page.locator(".sheet").get_attribute("viewBox").split()[2])


def trace_a_number(page):
    button(card(page, "react"), "29.0").click()
    chain = page.locator(".chain:visible")
    for words in ("Calculated", "Read in a crop", "178", "92", "not that it is the right one"):
        expect(chain).to_contain_text(words)
    expect(page.locator(".sheet .source:visible rect")).to_have_count(2)
    assert trace(page, "react").locator(".step[data-lit]").count() >= 3
    page.keyboard.press("Escape")
    expect(chain).to_have_count(0)


def step_by_keyboard(page):
    choose(page, "Present")
    expect(page.locator(".answer-text:visible, .verdict:visible, .finish:visible")).to_have_count(0)
    page.keyboard.press("4")
    expect(page.locator(".step:visible")).to_contain_text("crop[Height]")
    assert view_width(page) < 1280
    page.keyboard.press("PageDown")
    expect(page.locator(".step:visible")).to_contain_text("crop[Weight]")
    expect(page.locator(".sheet .box:visible")).to_have_count(2)
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".sheet .box:visible")).to_have_count(1)
    for _ in range(4):
        expect(card(page, "react").locator(".answer-text")).to_be_hidden()
        page.keyboard.press("ArrowRight")
    expect(card(page, "react").locator(".answer-text")).to_be_visible()
    expect(card(page, "direct").locator(".answer-text")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(card(page, "direct").locator(".answer-text")).to_be_visible()


def test_the_whole_walkthrough(browser, url, tmp_path):
    with tab(browser, url) as page:
        upload(page)
        ask(page)
        expect(card(page, "react")).to_contain_text("✓ Right")
        expect(card(page, "direct")).to_contain_text("✗ Wrong")
        expect(trace(page, "act")).to_contain_text("Retry 1")

        boxes = page.locator(".sheet .box:visible")
        expect(boxes).to_have_text(["1", "2"])
        boxes.last.locator("rect").first.hover()
        expect(page.locator(".step[data-lit]")).to_contain_text("crop[Weight]")
        trace(page, "react").locator(".step").first.hover()
        expect(page.locator(".box[data-lit]")).to_have_text("1")
        trace(page, "act").locator(".boxed").click()
        page.keyboard.press("Escape")
        expect(boxes).to_have_text(["3"])  # its step's number, after two steps that read nothing

        trace_a_number(page)
        step_by_keyboard(page)

        choose(page, "Lecturer’s view")
        trace(page, "react").get_by_text("Exact prompt and reply").first.click()
        expect(trace(page, "react").locator("pre").first).to_contain_text("patient's BMI")
        expect(trace(page, "react").get_by_text("Trajectory p")).to_be_visible()

        expect(page.locator(".scores")).to_be_hidden()
        open_readings(page)
        last_score = page.locator(".scores li").last
        expect(last_score).to_contain_text("at least 2")
        for name, text in (("HR at 14:00", "135"), ("Weight", "82")):
            page.get_by_label(name, exact=True).fill(text)
            page.keyboard.press("Enter")
        expect(last_score).to_contain_text("at least 4")
        expect(page.locator(".readings")).to_contain_text("was 92")
        ask(page)
        expect(trace(page, "react")).to_contain_text("Weight = 82")
        expect(trace(page, "react")).to_contain_text("corrected by hand")
        expect(page.locator(".verdict")).to_have_count(0)  # the known answer is for the sheet as printed

        page.get_by_label("Weight", exact=True).fill("92")
        ask(page)
        exported = download(page, "Export a web page", tmp_path / "run.html")
        saved = download(page, "Save this case", tmp_path / "run.json")
        choose(page, "Remove this page")
        expect(page.locator(".sheet")).to_have_count(0)
        page.set_input_files("#run-file", saved)
        expect(page.locator(".run-head")).to_contain_text("Saved run")
        expect(card(page, "react")).to_contain_text("29.0")

    with tab(browser, exported.as_uri(), offline=True) as page:
        expect(page.locator(".readings")).to_contain_text("was 104")
        trace_a_number(page)
        step_by_keyboard(page)
        assert serious_violations(page) == []
        page.emulate_media(media="print")
        expect(page.locator(".sheet .box:visible")).to_have_count(2)
        expect(page.locator(".run-tools")).to_be_hidden()
        expect(page.locator(".step:visible")).to_have_count(page.locator(".step").count())


def test_it_is_accessible_in_both_themes_and_fits_a_phone(browser, url):
    with tab(browser, url) as page:
        upload(page)
        ask(page)
        button(card(page, "react"), "29.0").click()
        choose(page, "Lecturer’s view")
        assert serious_violations(page) == []
        choose(page, "Switch light and dark")
        page.set_viewport_size({"width": 375, "height": 740})
        assert serious_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        choose(page, "Present")
        page.keyboard.press("4")
        assert serious_violations(page) == []
        button(page, "Exit").click()
        button(page, "Results").click()
        assert serious_violations(page) == []
        choose(page, "Privacy")
        assert serious_violations(page) == []
        expect(page.get_by_role("region", name="Privacy")).to_contain_text("The model runs on this computer")


def test_markup_stays_text(browser, serve_page, tmp_path):
    picture = Image.new("RGB", (1100, 200), "white")
    font = ImageFont.load_default(40)
    ImageDraw.Draw(picture).text((30, 70), "Note: <u>urgent</u> ${window.hit=3}", "black", font)
    picture.save(tmp_path / "note.png")
    reply = f"Thought: {MARKUP}\nAction: "
    model = playing(f"{reply}crop[Note]", f"{reply}finish[{MARKUP}]", answer=f"Answer: {MARKUP}")

    def check(page):
        expect(page.locator(".question")).to_have_text(MARKUP)
        expect(card(page, "react")).to_contain_text("${window.hit=2} {{value}}")
        expect(trace(page, "react").locator(".observation")).to_contain_text("<u>urgent")
        assert page.locator("#hit, #fourlens u, img[src=x]").count() == 0
        assert page.evaluate("window.hit") is None

    with tab(browser, serve_page(model)) as page:
        upload(page, tmp_path / "note.png")
        ask(page, MARKUP)
        check(page)
        run = json.loads(download(page, "Save this case", tmp_path / "run.json").read_text())
        run["traces"][f'">{MARKUP}'] = run["traces"]["act"]
        (tmp_path / "run.json").write_text(json.dumps(run | {"model": MARKUP, "created": MARKUP}))
        page.set_input_files("#run-file", tmp_path / "run.json")
        expect(page.locator(".card")).to_have_count(5)
        check(page)
        exported = download(page, "Export a web page", tmp_path / "run.html")
    with tab(browser, exported.as_uri(), offline=True) as page:
        check(page)


def test_masks_and_a_region(browser, url, tmp_path):
    with tab(browser, url) as page:
        upload(page)
        ask(page)
        choose(page, "Draw a mask")
        button(page, "Mask name").click()
        expect(page.get_by_role("alert")).to_contain_text("earlier run was cleared")
        expect(item(page, "Save this case")).to_be_disabled()
        drag(page, 0.46, 0.155, 0.6, 0.205)
        expect(page.locator(".image-tools")).to_contain_text("2 regions masked")
        choose(page, "Ask about a region")
        drag(page, 0.4, 0.21, 0.9, 0.28)
        ask(page)
        files = [download(page, name, tmp_path / name) for name in ("Save this case", "Export a web page")]
    run = load_run(files[0])
    assert run.focus == pytest.approx((0.4, 0.21, 0.9, 0.28), abs=0.01)
    for file in files:
        text = file.read_text()
        assert "Jordan" not in text and "4820571" not in text
        (picture,) = re.findall(r"data:image/[^\"]+", text)
        image = from_data_url(picture).convert("L")
        for name_and_number in ((160, 152, 370, 178), (610, 152, 725, 178)):
            assert image.crop(name_and_number).getextrema()[1] < 30


def test_files_as_people_have_them(browser, url, tmp_path):
    pages = [Image.new("RGB", size, "white") for size in ((300, 200), (200, 400))]
    pages[0].save(tmp_path / "scan.jpg", "TIFF", save_all=True, append_images=pages[1:])
    (tmp_path / "notes.png").write_text("no picture")
    with tab(browser, url) as page:
        upload(page, tmp_path / "scan.jpg")
        button(page, "Page 2").click()
        expect(page.locator(".sheet")).to_have_attribute("data-height", "400")

        page.set_input_files("#image-file", tmp_path / "notes.png")
        expect(page.get_by_role("alert")).to_contain_text("not a supported picture")
        start(page, "  ")
        expect(page.get_by_role("alert")).to_contain_text("question is empty")
        expect(page.locator(".sheet")).to_have_attribute("data-height", "400")

        page.evaluate(
            """(bytes) => {
                const clipboardData = new DataTransfer();
                const content = Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0));
                clipboardData.items.add(new File([content], "image.png"));
                document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
            }""",
            base64.b64encode(SHEET.read_bytes()).decode(),
        )
        expect(page.locator(".sheet")).to_have_attribute("data-width", "1280")


def test_loading_waiting_stop_and_a_closed_tab(browser, serve_page):
    downloaded = threading.Event()

    def load(settings, on_progress):
        on_progress(Progress("Downloading the model", 250_000_000, 1_000_000_000))
        downloaded.wait()
        return ScriptedBackend(lambda request: "on and on " * 400, delay=0.25)

    url = serve_page(load=load)
    with tab(browser, url) as first:
        expect(first.locator("[data-part=status]")).to_contain_text("250.0 MB of 1.0 GB")
        start(first, "What is asked first?")
        expect(first.get_by_role("status").filter(has_text="still loading")).to_be_visible()
        downloaded.set()
        expect(first.locator(".draft", has_text="on and")).to_have_count(4)

        with tab(browser, url) as second:
            start(second, "What is asked second?")
            expect(second.locator("[data-part=progress]")).to_contain_text("Place 1 in the queue")
            first.get_by_role("button", name="Stop", exact=True).click()
            expect(first.locator(".card[data-outcome=cancelled]")).to_have_count(4)
            expect(trace(first, "cot")).to_contain_text("on and")
            expect(item(first, "Save this case")).to_be_enabled()
            expect(second.locator(".draft", has_text="on and")).to_have_count(4)
            expect(first.locator(".question")).to_have_text("What is asked first?")
        wait_until(lambda: serve_page.services[0].idle)


def test_a_pasted_answer_stands_as_one_more_column(browser, url):
    with tab(browser, url) as page:
        upload(page)
        ask(page)
        choose(page, "Check an answer")
        page.get_by_label("The answer", exact=True).fill(
            "At 178 cm and 92 kg the BMI is 27.4, so overweight."
        )
        button(page, "Check it").click()
        expect(card(page, "pasted").locator(".judgement")).to_contain_text("By the page, BMI: 29.0")
        expect(card(page, "pasted").locator(".number[data-source=page]")).to_have_count(2)
        expect(card(page, "react").locator(".judgement")).to_contain_text("Checked")
        assert serious_violations(page) == []
