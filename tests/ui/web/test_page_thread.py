"""What keeps, ends and replaces a thread on the page, without a browser. No text is recognised."""

import json

import pytest

from agent.thread import turns_of
from tests.tools.page.lookup.test_identifiers import page_of
from tests.ui.web.test_page_desk import Tab, make_desk, picture
from ui.samples import load_samples

PAGES = {
    (255, 255, 255): page_of("Name: Ada Quill"),
    (255, 0, 0): page_of("Ada Quill slept well"),
    (0, 0, 255): page_of("No change"),
}
CORNER = [0.7, 0.7, 0.9, 0.9]


@pytest.fixture
def tab(monkeypatch):
    for module in ("agent.comparison", "ui.web.visitor", "ui.server.service"):
        monkeypatch.setattr(f"{module}.read_page", lambda image: PAGES[image.getpixel((0, 0))])
    tab = Tab(make_desk())
    tab.desk.service._backend.reply = lambda request: "Thought: Hm.\nAction: finish[1]\nAnswer: 1"
    tab.send("open_image", picture())
    add(tab, "red")
    return tab


def add(tab, colour):
    view = tab.send("add_pages", picture(colour))["view"]
    while view["unread"]:
        view = tab.send("read")["view"]
    return view


def ask(tab, *questions, **manner):
    return [list(tab.stream(question, **manner))[-1] for question in questions][-1]


def what_if(tab, text="Perhaps not.", **fields):
    return ask(tab, "", what_if={"paradigm": "react", "step": 1, "part": "thought", "text": text, **fields})


def questions(tab):
    return [turn.question for turn in turns_of(tab.saved())]


def reopened(tab):
    other = Tab(tab.desk)
    assert "refusal" not in other.send("open_run", tab.send("save")["file"]["text"].encode())
    return other


def test_a_name_is_masked_on_every_page_and_in_every_question_and_edit(tab):
    assert "Mask name (2 pages)" in tab.send("turn_page", number=1)["view"]["parts"]["image_tools"]
    tab.send("mask_suggested")
    ask(tab, "Did Ada Quill sleep?", "And Quill's pulse?")
    what_if(tab, "Ada Quill is awake.")
    assert tab.saved().branches[0].traces["react"].steps[0].thought == "[masked] is awake."
    for kept in ("save", "export"):
        assert "Quill" not in tab.send(kept)["file"]["text"]


def test_a_mask_ends_the_thread_that_saw_its_page_and_undoing_it_brings_that_back(tab):
    ask(tab, "One?", "Two?")
    add(tab, "blue")
    assert not tab.send("mask", page=3, box=CORNER)["notice"]
    assert questions(tab) == ["One?", "Two?"]
    reply = tab.send("mask", page=2, box=CORNER)
    assert "cleared" in reply["notice"] and reply["question"] == "One?"
    assert "no run" in tab.send("save")["refusal"]
    tab.send("undo")
    assert questions(tab) == ["One?", "Two?"]


def test_masking_a_name_on_a_new_page_ends_a_thread_in_which_it_was_typed(tab):
    tab.send("open_image", picture("blue"))
    ask(tab, "How is Ada Quill?")
    add(tab, "white")
    assert "cleared" in tab.send("mask_suggested")["notice"]
    assert "no run" in tab.send("save")["refusal"]


@pytest.mark.parametrize("action", ["rotate", "remove_image", "new_case", "take_back"])
def test_what_ends_or_shortens_a_thread_sets_it_aside(tab, action):
    ask(tab, "One?", "Two?")
    before = tab.saved()
    assert "2 questions, 2 pages" in tab.send(action, page=2)["view"]["parts"]["history"]
    tab.send("bring_back")
    assert tab.saved() == before


def test_a_page_added_after_the_last_question_is_saved_but_not_said_to_have_been_seen(tab):
    ask(tab, "One?")
    add(tab, "blue")
    tab.send("mask", page=3, box=CORNER)
    other = reopened(tab)
    assert "Asked before page 3 came" in other.send("view")["view"]["parts"]["heading"]
    what_if(other)
    assert [len(run.pages) for run in (other.saved(), other.saved().branches[0])] == [2, 2]
    ask(other, "Two?")
    assert [len(page.masks) for page in other.saved().pages] == [0, 0, 1]


def test_a_question_is_asked_again_taken_back_or_asked_alone(tab):
    assert ask(tab, "One?", "Later?", "Later?")["answered"]
    ask(tab, "", again=True, challengers=["vote"])
    assert questions(tab) == ["One?", "Later?", "Later?"] and "vote" in tab.saved().traces
    assert tab.send("take_back")["question"] == "Later?"
    assert questions(tab) == ["One?", "Later?"]
    ask(tab, "Alone?", follows=False)
    assert questions(tab) == ["Alone?"] and len(tab.saved().pages) == 2
    tab.send("bring_back")
    assert questions(tab) == ["One?", "Later?"]


def test_a_saved_question_that_is_run_live_takes_its_place(tab):
    ask(tab, "One?")
    other = reopened(tab)
    ask(other, "One?")
    assert questions(other) == ["One?"]


def test_a_what_if_is_kept_with_its_own_turn_and_can_be_edited_further_or_discarded(tab):
    ask(tab, "One?", "Two?")
    tab.send("show", number=0)
    what_if(tab)
    what_if(tab, "Or else.", in_branch=True)
    assert "no step 9" in what_if(tab, step=9)["refusal"]
    assert [len(turn.branches) for turn in turns_of(tab.saved())] == [2, 0]
    tab.send("show", number=0, fork=1)
    tab.send("discard_branch")
    [kept] = turns_of(reopened(tab).saved())[0].branches
    assert (kept.question, kept.traces["react"].steps[0].thought) == ("One?", "Or else.")


def test_a_what_if_on_a_recording_says_that_another_model_ran_it(tab):
    tab.desk.samples = load_samples()
    tab.send("example", text="bmi-class")
    what_if(tab)
    assert "Another model ran the what-if: scripted" in tab.send("view")["view"]["parts"]["heading"]
    assert tab.saved().branches[0].traces["react"].correct is False


def test_only_a_page_that_changed_is_sent_again(tab):
    held = tab.send("view")["view"]["picture"]
    pictures = tab.send("mask", page=2, box=CORNER, picture=held)["view"]["pictures"]
    assert [bool(markup) for _, markup in pictures] == [False, True]


def test_a_saved_case_whose_added_page_is_amiss_is_refused(tab):
    ask(tab, "One?")
    add(tab, "blue")
    saved = json.loads(tab.send("save")["file"]["text"])
    saved["added_since"][0]["page_number"] = 2
    assert "damaged" in tab.send("open_run", json.dumps(saved).encode())["refusal"]
