"""What the page's tests share: a scripted model that reads the ICU sheet, and a watched browser tab."""

import re
from contextlib import contextmanager
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.scripted import ScriptedBackend, steps_taken, uses_tools

SHEET = Path(__file__).parent.parent / "sample_images" / "icu_sheet.png"
BMI_QUESTION = "What is the patient's BMI?"
PATIENCE = 90_000  # milliseconds; it only turns a hang into a failure

REACT = [
    "Thought: I need the height first.\nAction: crop[Height]",
    "Thought: It is 178 cm. Now the weight.\nAction: crop[Weight]",
    "Thought: With both, I can work it out.\nAction: bmi[178 cm, 92 kg]",
    "Thought: That answers it.\nAction: finish[29.0, overweight]",
]
ACT = ["let me see", "Action: crop[Glucose]", "Action: crop[Weight]", "Action: finish[92]"]


def read_the_sheet(request):
    opening = request.messages[0].text
    if uses_tools(request):
        steps = REACT if "Thought:" in opening else ACT
        return steps[min(steps_taken(request), len(steps) - 1)]
    if "step by step" in opening:
        return "The height is 178 cm and the weight is 92 kg. Dividing gives about 29.0.\nAnswer: 29.0"
    return "Answer: 31.4"


def sheet_reader(**options):
    return ScriptedBackend(read_the_sheet, **options)


@contextmanager
def tab(browser, url, **options):
    """Fails if a script throws, or if anything is requested beyond the page's own origin."""
    expect.set_options(timeout=PATIENCE)
    context = browser.new_context(
        **{"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce", **options}
    )
    context.set_default_timeout(PATIENCE)
    page, faults, requested = context.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(str(error)))
    context.on("request", lambda request: requested.append(request.url))
    try:
        page.goto(url, wait_until="domcontentloaded")
        if url.startswith("http"):
            expect(page.locator("#fourlens")).to_have_attribute("data-state", re.compile("idle|finished"))
        yield page
    finally:
        context.close()
    assert faults == []
    assert [address for address in requested if not address.startswith((url, "data:", "blob:"))] == []


def serious_violations(page):
    found = (
        Axe().run(page, context="#fourlens", options={"resultTypes": ["violations"]}).response["violations"]
    )
    return [
        (one["id"], [node["html"] for node in one["nodes"][:3]])
        for one in found
        if one["impact"] in ("serious", "critical")
    ]


def _named(words):
    """By whole words in their own case: Playwright alone would take "Remove page 1" for "Page 1"."""
    return re.compile(rf"(?<!\w){re.escape(words)}(?!\w)")


def button(within, words):
    return within.get_by_role("button", name=_named(words))


def item(page, words):
    """A button in a menu, which may be closed."""
    return page.locator(".dropdown button").filter(has_text=_named(words))


def choose(page, words):
    menu = page.locator(".dropdown", has=page.locator("button", has_text=_named(words)))
    menu.locator("summary").click()
    button(menu, words).click()


def example(page, title):
    page.locator("[data-dialog=examples]:visible").click()
    button(page.get_by_role("dialog"), title).click()


def new_case(page):
    choose(page, "New case")
    expect(page.locator(".welcome:visible")).to_contain_text("just ask")


def open_readings(page):
    for selector in (".readings", ".news2"):
        if (closed := page.locator(f"{selector}:not([open]) > summary:visible")).count():
            closed.click()


def upload(page, file=SHEET):
    with page.expect_response(
        lambda response: "multipart" in response.request.headers.get("content-type", "")
    ):
        page.set_input_files("#image-file", file)
    expect(page.locator(".welcome:visible")).to_contain_text("Ask a question about th")


def start(page, question):
    page.get_by_label("Question", exact=True).fill(question)
    page.locator("#run").click()


def ask(page, question=BMI_QUESTION, timeout=PATIENCE):
    start(page, question)
    expect(page.locator("#fourlens")).to_have_attribute("data-state", "finished", timeout=timeout)


def download(page, words, path):
    with page.expect_download() as started:
        choose(page, words) if item(page, words).count() else button(page, words).click()
    started.value.save_as(path)
    return path


def drag(page, left, top, right, bottom):
    sheet = page.locator(".sheet")
    sheet.scroll_into_view_if_needed()
    area = sheet.locator("> use").bounding_box()
    page.mouse.move(area["x"] + left * area["width"], area["y"] + top * area["height"])
    page.mouse.down()
    page.mouse.move(area["x"] + right * area["width"], area["y"] + bottom * area["height"])
    page.mouse.up()


def card(page, paradigm):
    return page.locator(f".card[data-paradigm={paradigm}]")


def trace(page, paradigm):
    return page.locator(f".trace[data-paradigm={paradigm}]")
