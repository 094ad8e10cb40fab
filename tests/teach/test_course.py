import json
import re
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.protocols.grammar import reply_form
from teach.articles import reading, words
from teach.course import MIX, Course, Setting, topic_of
from teach.forms import written
from teach.kinds import every_kind, typed_pages
from teach.pages.typed import specimen_of
from teach.wording import spell
from tools.tool import Result, Tool
from tools.toolbox import NAMES
from ui.cli.commands import run

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def conversations():
    return [one for drill in Course(0).drills(250) for one in drill.conversations]


def test_every_kind_can_be_worked_on_the_real_tools():
    course = Course(0)
    never = [kind for kind in every_kind().values() if kind.topic != "typed"]
    for _ in range(40):  # a rare kind waits for a page that suits it
        shelf = course.shelf() if never else []
        never = [kind for kind in never if not course.attempt([kind], shelf)]
    assert never == []


@pytest.mark.parametrize("name", typed_pages())
def test_every_question_on_a_typed_page_can_be_worked(name):
    course, (text, kinds) = Course(0), typed_pages()[name]
    shelf = [Setting(specimen_of(name, text))]
    assert [kind.name for kind in kinds if not course.attempt([kind], shelf)] == []


def test_every_slot_of_a_call_is_in_every_wording():
    """Or the model would be taught to invent it. A `printed_` one is copied from the page's index."""
    for kind in every_kind().values():
        calls = " ".join(argument for *_, argument in kind.parts)
        needed = set(re.findall(r"\{(?!printed_)\w+\}", calls))
        for wording in [] if kind.after else [*kind.ask, *kind.noun]:
            assert needed <= set(re.findall(r"\{\w+\}", wording)), (kind.name, wording)


def test_every_question_on_articles_can_be_worked():
    course = Course(0)
    for row in words("reading.questions"):
        assert reading.worked(course.work(Setting()), *row).steps[-1].argument == row[2]


def test_the_seed_decides_every_drill():
    assert list(Course(3).drills(20)) == list(Course(3).drills(20)) != list(Course(4).drills(20))


def test_the_mix_is_the_one_asked_for(conversations):
    topics = [topic_of(one.kind) for one in conversations]
    assert all(abs(topics.count(name) / len(topics) - MIX[name] / sum(MIX.values())) < 0.07 for name in MIX)


def test_the_grammar_allows_all_that_is_taught(conversations):
    for one in (one for one in conversations if one.paradigm in ("direct", "cot", "act", "react")):
        form = reply_form(
            thinks=one.paradigm in ("cot", "react"), tools=NAMES if "act" in one.paradigm else None
        )
        assert all(re.fullmatch(form, f" {turn}") for turn in one.turns[1::2])


def test_the_four_get_one_question_and_a_wrong_turn_is_learnt_only_after_its_thought():
    course = Course(0)
    shelf = course.shelf()
    setting, work = next(
        done
        for _ in range(999)
        if (done := course.attempt([every_kind()["mean"]], shelf)) and done[1].astray == [0]
    )
    talks = {name: written(work, name, setting.page, [None]) for name in ("direct", "cot", "act", "react")}
    assert len({talk.turns[0].rpartition("\n")[0] for talk in talks.values()}) == 1
    assert talks["act"].learnt[0] == "" and talks["react"].learnt[0] == talks["act"].turns[1]


def test_the_command_prints_samples_and_the_mix(capsys):
    assert run(["drills", "--questions", "20", "--show", "2"]) == 0
    printed = capsys.readouterr().out
    assert printed.count("Question: ") == 2 and re.search(r"series \d+\.\d%", printed)


def test_a_tool_of_ones_own_gets_half_of_the_questions():
    double = Tool(
        "double",
        ("n",),
        "",
        lambda n, _: Result(f"{2 * float(n):g}"),
        "calculated",
        None,
        (("Twice 40?", "40"),),
    )
    asked = [one for drill in Course(0, own=[double]).drills(150) for one in drill.conversations]
    own = [one for one in asked if one.kind == "own"]
    assert 50 < len(own) < 100 and len({one.turns[0] for one in own}) > 10


def test_no_sample_question_is_taught():
    lines = (ROOT / "sample_images" / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    long = {question for line in lines if len(question := json.loads(line)["question"]) > 45}
    assert not long & {wording for kind in every_kind().values() for wording in kind.ask}


@settings(derandomize=True, database=None, deadline=None)
@given(st.recursive(st.sampled_from(["a", "b c", ""]), lambda t: st.builds("x<{}|{}>".format, t, t)))
def test_a_template_leaves_no_choice_unmade(template):
    assert not set("<|>") & set(spell(template, Random(0)))
