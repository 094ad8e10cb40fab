import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evals.cases import Case, read_cases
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
    assert found.cases == [Case(**GOOD), Case(**GOOD | {"id": "b"})]
    assert found.problems == []


@pytest.mark.parametrize(
    "changes",
    [{"answer": 36.7}, {"tolerance": "0.01"}, {"tolerance": "0,01"}, {"tolerance": "1%"}, {"match": None},
     {"match": " Number "}, {"image": ""}, {"box": None}, {"source": "an unknown field"}],
)  # fmt: skip
def test_fields_may_be_typed_in_other_ways(tmp_path, changes):
    assert read(tmp_path, line(**changes)).cases == [Case(**GOOD)]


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
    [("", "utf-8", "empty"), ("id,question\n", "utf-8", "line 1: not JSON"), (line(), "cp1252", "UTF-8")],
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
@given(st.sampled_from(list(Case.model_fields)), JSON)
def test_any_value_in_any_field_is_read_or_refused(tmp_path_factory, name, value):
    with suppress(InputError):
        [case] = read(tmp_path_factory.getbasetemp(), line(**{name: value})).cases
        assert Case.model_validate_json(case.as_line()) == case
