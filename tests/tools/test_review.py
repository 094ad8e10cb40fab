from tests.tools.pages import DRUG_CHART, FLOWSHEET, REPORT, page_of, use


def test_it_reports_changes_breaches_new_words_allergies_and_notes():
    result = use(FLOWSHEET, "review[]")
    for finding in (
        "HR peaked at 130 bpm at 02:00, now 96",
        "Rhythm SR from 22:00, AF from 02:00",
        "MAP 60.0 mmHg at 02:00 is below",
        "Allergies: Penicillin",
        "Notes: Family updated.",
    ):
        assert finding in result.text
    assert FLOWSHEET.row("Allergies")[0].box in result.regions


def test_a_report_is_held_to_its_printed_ranges():
    text = use(REPORT, "review[limits]").text
    assert "Potassium 5.8 mmol/L is above 3.5-5.0" in text and "Sodium" not in text


def test_a_note_that_says_when_to_call_sets_a_limit():
    page = page_of("Time|08:00|09:00\nHR|90|118\nRR|16|16", Note="Call the doctor if HR is above 110.")
    assert "condition is met: HR 118 at 09:00 is above ≤ 110" in use(page, "review[escalation]").text


def test_a_note_to_call_if_worse_is_met_only_by_a_rising_score():
    for pulses, is_met in (("80|118", True), ("118|80", False), ("80|82", False)):
        page = page_of(f"Time|08:00|09:00\nHR|{pulses}\nRR|16|16", Plan="Ring outreach if she deteriorates.")
        assert ("condition is met" in use(page, "review[escalation]").text) == is_met


def test_a_window_leaves_out_what_came_before():
    assert "AF" not in use(FLOWSHEET, "review[changes before 02:00]").text


def test_stopped_drugs_and_a_quiet_page():
    assert use(DRUG_CHART, "review[notes]").text == "Stopped: Bisoprolol."
    assert use(DRUG_CHART, "review[limits]").text == "Limits: none found."
    assert not use(DRUG_CHART, "review[sepsis]").ok


def test_a_long_review_is_shortened_without_losing_a_breach():
    tests = [f"Test {letter}" for letter in "BCDEFGHJKLMN"]
    table = "\n".join(["Test|Result|Range", *(f"{test} (mmol/L)|5.8|3.5-5.0" for test in tests)])
    text = use(page_of(table, Note="Family updated. " * 20), "review[]").text
    assert len(text) < 420 and "Notes: too long" in text
    assert all(f"{test} 5.8 high" in text for test in tests)


def test_a_score_that_came_back_down_was_not_steady():
    page = page_of("Time|08:00|09:00|10:00\nHR|80|140|80\nRR|16|28|16")
    assert "NEWS2: peaked at 6, now" in use(page, "review[escalation]").text
