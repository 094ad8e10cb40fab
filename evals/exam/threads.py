"""Follow-ups and two-page questions, on the exam's charts. The two splits share no chart and no wording."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.resources import files
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from statistics import mean

from evals.cases import EvalCase, Expected, save_cases
from evals.exam.asker import Asker, Series
from evals.exam.asking import number, text
from evals.exam.chart import invent_chart
from evals.exam.documents import lab
from evals.exam.draw import Page, chart_page, draw_page
from evals.sheets.questions import Unsuitable, require
from evals.sheets.sheet import halves_of

_EXTREMES = {"highest": max, "lowest": min}
_TRIES = 30


@cache
def wordings(split: str) -> dict[str, list[str]]:
    return json.loads((files("evals.exam") / "thread_wordings.json").read_text(encoding="utf-8"))[split]


@dataclass
class Talk:
    """The questions put so far. Each that has an answer becomes a case."""

    ask: Asker
    split: str
    turns: list[tuple[str, str, Expected | None]] = field(default_factory=list)

    def put(self, kind: str, expected: Expected | None = None, **words: object) -> None:
        self.turns.append((kind, self.ask.pick(wordings(self.split)[kind]).format(**words), expected))

    def extreme(self, row: Series, which: str, kind: str, *, scored: bool = True, **words: object) -> float:
        value = _EXTREMES[which](row.values)
        self.put(kind, number(value) if scored else None, sign=row.name, most=self.ask.word(which), **words)
        return value


def _change(a: float, b: float) -> Expected:
    return number(b - a, working=(a, b), unlike=(a, b), magnitude=True)


def _mean(row: Series) -> Expected:
    return number(mean(row.values), row.rounding, [*row.values, sum(row.values), len(row.values)])


def _two_times(talk: Talk) -> None:
    ask = talk.ask
    row, (a, b) = ask.series(), sorted(ask.rng.sample(range(ask.count), 2))
    talk.put("read", sign=row.name, time=ask.clock(a))
    talk.put("other-time", number(row.values[b], unlike=[row.values[a]]), time=ask.clock(b))
    talk.put("change", _change(row.values[a], row.values[b]))


def _two_rows(talk: Talk) -> None:
    ask = talk.ask
    (first, second), (a, b) = ask.two_series(), sorted(ask.rng.sample(range(ask.count), 2))
    talk.put("read", sign=first.name, time=ask.clock(a))
    talk.put("other-row", number(second.values[a], unlike=[first.values[a]]), sign=second.name)
    talk.put("other-time", number(second.values[b], unlike=[second.values[a]]), time=ask.clock(b))


def _both_ends(talk: Talk) -> None:
    row, ends = talk.ask.series(), talk.ask.rng.sample(list(_EXTREMES), 2)
    values = [
        talk.extreme(row, ends[0], "extreme", scored=False),
        talk.extreme(row, ends[1], "other-summary"),
    ]
    talk.put("gap", number(max(values) - min(values), working=values, unlike=values))


def _same_summary(talk: Talk) -> None:
    (first, second), which = talk.ask.two_series(), talk.ask.pick(list(_EXTREMES))
    talk.extreme(first, which, "extreme", scored=False)
    at = second.only(talk.extreme(second, which, "other-row-summary"))
    talk.put("when", text(talk.ask.sheet.times[at]))


def _converted(talk: Talk) -> None:
    ask = talk.ask
    row, at = ask.series("temp"), ask.index()
    value, is_celsius = row.values[at], row.row.unit == "°C"
    other = value * 1.8 + 32 if is_celsius else (value - 32) / 1.8
    talk.put("read", sign=row.name, time=ask.clock(at))
    talk.put("convert", number(other, 0.051, [value]), unit=ask.word("°F" if is_celsius else "°C"))


def _compared(talk: Talk) -> None:
    ask = talk.ask
    row, at = ask.series(), ask.index()
    threshold = ask.threshold(row)
    talk.put("read", sign=row.name, time=ask.clock(at))
    talk.put("compare", text("yes" if at in threshold.passing else "no"), beyond=threshold.words)


def _recounted(talk: Talk) -> None:
    row = talk.ask.series()
    first, second = talk.ask.threshold(row), talk.ask.threshold(row)
    talk.put("count", sign=row.name, beyond=first.words)
    talk.put("other-limit", number(len(second.passing), unlike=[len(first.passing)]), beyond=second.words)


def _new_subject(talk: Talk) -> None:
    talk.put("mean", sign=talk.ask.series().name)
    talk.put("new-subject", number(talk.ask.fact("weight")[0]))


def _over_pages(talk: Talk, kind: str) -> None:
    """Each needs the second page, or both."""
    ask = talk.ask
    row, middle, which = ask.series(), ask.count // 2, ask.pick(list(_EXTREMES))
    early, late, key = ask.rng.randrange(middle), ask.rng.randrange(middle, ask.count), f"pages/{kind}"
    if kind == "read":
        talk.put(key, number(row.values[late]), sign=row.name, time=ask.clock(late))
    elif kind == "change":
        start, end = ask.clocks(early, late)
        talk.put(key, _change(row.values[early], row.values[late]), sign=row.name, start=start, end=end)
    elif kind == "extreme":
        require(row.only(talk.extreme(row, which, key)) >= middle)
    elif kind == "named":
        page = ask.pick((1, 2))
        part = row._replace(values=row.values[:middle] if page == 1 else row.values[middle:])
        require(talk.extreme(part, which, key, page=page) != _EXTREMES[which](row.values))
    elif kind == "count":
        threshold = ask.threshold(row)
        require(threshold.passing and threshold.passing[0] < middle <= threshold.passing[-1])
        talk.put(key, number(len(threshold.passing)), sign=row.name, beyond=threshold.words)
    elif kind == "bmi":
        height, weight = ask.fact("height")[0], ask.fact("weight")[0]
        talk.put(key, number(weight / (height / 100) ** 2, 0.1, [height, weight, height / 100]))
    else:
        latest = kind == "latest"
        talk.put(
            key,
            number(row.values[-1], unlike=[row.values[middle - 1]]) if latest else _mean(row),
            sign=row.name,
        )


# Two laps of these, on four charts a lap, are 40 follow-ups.
_THREADS = (
    (_two_times, _two_rows, _converted),
    (_two_times, _same_summary, _compared),
    (_two_rows, _both_ends, _new_subject),
    (_two_times, _same_summary, _recounted),
)
_PAGE_KINDS = (
    ("read", "change", "extreme", "named", "mean", "bmi"),
    ("read", "change", "extreme", "named", "count", "latest"),
)
_LAB_EVERY = 3


def write_follow_ups(directory: Path | str, split: str, questions: int = 40, seed: int = 0) -> Path:
    return save_cases(_follow_ups(Path(directory), split, seed), Path(directory), questions)


def write_two_pages(directory: Path | str, split: str, questions: int = 30, seed: int = 0) -> Path:
    return save_cases(_two_pages(Path(directory), split, seed), Path(directory), questions)


def _follow_ups(directory: Path, split: str, seed: int) -> Iterator[EvalCase]:
    for place, threads in enumerate(cycle(_THREADS)):
        name = f"follow-{split}-{seed}-{place:02}"
        ask, talks = _talks(Random(name), split, threads)
        images = _saved([chart_page(ask.sheet, ask.rng)], directory, name, ask.rng)
        yield from _cases(talks, name, images)


def _two_pages(directory: Path, split: str, seed: int) -> Iterator[EvalCase]:
    for place in count():
        name = f"pages-{split}-{seed}-{place:02}"
        rng, has_lab = Random(name), place % _LAB_EVERY == _LAB_EVERY - 1
        kinds = ("read",) if has_lab else _PAGE_KINDS[place % _LAB_EVERY]
        ask, talks = _talks(rng, split, [partial(_over_pages, kind=kind) for kind in kinds])
        if has_lab:
            report, askable = lab(rng)
            report.facts[0] = deepcopy(ask.row("patient"))
            for expected, _, test in askable.values():
                talks.append(Talk(ask, split))
                talks[-1].put("pages/lab", expected, name=test)
            pages = rng.sample([chart_page(ask.sheet, rng), report], 2)
        else:
            named = replace(ask.sheet, facts=[replace(ask.row("patient"), sign="name"), *ask.sheet.facts[1:]])
            pages = [chart_page(half, Random(name)) for half in halves_of(named, rng)]
        yield from _cases(talks, name, _saved(pages, directory, name, rng))


def _talks(rng: Random, split: str, plans: Sequence[Callable[[Talk], None]]) -> tuple[Asker, list[Talk]]:
    """A chart that suits every plan."""

    def tries(ask: Asker, plan: Callable[[Talk], None]) -> Iterator[Talk]:
        for _ in range(_TRIES):
            with suppress(Unsuitable):
                plan(talk := Talk(ask, split))
                yield talk

    while True:
        ask = Asker("", 0, rng, invent_chart(rng, ()))
        talks = [talk for plan in plans for talk in islice(tries(ask, plan), 1)]
        if len(talks) == len(plans):
            return ask, talks


def _saved(pages: list[Page], directory: Path, name: str, rng: Random) -> list[str]:
    (directory / "images").mkdir(parents=True, exist_ok=True)
    images = [f"images/{name}-{place}.png" for place in range(1, len(pages) + 1)]
    for page, image in zip(pages, images, strict=True):
        draw_page(page, deepcopy(rng)).save(directory / image)
    return images


def _cases(talks: list[Talk], name: str, images: list[str]) -> Iterator[EvalCase]:
    for place, talk in enumerate(talks, 1):
        for turn, (kind, question, expected) in enumerate(talk.turns):
            if expected:
                yield EvalCase(
                    id=f"{name}-{place}-{turn + 1}",
                    kind=kind,
                    image=images[0],
                    more_images=images[1:],
                    before=[said for _, said, _ in talk.turns[:turn]],
                    question=question,
                    **expected.model_dump(),
                )
