"""Present, the handout and the results' plots, in a real browser, on exports of made-up runs."""

import re
from itertools import combinations

import pypdfium2
import pytest
from PIL import Image
from playwright.sync_api import expect

from agent.paradigms import PARADIGMS
from agent.run import Flag, Run, Step, Trace
from evals.reports.results import results_html
from tests.page_support import button, card, choose, tab
from tools.page.box import Box
from tools.page.content import Cell, Line, Page
from tools.page.pixels import data_url
from ui.render.export import export_html

pytestmark = pytest.mark.browser

SIZE = (1200, 800)
LABEL, HEADING, CELL = Box(0.02, 0.8, 0.1, 0.84), Box(0.68, 0.2, 0.74, 0.24), Box(0.68, 0.8, 0.74, 0.84)
PAGE = Page(
    lines=[Line(text="0200", box=HEADING), Line(text="HR (bpm)", box=LABEL), Line(text="87", box=CELL)],
    cells=[Cell(label="HR", column="02:00", text="87", box=CELL)],
)
# The numbered words that lie wholly inside the window, and inside every box that clips them.
WORDS_IN_SIGHT = """() => {
  const seen = [], texts = document.createTreeWalker(document.querySelector(".viewer"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode, frames = [new DOMRect(0, 0, innerWidth, innerHeight)];
    if (!text.parentElement.checkVisibility({ visibilityProperty: true })) continue;
    for (let box = text.parentElement; !box.matches(".viewer"); box = box.parentElement)
      if (getComputedStyle(box).overflow !== "visible") frames.push(box.getBoundingClientRect());
    for (const word of text.data.matchAll(/[a-z]+\\d+/g)) {
      const range = new Range();
      range.setStart(text, word.index), range.setEnd(text, word.index + word[0].length);
      const { left, top, right, bottom } = range.getBoundingClientRect();
      const holds = (f) =>
        left > f.left - 1 && right < f.right + 1 && top > f.top - 2 && bottom < f.bottom + 2;
      if (frames.every(holds)) seen.push(word[0]);
    }
  }
  return seen;
}"""


def run_of(traces, question="What was the heart rate at 2 am?"):
    image = data_url(Image.new("RGB", (12, 8), "white"))
    return Run(question=question, model="m", image=image, image_size=SIZE, page=PAGE, traces=traces)


def answered(answer, *steps, **fields):
    return Trace(
        answer=answer, outcome="answered", steps=[*steps, Step(tool="finish", argument=answer)], **fields
    )


def short_run():
    telling = Flag(kind="contradiction", message="The answer says 110, but by the page, it is 87.")
    crop = Step(tool="crop", argument="HR at 02:00", observation="HR at 02:00 = 87", regions=[CELL])
    direct = answered("110", correct=False, flags=[telling])
    return run_of({"direct": direct, "react": answered("87", crop, correct=True)})


def long_run(names):
    def words(stem, count):
        return " ".join(f"{stem}{number}" for number in range(count))

    traces = {name: answered(words(name.replace("_", ""), 12)) for name in names}
    step = Step(thought=words("thought", 300), tool="row", observation=words("seen", 200), regions=[CELL])
    flag = Flag(kind="unsupported", message=words("flag", 100))
    traces["react"] = answered(words("answer", 300), step, flags=[flag])
    return run_of(traces, words("ask", 550))


@pytest.fixture(scope="module")
def page(browser):
    with tab(browser, "about:blank") as page:
        yield page


@pytest.fixture
def present(page):
    def present(run, width=1280, height=720):
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": height})
        page.set_content(export_html(run))
        choose(page, "Present")

    return present


def position(page):
    return page.locator(".position").inner_text()


def shown(page):
    return page.locator(".viewer").inner_text()


@pytest.mark.parametrize(("names", "size"), [(["react"], (1920, 1080)), (PARADIGMS, (1280, 720))])
def test_every_word_of_a_long_run_comes_into_sight(page, present, names, size):
    run = long_run(names)
    present(run, *size)
    seen, places = set(), []
    while (place := position(page)) not in places:
        places.append(place)
        seen.update(page.evaluate(WORDS_IN_SIGHT))
        page.keyboard.press("ArrowRight")
    written = re.findall(r"[a-z]+\d+", run.model_dump_json(exclude={"image"}))
    assert set(written) - seen == set()
    for place in places[-2:-7:-1]:
        page.keyboard.press("ArrowLeft")
        assert position(page) == place


def test_the_right_answer_is_not_given_away_and_going_back_hides_again(page, present):
    present(short_run())
    page.keyboard.press("ArrowRight")
    assert "110" in shown(page) and "87" not in shown(page) and "Wrong" not in shown(page)
    page.keyboard.press("End")
    assert all(words in shown(page) for words in ("by the page, it is 87", "✗ Wrong", "✓ Right"))
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
    assert "110" in shown(page) and "87" not in shown(page)
    page.keyboard.press("r")
    expect(card(page, "react")).to_contain_text("✓ Right", use_inner_text=True)
    page.keyboard.press("ArrowLeft")
    assert "110" not in shown(page) and "87" not in shown(page)


def test_space_goes_forward_after_a_click_but_presses_a_button_reached_by_tab(page, present):
    present(short_run())
    for words in ("Previous step", "Reveal all"):
        page.keyboard.press("Home")
        button(page, words).click()
        page.keyboard.press("Space")
        page.keyboard.press("Space")
        assert position(page) == "3 / 5"
    page.keyboard.press("Tab")
    page.keyboard.press("Space")  # on Exit
    expect(page.locator(".remote")).to_be_hidden()


def test_a_zoom_keeps_the_row_label_and_the_column_heading(page, present):
    present(short_run())
    page.keyboard.press("2")
    x, y, width, height = map(float, page.locator(".sheet").get_attribute("viewBox").split())
    view = Box(x / SIZE[0], y / SIZE[1], (x + width) / SIZE[0], (y + height) / SIZE[1])
    assert [view.share_of(box) for box in (LABEL, HEADING, CELL)] == pytest.approx([1, 1, 1])
    assert view.area < 0.8


def test_the_handouts_warning_is_on_its_first_page(page, present):
    present(long_run([]).model_copy(update={"question": "Why?"}))
    first, *others = (sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf()))
    assert "not for patient care" in first and "Why?" in first
    assert others and not any("patient care" in text for text in others)


def test_no_label_of_a_published_plot_touches_a_label_a_dot_or_a_whisker(page):
    page.set_content(
        f'<body style="font-family: sans-serif">{results_html().replace("<details>", "<details open>")}'
    )
    boxes = """nodes => nodes.map((node) => node.getBBox())
      .map(({ x, y, width, height }) => [x - 1, y + 1, x + width + 1, y + height - 1])"""
    plots = page.locator(".ev-plot").all()
    assert plots
    for plot in plots:
        labels, marks = (
            [Box(*box) for box in plot.locator(selector).evaluate_all(boxes)]
            for selector in (".ev-label", ".ev-mark, .ev-whisker")
        )
        assert not any(a.share_of(b) for a, b in combinations(labels, 2))
        assert not any(label.share_of(mark) for label in labels for mark in marks)
