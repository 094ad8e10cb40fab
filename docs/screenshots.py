"""Makes docs/images/ from the recorded runs, with no model: python docs/screenshots.py"""

import io
import shutil
import threading
from pathlib import Path
from typing import NoReturn

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from agent.settings import Settings
from ui.samples import RUNS, load_samples
from ui.server.serve import running
from ui.server.service import Service
from ui.server.sharing import Sharing

IMAGES = Path(__file__).parent / "images"
LEADING, WARD = "flowsheet-lowest", "ward-news2"
THREAD, WHAT_IF = "ward-breathing", "ward-what-if"
# No model is loaded, so the signs of one loading are left out.
WITHOUT_LOADING = "#fourlens [data-part=status] { display: none !important; }"


def main() -> None:
    recorded = {sample.id for sample in load_samples() if sample.recorded}
    if missing := {LEADING, WARD} - recorded:
        raise SystemExit(f"Record these first: fourlens record {' '.join(sorted(missing))}")
    IMAGES.mkdir(exist_ok=True)
    with (
        running(Service(Settings(offline=True), Sharing(), never_load)) as url,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")
        expect.set_options(timeout=60_000)
        page.goto(url)
        page.add_style_tag(content=WITHOUT_LOADING)
        take_pictures(page)
        browser.close()


def never_load(*_: object) -> NoReturn:
    while True:
        threading.Event().wait()


def take_pictures(page: Page) -> None:
    expect(page.locator("#fourlens")).to_have_attribute("data-state", "idle")
    save(page, "first-screen")
    open_example(page, LEADING)
    save(page, "comparison")

    share(page, "Present")
    for key in ("4", "ArrowRight"):
        page.keyboard.press(key)
    save(page, "presenter")
    page.keyboard.press("Escape")

    open_example(page, WARD)
    page.locator(".card[data-paradigm=react] .number").first.click()
    save(page, "evidence")
    page.keyboard.press("Escape")

    for summary in (".readings > summary", ".news2 > summary"):
        page.locator(summary).click()
    write(page.locator(".readings").screenshot(), "readings")

    share(page, "Lecturer’s view")
    page.locator(".trace[data-paradigm=direct] .prompt summary").first.click()
    save(page, "lecturer", top=".run-head")
    share(page, "Lecturer’s view")

    page.set_input_files("#run-file", RUNS / f"{THREAD}.json")
    expect(page.locator(".turn")).to_have_count(3)
    save(page, "thread")
    page.set_input_files("#run-file", RUNS / f"{WHAT_IF}.json")
    page.locator(".forks [data-hue=react]").click()
    expect(page.locator(".card[data-branch]")).to_be_visible()
    save(page, "what-if", top=".strip")

    page.get_by_role("button", name="Lesson", exact=True).click()
    page.get_by_role("button", name="What does thinking buy?").click()
    page.get_by_role("button", name="Present lesson").click()
    expect(page.locator(".cover")).to_be_visible()
    while not page.locator(".board.score").count():
        page.keyboard.press("n")
    save(page, "lesson")


def open_example(page: Page, name: str) -> None:
    page.locator("[data-dialog=examples]:visible").click()
    page.locator(f"dialog [data-sample={name}]").click()
    question = next(sample.question for sample in load_samples() if sample.id == name)
    expect(page.locator(".question")).to_have_text(question)


def share(page: Page, item: str) -> None:
    page.locator(".run-tools summary").click()
    page.locator(".run-tools button", has_text=item).click()


def save(page: Page, name: str, top: str = "#fourlens") -> None:
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    page.locator(top).evaluate("(node) => scrollBy(0, node.getBoundingClientRect().top - 12)")
    write(page.screenshot(), name)


def write(screenshot: bytes, name: str) -> None:
    picture = Image.open(io.BytesIO(screenshot)).convert("RGB")
    small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    small.save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
