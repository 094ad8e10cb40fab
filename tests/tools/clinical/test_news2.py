import pytest
from PIL import Image

from tests.tool_cases import call, cases
from tools.clinical.news2_sheet import scores_by_time
from tools.page.box import Box
from tools.page.content import Cell, Correction, Line, Page
from tools.tool import Context

WELL = {"rr": 16, "spo2": 98, "oxygen": "no", "sbp": 120, "hr": 70, "acvpu": "A", "temp": 37.0}
# Each edge as (last value below, its points, first value above, its points).
EDGES = [
    ("rr", {}, [(8, 3, 9, 1), (11, 1, 12, 0), (20, 0, 21, 2), (24, 2, 25, 3)]),
    ("spo2", {}, [(91, 3, 92, 2), (93, 2, 94, 1), (95, 1, 96, 0)]),
    ("spo2", {"scale": 2}, [(83, 3, 84, 2), (85, 2, 86, 1), (87, 1, 88, 0), (92, 0, 93, 0), (96, 0, 97, 0)]),
    ("spo2", {"scale": 2, "oxygen": "yes"}, [(83, 3, 84, 2), (85, 2, 86, 1), (87, 1, 88, 0)]),
    ("spo2", {"scale": 2, "oxygen": "yes"}, [(92, 0, 93, 1), (94, 1, 95, 2), (96, 2, 97, 3)]),
    ("sbp", {}, [(90, 3, 91, 2), (100, 2, 101, 1), (110, 1, 111, 0), (219, 0, 220, 3)]),
    ("hr", {}, [(40, 3, 41, 1), (50, 1, 51, 0), (90, 0, 91, 1), (110, 1, 111, 2), (130, 2, 131, 3)]),
    ("temp", {}, [(35.0, 3, 35.1, 1), (36.0, 1, 36.1, 0), (38.0, 0, 38.1, 1), (39.0, 1, 39.1, 2)]),
    ("temp", {}, [(38.04, 0, 38.05, 1), ("100.4 °F", 0, "100.5F", 1), ("38,0", 0, "38,1", 1)]),
    ("oxygen", {}, [("room air", 0, "2 L/min", 2), ("21%", 0, "28%", 2), ("RA", 0, "on oxygen", 2)]),
    ("acvpu", {}, [("alert", 0, "new confusion", 3), ("a", 0, "P", 3)]),
]


def news2(**inputs):
    return call("news2", ", ".join(f"{name}={value}" for name, value in inputs.items()))


def sheet(columns, rows, **facts):
    cells = [Cell(label=label, text=text, box=Box(0, 0, 0.01, 0.01)) for label, text in facts.items()]
    for down, (label, (unit, *texts)) in enumerate(rows.items(), 1):
        for across, (column, text) in enumerate(zip(columns, texts, strict=True), 1):
            box = Box(across / 10, down / 10, across / 10 + 0.05, down / 10 + 0.05)
            cells.append(Cell(label=label, column=column, text=text, unit=unit, box=box))
    return Page(cells=cells)


def on(page):
    return Context(image=Image.new("RGB", (8, 8)), read_page=lambda: page)


WARD = {
    "Resps": ("/min", "16", "22", ""),
    "Sats": ("%", "97", "94", ""),
    "Oxygen": ("L/min", "Air", "2", ""),
    "NIBP": ("mmHg", "124/78", "104/60", ""),
    "Pulse": ("", "72", "118", ""),
    "ACVPU": ("", "A", "A", ""),
    "Temp": ("°F", "98.6", "101.5", ""),
}
TIMES = ["22:00", "02:00", "06:00"]


@pytest.mark.parametrize("case", cases("news2"))
def test_recorded_cases(case):
    result = news2(**{name: case[name] for name in (*WELL, "scale")})
    assert result.value == case["total"]
    assert result.answers[0] == f"{case['total']} ({case['band']} risk)"


@pytest.mark.parametrize(("sign", "others", "edges"), EDGES)
def test_both_sides_of_every_edge(sign, others, edges):
    for below, points_below, above, points_above in edges:
        for value, points in ((below, points_below), (above, points_above)):
            assert news2(**WELL | others | {sign: value}).value == points + 2 * ("oxygen" in others), value


