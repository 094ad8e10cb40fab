"""A shopper's words on a till roll, a bar's name cut short, and a ward's shorthand."""

import pytest

from teach.pages.typed import typed
from tests.tools.pages import page_of, use
from tools.page.lookup.labels import named_in

SHOP = """
BAKED POTATOES      2.40
   3 @ 0.80
CHKN THIGHS         5.10
DUCK EGGS 6         2.95
2 x Lemonade        3.00
COUGH LINCTUS       4.00
Gross amount        17.45
Coupon              -1.00
NET PAYABLE         16.45
"""
BARS = page_of("Ward | Orthopaedics | Paediatrics | Group B | Mar\nFalls | 41 | 7 | 12 | 9")
VENTILATOR = "Time | 08:00 | 09:00\nRate | 18 | 20\nPEEP | 8 | 8\nGlucose | 6.1 | 7.2\nPlatelets | 90 | 85"


@pytest.mark.parametrize(
    ("call", "value", "is_sure"),
    [
        ("crop[egg]", 2.95, True),
        ("crop[price of the potato]", 2.40, True),
        ("crop[lemonade total]", 3.00, True),
        ("crop[potatos quantity]", 3, True),
        ("calc[5 * potato unit price]", 4, True),
        ("crop[quantity of lemonade]", 2, True),
        ("crop[paid]", 16.45, True),
        ("crop[subtotal]", 17.45, True),
        ("calc[sum(items)]", 17.45, True),
        ("crop[chicken]", 5.10, False),
        ("crop[bags of potatoes]", 2.40, False),
        ("crop[discount]", -1, False),
    ],
)
def test_a_shoppers_words(call, value, is_sure):
    result = use(typed(SHOP), call)
    assert (float(result.value), not result.doubt) == (pytest.approx(value), is_sure)


@pytest.mark.parametrize(
    ("row", "name", "text"),
    [
        ("TEA BAGS 80CT      3.10 F", "tea", "TEA BAGS 80CT = 3.10"),
        ("COUPON      1.00-", "coupon", "COUPON = -1.00"),
        ("2 x Scone      3.10", "scone", "Scone = 3.10"),
        ("Total      RM      9.00", "total", "Total = 9.00 RM"),
        ("AB03-04-06\n19-09-17 15:39", "date", "Date = 19-09-17"),
    ],
)
def test_what_a_till_prints_around_an_amount(row, name, text):
    assert use(typed(f"Rice      4.00\nOil      5.00\n{row}"), f"crop[{name}]").text == text


def test_not_recorded_needs_that_no_word_of_the_request_is_printed():
    page = typed(SHOP.replace("COUGH LINCTUS", "FROZEN PEAS"))
    assert use(page, "crop[matches]").text == "matches is not recorded on this page."
    assert use(page, "crop[frozen yoghurt lolly]").doubt and use(page, "crop[date]").doubt


@pytest.mark.parametrize(
    ("rows", "value", "is_sure"),
    [
        ("Total  9.00; Total with service  9.90; Cash  10.00; Change  0.10", 9.90, True),
        ("Total  9.00; Total with service  9.90", 9.90, False),
        ("Total  9.02; Total rounded  9.00", 9.00, True),
        ("Total  9.02; Rounding  -0.02; Due  9.00", 9.00, True),
        ("Total  9.02; Rounding  -0.02; Cash  20.00", 9.02, False),
        ("Total payable  9.00; Paid  10.00; Total  8.49", 9.00, True),
        ("Subtotal  9.00; Balance  9.70", 9.70, True),
        ("Subtotal  9.00; Total qty  2.00", None, False),
    ],
)
def test_the_amount_to_pay(rows, value, is_sure):
    text = f"Rice  4.00; Oil  5.00; {rows}".replace("; ", "\n").replace("  ", "      ")
    result = use(typed(text), "crop[total]")
    assert (result.value, not result.doubt) == (value, is_sure)


def test_the_last_of_two_total_amounts_is_the_one_to_pay():
    page = typed("Rice      9.00\nTotal amount      9.00\nTotal amount      9.90\nTOTAL      9.90")
    assert use(page, "crop[total amount]").value == 9.90


@pytest.mark.parametrize(
    ("name", "value"),
    [("falls at ortho", 41), ("falls at pediatrics", 7), ("paeds", 7), ("March", 9), ("falls at Group A", 0)],
)
def test_a_bar_by_a_name_that_is_spelt_otherwise(name, value):
    assert [int(cell.text) for cell in use(BARS, f"crop[{name}]").cells] == [value] * bool(value)


@pytest.mark.parametrize(("name", "value"), [("resp rate", 20), ("BMs", 7.2), ("plts", 85)])
def test_a_wards_shorthand(name, value):
    assert use(page_of(VENTILATOR), f"crop[{name} at last]").value == value


def test_a_class_of_drugs_and_a_test_under_a_kindred_name_are_not_called_absent():
    page = typed("Time          08:00    09:00\nNoradrenaline    4        6\nBase excess      -5       -3")
    assert use(page, "crop[pressor at last]").text == "Noradrenaline at 09:00 = 6"
    assert use(page, "crop[base deficit]").doubt


def test_capitals_name_a_sign_in_a_question():
    assert [mention.label for mention in named_in(page_of(VENTILATOR), "BM when in AF?")] == ["Glucose"]


def test_the_model_is_not_asked_to_look_for_a_test_among_other_tests_numbers():
    page = typed("Sodium: 138        141\nUrea: 6.1\nChloride: 101")
    page.lines[1] = page.lines[1].model_copy(update={"is_stray": True})
    result = use(page, "crop[magnesium]", look=lambda *_: "1.2")
    assert result.doubt and not result.seen_by_model
