import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tool_cases import QUICK, call, jumbles
from tools.convert import targets, units_in
from tools.maths.units import UNITS
from tools.toolbox import get_tool


@pytest.mark.parametrize(
    ("tool", "argument", "text"),
    [
        ("bmi", "92 kg, 178 cm", "BMI = 29.0 (overweight)"),
        ("bmi", "1,78 m; 92,0 kg", "BMI = 29.0 (overweight)"),
        ("bmi", "height_cm=178, weight_kg=92", "BMI = 29.0 (overweight)"),
        ("bmi", "Weight (kg): 92, Height (m): 1.78", "BMI = 29.0 (overweight)"),
        ("bmi", "weight=203 lb, height=5′10″", "BMI = 29.1 (overweight)"),
        ("bmi", "14 st 7 lb, 5 feet 10 inches", "BMI = 29.1 (overweight)"),
        ("bmi", "5'10, 203 lbs", "BMI = 29.1 (overweight)"),
        ("bmi", "5 ft, 100 pounds", "BMI = 19.5 (normal)"),
        ("bmi", "178, 92", "BMI = 29.0 (overweight), assuming 92 kg and 178 cm"),
        ("bmi", "64 kg, 160 cm", "BMI = 25.0 (overweight)"),
        ("bmi", "95 kg, 178 cm", "BMI = 29.98 (overweight)"),
        ("bmi", "119.99 kg, 2 m", "BMI = 29.998 (overweight)"),
        ("map", "128/82", "MAP = 97.3 mmHg"),
        ("map", "BP 128 / 82 mmHg", "MAP = 97.3 mmHg"),
        ("map", "128,82", "MAP = 97.3 mmHg"),
        ("map", "diastolic=82, systolic=128", "MAP = 97.3 mmHg"),
        ("shock_index", "104, 156/95", "Shock index = 0.67"),
        ("shock_index", "104 bpm, 156", "Shock index = 0.67"),
        ("shock_index", "156/95 mmHg, 104", "Shock index = 0.67"),
        ("shock_index", "sbp=156, pulse=104", "Shock index = 0.67"),
        ("convert", "38.1 °C to °F", "38.1 °C = 100.6 °F"),
        ("convert", "38,1℃ in Fahrenheit", "38.1 °C = 100.6 °F"),
        ("convert", "98.6, F, C", "98.6 °F = 37.0 °C"),
        ("convert", "-40 C -> F", "-40 °C = -40.0 °F"),
        ("convert", "5'10\" to cm", "5 ft 10 in = 177.8 cm"),
        ("convert", "70 in in cm", "70 in = 177.8 cm"),
        ("convert", "178 cm to in", "178 cm = 70.1 in"),
        ("convert", "182.87 cm to feet and inches", "182.87 cm = 6 ft 0 in"),
        ("convert", "92 kg, pounds", "92 kg = 202.8 lb"),
        ("convert", "250 µg to mg", "250 mcg = 0.25 mg"),
        ("convert", "1,275 mL to litres", "1275 mL = 1.275 L"),
        ("convert", "10 mmHg to cmH₂O", "10 mmHg = 13.6 cmH2O"),
        ("convert", "128/82 mmHg to kPa", "128/82 mmHg = 17.1/10.9 kPa"),
        ("convert", "glucose 5,5 mmol/l to mg/dl", "5.5 mmol/L = 99.1 mg/dL (glucose)"),
        ("convert", "1 h 30 min to minutes", "1 h 30 min = 90 min"),
    ],
)
def test_observations(tool, argument, text):
    assert call(tool, argument).text == text


@pytest.mark.parametrize(
    ("tool", "argument", "value", "answers"),
    [
        ("bmi", "92 kg, 178 cm", 92 / 1.78**2, ["29.0 (overweight)", "29.0", "overweight"]),
        ("map", "128/82", 292 / 3, ["97.3 mmHg"]),
        ("shock_index", "104, 156", 104 / 156, ["0.67"]),
        ("convert", "38.1 °C to °F", 100.58, ["100.6 °F"]),
    ],
)
def test_values_are_unrounded_and_answers_short(tool, argument, value, answers):
    result = call(tool, argument)
    assert (result.value, result.answers) == (pytest.approx(value), answers)


@pytest.mark.parametrize(
    ("edge", "below", "from_edge"),
    [
        (18.5, "underweight", "normal"),
        (25, "normal", "overweight"),
        (30, "overweight", "obesity class I"),
        (35, "obesity class I", "obesity class II"),
        (40, "obesity class II", "obesity class III"),
    ],
)
def test_both_sides_of_each_who_edge(edge, below, from_edge):
    assert call("bmi", f"{edge * 4 - 0.01:.2f} kg, 200 cm").answers[-1] == below
    assert call("bmi", f"{edge * 4} kg, 200 cm").answers[-1] == from_edge


@pytest.mark.parametrize(
    ("tool", "argument", "why"),
    [
        ("bmi", "92 kg", "one weight and one height"),
        ("bmi", "92 kg, 80 kg", "unit"),
        ("bmi", "150, 170", "unit"),
        ("bmi", "203, 70 in", "unit"),
        ("bmi", "92 jin, 178 cm", "unit"),
        ("bmi", "92 kg, 178 m", "not possible"),
        ("bmi", "-92 kg, 178 cm", "not possible"),
        ("bmi", "92 kg, 0 cm", "not possible"),
        ("map", "82/128", "not possible"),
        ("map", "1280/82", "not a possible"),
        ("map", "17/11 kPa", "mmHg"),
        ("map", "128", "map["),
        ("shock_index", "156/95", "heart rate"),
        ("shock_index", "104, 0", "not a possible"),
        ("convert", "38.1 to °F", "unit"),
        ("convert", "92 kg to cm", "lb"),
        ("convert", "92 kg", "lb"),
        ("convert", "125 mL/h to L", "rates"),
        ("convert", "-500 °C to °F", "not possible"),
        ("convert", "creatinine 1.2 mg/dL to mmol/L", "glucose only"),
    ],
)
def test_refusals(tool, argument, why):
    result = call(tool, argument)
    assert not result.ok
    assert why in result.text


def test_every_offered_conversion_works_and_returns():
    assert targets("Celsius")[0] == "°F"
    assert targets("bpm") == targets("") == []
    for unit in UNITS:
        for target in targets(unit):
            there = call("convert", f"300 {unit} to {target}").value
            assert call("convert", f"{there:.20f} {target} to {unit}").value == pytest.approx(300)


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("What's the patient's weight in pounds?", ["lb"]),
        ("Temperature at 2 pm in degrees Fahrenheit", ["°F"]),
        ("Is 38 C more than 100F?", ["°C", "°F"]),
        ("Height in feet and inches", ["ft", "in"]),
        ("Glucose in mg/dL", ["mg/dL"]),
        ("Change in HR in bed 7 in the second hour, 1st day, vitamin C", []),
    ],
)
def test_units_in_prose(text, units):
    assert units_in(text) == units


@pytest.mark.parametrize("name", ["calc", "date_diff", "bmi", "map", "shock_index", "convert", "news2"])
def test_no_description_holds_a_number_that_could_pass_for_data(name):
    assert not re.search(r"\b\d", get_tool(name).doc)


@QUICK
@given(
    st.sampled_from(["bmi", "map", "shock_index", "convert", "news2"]),
    jumbles("92", "178", "0", "9" * 40, " kg", " cm", "°F", " to ", "hr=", "bp=", "temp=", ", ", *"/.,-'\""),
)
def test_any_text_is_a_result_or_a_refusal(tool, argument):
    result = call(tool, argument)
    assert result.value is None or math.isfinite(result.value)
