import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.settings import Settings
from agent.store import load_run
from tests.lesson_support import branched, lesson, run_of
from tests.scripted import ScriptedBackend, steps_taken, uses_tools
from tools.errors import InputError
from ui.classroom.file import lesson_from, lesson_json, read_lesson_or_run
from ui.classroom.lesson import Lesson
from ui.classroom.score import contrasts, tallies
from ui.classroom.shipped import SHIPPED, shipped_lesson
from ui.classroom.what_if import what_ifs
from ui.record import record_samples
from ui.render.handout import export_lesson


def scores(lesson):
    return [(one.right, one.judged) for one in tallies([question.run for question in lesson.questions])]


def with_first(lesson, entry):
    return replace(lesson, entries=(entry, *lesson.entries[1:]))


def test_every_turn_counts_and_no_branch_does():
    assert scores(lesson()) == [(1, 3), (2, 3), (2, 3), (2, 3)]
    found = contrasts([question.run for question in lesson().questions])
    assert [(one.before, one.after, one.won, one.lost) for one in found[:2]] == [
        ("direct", "cot", [1], []),
        ("act", "react", [3], [2]),
    ]


def test_a_stopped_or_edited_trace_is_neither_right_nor_wrong():
    run = run_of("Pulse?", "", "81", "81", "81", "81")
    run.traces["cot"].outcome, run.traces["react"].steps[0].edited = "cancelled", "observation"
    made = lesson_from(run.model_dump(mode="json"))
    assert scores(made) == [(0, 0)] * 4
    assert scores(with_first(made, made.entries[0].answered(0, "81"))) == [(1, 1), (0, 0), (1, 1), (0, 0)]


def test_a_new_answer_marks_its_turn_and_branches_afresh_and_the_teacher_has_the_last_word():
    made = lesson()
    entry = made.entries[0].overruling(1, "cot").overruling(0, "cot").answered(0, "18")
    changed = with_first(made, entry)
    assert entry.overruled == ((1, "cot"),) and scores(changed) == [(1, 3), (2, 3), (1, 3), (1, 3)]
    assert [trace.correct for trace in what_ifs(changed.questions[0].run)[0].run.traces.values()] == [
        True
    ] * 2
    assert made == lesson()


def test_branches_pair_up_across_paradigms_only():
    run = branched(run_of("Pulse?", "81", "1", "1", "81", "81"), "act", "react", "react")
    pair, alone = what_ifs(run)
    assert (list(pair.run.traces), list(alone.run.traces)) == (["act", "react"], ["react"])
    assert (pair.changes[0].was, pair.changes[0].text, pair.changes[0].answer_before) == (
        "HR = 81",
        "HR = 18",
        "81",
    )
    assert [trace.correct for trace in pair.run.traces.values()] == [False, False]


def test_a_lesson_reopens_whole_also_when_another_program_saved_it(tmp_path):
    made = with_first(lesson(), lesson().entries[0].overruling(1, "cot").worded("notes", "a\r\n\r\nb °C"))
    path = tmp_path / "lesson.json"
    path.write_text(lesson_json(made), encoding="utf-8")
    assert lesson_from(read_lesson_or_run(path)) == made
    path.write_text(json.dumps(json.loads(lesson_json(made)), indent=2), encoding="utf-8-sig", newline="\r\n")
    assert lesson_from(read_lesson_or_run(path)) == made


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.update(lesson=2), "newer Fourlens"),
        (lambda data: data.update(lesson="one"), "format is not a number"),
        (lambda data: data.pop("lesson"), "not a saved Fourlens run or lesson"),
        (lambda data: data.pop("entries"), "damaged (entries: field required)"),
        (lambda data: data.update(entries=data["entries"] * 21), "42 runs; the limit is 40"),
        (lambda data: data.update(title="t" * 201), "title can have 200 characters"),
        (
            lambda data: data["entries"][1].update(notes="n" * 20_001),
            "Run 2 of the lesson cannot be opened. The notes",
        ),
        (
            lambda data: data["entries"][1]["run"].update(image="https://example.org/a.png"),
            "Run 2 of the lesson",
        ),
    ],
)
def test_a_damaged_lesson_is_refused_with_its_cause(damage, cause):
    data = json.loads(lesson_json(lesson()))
    damage(data)
    with pytest.raises(InputError, match=re.escape(cause)):
        lesson_from(data)


def test_a_cut_or_oversized_file_is_refused(tmp_path):
    path = tmp_path / "lesson.json"
    path.write_text(lesson_json(lesson())[:-40], encoding="utf-8")
    with pytest.raises(InputError, match="The file is damaged .it is not complete"):
        lesson_from(read_lesson_or_run(path))
    with path.open("ab") as file:
        file.truncate(51 * 2**20)
    with pytest.raises(InputError, match="the limit is 50 MB"):
        lesson_from(read_lesson_or_run(path))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.sampled_from(["lesson", "title", "introduction", "entries", "notes", "overruled", "run"]),
    st.recursive(
        st.integers(-2, 3) | st.sampled_from(["", "cot"]), lambda inner: st.lists(inner, max_size=2)
    ),
)
def test_any_field_of_any_shape_opens_and_shows_or_is_refused(field, value):
    data = json.loads(lesson_json(lesson()))
    (data if field in data else data["entries"][0])[field] = value
    try:
        opened = lesson_from(data)
    except InputError:
        return
    assert isinstance(opened, Lesson) and "</html>" in export_lesson(opened)


def test_the_shipped_lessons_are_marked_recordings_of_a_real_model():
    lessons = {name: shipped_lesson(name) for name in SHIPPED}
    for made in lessons.values():
        assert all(entry.title and entry.notes and "SmolVLM" in entry.run.model for entry in made.entries)
        assert {judged for _, judged in scores(made)} == {len(made.questions)}
    [pair] = what_ifs(lessons["wrong-observation"].questions[0].run)
    assert [change.paradigm for change in pair.changes] == ["act", "react"]
    assert all(change.text == change.was.replace("81", "18") != change.was for change in pair.changes)


def test_recording_a_sample_records_its_what_if_too(tmp_path):
    def reply(request):
        if not uses_tools(request):
            return "Answer: 1"
        if steps_taken(request) == 0:
            return "Action: calc[80 + 1]"
        return f"Action: finish[{91 if '18' in request.messages[-1].text else 28}]"

    written = record_samples(
        ScriptedBackend(reply), Settings(offline=True), ["ward-change"], directory=tmp_path
    )
    assert [path.stem for path in written] == ["ward-change", "ward-what-if"]
    run = load_run(written[1])
    assert run.traces == load_run(written[0]).traces
    assert [(t.answer, t.correct) for one in run.branches for t in one.traces.values()] == [("91", False)] * 2
