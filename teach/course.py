"""Draws questions by their weights, works each on a page that suits it, and gathers them into drills."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import count, islice
from pathlib import Path
from random import Random

from PIL import Image

from teach import own_tools
from teach.articles import knowledge, reading
from teach.drills import Conversation, Drill
from teach.forms import written
from teach.kinds import Kind, every_kind, typed_pages
from teach.pages import KINDS, Specimen, invent, overleaf
from teach.pages.typed import specimen_of
from teach.slots import Slots
from teach.solving import solve
from teach.work import Unsuitable, Work
from tools.page.content import BLOTTED, MASKED, Page
from tools.page.together import together
from tools.routing import reaching_every_page
from tools.tool import Context, NumberedPage, Tool
from tools.toolbox import toolbox

# Each topic's weight. A topic is a file or folder of teach/questions, or one of the last three.
MIX: dict[str, float] = {"readings": 8, "series": 12, "follow_ups": 10, "parts": 7, "judgement": 3.5}
MIX |= {"doses": 10, "infusions": 7, "fluids": 7, "measures": 6, "labs": 3.5, "papers": 7, "sums": 10}
MIX |= {"unusual": 7, "pictures": 0.5, "typed": 100, "joined": 6.5, "knowledge": 2, "reading": 4}
_ACTING = {"react": 46, "act": 46, "reflect": 2.5, "plan": 3, "retry": 2.5}
_UNAIDED = {"direct": 1, "cot": 1}
_SEEING = 0.12  # of the questions on a page, which go to Direct and chain of thought with its picture
_WITHOUT_A_PAGE = 0.25  # of the others
_OWNING_UP = 0.12  # of the questions, which may meet a page that lacks what they need
_SPOILT = 0.08  # of the pages, on which some cells are masked or blotted
_PAGES = {"flowsheet": 22, "ward": 14, "fluid": 6, "gas": 4, "lab": 6, "drugs": 7}
_PAGES |= {"receipt": 5, "chart": 5, "form": 4}
_TYPED_PAGES, _TYPED_TOGETHER = 16, 0.06  # on one shelf; the share of their questions that come two at once
_ROUND, _DRILL, _TRIES = 800, 8, 25  # questions on one shelf of pages; in one drill; pages tried for one
_TOO_LONG_TO_JOIN = ("overview", "advice")
_LONGEST_REASONING = 420  # characters
_BLANK = Image.new("1", (2000, 1400))  # the tools need a picture, though only its cells are read


@dataclass(eq=False)
class Setting:
    """What a question is asked about: an invented page, perhaps cut in two, or nothing."""

    specimen: Specimen | None = None
    halves: Sequence[Page] = ()
    picture: str = ""
    works: list[Work] = field(default_factory=list)
    conversations: list[Conversation] = field(default_factory=list)

    def __post_init__(self) -> None:
        whole = together(dict(enumerate(self.halves, 1))) if self.halves else None
        self.page = whole or (self.specimen.page if self.specimen else None)

    @property
    def kind(self) -> str:
        return self.specimen.kind if self.specimen else "none"


class Course:
    def __init__(self, seed: int, folder: Path | None = None, own: Sequence[Tool] = ()) -> None:
        """With no folder for their pictures, Direct and chain of thought get no questions on pages."""
        self.rng, self.own = Random(seed), own
        self.kinds, self.failures = every_kind(), Counter[tuple[str, str]]()
        self.mix = MIX | {"own": sum(MIX.values()) * bool(own)}
        self._tools = toolbox(image=True, network=False, extra=own, refusing=True)
        self._pictured = [*self._with_pictures(folder)] if folder else []

    def drills(self, questions: int) -> Iterator[Drill]:
        while questions > 0:
            shelf = self.shelf()
            for _ in range(min(_ROUND, questions)):
                self._ask(shelf)
            questions -= _ROUND
            drills = [
                drill for setting in (*shelf, *self._pictured) for drill in _gathered(setting, questions <= 0)
            ]
            yield from self.rng.sample(drills, len(drills))

    def shelf(self) -> list[Setting]:
        shelf = [Setting(), Setting(Specimen("picture", Page(), [], lambda: _BLANK))]
        for specimen in (invent(kind, self.rng) for kind in KINDS for _ in range(_PAGES.get(kind, 2))):
            if self.rng.random() < _SPOILT:
                _spoil(specimen.page, self.rng)
            is_cut = specimen.kind in ("flowsheet", "ward") and self.rng.random() < 0.06
            halves = overleaf(specimen, self.rng) if is_cut else []
            shelf.append(Setting(specimen, [page.numbered(n) for n, page in enumerate(halves, 1)]))
        return shelf + [*map(Setting, self._typed())]

    def _typed(self) -> list[Specimen]:
        pages = typed_pages()
        names = self.rng.sample(list(pages), min(_TYPED_PAGES, len(pages)))
        return [specimen_of(name, pages[name][0]) for name in names]

    def attempt(self, kinds: list[Kind], shelf: Sequence[Setting]) -> tuple[Setting, Work] | None:
        """On one page after another, so that a kind which few pages suit keeps its share."""
        owns_up = self.rng.random() < _OWNING_UP
        for _ in range(_TRIES):
            thread = [kinds[0]]
            while thread[0].after:
                thread.insert(0, self.kinds[self.rng.choice(thread[0].after)])
            on = set.intersection(*(set(kind.on) for kind in (thread[0], *kinds[1:])))
            on = (
                set(KINDS) if on == {"none"} and self.rng.random() < 0.2 else on
            )  # a sum that ignores the page
            try:
                setting = Work({}, Context(), self.rng).pick([s for s in shelf if s.kind in on])
                return setting, self._thread(thread, kinds[1:], setting, owns_up)
            except Unsuitable as why:
                self.failures[kinds[0].name, str(why)[:150]] += 1
        return None

    def work(self, setting: Setting) -> Work:
        today = date(2026, 3, 1) + timedelta(self.rng.randrange(900))
        context, tools = Context(today=today, terse=True), self._tools
        if (page := setting.page) is not None:
            context = replace(context, image=_BLANK, read_page=lambda: page)
        if setting.halves:
            sheets = tuple(NumberedPage(n, _BLANK, half) for n, half in enumerate(setting.halves, 1))
            context = replace(context, sheets=sheets)
            tools = {name: reaching_every_page(tool) for name, tool in tools.items()}
        return Work(tools, context, self.rng)

    def _thread(self, thread: list[Kind], others: list[Kind], setting: Setting, owns_up: bool) -> Work:
        work = self.work(setting)
        slots = Slots(setting.specimen, work)
        # Most second questions stand alone, and the turns before them must not lead the model astray.
        before = [self.rng.choice(setting.works)] if setting.works and self.rng.random() < 0.1 else []
        for kind in thread:
            work = slots.work = self.work(setting)
            slots.own |= kind.slots
            more = [Slots(setting.specimen, work, dict(other.slots)) for other in others]
            work.before = list(before)
            before.append(solve([kind, *others], [slots, *more], work, owns_up=owns_up))
        return work

    def _ask(self, shelf: list[Setting]) -> None:
        [topic] = self.rng.choices(list(self.mix), list(self.mix.values()))
        sees = bool(self._pictured) and self.rng.random() < _SEEING
        if topic in ("knowledge", "reading", "own"):
            done = self._by_code(
                topic, shelf[0] if topic != "own" else self.rng.choice(shelf[:1] * 60 + shelf)
            )
        else:
            shelf = [shelf[0], *self._pictured] if sees else shelf
            drawn = self._written_for(shelf) if topic == "typed" else self._drawn(topic, sees)
            done = self.attempt(list({kind.name: kind for kind in drawn}.values()), shelf)
        if done:
            setting, work = done
            is_unaided = setting.picture or setting.page is None and self.rng.random() < _WITHOUT_A_PAGE
            shares = _UNAIDED if is_unaided else _ACTING
            [paradigm] = self.rng.choices(list(shares), list(shares.values()))
            if paradigm == "cot" and len(" ".join(work.reasoning)) > _LONGEST_REASONING:
                paradigm = "direct"
            setting.works.append(work)
            setting.conversations.append(
                written(work, paradigm, setting.page, [_BLANK] * (setting.page is not None))
            )

    def _written_for(self, shelf: list[Setting]) -> list[Kind]:
        _, kinds = self.rng.choice([typed_pages()[one.kind] for one in shelf if one.kind in typed_pages()])
        if self.rng.random() < _TYPED_TOGETHER:
            return self.rng.sample([k for k in kinds if k.weight and not (k.after or k.do[1:] or k.say)], 2)
        return self.rng.choices(kinds, [kind.weight for kind in kinds])

    def _drawn(self, topic: str, sees: bool) -> list[Kind]:
        """Few questions come with a picture, so those keep closer to the everyday kinds."""

        def draw(kinds: list[Kind], size: int) -> list[Kind]:
            totals = Counter[str]()
            for kind in kinds:
                totals[kind.topic] += kind.weight  # type: ignore[assignment]
            weights = [kind.weight ** (1 + sees) * MIX[kind.topic] / totals[kind.topic] for kind in kinds]
            return self.rng.choices(kinds, weights, k=size)

        if topic != "joined":
            return draw([kind for kind in self.kinds.values() if kind.topic == topic], 1)
        [page] = self.rng.choices(list(_PAGES), [size**1.5 for size in _PAGES.values()])
        return draw(
            [
                kind
                for kind in self.kinds.values()
                if page in kind.on
                and kind.weight >= 1
                and not kind.do[2:]
                and kind.name not in _TOO_LONG_TO_JOIN
            ],
            self.rng.choice((2, 2, 2, 3, 3, 4)),
        )

    def _by_code(self, topic: str, setting: Setting) -> tuple[Setting, Work] | None:
        ask = {"knowledge": knowledge.ask, "reading": reading.ask}.get(topic)
        for _ in range(_TRIES):
            with suppress(Unsuitable):
                work = self.work(setting)
                work.kind = topic
                return setting, ask(work) if ask else own_tools.ask(work, self.rng.choice(self.own))
        return None

    def _with_pictures(self, folder: Path) -> Iterator[Setting]:
        """The invented ones are narrow enough for a small model to read."""
        (folder / "pictures").mkdir(parents=True, exist_ok=True)
        specimens = self._typed()
        for kind in KINDS:
            invented = (invent(kind, self.rng) for _ in count())
            narrow = (one for one in invented if len({cell.column for cell in one.page.cells}) < 10)
            specimens += islice(narrow, _PAGES.get(kind, 2) // 3 + 1)
        for number, specimen in enumerate(specimens):
            specimen.draw().save(folder / (name := f"pictures/{specimen.kind}-{number}.png"))
            yield Setting(specimen, picture=name)


def _spoil(page: Page, rng: Random) -> None:
    why = rng.choice((MASKED, MASKED, BLOTTED))
    for cell in rng.sample(page.cells, len(page.cells) // 3):
        cell.text, cell.doubt = "", why
    page.lines.clear()


def topic_of(kind: str) -> str:
    return "joined" if "+" in kind else every_kind()[kind].topic if kind in every_kind() else kind


def _gathered(setting: Setting, is_last: bool) -> Iterator[Drill]:
    """A picture is dear to read, so its questions wait until they fill a drill."""
    size = _DRILL // 2 if setting.page is None else _DRILL
    while len(setting.conversations) >= (size if setting.picture and not is_last else 1):
        taken, setting.conversations = setting.conversations[:size], setting.conversations[size:]
        yield Drill(pictures=[setting.picture] * bool(setting.picture), conversations=taken)
