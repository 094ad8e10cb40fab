"""The main job, in a real browser, on the default model for this machine."""

import pytest
from playwright.sync_api import expect

from agent.backends.load import load_backend
from agent.store import load_run
from tests.page_support import (
    ask,
    card,
    download,
    tab,
    trace,
    upload,
)
from tools.page.box import Box

pytestmark = [pytest.mark.model, pytest.mark.browser]

HEIGHT, WEIGHT = Box(0.49, 0.225, 0.57, 0.26), Box(0.79, 0.225, 0.85, 0.26)
WITH_A_DOWNLOAD = 900_000  # milliseconds
# Polling could miss a short-lived state, so the page itself notes each one.
COUNT_STEPS = """() => {
    window.stepCounts = new Set();
    const note = () => stepCounts.add(document.querySelectorAll(".step").length);
    new MutationObserver(note).observe(document.querySelector(".traces"), { childList: true, subtree: true });
}"""


def test_react_works_out_the_bmi_from_two_crops(browser, serve_page, tmp_path):
    with tab(browser, serve_page(load=load_backend)) as page:
        upload(page)
        page.evaluate(COUNT_STEPS)
        ask(page, timeout=WITH_A_DOWNLOAD)
        assert len(page.evaluate("[...stepCounts]")) > 2, "the steps should arrive one by one"
        for paradigm in ("direct", "cot", "act", "react"):
            expect(trace(page, paradigm).locator(".step").first).to_be_visible()
        expect(card(page, "react").locator(".answer-text")).to_contain_text("29.0")
        assert page.locator(".sheet .box:visible rect").count() >= 2
        run = load_run(download(page, "Save this case", tmp_path / "run.json"))
    boxes = [box for step in run.traces["react"].steps for box in step.regions if box.area < 0.1]
    assert any(box.holds(HEIGHT) for box in boxes)
    assert any(box.holds(WEIGHT) for box in boxes)
