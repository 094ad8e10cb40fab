import pytest

from teach.pages.typed import typed
from tests.tools.pages import use

NOTE = typed("""
Patient: Ada Quill    Weight: 70 kg    Height: 170 cm

Notes: 14:40 oxycodone 5 mg given. 18:55 heparin begun. Seen by Dr. Imrie, who asked for a scan of the
left leg before noon. 21:10 heparin stopped. Lactate rose to 4.2 in the night.
""")


@pytest.mark.parametrize(
    ("word", "sentence"),
    [
        ("oxycodone", "Notes: 14:40 oxycodone 5 mg given."),
        ("scan", "Seen by Dr. Imrie, who asked for a scan of the left leg before noon."),
        ("heparin", "18:55 heparin begun. 21:10 heparin stopped."),
    ],
)
def test_a_word_of_a_note_gives_every_sentence_that_has_it(word, sentence):
    result = use(NOTE, f"crop[{word}]")
    assert result.text == f"The page says: {sentence}" and not result.doubt
    assert (result.regions[0] == NOTE.row("Notes")[0].box) == (word == "scan")


def test_a_sentence_that_may_hold_a_signs_value_is_in_doubt():
    assert use(NOTE, "crop[lactate]").doubt


FORM = """
Resident: Ada Quill    Ht: 160 cm    Wt: 80 kg    Goal weight: 64 kg    Last INR: 3.4
Lying BP: 128/74    Standing BP: 98/62
Needs:   ☑ Interpreter    ☐ Hoist
"""
BILL = """
Receipt #: 7731

Item       Qty     Rate       Amount
Drill      1       $89.00     $89.00
Paint      3       $32.50     $97.50

Subtotal: $186.50
GST: $18.65
"""
TILL_ROLL = "2 x Milk   2.40\nBread      1.80\nEggs       3.10\nTotal      7.30"
DRUGS = """
Medicine         Dose      Route   Status
Acetaminophen    650 mg    PO      Current
Enoxaparin       40 mg     SubQ    Current
Zopiclone        7.5 mg    Oral    Stopped
"""
DAYS = """
Test         16/05/2026   17/05/2026   18/05/2026
Creatinine   412          455          367
Urea         30.1         31.5         28.1
"""
YEARLY = """
Test     Previous 16/09/2025   Latest 15/09/2026   Unit       Normal range
HbA1c    64                    57                  mmol/mol   20-42
ALT      58                    39                  U/L        10-41
"""
MONTHS = """
Month       Jan    Feb    Mar    Apr
Emergency   460    415    380    340
Elective    210    245    300    320
"""
CHART = """
Time          03:00    05:00    07:00
Urine (mL)    20       190      340
Temp          37.0     38.5     37.2
BP            120/70   118/68   122/74
Taken by      JO       MB       JO

Notes: 04:10 Inj. frusemide 80 mg given. Temp 38.5 noted. Keep fasting. Call if bladder pressure is over 20.
"""


@pytest.mark.parametrize(
    ("page", "call", "text"),
    [
        (FORM, "crop[name]", "Resident = Ada Quill"),
        (FORM, "crop[last INR]", "Last INR = 3.4"),
        (FORM, "crop[INR]", "Last INR = 3.4"),
        (FORM, "crop[interpreter]", "Interpreter (Needs) = ticked"),
        (FORM, "crop[hoist]", "Hoist (Needs) = not ticked"),
        (FORM, "map[standing BP]", "MAP = 74.0 mmHg"),
        (FORM, "bmi[goal weight, height]", "BMI = 25.0"),
        (BILL, "crop[bill number]", "Receipt # = 7731"),
        (BILL, "crop[tax]", "GST = $18.65"),
        (BILL, "crop[paint quantity]", "Paint at Qty = 3"),
        (BILL, "calc[max(items)]", "= $97.50 at Paint"),
        (TILL_ROLL, "crop[bread qty]", "Bread at quantity is not recorded"),
        (DRUGS, "crop[Tylenol dose]", "Acetaminophen at Dose = 650 mg"),
        (DRUGS, "crop[oral drugs]", "Oral drugs: Acetaminophen. Stopped: Zopiclone"),
        (DRUGS, "calc[count(stopped drugs)]", "= 1"),
        (DAYS, "crop[creatinine on the 16th]", "Creatinine at 16/05/2026 = 412"),
        (DAYS, "crop[creatinine on the 5th]", "Creatinine at the 5th is not recorded"),
        (DAYS, "crop[creatinine on admission]", "Creatinine: 16/05/2026 = 412; "),
        (YEARLY, "crop[HbA1c]", "HbA1c = 57 mmol/mol"),
        (YEARLY, "review[limits]", "Outside limits: HbA1c 57 mmol/mol is above 20-42 mmol/mol."),
        (MONTHS, "calc[sum(Emergency Feb to Mar)]", "= 795"),
        (CHART, "calc[sum(urine after the Lasix)]", "= 530 mL"),
        (CHART, "crop[taken by at 05:00]", "Taken by at 05:00 = MB"),
        (CHART, "review[limits]", "Limits: none found."),
    ],
    ids=lambda value: value.strip()[:24],
)
def test_a_request_in_everyday_words(page, call, text):
    assert use(typed(page), call).text.startswith(text)


def test_a_change_of_nurse_is_no_finding():
    assert "Taken by" not in use(typed(CHART), "review[changes]").text
