"""What masks, a region and a turn mean for the tools, the flags and the saved run. No text is recognised."""

import pytest
from PIL import Image

from agent import collect, compare, comparison
from agent.case import Case, CasePage
from agent.questions.no_image import wants_an_image
from agent.settings import Settings
from tests.scripted import playing
from tests.tools.page.lookup.test_identifiers import page_of
from tests.tools.page.test_upload import png_claiming
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import MASKED, Cell, Correction
from ui.render.export import export_html

PICTURE = Image.new("RGB", (80, 60), "white")


def sheet():
    page = page_of(
        "Name: Ada Quill   MRN: 48205",
        "Time   08:00   10:00   12:00",
        "HR     76      82      91",
        "RR     17      〃      18",
    )
    name, number = page.lines[:2]
    page.cells = [
        Cell(label="Name", text="Ada Quill", box=name.box),
        Cell(label="MRN", text="48205", box=number.box),
    ]
    for label, *values in (page.lines[6:10], page.lines[10:]):
        for time, value in zip(page.lines[3:6], values, strict=True):
            text = value.text.replace("〃", "17")
            page.cells.append(Cell(label=label.text, column=time.text, text=text, box=value.box))
    return page


PAGE = sheet()
BOX = {cell.name: cell.box for cell in PAGE.cells}
CASE = CasePage(PICTURE).read_as(PAGE)


def run(case, question, call, answer):
    backend = playing(f"Action: {call}", f"Action: finish[{answer}]")
    return collect(
        compare(question, case, backend=backend, settings=Settings(offline=True), paradigms=["act"])
    )


def flags(*arguments):
    return " ".join(flag.message for flag in run(*arguments).traces["act"].flags)


def masked(case, boxes=(), words=""):
    return case.masking({1: boxes}, words).concealed(read=None)


def masked_all(page):
    case = Case((page,))
    return masked(case, [box for one in case.suggestions for box in one.places[1]]).pages[0]


def test_masking_identifiers_changes_their_values_and_no_other():
    changed = [cell for cell in masked_all(CASE).page.cells if cell not in PAGE.cells]
    assert [(cell.label, cell.text, cell.doubt) for cell in changed] == [
        ("Name", "", MASKED),
        ("MRN", "", MASKED),
    ]


@pytest.mark.parametrize(
    ("note", "left"),
    [
        ("Seen: QUILL, Ada at ten", "Seen: [masked] at ten"),
        ("told AdaQuill and ada quill", "told [masked] and [masked]"),
        ("Quill's son rang about 48-205", "[masked] son rang about [masked]"),
        ("born 3 April 1961, seen 04/05/2020", "born [masked] seen 04/05/2020"),
        ("a quill for Quill syndrome, 482051", "a [masked] for [masked] syndrome, 482051"),
    ],
)
def test_an_identifier_is_masked_wherever_it_comes_up(note, left):
    case = CasePage(PICTURE).read_as(page_of("Name: Ada Quill MRN: 48205 DOB: 03/04/1961", note))
    assert masked_all(case).page.lines[1].text == left


@pytest.mark.parametrize(
    ("printed", "typed", "left"),
    [
        ("Name: Maria da Silva", "is maria da silva well? da capo", "is [masked] well? da capo"),
        ("Name: Helen Ward", "Was Ward moved to Ward 4?", "Was [masked] moved to Ward 4?"),
        ("Name: Zoë White", "zoe's white cells, Mrs WHITE", "[masked]'s white cells, Mrs [masked]"),
        ("Name: Ina Okonkwo", "okonkwa's blood pressure in a day", "[masked]'s blood pressure in a day"),
        ("Name: Kim Le", "Is Le well?", "Is [masked] well?"),
        ("Tomas Brandt slept well", "Has brandt slept well?", "Has [masked] well?"),
        ("943 476 5919 on 03/04/1961", "9434765919, 3 Apr 61, 476", "[masked], 476"),
        ("Pulse 104 BP 120/80 Alert at 12:00", "Pulse 104, 120/80, alert at 12:00?", None),
    ],
)
def test_what_a_box_covers_is_known_again_but_for_labels_and_readings(printed, typed, left):
    page = page_of(printed)
    case = masked(Case((CasePage(PICTURE).read_as(page),)), [page.lines[0].box])
    assert case.hidden.taken_from(typed) == (left or typed)


def test_a_mask_given_to_compare_reaches_the_second_printing_and_the_question(monkeypatch):
    page = page_of("Ada Quill", "told ada quill")
    monkeypatch.setattr(comparison, "read_page", lambda image: page)
    events = list(
        compare(
            "Is Quill well?",
            CasePage(PICTURE, masks=(page.lines[0].box,)),
            backend=playing("Action: finish[1]"),
        )
    )
    assert len(events[0].run.masks) == 2 and "quill" not in repr(events).lower()


def test_nothing_masked_comes_back_by_a_correction_a_ditto_or_a_label():
    page = PAGE.model_copy(deep=True)
    page.cells[2].label = "Quill pulse"
    case = masked_all(CasePage(PICTURE).read_as(page).correcting(0, "Adah Quill")).masking(
        [BOX["RR at 08:00"]]
    )
    assert "quill" not in run(case, "Who?", "crop[Name]", "masked").model_dump_json().lower()
    assert [cell.text for cell in case.page.row("RR")] == ["", "", "18"]