def test_missing_inputs_give_a_lower_bound_and_never_low_risk():
    result = call("news2", "HR 104, BP 156/95, Temp 38.1, oxygen=unknown")
    assert (result.ok, result.value, result.answers) == (True, 2, ["at least 2"])
    assert result.text == (
        "NEWS2 = at least 2, 3 of 7 recorded (missing: respirations, SpO2, oxygen, consciousness)"
    )


def test_an_incomplete_score_still_warns():
    assert news2(rr=30, hr=140, sbp=80).text.endswith("already high risk")
    assert news2(rr=30).text.endswith("one sign alone scores 3")


@pytest.mark.parametrize("patient", [{"age": 15}, {"age": "18 months"}, {"pregnant": "yes"}])
def test_not_applicable_is_a_normal_result(patient):
    result = news2(**WELL | patient)
    assert (result.ok, result.value, result.answers) == (True, None, ["not applicable"])
    assert news2(**WELL, age=16, pregnant="no").value == 0


@pytest.mark.parametrize(
    "wrong",
    [
        *({"spo2": 101}, {"spo2": 0.94}, {"hr": -5}, {"hr": 900}, {"rr": "fast"}, {"sbp": "80/120"}),
        *({"temp": 386}, {"temp": 98.6}, {"acvpu": "X"}, {"oxygen": "maybe"}, {"scale": 3}, {"gcs": 15}),
        {"pulse": 71},
    ],
)
def test_impossible_values_are_refused(wrong):
    assert not news2(**WELL | wrong).ok


@pytest.mark.parametrize("time", ["02:00", "at 2 am", "0200", "last", ""])
def test_a_time_on_the_sheet_points_at_its_cells(time):
    page = sheet(TIMES, WARD)
    result = call("news2", time, on(page))
    assert result.text == "NEWS2 at 02:00 = 9 (high risk); 101.5 °F = 38.6 °C"
    assert result.cells == [cell for cell in page.cells if cell.column == "02:00"]
    assert result.regions == [cell.box for cell in result.cells]


def test_a_time_without_observations_lists_the_others():
    assert call("news2", "06:00", on(sheet(TIMES, WARD))).text.endswith("Times: 22:00, 02:00.")
    assert not call("news2", "06:00", on(Page())).ok


def test_a_misread_value_is_named_until_it_is_corrected():
    page = sheet(TIMES, WARD | {"Pulse": ("", "720", "118", "")})
    (_, misread), _ = scores_by_time(page)
    assert (misread.band, misread.missing) == ("incomplete", ["pulse"])
    assert "pulse '720' not usable" in misread.summary
    (_, corrected), _ = scores_by_time(page.corrected([Correction(box=page.row("Pulse")[0].box, text="95")]))
    assert (corrected.total, corrected.band, corrected.parts["hr"]) == (1, "low", 1)


def test_a_plotted_value_is_missing_but_not_called_blank():
    page = sheet(TIMES, WARD | {"Pulse": ("", "", "", "")})
    page.row("Pulse")[0].doubt = "It is smudged."
    assert "charted but not read: pulse" in scores_by_time(page)[0][1].summary


def test_the_same_time_on_two_days_is_never_mixed():
    page = sheet(["08:00", "08:00"], {"Pulse": ("", "70", "135"), "Resps": ("", "", "26")})
    assert [(column, score.total) for column, score in scores_by_time(page)] == [
        ("08:00", 0),
        ("08:00 (2)", 6),
    ]


def test_scale_2_only_where_it_is_recorded():
    rows = {"SpO2": ("%", "89"), "Pulse": ("", "70")}
    mentioned = sheet(["08:00"], rows, Diagnosis="COPD")
    mentioned.lines.append(Line(text="Consider Scale 2", box=Box(0, 0, 1, 1)))
    [(_, score)] = scores_by_time(mentioned)
    assert (score.total, "mentions scale 2" in score.summary) == (3, True)
    assert scores_by_time(sheet(["08:00"], rows, **{"SpO2 scale": "2"}))[0][1].total == 0
    assert (
        scores_by_time(sheet(["08:00"], {"SpO2 Scale 2": ("%", "89"), "Pulse": ("", "70")}))[0][1].total == 0
    )


def test_a_child_s_sheet_is_not_scored():
    assert {score.band for _, score in scores_by_time(sheet(TIMES, WARD, Age="9"))} == {"not applicable"}
