import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tool_cases import QUICK, call, cases, jumbles


@pytest.mark.parametrize("case", cases("calc"))
def test_recorded_kinds(case):
    result = call("calc", case["expr"])
    assert result.value == (None if isinstance(case["expect"], dict) else pytest.approx(case["expect"]))


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("-7 // 2", -4),
        ("-7 % 3", 2),
        ("08 + 09", 17),
        ("2^-2", 0.25),
        ("84 ÷ 4 – 1", 20),
        ("3 x 4 · 2x5", 120),
        ("2³ * 10⁻¹", 0.8),
        ("√16 + ½", 4.5),
        ("１２ ＋ ３", 15),
        ("2(3 + 4)", 14),
        ("[2 + 3] * {4 - 1}", 15),
        ("2π", 2 * math.pi),
        (r"\frac{3}{4} \times 8", 6),
        ("5!", 120),
        ("dose = 6 * 7 = 41", 42),
        ("6 * 7 = ?", 42),
        ("1,234,567.5 * 2", 2469135),
        ("round(47,500 * 1.0725^9)", 89180),
        ("round(1,234.56, 1)", 1234.6),
        ("sqrt(10,000)", 100),
        ("max(120,135,142)", 142),
        ("sum([76,82,91,104])", 353),
        ("pow(2,100)", 2**100),
        ("15% of 640", 96),
        ("200 * (1 + 10%)", 220),
        ("₹2,50,000 - Rs. 50,000", 200000),
        ("€12 * 3", 36),
        ("104 bpm - 76 bpm", 28),
        ("38.1 °C - 36.7°C", 1.4),
        ("125 mL/h * 8 h + 200 ml", 1200),
        ("5 mg/kg * 70 kg", 350),
        ("350 mg / 70 kg", 5),
        ("1 h + 30 min", 1.5),
        ("1 L / 250 mL", 4),
        ("max(2 kg, 300 g)", 2),
        ("15 mg/kg * 200 lb", 1360.777),
        ("24 mL/h * 4 mg / 50 mL / 80 kg to mcg/kg/min", 0.4),
        ("98.6 °F to °C", 37),
        ("min(3 min, 4 min)", 3),
        ("mean(1, 2, 6) + median([1, 5, 9])", 8),
        ("log(8, 2) + log10(100) + ln(e)", 6),
        ("floor(1 / 3 * 3)", 1),
        ("round(2.675, 2)", 2.68),
    ],
)
def test_values(expression, value):
    assert call("calc", expression).value == pytest.approx(value)


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("", "Write"),
        ("2 +", "Write"),
        ("1 000 + 1", "Write"),
        ("3, 4", "Write"),
        ("38,6 - 36,9", "ambiguous"),
        ("min(2,500, 900)", "ambiguous"),
        ("sum([1,250,300])", "ambiguous"),
        ("max(12,000,900)", "ambiguous"),
        ("200 + 10%", "ambiguous"),
        ("92 kg / 1.78 m^2", "ambiguous"),
        ("1 h + 30 mL", "units differ"),
        ("24 mL/h to mcg/kg/min", "without a weight and a strength"),
        ("$5 + €3", "units differ"),
        ("max(2 kg, 300 m)", "units differ"),
        ("$5m * 2", "digits"),
        ("1 / 0", "zero"),
        ("0 ^ -1", "zero"),
        ("log(0)", "no real value"),
        ("sqrt(-1)", "no real value"),
        ("sqrt(1, 2)", "does not take"),
        ("__import__('os')", "only numbers"),
        ("n0 + 1", "only numbers"),
        ("True + 1", "only numbers"),
        ("1 << 10**9", "Write"),
        ("pow(9, 10**12)", "too large"),
        ("exp(10**9)", "too large"),
        ("1e99999999", "too large"),
        ("factorial(10**6)", "170"),
        ("(" * 199 + "1", "Write"),
        ("1+" * 5000, "too long"),
    ],
)
def test_refusals_say_what_to_do(expression, advice):
    result = call("calc", expression)
    assert not result.ok
    assert advice in result.text


@pytest.mark.parametrize(
    ("expression", "answer"),
    [("38.6 - 36.9", "1.7"), ("0.1 + 0.2", "0.3"), ("1 / 3", "0.333333"), ("10^7 / 3", "3333333.33")],
)
def test_the_text_has_no_float_noise(expression, answer):
    result = call("calc", expression)
    assert (result.text, result.answers) == (f"{expression} = {answer}", [answer])


def test_the_value_keeps_full_precision():
    assert call("calc", "1 / 3").value == 1 / 3


@QUICK
@given(*[st.integers(1, 9_999_999)] * 4)
def test_agrees_with_exact_arithmetic(a, b, c, d):
    assert call("calc", f"({a:,} - {b:,}) × {c} / {d}").value == pytest.approx(Fraction((a - b) * c, d))


@QUICK
@given(
    jumbles(
        "9", "0", "1e300", "2.5", "**", " kg", "round(", "max(", "log(", "sin(", "ndigits=", *"()[],%/-^!²"
    )
)
def test_any_text_is_a_finite_number_or_a_refusal(expression):
    result = call("calc", expression)
    assert not result.ok or math.isfinite(result.value)
