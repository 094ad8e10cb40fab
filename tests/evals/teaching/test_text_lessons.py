"""The lessons that need no page, worked on the real tools."""

import json
import re
from contextlib import suppress
from datetime import date
from random import Random

import pytest

from evals.local_wiki import LocalWiki
from evals.sheets.questions import Unsuitable
from evals.teaching.kinds import knowledge, reading, sums
from evals.teaching.wording import spell, words
from evals.teaching.work import Work
from tests import ROOT
from tools.tool import Context
from tools.toolbox import OFFLINE, toolbox


@pytest.fixture(scope="module")
def wiki():
    with LocalWiki(knowledge.articles()) as served:
        yield served


def lessons(kind, url, count=30, *, network=True):
    tools, made = toolbox(image=True, network=network, refusing=True), []
    for seed in range(count):
        context = Context(brief=True, terse=True, wiki_url=url, today=date(2027, 5, 4))
        work = Work(None, tools, context, Random(seed))
        with suppress(Unsuitable):
            made.append((kind(work), work))
    assert len(made) > 0.7 * count
    return made


@pytest.mark.parametrize("kind", [*sums.KINDS, *knowledge.KINDS])
def test_every_kind_is_worked_seeded_and_fully_worded(kind, wiki):
    made = lessons(kind, wiki.url)
    assert [asked for asked, _ in lessons(kind, wiki.url)] == [asked for asked, _ in made]
    for asked, work in made:
        assert asked.answer and work.reasoning and work.known and not work.steps[-1].error
        assert not re.search(r"[{}|<>]", asked.sentence)


def test_every_wording_of_a_problem_gives_its_numbers_and_unit():
    for name, problem in words("sums")["problems"].items():
        needed = set(re.findall(r"{(\w+)}", problem["sum"] + problem.get("unit", "")))
        slots = {slot: f"[{slot}]" for slot in (*needed, *words("sums")["slots"])}
        for seed in range(40):
            sentence = spell(problem["ask"], Random(seed), **slots)
            assert all(slots[slot] in sentence for slot in needed), name


@pytest.mark.parametrize("kind", knowledge.KINDS)
def test_offline_is_one_refused_step_and_memory_gives_the_true_answer(kind, wiki):
    online = {asked.sentence: asked.answer for asked, _ in lessons(kind, wiki.url)}
    for asked, work in lessons(kind, wiki.url, network=False):
        assert [step.observation for step in work.steps] == [OFFLINE]
        assert asked.answer == knowledge.CANNOT_SEARCH
        assert work.unaided == online.get(asked.sentence, work.unaided)


def test_every_reading_question_is_dealt_once_and_its_answer_was_read():
    asked = set()
    for number in range(len(reading.questions())):
        work = Work(None, {}, Context(brief=True, terse=True), Random(0))
        lesson = reading.dealt(number, seed=3)(work)
        asked.add(lesson.sentence)
        read = " ".join(step.observation for step in work.steps if not step.error).lower()
        assert lesson.answer in ("yes", "no") or lesson.answer.lower() in read
    assert len(asked) == len(reading.questions())


def test_only_the_tools_know_todays_date():
    for _, work in lessons(sums.dates, None, 80):
        uses_today = any("today" in step.tool + step.argument for step in work.steps)
        assert (work.unaided == sums.NO_DATE) == uses_today


def test_the_sample_question_is_searchable_but_never_taught():
    assert not re.search("Linux|Torvalds|Finland|Helsinki", str([knowledge.articles(), words("articles")]))
    sample = json.loads((ROOT / "sample_images/articles.json").read_text())
    search = toolbox(image=False, network=True)["search"]
    with LocalWiki(sample) as served:
        assert "Helsinki" in search("Finland", Context(wiki_url=served.url)).text
        assert "one of: Linus Torvalds" in search("Torvalds", Context(wiki_url=served.url)).text
