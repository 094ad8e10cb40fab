"""What only the page's scripts can keep from being lost or misread, in Chromium."""

import threading

import pytest
from playwright.sync_api import expect

from tests.page_support import button, card, example, new_case, start, tab
from tests.scripted import ScriptedBackend

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def free():
    return threading.Event()


@pytest.fixture(scope="module")
def page(browser, serve_page_for_module, free):
    model = ScriptedBackend(lambda request: "Answer: 1" if free.wait(60) else "")
    with tab(browser, serve_page_for_module(model, keep_minutes=1)) as page:
        yield page


def test_an_unsaved_lesson_outlasts_double_clicks_long_notes_and_idleness(page):
    for title in ("Compound interest", "NEWS2 on a ward chart"):
        example(page, title)
        page.get_by_text("Present and share", exact=True).click()
        button(page, "Add to lesson").dblclick()
    button(page, "Lesson").click()
    expect(page.locator(".entry")).to_have_count(2)
    button(page, "Remove run 1").dblclick(delay=200)

    notes = page.get_by_label("Notes on run 1")
    notes.fill("n" * 20_001)
    notes.blur()
    expect(page.get_by_role("alert")).to_contain_text("20,000 characters at most")
    expect(notes).to_have_value("n" * 20_001)
    expect(page.locator(".entry")).to_have_count(1)
    notes.fill("")

    with page.expect_request(lambda request: '"awake"' in (request.post_data or "")):
        button(page.locator(".lesson"), "Undo removing the run").click()
    expect(page.locator(".entry")).to_have_count(2)
    button(page, "Back to the chart").click()


def test_stop_with_the_network_cut_ends_the_wait_and_is_sent_later(page, free):
    new_case(page)
    start(page, "Slowly?")
    expect(card(page, "direct")).to_contain_text("Working")
    page.route("**/component_server/**", lambda route: route.abort())
    page.locator("#stop").click()
    expect(page.locator(".card", has_text="Stopped: no connection")).to_have_count(4)
    with page.expect_response(lambda response: '"stop"' in (response.request.post_data or "")):
        page.unroute("**/component_server/**")
    free.set()
    expect(page.locator("#fourlens")).to_have_attribute("data-state", "finished")
    expect(page.locator(".card[data-outcome='']")).to_have_count(0)
