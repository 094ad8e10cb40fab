"""A lesson made in the page with a scripted model, and presented from a file, in a real browser."""

import pypdfium2
import pytest
from playwright.sync_api import expect

from agent.run import RunPage
from tests.lesson_support import HOSTILE, lesson, thread
from tests.page_support import (
    ask,
    button,
    choose,
    download,
    new_case,
    tab,
)
from tests.ui.render.test_present_browser import WORDS_IN_SIGHT
from ui.classroom.lesson import Entry, Lesson
from ui.render.export import export_html
from ui.render.handout import export_lesson

pytestmark = pytest.mark.browser


def shown(page):
    return page.locator(".viewer").inner_text()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def running_score(page):
    return page.locator(".marquee .points:visible").all_inner_texts()


def add_to_lesson(page, number):
    choose(page, "Add to lesson")
    expect(page.locator(".toast")).to_contain_text(f"as run {number}")


def test_a_lesson_is_made_saved_reopened_and_presented_offline(browser, url, tmp_path):
    with tab(browser, url) as page:
        for number, question in enumerate(
            ["What is the BMI?", "And the weight?", "What is pi times ten?"], 1
        ):
            new_case(page)
            ask(page, question)
            add_to_lesson(page, number)
        button(page, "Lesson").click()
        page.get_by_label("Lesson title").fill("Ward round")
        for number, (title, answer) in enumerate([("BMI", "29"), (HOSTILE, "92 kg"), ("Pi", "31.4")], 1):
            page.get_by_label(f"Title of run {number}").fill(title)
            page.get_by_label(f"Right answer to question {number}").fill(answer)
        page.get_by_label("Notes on run 2").fill(HOSTILE)
        page.get_by_label("Move run 2 up").click()
        expect(page.get_by_label("Notes on run 1")).to_have_value(HOSTILE)
        expect(page.get_by_label("Notes on run 2")).to_have_value("")
        page.set_viewport_size({"width": 390, "height": 844})
        page.reload()
        button(page, "Lesson").click()
        expect(page.locator(".lesson .points")).to_have_text(["1 of 3"] * 4)
        saved = download(page, "Save lesson", tmp_path / "lesson.json")

        button(page, "New lesson").click()
        (cut := tmp_path / "cut.json").write_bytes(saved.read_bytes()[:-9])
        page.set_input_files("#lesson-file", cut)
        expect(page.locator(".toast")).to_contain_text("damaged")
        expect(page.locator(".entry")).to_have_count(0)
        button(page, "Back to the chart").click()
        page.set_input_files("#run-file", saved)
        expect(page.get_by_label("Title of run 1")).to_have_value(HOSTILE)
        button(page, "Present lesson").click()
        expect(page.locator(".board")).to_contain_text("Ward round")
        press(page, "n", "Escape")
        deck = download(page, "Export deck", tmp_path / "deck.html")
        button(page, "Back to the chart").click()
        expect(page.locator(".question")).to_have_text("What is pi times ten?")

    with tab(browser, deck.as_uri(), offline=True) as page:
        button(page, "Present").click()
        press(page, "ArrowRight")
        assert HOSTILE in shown(page) and "92" not in shown(page) and running_score(page) == ["0"] * 4
        press(page, "a")
        assert "92 kg" in shown(page) and running_score(page) == ["0", "0", "1", "0"]
        press(page, "ArrowRight")
        expect(page.locator(".aside .prose")).to_have_text(HOSTILE)
        press(page, "ArrowRight", "a")
        assert running_score(page) == ["0", "1", "1", "1"]
        press(page, "n", "n")
        expect(page.locator(".board [data-total]")).to_have_text(["1 of 3"] * 4)


@pytest.fixture(scope="module")
def page(browser):
    with tab(browser, "about:blank") as page:
        yield page


def present(page, html, width=1280, height=720):
    page.goto("about:blank")
    page.set_viewport_size({"width": width, "height": height})
    page.set_content(html)
    button(page, "Present").click() if page.locator(".handout").count() else choose(page, "Present")


def test_present_goes_through_a_threads_turns_and_branches_and_leaves_the_page_as_it_was(page):
    present(page, export_html(thread()))
    assert "at 06:00?" in shown(page) and "81" not in shown(page) and "18:00" not in shown(page)
    press(page, "End", "ArrowRight")
    assert "HR = 18" in shown(page) and "18 bpm" not in shown(page)
    press(page, "End")
    assert shown(page).count("✗ Wrong") == 2 and running_score(page) == ["0", "1", "1", "1"]
    press(page, "ArrowRight")
    assert "And at 18:00?" in shown(page) and "109" not in shown(page)
    press(page, "ArrowLeft")
    assert "18 bpm" in shown(page)
    press(page, "Escape")
    expect(page.locator(".question")).to_have_text("And at 18:00?")
    expect(page.locator(".card[data-paradigm=act]").first).to_contain_text("109")


def test_the_room_sees_every_page_before_it_guesses_and_a_step_opens_its_own(page):
    run, other = (entry.run for entry in reversed(lesson().entries))
    run.more_pages = [RunPage(image=other.image, image_size=other.image_size, page_number=2)]
    run.traces["react"].steps[0].pages = [2]
    present(page, export_lesson(Lesson(entries=(Entry(run=run), Entry(run=other)))))
    opened = []
    for key in ("ArrowRight", "ArrowRight", "3", "4", "n"):
        press(page, key)
        opened.append(page.locator(".sheet").get_attribute("data-page"))
        assert page.locator(page.locator(".sheet > use").get_attribute("href")).count() == 1
    assert opened == ["1", "2", "1", "2", "1"]


@pytest.mark.parametrize("size", [(1920, 1080), (375, 700)])
def test_every_word_of_a_wordy_lesson_comes_into_sight(page, size):
    def words(stem, count):
        return [f"{stem}{number}" for number in range(count)]

    title, introduction, notes = words("title", 22), words("intro", 400), words("note", 450)
    entry = Entry(notes=" ".join(notes), run=lesson().entries[1].run)
    present(page, export_lesson(Lesson(" ".join(title), " ".join(introduction), (entry,))), *size)
    seen, places = set(), []
    while (place := shown(page)) not in places:
        places.append(place)
        seen.update(page.evaluate(WORDS_IN_SIGHT))
        press(page, "ArrowRight")
    assert {*title, *introduction, *notes} - seen == set()


def test_the_handout_asks_first_and_answers_on_later_pages(page):
    page.goto("about:blank")
    page.set_content(export_lesson(lesson()))
    assert "109" not in page.locator("main").inner_text()
    sheets = [sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf())]
    first_answers = next(at for at, text in enumerate(sheets) if "Answers" in text)
    asking, answering = "".join(sheets[:first_answers]), "".join(sheets[first_answers:])
    assert "And at 18:00?" in asking and "not for patient care" in asking
    assert all(
        words in answering and words not in asking for words in ("109", "It rose.", "HR = 18", "2 of 3")
    )
