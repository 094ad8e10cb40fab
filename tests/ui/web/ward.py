"""A tab on the page's server side. Its small pages come with their reading, and their names are red."""

import io
import re

from PIL import Image

from agent.run import Run
from agent.settings import Settings
from tests.scripted import ScriptedBackend, steps_taken, uses_tools
from tests.tools.page.lookup.test_identifiers import page_of
from tools.page.content import Cell
from tools.page.pixels import from_data_url
from tools.wiki.reading import Article
from ui.server.service import Service
from ui.server.sharing import Sharing
from ui.web.desk import Desk
from ui.web.lesson_desk import LessonDesk
from ui.web.stream import stream_run

NAME = re.compile("maria|silva", re.IGNORECASE)
RED = (255, 0, 0)


def _sheet(*rows):
    page = page_of(*rows)
    pairs = ((*line.text.split(": "), line.box) for line in page.lines if ": " in line.text)
    page.cells = [Cell(label=label, text=text, box=box) for label, text, box in pairs]
    return page


SHEETS = {
    "labelled": _sheet("Patient name: Maria da Silva", "Note: Maria da Silva slept", "Weight: 92"),
    "bare": _sheet("SILVA, Maria", "Note: told silva", "Height: 178"),
    "clean": _sheet("Note: no change"),
    "stranger": _sheet("Patient name: Tom Brandt", "Potassium: 5.8"),
}


def picture(name):
    """Its height tells which it is."""
    image = Image.new("RGB", (100, 101 + list(SHEETS).index(name)), "white")
    for word in (word for line in SHEETS[name].lines for word in line.words if NAME.search(word.text)):
        left, top, right, bottom = word.box.pixels(image.size)
        image.paste(RED, (left + 1, top + 1, right - 1, bottom - 1))
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def shows_name(text, images=()):
    """In its words, or in any picture that it embeds."""
    embedded = re.compile(r"data:image/\w+;base64,[\w+/=]+")
    images = [*images, *map(from_data_url, set(embedded.findall(text)))]
    colours = {colour for image in images for _, colour in image.getcolors()}
    return RED in colours or bool(NAME.search(embedded.sub("", text)))


class _Model(ScriptedBackend):
    """A test can have it call `interrupt`, and then write nothing until the run has been stopped."""

    interrupt = None

    def generate(self, request, cancel):
        if self.interrupt:
            self.interrupt()
            assert cancel.wait(60)
        return super().generate(request, cancel)


class Ward:
    """The model reads the note and searches for `query`. `searched` is what reached Wikipedia."""

    def __init__(self, monkeypatch, **settings):
        for module in ("agent.comparison", "ui.web.visitor", "ui.server.service"):
            monkeypatch.setattr(f"{module}.read_page", self._read)
        monkeypatch.setattr("tools.wiki.articles.find_article", self._search)
        self.steps, self.searched = ["crop[Note]", "search[sepsis]"], []
        self.model = _Model(self._reply)
        self.desk = Desk(Service(Settings(**settings), Sharing(), lambda *_: self.model))
        self.lessons, self.visitor = LessonDesk(self.desk), self.desk.visitors.get("")

    def send(self, action, file=b"", **fields):
        return self._checked(
            self.desk.answer({"action": action, "token": self.visitor.token, **fields}, file)
        )

    def lesson(self, action, **fields):
        return self._checked(self.lessons.answer({"action": action, "token": self.visitor.token, **fields}))

    def upload(self, first, *more):
        self.send("open_image", picture(first))
        for name in more:
            self.send("add_pages", picture(name))
        while self.visitor.unread:
            self.send("read")

    def stream(self, question="", **fields):
        return stream_run(
            self.desk, {"ticket": "t", "token": self.visitor.token, "question": question, **fields}
        )

    def ask(self, question="", **fields):
        return self._checked(list(self.stream(question, **fields))[-1])

    def what_if(self, text, part="thought", **fields):
        return self.ask(what_if={"paradigm": "react", "step": 1, "part": part, "text": text, **fields})

    def file(self, kind="save"):
        return self.send(kind).get("file", {}).get("text", "")

    def saved(self):
        return Run.model_validate_json(self.file())

    def model_saw_name(self):
        messages = [message for request in self.model.requests for message in request.messages]
        return shows_name(" ".join(one.text for one in messages), [i for one in messages for i in one.images])

    def _reply(self, request):
        if not uses_tools(request):
            return "Answer: 1"
        return (
            f"Thought: Hm.\nAction: {[*self.steps, 'finish[1]'][min(steps_taken(request), len(self.steps))]}"
        )

    def _read(self, image):
        return [*SHEETS.values(), page_of()][min(max(image.size) - 101, len(SHEETS))]

    def _search(self, query, url):
        self.searched.append(query)
        return Article.whole(query, "It is an article.")

    def _checked(self, reply):
        assert not re.search("could not do that|broke down|not understand", reply.get("refusal", ""))
        return reply
