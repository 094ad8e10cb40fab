"""Follow-ups, several pages and branches, from `compare` to the saved file."""

import json
from dataclasses import replace

import pytest
from PIL import Image

from agent import branch, collect, compare
from agent.case import Case
from agent.evidence.across import label_again
from agent.questions.follow_up import written_out
from agent.settings import Settings
from agent.store import load_run, run_from, save_run
from agent.thread import MOST_TURNS, branches_of, turns_of, with_branch
from tests.scripted import ScriptedBackend, playing
from tests.two_pages import EVENING, MORNING, case_of, sheet
from tools.errors import InputError
from tools.page.box import Box

OFFLINE = Settings(offline=True)
CASE = case_of(MORNING, EVENING)
NOON, TWO = MORNING.row("HR")[2].box, EVENING.row("Pulse")[0].box
RISE = "How much of a rise is that?"


def ask(question, action, answer, case=None, after=None, direct=None, **options):
    steps = (f"Thought: Next.\nAction: {action}", f"Thought: Done.\nAction: finish[{answer}]")
    backend = playing(*steps, answer=f"Answer: {direct or answer}")
    options = {"paradigms": ("direct", "react"), "settings": OFFLINE, **options}
    return collect(compare(question, case, backend=backend, after=after, **options))


@pytest.fixture(scope="module")
def thread():
    first = ask("What was the HR at 12:00?", "crop[HR at 12:00]", "91 bpm", CASE, direct="55 bpm")
    second = ask("And at 14:00?", "crop[HR at 14:00]", "104 bpm", after=first, direct="110 bpm")
    return ask(RISE, "calc[104 - 91]", "Rose by 13 bpm", after=second, direct="110 - 55 = 55")


@pytest.mark.parametrize("protocol", ["free", "native", "taught"])
def test_each_paradigm_sees_every_page_and_only_its_own_turns(thread, protocol):
    backend = ScriptedBackend(lambda request: "Action: finish[0]", small=True)
    settings, after = replace(OFFLINE, protocol=protocol), turns_of(thread)[1]
    run = collect(
        compare(RISE, backend=backend, settings=settings, after=after, paradigms=("direct", "react"))
    )
    direct, react = (trace.steps[0].calls[0].prompt for trace in run.traces.values())
    assert all("And at 14:00?" in prompt for prompt in (direct, react)) and direct.count("<image>") == 2
    assert "55 bpm" in direct and "91 bpm" not in direct and "crop" not in direct
    assert "91 bpm" in react and "104 bpm" in react and "55 bpm" not in react


def test_a_taught_follow_up_extends_the_prompt_and_the_cache_before_it():
    backend, run = ScriptedBackend(lambda request: "Answer: 91 bpm", small=True), None
    settings = replace(OFFLINE, protocol="taught")
    for question in ("HR at 12:00?", "And at 14:00?", RISE):
        run = collect(
            compare(question, CASE, backend=backend, settings=settings, after=run, paradigms=["direct"])
        )
    texts = [request.messages[0].text for request in backend.requests]
    assert texts[1].endswith(
        "every 2 h\nEarlier: HR at 12:00?\nSaid: 91 bpm\nQuestion: And at 14:00?\nDirect"
    )
    assert all(texts[at + 1].startswith(texts[at].partition("Question:")[0]) for at in (0, 1))
    assert len({request.lane for request in backend.requests}) == 1


def test_a_carried_number_traces_to_its_turn_page_and_box(thread):
    [rise] = thread.traces["react"].evidence
    assert thread.placed(rise) == [(2, TWO), (1, NOON)] and not thread.traces["react"].flags
    assert [(one.source, one.earlier_turn, one.step) for one in rise.operands] == [
        ("crop", 2, None),
        ("crop", 1, None),
    ]


def test_saying_a_number_twice_does_not_give_it_a_source(thread):
    assert any("55 is unsupported" in flag.message for flag in thread.traces["direct"].flags)


def test_a_follow_up_is_held_against_the_cell_that_it_means(thread):
    second = turns_of(thread)[1]
    assert second.placed(second.traces["react"].steps[0]) == [(2, TWO)] and not second.traces["react"].flags
    assert "at 14:00: 104" in second.traces["direct"].flags[0].message


def test_a_number_carried_past_a_correction_is_flagged(thread):
    corrected = CASE.replacing(CASE.pages[0].correcting(MORNING.cells.index(MORNING.row("HR")[2]), "97"))
    run = ask(RISE, "calc[104 - 91]", "13", corrected, after=turns_of(thread)[1])
    assert [flag.message for flag in run.traces["react"].flags] == [
        "91 is from question 1, but HR at 12:00 is now 97."
    ]
    assert [turn.page.row("HR")[2].text for turn in turns_of(run)] == ["91", "91", "97"]


