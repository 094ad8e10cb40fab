"""Whatever a visitor does, in whatever order: nothing that is masked gets out, and no work is lost."""

from random import Random

import pytest

from tests.ui.web.ward import NAME, SHEETS, Ward, picture, shows_name
from ui.classroom.file import lesson_json

QUESTIONS = ("How is Maria da Silva?", "did silva sleep?", "What is the weight?")
ACTIONS = {  # with how often each is drawn
    "new_upload": 1, "add_page": 4, "read": 1, "mask_name": 4, "mask_corner": 1, "rotate": 2, "remove": 2,
    "correct": 1, "question": 7, "stop": 2, "branch": 3, "shorten": 2, "save_and_open": 3, "add_to_lesson": 4,
    "edit_lesson": 4, "bring_back": 2, "undo": 2,
}  # fmt: skip


class Player(Ward):
    """Keeps its own account of whether the name is masked, and never asks the case's memory."""

    def __init__(self, monkeypatch, seed):
        super().__init__(monkeypatch)
        self.random, self.is_masked = Random(seed), False
        self.was_masked = {}  # in each piece of work that the tab has held
        self.upload("labelled")
        self.was_masked[self.visitor.work] = False

    def pick(self, *choices):
        return self.random.choice(choices)

    def some_page(self):
        return self.pick(*[page.number for page in self.visitor.work.case.pages] or [0])

    def new_upload(self):
        self.is_masked &= not self.visitor.work.case.pages  # or else it is another case
        self.send("open_image", picture(self.pick(*SHEETS)))

    def add_page(self):
        self.send("add_pages", picture(self.pick(*SHEETS)))

    def read(self):
        self.send("read")
        self.was_masked[self.visitor.work] = self.is_masked

    def mask_name(self):
        """By a suggestion, by typing, or by drawing over one printing."""
        while self.visitor.unread:
            self.read()
        lines = [(page, line) for page in self.visitor.work.case.pages for line in page.page.lines]
        printed = [(page, line) for page, line in lines if len(NAME.findall(line.text)) == 2]
        route = self.pick("suggested", "typed", "drawn")
        if route == "suggested" and any("name: Maria" in line.text for _, line in printed):
            reply = self.send("mask_suggested")
        elif route == "drawn" and printed:
            page, line = self.pick(*printed)
            reply = self.send("mask", page=page.number, box=line.box)
        else:
            reply = self.send("mask_words", text=self.pick("Maria da Silva", "maria da silva"))
        self.is_masked |= "refusal" not in reply

    def mask_corner(self):
        self.send("mask", page=self.some_page(), box=[0.45, 0.45, 0.55, 0.55])

    def rotate(self):
        self.send("rotate", page=self.some_page())

    def remove(self):
        self.send("remove_image", page=self.some_page())

    def correct(self):
        self.send("correct", page=self.some_page(), number=self.pick(0, 1), text="Silva is 60")

    def question(self):
        self.ask(
            self.pick(*QUESTIONS), follows=self.pick(True, True, False), again=self.pick(False, False, True)
        )

    def stop(self):
        self.model.interrupt = lambda: self.visitor.cancel.set()
        self.question()
        self.model.interrupt = None

    def branch(self):
        self.what_if("Silva is awake.", self.pick("thought", "observation"))

    def shorten(self):
        self.send("discard_branch" if self.visitor.fork else "take_back")

    def save_and_open(self):
        if saved := self.file():
            assert "refusal" not in self.send("open_run", saved.encode())

    def add_to_lesson(self):
        self.lesson("add")

    def edit_lesson(self):
        action = self.pick("notes", "title", "answer", "replace", "remove")
        self.lesson(action, text=f"Of Maria, {self.random.random()}")
        self.visitor.history.end_typing()

    def bring_back(self):
        self.send("bring_back")
        self.is_masked = self.was_masked.get(self.visitor.work, self.is_masked)

    def undo(self):
        self.send(self.pick("undo", "undo", "redo"))
        self.is_masked = self.was_masked.get(self.visitor.work, self.is_masked)

    def everything(self):
        """All their work. What was read is left out, since reading a page is no change of theirs."""
        work = self.visitor.work
        pages = [(p.sheet, p.number, p.turn or 0, p.masks, p.corrections) for p in work.case.pages]
        return pages, work.run and work.run.model_dump_json(), lesson_json(self.visitor.lesson)

    def what_can_leave(self):
        yield self.file()
        yield self.file("export")
        yield str(self.send("view")["view"]["pictures"])
        yield self.lesson("save").get("file", {}).get("text", "")


@pytest.mark.parametrize("seed", [0, 1, 6, 30, 33])
def test_nothing_leaks_and_nothing_is_lost(monkeypatch, seed):
    player, played = Player(monkeypatch, seed), []
    for action in player.random.choices(list(ACTIONS), list(ACTIONS.values()), k=30):
        played.append(action)
        before, player.model.requests, player.searched = player.everything(), [], []
        getattr(player, action)()
        player.was_masked[player.visitor.work] = player.is_masked

        if player.is_masked:
            assert not player.model_saw_name(), played
            assert not any(map(shows_name, player.what_can_leave())), played
        assert not (player.searched and player.visitor.work.case.pages), played

        if (after := player.everything()) != before and action != "undo":
            player.send("undo")
            assert player.everything() == before, played
            player.send("redo")
            assert player.everything() == after, played