@pytest.mark.parametrize(
    ("question", "call", "answer", "flag"),
    [
        ("What was the HR at 12:00?", "crop[HR at 12:00]", "masked", ""),
        ("What was the HR at 12:00?", "crop[HR at 12:00]", "Masking", "HR at 12:00 is masked"),
        (
            "What was the HR at 12:00?",
            "crop[HR at 12:00]",
            "not recorded",
            "Could not find it: HR at 12:00 is masked",
        ),
        ("What was the HR at 12:00?", "crop[HR at 10:00]", "82", "HR at 12:00 is masked"),
        ("What was the highest HR?", "row[HR]", "82", "masked, and the answer depends on it"),
        ("What was the HR at 10:00?", "crop[HR at 10:00]", "82", ""),
    ],
)
def test_flags_know_of_a_mask(question, call, answer, flag):
    raised = flags(CASE.masking([BOX["HR at 12:00"]]), question, call, answer)
    assert flag in raised if flag else not raised


@pytest.mark.parametrize(
    ("question", "call", "answer", "flag"),
    [
        ("What was the highest HR?", "row[HR]", "82", ""),
        ("What was the highest HR?", "row[HR]", "91", "not found in the drawn region"),
        ("What was the HR at 12:00?", "crop[HR at 12:00]", "It is outside the drawn region.", ""),
        ("What was the HR at 12:00?", "crop[HR at 12:00]", "not recorded", "is outside the drawn region"),
    ],
)
def test_flags_know_of_a_region(question, call, answer, flag):
    region = Box.around([BOX["HR at 08:00"], BOX["HR at 10:00"]])
    raised = flags(CasePage(PICTURE, focus=region).read_as(PAGE), question, call, answer)
    assert flag in raised if flag else not raised


def test_a_sideways_page_is_turned_with_its_masks_and_corrections(monkeypatch):
    monkeypatch.setattr(comparison, "read_page", lambda image: PAGE.turned(90))
    fix = Correction(box=BOX["HR at 08:00"].turned(90), text="77")
    case = CasePage(PICTURE.rotate(90, expand=True), masks=(BOX["MRN"].turned(90),), corrections=(fix,))
    saved = run(case, "HR at 08:00?", "crop[HR at 08:00]", "77")
    assert (saved.turn, saved.image_size, saved.page.turn) == (270, PICTURE.size, 0)
    assert saved.masks == [pytest.approx(BOX["MRN"])] and "48205" not in saved.page.model_dump_json()
    step = saved.traces["act"].steps[0]
    assert (step.value, step.regions) == (77, [pytest.approx(BOX["HR at 08:00"])])


def test_a_measured_value_says_about_and_shows_its_axis_and_a_doubt_is_in_the_panel():
    page, axis = PAGE.model_copy(deep=True), Box(0.9, 0.1, 0.95, 0.5)
    page.cells[4].axis, page.cells[3].doubt = axis, "Two marks overlap."
    saved = run(CasePage(PICTURE).read_as(page), "HR at 12:00?", "crop[HR at 12:00]", "91")
    [evidence] = saved.traces["act"].evidence
    assert "about 91" in evidence.detail and evidence.regions == [BOX["HR at 12:00"], axis]
    html = export_html(saved)
    assert "<small>about</small>" in html and "HR at 10:00.</b> Two marks overlap." in html


def test_news2_from_values_lists_each_input_with_its_points():
    call = "news2[rr=22, spo2=94, oxygen=yes, bp=104/64, hr=118, acvpu=A, temp=38.6]"
    question = "NEWS2 for RR 22, SpO2 94 on oxygen, 104/64, pulse 118, alert, 38.6?"
    [score] = run(None, question, call, "9").traces["act"].evidence
    assert [part.value for part in score.operands] == [2, 1, 2, 1, 2, 0, 1]
    assert {number.source for part in score.operands for number in part.operands} == {"question"}


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("What was the heart rate at 12:00?", True),
        ("What is the patient's BMI?", True),
        ("Lowest systolic?", True),
        ("What is the total on this receipt?", True),
        ("What is a normal heart rate?", False),
        ("What is the BMI at 178 cm and 92 kg?", False),
        ("What was the highest temperature ever recorded on Earth?", False),
        ("Who invented the pie chart?", False),
        ("What is the date today?", False),
    ],
)
def test_a_question_that_needs_a_missing_image_says_so_and_is_still_answered(question, wanted):
    saved = run(None, question, "today[]", "soon")
    assert wants_an_image(question) == ("Add an image" in saved.notice) == wanted
    trace = saved.traces["act"]
    assert (trace.answer, "a chart or a picture" in trace.flags[0].message) == ("soon", wanted)


def test_the_model_reaching_for_an_image_also_prompts_for_one():
    saved = run(None, "Does she need escalating?", "today[]", "yes")
    assert "looked for an image" not in export_html(saved)
    saved.traces["act"].steps[0].tool = "row"
    assert "looked for an image" in export_html(saved)


def test_too_many_pixels_are_refused_before_any_is_decoded(tmp_path):
    (path := tmp_path / "header.png").write_bytes(png_claiming(11_000, 10_000))  # decoding it would fail
    with pytest.raises(InputError, match="320 megapixels"):
        Case().opening([path] * 3)


def test_a_surname_is_not_suggested_beside_the_whole_name():
    page = page_of("Name: Maria da Silva", "Mrs da Silva slept")
    assert [one.count for one in Case((CasePage(PICTURE).read_as(page),)).suggestions] == [2]
