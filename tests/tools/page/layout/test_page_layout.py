"""Tables and pairs from word boxes. Each page is typed here, so that no recognition is involved."""

from hypothesis import given, settings
from hypothesis import strategies as st

from teach.pages.typed import typed
from tools.page.ocr.tokens import BLOT, DASH, DITTO, Rect, Token, unmerged
from tools.page.text.totals import totals_on


def values(text):
    return {cell.name: f"{cell.text} {cell.unit}".strip() for cell in typed(text).cells}


def test_times_across_over_midnight_with_gaps_and_dittos():
    assert values(f"""
    Time         10pm    12am    2am
    HR (bpm)     76      {DITTO}       91
    Temp °C      36,7            {DASH}
    Call the doctor if the next reading is any worse.
    """) == {
        "HR at 22:00": "76 bpm",
        "HR at 00:00": "76 bpm",
        "HR at 02:00": "91 bpm",
        "Temp at 22:00": "36.7 °C",
        "Temp at 00:00": "°C",
        "Temp at 02:00": "°C",
    }


def test_times_down_with_units_under_the_headings():
    found = values("""
    Time    Heart rate   BP
            (/min)       (mmHg)
    0800    76           128/82
    1000                 134/85
    1200    91           142188
    """)
    assert found["Heart rate at 12:00"] == "91 /min"
    assert found["Heart rate at 10:00"] == "/min"
    assert found["BP at 12:00"] == "142/88 mmHg"


def test_merged_headers_and_values_are_split():
    found = values("""
    Time     08:0010:0012:00
    HR        76   82   91
    """)
    assert found == {"HR at 08:00": "76", "HR at 10:00": "82", "HR at 12:00": "91"}
    assert [t.text for t in unmerged(Token("142/104148/97", Rect(0, 0, 99, 9)))] == ["142/104", "148/97"]


def test_dates_as_columns_and_a_units_column():
    found = values("""
    Test       Unit      02/03    03/03
    Sodium     mmol/L    138      141
    """)
    assert found == {"Sodium at 02/03": "138 mmol/L", "Sodium at 03/03": "141 mmol/L"}


def test_a_time_that_comes_round_again_takes_its_date():
    found = values("""
    Date     02/03            03/03
    Time     08:00    20:00   08:00    20:00
    HR       70       72      90       94
    """)
    assert (found["HR at 02/03 20:00"], found["HR at 03/03 08:00"]) == ("72", "90")


def test_a_lab_report():
    found = values("""
    Test          Result    Unit      Range       Flag
    Sodium        138       mmol/L    135-145
    Potassium     5.8       mmol/L    3.5-5.0     H
    """)
    assert found["Sodium"] == "138 mmol/L"
    assert found["Sodium at Range"] == "135-145 mmol/L"
    assert (found["Sodium at Flag"], found["Potassium at Flag"]) == ("", "H")


def test_a_pair_follows_a_value_that_is_joined_to_its_unit():
    assert values("Height 185cm Body weight 59.6 kg") == {"Height": "185 cm", "Body weight": "59.6 kg"}


def test_an_oxygen_heading_read_with_a_zero_is_no_hour():
    found = values("""
              02 Sats      Body temp C
    22:00     91           37.0
    00:00     89           37.4
    02:00     96           38.1
    """)
    assert (found["O2 Sats at 00:00"], found["Body temp at 02:00"]) == ("89", "38.1 °C")


def test_pairs_of_every_kind():
    assert values("""
    Name: Ann Other Height: 178 cm Body weight:92kg
    Age 61 Bed 7

    ALLERGIES      GLUCOSE
    Penicillin     6,1 mmol/L
    """) == {
        "Name": "Ann Other",
        "Height": "178 cm",
        "Body weight": "92 kg",
        "Age": "61",
        "Bed": "7",
        "ALLERGIES": "Penicillin",
        "GLUCOSE": "6.1 mmol/L",
    }


def test_a_wrapped_note_is_one_line_and_its_numbers_are_no_readings():
    page = typed("""
    Call the registrar if the HR is above 120 or
    the systolic falls below 90.
    """)
    assert len(page.lines) == 1
    assert page.cells == []


def test_a_receipt():
    page = typed("""
    18/03/18 09:03
    Total Qty          3
    Subtotal       30.91
    Total          30.91
    Rounded total  30.90
    Cash           50.00
    Total           1.75
    """)
    assert totals_on(page)[0].text == "30.90"
    assert page.row("Date")[0].text == "18/03/18"


WORDS = [
    "Time",
    "08:00",
    "10:00",
    "12",
    "HR",
    "BP:",
    ":",
    "(%)",
    "120/80",
    "Result",
    "RM",
    "9.50",
    "am",
    DASH,
    BLOT,
]
ROWS = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([1, 7])), max_size=6)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(ROWS, max_size=7))
def test_any_arrangement_of_words_gives_labelled_cells(rows):
    page = typed("\n".join("".join(f"{word:<{width}} " for word, width in row) for row in rows))
    assert all(cell.label and cell.box.area > 0 for cell in page.cells)
