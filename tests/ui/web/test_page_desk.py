"""What the page's server side does and refuses, without a browser."""

import io
from dataclasses import replace

import pytest
from PIL import Image

from agent.run import Run, Trace
from agent.settings import Settings
from agent.store import save_run
from tests.conftest import wait_until
from tests.scripted import playing
from tools.page.pixels import from_data_url
from ui.server.service import Service, Sharing
from ui.web import visitors as page_visitors
from ui.web.desk import Desk
from ui.web.stream import stream_run
from ui.web.visitors import Visitors


class Tab:
    def __init__(self, desk):
        self.desk, self.token = desk, ""
        self.arrival = self.send("arrive")

    def send(self, action, file=b"", **fields):
        reply = self.desk.answer({"action": action, "token": self.token, **fields}, file)
        self.token = reply["view"]["token"]
        return reply

    def stream(self, question="Why?", **fields):
        return stream_run(self.desk, {"ticket": "t", "token": self.token, "question": question, **fields})

    def saved(self):
        return Run.model_validate_json(self.send("save")["file"]["text"])


def make_desk(delay=0.0, **sharing):
    backend = playing("Action: finish[1]", answer="Answer: 1", delay=delay)
    desk = Desk(Service(Settings(offline=True), Sharing(**sharing), lambda *_: backend))
    desk.samples = [replace(sample, recorded=None) for sample in desk.samples]
    return desk


def picture(colour="white", pages=1):
    file, image = io.BytesIO(), Image.new("RGB", (80, 60), colour)
    image.save(file, "TIFF", save_all=True, append_images=[image] * (pages - 1))
    return file.getvalue()


def test_a_first_visitor_gets_a_question_to_ask_and_then_a_labelled_recording(tmp_path):
    desk = make_desk()
    sample = desk.samples[2]
    traces = {"direct": Trace(answer="x", outcome="answered")}
    save_run(Run(question="Q?", model="m-1", created="2026-03-04T10:00:00Z", traces=traces), tmp_path / "r")
    desk.samples[2] = replace(sample, recorded=tmp_path / "r")
    tab = Tab(desk)
    assert (tab.arrival["question"], tab.arrival["view"]["parts"]["answers"]) == (sample.question, "")
    heading = tab.send("example", text=sample.id)["view"]["parts"]["heading"]
    assert all(words in heading for words in ("Recorded", "m-1", "4 March 2026"))


def test_an_upload_clears_an_examples_question_but_not_ones_own():
    tab = Tab(make_desk())
    tab.send("example", text="interest")
    assert tab.send("open_image", picture())["question"] == ""
    tab.desk.answer({"action": "draft", "token": tab.token, "text": "Mine?"})
    assert "question" not in tab.send("open_image", picture())


@pytest.mark.parametrize("action", ["open_image", "open_run"])
def test_examples_only_refuses_every_upload(action):
    tab = Tab(make_desk(examples_only=True))
    reply = tab.send(action, picture())
    assert "Uploads are turned off" in reply["refusal"]
    assert reply["view"]["parts"]["stage"] == ""
    assert "sheet" in tab.send("example", text="icu-bmi")["view"]["parts"]["stage"]


@pytest.mark.parametrize(
    ("action", "fields", "cause"),
    [
        ("open_image", {"file": b""}, "empty"),
        ("open_image", {"file": b"x" * (2**20 + 1)}, "limit is 1 MB"),
        ("open_run", {"file": b'{"format": 3, "traces": {}}'}, "newer"),
        ("open_run", {"file": b'{"format": 1, "tra'}, "damaged"),
        ("example", {"text": "../README.md"}, "no such example"),
        ("mask", {"box": [0.5, 0.5, 0.5, 0.5]}, "too small"),
        ("mask", {"box": [0, 0, 2, 1]}, "not on the image"),
        ("correct", {"number": 99, "text": "1"}, "no longer"),
        ("turn_page", {"number": 2}, "no page 2"),
        ("juggle", {}, "did not understand"),
    ],
)
def test_a_refusal_names_its_cause_and_loses_nothing(action, fields, cause):
    tab = Tab(make_desk(max_upload_mb=1))
    tab.send("example", text="bmi-class")
    tab.send("open_image", picture())
    list(tab.stream())
    before = tab.saved()
    assert cause in tab.send(action, **fields)["refusal"]
    assert tab.saved() == before


def test_visitors_see_only_their_own():
    desk = make_desk()
    red, blue = Tab(desk), Tab(desk)
    red.send("open_image", picture("red"))
    blue.send("open_image", picture("blue"))
    list(red.stream("Red?"))
    assert "no run" in blue.send("save")["refusal"]
    assert from_data_url(red.saved().image).getpixel((0, 0)) == (255, 0, 0)
    assert "deleted" in desk.answer({"action": "save", "token": "guess"})["refusal"]


def test_the_image_is_sent_once_and_never_streamed():
    tab = Tab(make_desk())
    view = tab.send("open_image", picture())["view"]
    assert "base64" in view["pictures"][0][1]
    assert "base64" not in str(list(tab.stream()))
    assert "base64" not in str(tab.send("view", picture=view["picture"]))


