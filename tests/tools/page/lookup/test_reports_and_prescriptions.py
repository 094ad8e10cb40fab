"""A stranger's laboratory report, prescription, drug chart, form and bar chart, in the asker's words."""

import pytest

from teach.pages.typed import typed
from tests.tools.pages import page_of, use

CHEMISTRY = """
Patient: Ana Ruiz      Sex: Female
Collected: 03/14/2025 07:42      Received: 03/14/2025 09:10

Test                Result    Units     Reference Interval
Sodium              136       mmol/L    134-144
Chloride            101       mmol/L    96-106
Carbon Dioxide      19        mmol/L    20-29
Creatinine          1.12      mg/dL     M: 0.76-1.27 F: 0.57-1.00
Hemoglobin          12.4      g/dL      13.0-17.7 (M) 11.1-15.9 (F)
"""
CUMULATIVE = """
Investigation     09/06/25     10/06/25     11/06/25     Ref. range     Units
                  08:15        06:40        06:55
Sodium            131 L        133          137          133 - 146      mmol/L
Urea              24.6 H       19.2 H       12.8 H       2.5 - 7.8      mmol/L
"""
PRESCRIPTION = """
Name: Owen Fisher      Weight: 24 kg

1. Amoxicillin 400 mg/5 mL suspension
   Sig: Take 12 mL by mouth twice daily for 10 days
   Dispense: 240 mL      Refills: 0

2. Montelukast 5 mg tablet
   Sig: Chew 1 tablet at bedtime
   Dispense: 30 tablets      Refills: 5

3. Prednisone 10 mg tablet
   Take 2 tablets every morning

4. Methylprednisolone 4 mg tablet
   Sig: Take 2 tablets daily for 3 days, then 1 tablet daily

5. Metoprolol 50 mg tablet
   Sig: Take 1/2 tablet twice daily
"""
DISCHARGE = """
1. Apixaban 5 mg tablets - take one tablet twice a day
2. Furosemide 40 mg tablets - take two tablets every morning
3. Salbutamol 100 mcg inhaler - 2 puffs when required
4. Co-amoxiclav 625 mg three times daily for 5 days
"""
BOUNDS = page_of("Test | Result | Range\nTroponin (ng/mL) | <0.01 | <0.04\neGFR | >90 | >60")
REASONS = page_of("Drug | Dose | Indication\nCyclizine | 50 mg | Nausea\nCodeine | 30 mg | Severe pain")
CHART = """
REGULAR MEDICINES
Medicine          Dose      Route     Frequency
Augmentin         1.2 g     IV        TDS
Enoxaparin        40 mg     SC        Every evening
Senna             15 mg     PO        Nocte PRN

AS REQUIRED
Medicine          Dose      Route     Interval
Oxycodone         5 mg      PO        4 hours
Ondansetron       4 mg      IV        8 hours
Fluid                   Volume      Duration     Rate         Start time
Sodium chloride 0.9%    1000 mL     8 hours      125 mL/h     09:00
Glucose 5%              500 mL      10 hours     50 mL/h      17:00
"""
FORM = """
Procedure: Hernia repair
Last ate: 22:30 yesterday
Last drank: 06:00 (water)
Do you have diabetes?   ☑ Yes   ☐ No
"""
BILL = "Tomatoes      3.16\n  4 @ 0.79\nBread         5.49\nTOTAL         8.65\nCASH          10.00"
YEARS = page_of("Year | Jan | Feb | Mar\n2024 | 182 | 164 | 149\n2025 | 205 | 171 | 158")


@pytest.mark.parametrize(
    ("page", "call", "said"),
    [
        (CHEMISTRY, "calc[anion gap]", "= 16 "),
        (CHEMISTRY, "calc[creatinine in range]", "above 0.57-1.00"),
        (CHEMISTRY, "crop[Hb lower limit]", "11.1 g/dL"),
        (CHEMISTRY, "crop[date]", "03/14/2025"),
        (CHEMISTRY, "crop[time]", "07:42"),
        (CUMULATIVE, "crop[urea on 10 June]", "19.2"),
        (CUMULATIVE, "calc[count(sodium < range)]", "= 1"),
        (PRESCRIPTION, "calc[amoxicillin dose to mg/kg/day]", "= 80 "),
        (PRESCRIPTION, "crop[antibiotic duration]", "10 days"),
        (PRESCRIPTION, "crop[montelukast dose]", "= 5 mg"),
        (PRESCRIPTION, "crop[montelukast refills]", "= 5"),
        (PRESCRIPTION, "crop[prednisone dose]", "2 tablets"),
        (PRESCRIPTION, "crop[metoprolol dose]", "1/2 tablet"),
        (PRESCRIPTION, "crop[methylprednisolone]", "then 1 tablet"),
        (DISCHARGE, "calc[apixaban dose to mg/day]", "= 10 "),
        (DISCHARGE, "crop[furosemide dose]", "two tablets"),
        (DISCHARGE, "crop[salbutamol dose]", "2 puffs"),
        (DISCHARGE, "crop[co-amoxiclav duration]", "= 5 days"),
        (BOUNDS, "calc[troponin in range]", "Yes: <0.01 ng/mL"),
        (BOUNDS, "calc[eGFR < 60]", "No: >90"),
        (REASONS, "crop[drug for pain]", ": Codeine"),
        (REASONS, "crop[nausea]", ": Cyclizine"),
        (CHART, "crop[regular drugs]", ": Augmentin, Enoxaparin"),
        (CHART, "crop[PRN drugs]", ": Senna, Oxycodone, Ondansetron"),
        (CHART, "crop[antibiotics]", ": Augmentin"),
        (CHART, "calc[enoxaparin dose to mg/day]", "= 40 "),
        (CHART, "crop[saline rate]", "125 mL/h"),
        (CHART, "calc[saline start time + saline duration]", "17:00"),
        (FORM, "crop[operation]", "Hernia repair"),
        (FORM, "crop[diabetic]", "= Yes"),
        (FORM, "calc[last meal + 6 h]", "04:30"),
        (FORM, "calc[09:00 - last drink]", "3 hours"),
        (BILL, "calc[count(tomatoes)]", "= 4"),
        (BILL, "calc[count(items)]", "= 2"),
        (BILL, "crop[payment method]", "CASH"),
        (YEARS, "crop[March 2025]", "158"),
        (YEARS, "calc[2025 at Jan - 2024 at Jan]", "= 23"),
        (YEARS, "calc[count(2025 > 160)]", "= 2"),
        (YEARS, "calc[sum(2024) / (2025 - 2024)]", "= 495"),
    ],
)
def test_the_page_answers(page, call, said):
    result = use(typed(page) if isinstance(page, str) else page, call)
    assert result.ok
    assert said in result.text
    assert not result.doubt


def test_with_no_sex_neither_range_is_chosen():
    assert not use(typed(CHEMISTRY.replace("Sex: Female", "")), "calc[creatinine in range]").ok


def test_a_tapering_dose_has_no_daily_amount():
    assert not use(typed(PRESCRIPTION), "calc[methylprednisolone frequency * 1 day]").ok


@pytest.mark.parametrize("call", ["calc[eGFR < 100]", "calc[eGFR / 2]", "calc[troponin > 0.005]"])
def test_a_bound_is_no_number(call):
    assert not use(BOUNDS, call).ok


def test_a_list_in_one_field_is_not_counted_as_one():
    assert not use(page_of(Medications="Metformin, Amlodipine"), "calc[count(medications)]").ok


def test_months_are_counted_rather_than_timed():
    assert "count()" in use(YEARS, "calc[hours(2024 < 150)]").text
