import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evals.cases import EvalCase, read_cases
from evals.scoring.rules import is_correct
from tools.errors import InputError

GOOD = {"id": "a", "question": "Température?", "answer": "36.7", "match": "number", "tolerance": 0.01}


def line(**changes):
    return json.dumps(GOOD | changes, ensure_ascii=False)


def read(folder, text, encoding="utf-8"):
    (folder / "cases.jsonl").write_bytes(text.encode(encoding))
    return read_cases(folder / "cases.jsonl")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n \n\n"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    found = read(tmp_path, line() + newline + line(id="b"), encoding)
    assert found.cases == [EvalCase(**GOOD), EvalCase(**GOOD | {"id": "b"})]
    assert found.problems == []


@pytest.mark.parametrize(
    "changes",
    [{"answer": 36.7}, {"tolerance": "0.01"}, {"tolerance": "0,01"}, {"tolerance": "1%"}, {"match": None},
     {"match": " Number "}, {"image": ""}, {"box": None}, {"source": "an unknown field"}],
)  # fmt: skip
def test_fields_may_be_typed_in_other_ways(tmp_path, changes):
    assert read(tmp_path, line(**changes)).cases == [EvalCase(**GOOD)]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"id": "b", ', "not JSON"),
        ("[1]", "not a JSON object"),
        (line(id="A"), "already used on line 1"),
        (line(id="../b"), "id:"),
        (line(id="b/c"), "id:"),
        (line(id="b", question=" "), "question"),
        (line(id="b", answer="high"), "is not one"),
        (line(id="b", match="fuzzy"), "match"),
        (line(id="b", tolerance=-1), "tolerance"),
        (line(id="b", tolerance=5), '5 is 500%. Write "5%", or give "margin": 5'),
        (line(id="b", tolerance="±0.2"), '"margin": 0.2'),
        (line(id="b", parts=[{"answer": 3, "tolerance": 2}]), "200%"),
        (line(id="b", imgae="a.png"), 'no field "imgae". Is it "image"?'),
        (line(id="b", tolerance=None, tolerence=0.1), 'Is it "tolerance"?'),
        (line(id="b", page=2), "no image"),
        (line(id="b", page=0, image="a.pdf"), "page"),
        (line(id="b", box=[10, 20, 300, 40]), "fractions"),
        (json.dumps(GOOD | {"id": "b", "question": "\ud800"}), "half of a character"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_are_kept(tmp_path, bad, cause):
    found = read(tmp_path, f"{line()}\n\n{bad}\n{line(id=3)}\n")
    assert [case.id for case in found.cases] == ["a", "3"]
    [problem] = found.problems
    assert problem.startswith("line 3: ") and cause in problem


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("", "utf-8", "empty"),
        ("id,question\n", "utf-8", "not JSON, and no row has the headings"),
        ("[]", "utf-8", "empty"),
        (f"[\n{line()},\n]", "utf-8", "not JSON.*line 3"),
        ("question,answer,Answer", "utf-8", "two columns"),
        (line(), "cp1252", "UTF-8"),
    ],
)
def test_a_useless_file_is_refused(tmp_path, text, encoding, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text, encoding)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_cases(tmp_path / "nowhere.jsonl")


def test_pictures_are_found_beside_the_file(tmp_path):
    found = read(tmp_path, line(image="images\\a.png"))
    assert found.image_of(found.cases[0]) == tmp_path / "images" / "a.png"


JSON = st.recursive(st.none() | st.booleans() | st.floats() | st.text(max_size=5), st.lists, max_leaves=5)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.sampled_from(list(EvalCase.model_fields)), JSON)
def test_any_value_in_any_field_is_read_or_refused(tmp_path_factory, name, value):
    with suppress(InputError):
        [case] = read(tmp_path_factory.getbasetemp(), line(**{name: value})).cases
        assert EvalCase.model_validate_json(case.as_line()) == case


PULSE = {"question": "Pulse, at noon?", "answer": "91.5", "box": [0.1, 0.2, 0.3, 0.4], "also": ["a", "b"]}


@pytest.mark.parametrize(
    "text",
    [
        'question,answer,box,also\n"Pulse, at noon?",91.5,"0.1, 0.2, 0.3, 0.4",a|b\n',
        "sep=;\r\nWeek 3;;\r\n;;\r\nQuestion ;ANSWER;Box;Also;\r\n\r\n"
        "Pulse, at noon?;91.5;0.1 0.2 0.3 0.4;a | b;",
        'also\tbox\tanswer\tquestion\n["a", "b"]\t[0.1, 0.2, 0.3, 0.4]\t91.5\tPulse, at noon?',
        json.dumps([PULSE]),
        json.dumps([PULSE], indent=2),
        json.dumps({"cases": [PULSE]}, indent=2),
        json.dumps(PULSE, indent=2),
    ],
)
def test_spreadsheets_and_arrays_are_read(tmp_path, text):
    found = read(tmp_path, text, "utf-8-sig")
    assert (found.cases, found.problems) == ([EvalCase(id="case-1", **PULSE)], [])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Pulse, at noon?,91", "under no heading"),
        ("Total?;1,234", "may be 1234 or 1.234"),
        ("Pulse?,", "answer"),
    ],
)
def test_an_unclear_row_is_named(tmp_path, rows, cause):
    separator = ";" if ";" in rows else ","
    found = read(tmp_path, f'question{separator}answer\n"Two\nlines?"{separator}1\n{rows}')
    [problem] = found.problems
    assert problem.startswith("line 4: ") and cause in problem


def test_fields_that_mean_nothing_are_listed(tmp_path):
    assert read(tmp_path, line(source="a book", notes="")).ignored == {"source"}


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ({"answer": "91 bpm"}, "91", "19 bpm"),
        ({"answer": "91 bpm", "match": "number"}, "It was 91 beats a minute", "91 or 104"),
        ({"answer": "92 kg"}, "92 kilograms", "92 lb"),
        ({"answer": "38,1 °C"}, "38.1", "38.1 °F"),
        ({"answer": "29.0 kg/m²"}, "29", "2"),
        ({"answer": "$1,200.50"}, "1200.5", "1200"),
        ({"answer": "95%"}, "95", "59%"),
        ({"answer": "128/82 mmHg"}, "128/82", "128/80"),
        ({"answer": "2 pm"}, "14:00", "2"),
        ({"answer": "21st"}, "the 21st", "21 stone"),
        ({"answer": "91", "margin": "± 5"}, "96", "97"),
        ({"answer": 0, "margin": 0.5}, "-0.4", "1"),
    ],
)
def test_an_answer_may_have_a_unit_and_a_margin(expected, right, wrong):
    case = EvalCase(id="a", question="What was it?", **expected)
    assert (is_correct(right, case), is_correct(wrong, case)) == (True, False)


@pytest.mark.parametrize(("reply", "is_right"), [("74.4 mg", True), ("74.4", True), ("74.4 kg", False)])
def test_the_question_gives_the_unit_that_the_expected_answer_lacks(reply, is_right):
    assert is_correct(reply, EvalCase(id="a", question="The dose in mg?", answer="74.4")) == is_right


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*',;"\n[]{|1 \0', "question,answer", ",box", ",parts", "x"]), max_size=16))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    with suppress(InputError):
        assert read(tmp_path_factory.getbasetemp(), "".join(pieces)).cases[0].question