def test_a_mask_is_still_there_after_turning_the_page_and_back():
    tab = Tab(make_desk())
    tab.send("open_image", picture(pages=2))
    tab.send("mask", box=[0, 0, 0.5, 0.5])
    assert "none on this page" in tab.send("turn_page", number=2)["view"]["parts"]["image_tools"]
    tab.send("turn_page", number=1)
    list(tab.stream())
    assert from_data_url(tab.saved().image).getpixel((5, 5)) == (0, 0, 0)


def test_a_run_keeps_its_image_until_it_ends():
    tab = Tab(make_desk(delay=0.05))
    updates = tab.stream()
    next(updates)
    assert "still answering" in tab.send("open_image", picture())["refusal"]
    assert "still answering" in list(tab.stream())[-1]["refusal"]
    updates.close()
    assert "refusal" not in tab.send("open_image", picture())


def test_a_stop_that_overtakes_its_run_still_stops_it():
    tab = Tab(make_desk())
    tab.send("stop", text="t")
    assert list(tab.stream())[-1]["ended"]
    assert "no run" in tab.send("save")["refusal"]


def test_only_a_samples_own_question_and_image_are_marked():
    tab = Tab(make_desk())
    question = tab.send("example", text="interest")["question"]
    list(tab.stream(question))
    assert tab.saved().traces["direct"].correct is False
    tab.send("open_image", picture())
    list(tab.stream(question))
    assert tab.saved().traces["direct"].correct is None


def test_challengers_join_the_four():
    tab = Tab(make_desk())
    assert "no paradigm" in list(tab.stream(challengers=["oracle"]))[-1]["refusal"]
    list(tab.stream(challengers=["vote"]))
    assert list(tab.saved().traces) == ["direct", "cot", "act", "react", "vote"]


def test_idle_visitors_are_forgotten_though_nobody_comes():
    visitors = Visitors(keep_seconds=0.05)
    token = visitors.get("").token
    wait_until(lambda: len(visitors) == 0)
    assert visitors.get(token).token != token


def test_a_crowd_pushes_out_the_longest_idle(monkeypatch):
    monkeypatch.setattr(page_visitors, "MOST_VISITORS", 2)
    visitors = Visitors(keep_seconds=600)
    first, second = visitors.get(""), visitors.get("")
    visitors.get(first.token)
    visitors.get("")
    assert visitors.get(first.token) is first
    assert visitors.get(second.token) is not second


def test_a_reload_brings_back_that_visitors_work_alone():
    desk = make_desk(delay=0.05)
    mine, theirs = Tab(desk), Tab(desk)
    mine.send("open_image", picture("red"))
    updates = mine.stream("Red?")
    next(updates)
    again = mine.send("arrive")
    assert (again["question"], "stopped the run" in again["notice"]) == ("Red?", True)
    updates.close()
    assert theirs.send("arrive")["view"]["parts"]["stage"] == ""
    assert "deleted" in desk.answer({"action": "arrive", "token": "expired"})["notice"]


def test_a_run_stopped_before_its_first_word_leaves_the_earlier_answers():
    tab = Tab(make_desk())
    list(tab.stream("First?"))
    tab.desk.service._backend.reply = lambda request: wait_until(lambda: stopped) or "Answer: 2"
    stopped, updates = False, tab.stream("Second?")
    while "answers" not in next(updates)["parts"]:
        pass
    updates.close()
    stopped = True
    assert tab.saved().question == "First?"


def test_an_upload_outlasts_many_examples():
    tab = Tab(make_desk())
    tab.send("open_image", picture("red"))
    for _ in range(5):
        tab.send("example", text="interest")
        list(tab.stream())
    tab.send("bring_back", number=0)
    list(tab.stream("Red?"))
    assert from_data_url(tab.saved().image).getpixel((0, 0)) == (255, 0, 0)


def test_a_pasted_answer_outlasts_asking_again():
    tab = Tab(make_desk())
    tab.send("new_case")
    list(tab.stream("What is 6 times 7?"))
    tab.send("paste", question="What is 6 times 7?", text="6 × 7 = 43")
    list(tab.stream("", again=True))
    assert tab.saved().traces["pasted"].answer == "6 × 7 = 43" and not tab.saved().earlier


def test_a_pasted_answer_joins_its_own_question_or_starts_a_turn_and_can_be_undone():
    tab = Tab(make_desk())
    tab.send("new_case")
    list(tab.stream("What is 6 times 7?"))
    cards = tab.send("paste", question="What is 6 times 7?", text="6 × 7 = 43")["view"]["parts"]["answers"]
    assert "Pasted" in cards and "43 is unsupported: 6 × 7 is 42" in cards
    assert list(tab.saved().traces) == ["direct", "cot", "act", "react", "pasted"]
    assert "Pasted" in tab.send("export")["file"]["text"]
    tab.send("paste", question="And 2 plus 3?", text="2 + 3 = 5")
    assert (len(tab.saved().earlier), tab.saved().traces["pasted"].verdict) == (1, "checked")
    assert "empty" in tab.send("paste", question="Why?", text=" ")["refusal"]
    tab.send("undo"), tab.send("undo")
    assert "pasted" not in tab.saved().traces
