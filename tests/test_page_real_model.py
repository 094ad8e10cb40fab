"""The main job, in a real browser, on the default model for this machine."""

import pytest
from playwright.sync_api import expect

from agent.backends.load import load_backend
from agent.store import load_run
from tests.page_support import BMI_QUESTION, card, download, start, tab, trace, upload
from tools.page.box import Box

pytestmark = [pytest.mark.model, pytest.mark.browser]

HEIGHT, WEIGHT = Box(0.49, 0.225, 0.57, 0.26), Box(0.79, 0.225, 0.85, 0.26)
WITH_A_DOWNLOAD = 900_000  # milliseconds


def test_react_works_out_the_bmi_from_two_crops(browser, serve_page, tmp_path):
    with tab(browser, serve_page(load=load_backend)) as page:
        upload(page)
        start(page, BMI_QUESTION)
        streaming = page.locator("#fourlens[data-state=running] .trace[data-paradigm=react] .caret")
        streaming.wait_for(timeout=WITH_A_DOWNLOAD)
        expect(page.locator("#fourlens")).to_have_attribute("data-state", "finished", timeout=WITH_A_DOWNLOAD)
        for paradigm in ("direct", "cot", "act", "react"):
            expect(trace(page, paradigm).locator(".step").first).to_be_visible()
        expect(card(page, "react").locator(".answer-text")).to_contain_text("29.0")
        assert page.locator(".sheet .box:visible rect").count() >= 2
        run = load_run(download(page, "Save JSON", tmp_path / "run.json"))
    boxes = [box for step in run.traces["react"].steps for box in step.regions if box.area < 0.1]
    assert any(box.holds(HEIGHT) for box in boxes)
    assert any(box.holds(WEIGHT) for box in boxes)
