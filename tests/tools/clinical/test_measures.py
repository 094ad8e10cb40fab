import pytest

from tests.tool_cases import call
from tests.tools.pages import DRUG_CHART, FLOWSHEET, REPORT, page_of, use
from tools.clinical.measures import read_measures
from tools.errors import InputError


@pytest.mark.parametrize(
    ("page", "name", "value"),
    [
        (FLOWSHEET, "BMI", 80 / 1.8**2),
        (FLOWSHEET, "MAP at 02:00", 60),
        (FLOWSHEET, "pulse pressure at last", 45),
        (FLOWSHEET, "shock index at 02:00", 130 / 84),
        (FLOWSHEET, "P/F ratio at last", 30),
        (FLOWSHEET, "driving pressure at 02:00", 18),
        (FLOWSHEET, "static compliance at 02:00", 25),
        (FLOWSHEET, "minute volume at first", 8.64),
        (FLOWSHEET, "predicted body weight", 75.116),
        (FLOWSHEET, "GCS at 00:00", 13),
        (FLOWSHEET, "qSOFA at 00:00", 3),
        (FLOWSHEET, "fluid balance at 02:00", 500 + 48 + 32 - 40),
        (REPORT, "anion gap", 18),
        (REPORT, "corrected calcium", 2.3),
        (REPORT, "corrected calcium for 21 July", 2.3),
        (REPORT, "creatinine clearance", 34),
    ],
)
def test_a_measure_that_is_not_printed_is_worked_out(page, name, value):
    result = use(page, f"crop[{name}]")
    assert result.value == pytest.approx(value, rel=1e-3) and result.source == "calculated"
    assert result.regions == [cell.box for cell in result.cells] and result.cells


def test_a_measure_is_a_row_too():
    assert use(FLOWSHEET, "row[MAP]").text.startswith("x = MAP: first 90.0, last 81.0 mmHg")
    assert use(FLOWSHEET, "calc[when(max(NEWS2))]").answers[0].startswith("02:00 (at least")


def test_a_printed_measure_is_read_and_not_estimated():
    page = page_of("Time|08:00|09:00\nBP|120/60|120/60\nMean BP|77|78")
    assert use(page, "crop[MAP at 09:00]").value == 78


def test_a_balance_names_its_rows_and_passes_over_written_totals():
    page = page_of(
        "Time|08:00|12:00\nOral (mL)|200|\nIV (mL)|100|100\nTotal in (mL)|999|999\nDrain (mL)|50|70"
    )
    assert use(page, "calc[sum(fluid balance)]").text == "= 280 mL (in: Oral, IV; out: Drain)"


@pytest.mark.parametrize(
    ("page", "name", "missing"),
    [
        (FLOWSHEET, "P/F ratio at 00:00", "PaO2"),
        (FLOWSHEET, "GCS at 04:00", "verbal"),
        (FLOWSHEET, "anion gap", "sodium"),
        (DRUG_CHART, "BMI", "height"),
    ],
)
def test_a_missing_input_is_named(page, name, missing):
    result = use(page, f"crop[{name}]")
    assert not result.ok and "cannot be worked out" in result.text and missing in result.text


def test_a_child_gets_no_adult_class():
    child = page_of(Weight="30 kg", Height="135 cm", Age="9 years")
    results = use(child, "crop[BMI]"), use(child, "bmi[30 kg, 135 cm]"), call("bmi", "30 kg, 135 cm, age=9")
    assert {result.text for result in results} == {"BMI = 16.5 (adult classes do not apply under 19)"}


@pytest.mark.parametrize(
    ("more", "total"),
    [
        *((f"oxygen={air}", 0) for air in ("21.0", "21% RA", "RA (21%)", "0.21", "room air 21%")),
        *((f"oxygen=no, pregnant={so}", None) for so in ("32/40", "28 wks", "yes", "30+2 weeks")),
        *((f"oxygen=no, pregnant={no}", 0) for no in ("no, LMP 2 weeks ago", "not pregnant", "negative")),
        *((f"oxygen=no, age={adult}", 0) for adult in ("67 woman", "67 M", "45 dementia", "70 male")),
        *((f"oxygen=no, age={child}", None) for child in ("18 months", "67 weeks", "20 days", "15")),
    ],
)
def test_news2_reads_oxygen_pregnancy_and_age_as_they_are_written(more, total):
    result = call("news2", f"rr=16, spo2=97, sbp=120, hr=70, acvpu=A, temp=36.8, {more}")
    assert result.ok and result.value == total


@pytest.mark.parametrize("label", ["Air / O2", "Air/O2", "O2 / Air", "Air or O2"])
def test_news2_finds_the_row_of_oxygen(label):
    page = page_of(f"Time|08:00|12:00\nRR|16|16\nPulse|70|70\n{label}|Air|O2")
    assert [use(page, f"news2[{time}]").value for time in ("08:00", "12:00")] == [0, 2]


def test_a_measure_of_ones_own(tmp_path):
    file = tmp_path / "ours.toml"
    file.write_text('["Rate pressure product"]\nnames = ["RPP"]\nformula = "HR * systolic"\n')
    assert use(FLOWSHEET, "calc[max(RPP)]", measures=read_measures(file)).value == 11000


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[a\n", "TOML"), ("[RPP]\nformla = 'HR'", "RPP: form"), ("RPP = 3", "the measure RPP")],
)
def test_a_bad_file_of_measures_names_the_cause(tmp_path, text, cause):
    (tmp_path / "ours.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_measures(tmp_path / "ours.toml")


def test_a_formula_that_names_itself_is_refused(tmp_path):
    (tmp_path / "ours.toml").write_text("[Loop]\nformula = 'Loop + 1'")
    assert "circle" in use(FLOWSHEET, "crop[Loop]", measures=read_measures(tmp_path / "ours.toml")).text
