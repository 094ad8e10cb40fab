import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.page.box import Box
from tools.page.content import Line, Page, Word
from tools.page.lookup.identifiers import find_identifiers, identifier_in


def page_of(*rows):
    """Each character is 1/100 wide. Three spaces part two lines of text on one row."""
    lines = []
    for index, row in enumerate(rows):
        top, bottom = index * 0.05, index * 0.05 + 0.03
        for run in re.finditer(r"\S+(?: {1,2}\S+)*", row):
            words = [
                Word(
                    text=w[0],
                    box=Box((run.start() + w.start()) / 100, top, (run.start() + w.end()) / 100, bottom),
                )
                for w in re.finditer(r"\S+", run[0])
            ]
            lines.append(Line(text=run[0], box=Box.around(word.box for word in words), words=words))
    return Page(lines=lines)


@pytest.mark.parametrize(
    ("rows", "found"),
    [
        (
            ["Patient: Ana O'Neil-Ruiz MRN: 00482-913 DOB: 03/04/1961"],
            ["Ana O'Neil-Ruiz", "00482-913", "03/04/1961"],
        ),
        (["Patient name:   RUIZ, Ana   Age: 64"], ["RUIZ, Ana"]),
        (["Name        Date of birth", "Ana Ruiz    3 April 1961"], ["Ana Ruiz", "3 April 1961"]),
        (["Name: Ana Ruiz Sex: F", "NHS No. 943 476 5919"], ["Ana Ruiz", "943 476 5919"]),
        (["Patient ID: AB12345   Bed 7", "D.O.B. 1961-04-03"], ["AB12345", "1961-04-03"]),
        (["Hospital number   H 1234567"], ["H 1234567"]),
        (["PatientName:AnaRuiz", "MRN4829130"], ["AnaRuiz", "4829130"]),
        (["Seen by Dr. Okafor at 10:00", "Tel: +44 20 7946 0000"], ["Okafor", "+44 20 7946 0000"]),
        *[
            ([f"Patient name: {name}  Ward: 4"], [name])
            for name in ("Maria da Silva", "Samir el Amrani", "João dos Santos", "Helen Ward", "WARD, Peter")
        ],
        (
            ["Name: Eva van der Berg Ward 4", "Seen by Dr Ward and Mrs de Souza"],
            ["Eva van der Berg", "Ward", "de Souza"],
        ),
        (["Patient   Ward", "Patient Ward Chart"], []),
        (["Patient Observation Chart", "Patient is alert. Call doctor if HR > 120", "Date: 03/04/2025"], []),
        (["Test name   Result", "Sodium      140", "Patient weight: 92 kg", "Name:   Ward: 4"], []),
    ],
)
def test_identifiers_are_found_however_the_form_is_laid_out(rows, found):
    assert [identifier.text for identifier in find_identifiers(page_of(*rows))] == found


def test_the_box_covers_the_value_and_spares_the_rest():
    page = page_of("Name: Ana Ruiz Weight: 92 kg")
    [name] = find_identifiers(page)
    assert name.kind == "name"
    assert [word.text for word in page.lines[0].words if name.box.share_of(word.box) > 0.2] == ["Ana", "Ruiz"]
    assert name.box.share_of(page.lines[0].words[2].box) == pytest.approx(1)


PAGE = page_of("Patient: Mrs Zoë McAllister White", "MRN: AB-482913", "DOB: 03/04/1961")


@pytest.mark.parametrize(
    ("query", "kind"),
    [
        *[
            (query, "name")
            for query in ("WHITE, ZOE", "zoe sepsis", "mcallister's pulse", "zoemcallisterwhite")
        ],
        *[(query, "name") for query in ("Z. White", "McAllister", "zoe white syndrome", "Zo\u200be")],
        *[(query, "record number") for query in ("ab482913", "record 48-29-13", "48291")],
        *[(query, "birth date") for query in ("born 3 April 1961", "1961-04-03", "3.4.61", "19610403")],
    ],
)
def test_a_query_that_gives_the_patient_away_is_caught(query, kind):
    assert identifier_in(query, PAGE).kind == kind


@pytest.mark.parametrize(
    "query",
    [
        "white blood cell count",
        "zoonosis",
        "patient monitoring",
        "Mrs",
        "NEWS2 score of 3 or 4",
        "flu of 1961",
        "",
    ],
)
def test_an_ordinary_query_goes_through(query):
    assert identifier_in(query, PAGE) is None


WORDS = st.sampled_from(["Name", "DOB", "MRN", "Dr", ":", " ", "   ", "Ana", "99", "/", "1961", "Tel", "İ"])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(WORDS, max_size=12).map("".join), st.text(max_size=12))
def test_whatever_is_found_is_on_the_page_and_refused_in_a_query(row, query):
    page = page_of(row)
    found = find_identifiers(page)
    assert identifier_in(query, page) in [None, *found]
    for identifier in found:
        assert identifier.text in row and identifier.box.area > 0
        assert identifier.kind == "name" or identifier_in(identifier.text, page)