def test_a_question_about_one_page_is_judged_by_that_page():
    run = ask("What was the highest HR on page 1?", "row[HR on page 1]", "91 bpm", CASE, direct="118 bpm")
    assert not run.traces["react"].flags and run.traces["direct"].flags


def test_taking_one_of_several_pages_that_fit_is_flagged():
    run = ask(
        "What is the weight?", "crop[Weight]", "92 kg", case_of(MORNING, sheet("", {}, Weight="80 | kg"))
    )
    assert any("Several pages" in flag.message for flag in run.traces["react"].flags)


def test_a_region_keeps_the_question_to_its_page():
    focused = CASE.replacing(replace(CASE.pages[1], focus=Box(0, 0.25, 1, 0.45)))
    run = ask("HR at 14:00?", "crop[HR at 14:00]", "104", focused)
    react = run.traces["react"]
    assert react.steps[0].pages == react.evidence[0].pages == [2] and not react.flags
    assert react.evidence[0].regions == [pytest.approx(TWO)]
    assert run.traces["direct"].steps[0].calls[0].prompt.count("<image>") == 1


def test_a_page_can_be_added_in_the_middle_of_a_thread():
    first = ask("HR at 12:00?", "crop[HR at 12:00]", "91", Case(CASE.pages[:1]))
    second = ask("Double that", "calc[91 * 2]", "182", CASE, after=first)
    assert second.placed(second.traces["react"].evidence[0]) == [(1, NOON)]
    assert [len(turn.pages) for turn in turns_of(second)] == [1, 2]
    assert (first.format, second.format) == (1, 2)


def test_the_whole_case_is_saved_with_each_picture_once(thread, tmp_path):
    backend = playing("", "Thought: Done.\nAction: finish[140 bpm]")
    planted = branch(
        turns_of(thread)[1], "react", 1, observation="HR = 140", backend=backend, settings=OFFLINE
    )
    run = with_branch(thread, collect(planted))
    save_run(run, path := tmp_path / "case.json")
    assert path.read_text(encoding="utf-8").count("data:image") == 2
    opened = load_run(path)
    assert opened.model_dump() == run.model_dump()
    assert [len(turn.branches) for turn in turns_of(opened)] == [0, 1, 0]
    [what_if] = branches_of(turns_of(opened)[1])
    assert what_if.traces["react"].answer == "140 bpm" and what_if.pages[1].image == run.pages[1].image
    prompt = backend.requests[0].messages[0].text
    assert "What was the HR at 12:00?" in prompt and RISE not in prompt
    label_again(opened)
    assert opened.model_dump() == run.model_dump()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data["more_pages"][0].update(page_number=1),
        lambda data: data["more_pages"][0].update(image="data:image/png;base64,AAAA"),
        lambda data: data["more_pages"][0].pop("image"),
        lambda data: data["more_pages"].extend(data["more_pages"] * 20),
        lambda data: data["earlier"][0]["traces"]["react"]["steps"][0].update(pages=[7]),
        lambda data: data["earlier"][0]["traces"]["react"]["steps"][0].update(link="javascript:1"),
        lambda data: data["earlier"][0].update(earlier=[data["earlier"][1]]),
    ],
)
def test_a_damaged_case_is_refused(thread, damage):
    damage(data := json.loads(thread.model_dump_json()))
    with pytest.raises(InputError, match="damaged"):
        run_from(data)


def test_limits_and_new_masks_are_refused(thread):
    with pytest.raises(InputError, match="20 pages at most"):
        Case().adding([Image.new("RGB", (9, 9))] * 21)
    with pytest.raises(InputError, match="questions at most"):
        ask("?", "", "", after=thread.model_copy(update={"earlier": thread.earlier[:1] * (MOST_TURNS - 1)}))
    with pytest.raises(InputError, match="masked or removed"):
        ask("?", "", "", CASE.replacing(CASE.pages[1].masking([TWO])), after=thread)


@pytest.mark.parametrize(
    ("questions", "whole"),
    [
        (["HR at 12:00?", "And at 2 pm?"], "HR at 2 pm?"),
        (["HR at 12:00?", "14:00?", "What about the RR?"], "RR at 14:00?"),
        (["The highest HR?", "and the temperature?"], "The highest temperature?"),
        (["HR at 12:00?", "What was the RR?"], "What was the RR?"),
        (["HR at 12:00?", "And the highest RR?"], "And the highest RR?"),
        (["The highest HR?", "And at 10:00?"], "And at 10:00?"),
    ],
)
def test_a_follow_up_is_written_out_only_where_that_is_plain(questions, whole):
    assert written_out(questions[-1], questions[:-1], MORNING) == whole
