"""The main path from the first screen, on a laptop, on a phone and in a Space's frame."""

import pytest
from playwright.sync_api import expect

from tests.page_support import (
    SHEET,
    button,
    card,
    choose,
    example,
    open_readings,
    serious_violations,
    tab,
    trace,
    upload,
)

pytestmark = pytest.mark.browser

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
CONTROLS_IN_SIGHT = """() => [...document.querySelectorAll("a, button, input, select, summary, textarea")]
  .filter((node) => node.checkVisibility({ visibilityProperty: true }))
  .filter((node) => node.getBoundingClientRect().top < innerHeight).length"""
# The window's side of iframe-resizer, with which a Space makes its frame as high as the page inside.
SPACE = """<body style="margin: 0"><header style="height: 100px"></header>
<iframe src="%s" scrolling="no" style="display: block; width: 100%%; height: 700px; border: 0"></iframe>
<script>
  const frame = document.querySelector("iframe");
  const tell = (words) => frame.contentWindow.postMessage(`[iFrameSizer]${words}`, "*");
  const report = () => tell(`pageInfo:${JSON.stringify({ scrollTop: scrollY, offsetTop: 100, windowHeight: innerHeight })}`);
  frame.onload = () => tell("space:8:false:false:32:true:true:null:bodyOffset:null:null:0:false:parent:scroll");
  onscroll = report;
  onmessage = ({ data }) => {
    const [, height, , kind] = String(data).split(":");
    if (kind === "pageInfo") report();
    else if (kind === "size") frame.style.height = `${height}px`;
  };
</script>"""  # noqa: E501


@pytest.mark.parametrize(("screen", "scheme"), [(LAPTOP, "light"), (PHONE, "dark")])
def test_from_the_first_screen_to_the_evidence(browser, url, screen, scheme):
    with tab(browser, url, viewport=screen, color_scheme=scheme) as page:
        for part in (".sheet", "#question", "#run", ".dropzone", ".welcome h2"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert page.evaluate(CONTROLS_IN_SIGHT) <= 12
        assert serious_violations(page) == []

        button(page, "Lowest of 24 readings").click()
        for part in (page.locator(".sheet"), card(page, "react").locator(".judgement")):
            expect(part).to_be_in_viewport(ratio=0.99)
        evidence = page.locator(".spotlight:visible") if screen is LAPTOP else trace(page, "react")
        expect(evidence.locator(".chart").last).to_contain_text("87 at 21:00")
        assert evidence.locator(".fold rect").last.bounding_box()["height"] > 16
        tops = [trace(page, name).bounding_box()["y"] for name in ("react", "act", "direct", "cot")]
        assert len(set(tops)) == (1 if screen is LAPTOP else 4) and tops == sorted(tops)
        words = page.locator(".viewer").inner_text()
        assert not any(jargon in words for jargon in ("Mode:", "Adapter", " tokens", "its choice", "×"))
        assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"]

        open_readings(page)
        page.get_by_label("HR at 07:00").click(trial=True)  # the picture does not lie over it

        upload(page, SHEET)
        button(page, "What is the BMI?").click()
        expect(card(page, "react")).to_contain_text("29.0")


def test_a_lessons_buttons_stay_on_a_phone_and_a_notice_leaves_by_itself(browser, url):
    with tab(browser, url, viewport=PHONE) as page:
        button(page, "Lesson").click()
        button(page, "What does thinking buy?").click()
        expect(button(page, "Present lesson")).to_be_enabled()
        page.clock.install()
        button(page.locator(".lesson"), "Undo").click()
        expect(page.get_by_role("alert")).to_contain_text("Undid")
        assert page.locator(".toast").bounding_box()["y"] > PHONE["height"] / 2
        page.clock.fast_forward(10_000)
        expect(page.locator(".toast")).to_be_hidden()


def test_in_a_frame_that_grows_with_it_the_page_keeps_to_what_is_in_sight(browser, url):
    with tab(browser, url, viewport=LAPTOP) as window:
        window.route(f"{url}space", lambda route: route.fulfill(content_type="text/html", body=SPACE % url))
        window.goto(f"{url}space")
        page, frame = window.frame_locator("iframe"), window.locator("iframe")
        expect(page.locator("#fourlens")).to_have_attribute("data-state", "idle")
        example(page, "Full ICU review")
        window.wait_for_function("document.body.scrollHeight > 1500")
        window.evaluate("scrollTo(0, 150)")
        choose(page, "Present")
        for part in (".question", ".remote"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        button(page, "Exit").click()
        window.wait_for_function("document.body.scrollHeight > 1500")
        window.evaluate("scrollTo(0, 700)")
        expect(page.locator(".sheet")).to_be_in_viewport(ratio=0.99)
        choose(page, "New case")
        window.wait_for_function("document.body.scrollHeight < 1000")
        assert frame.bounding_box()["height"] >= 700
