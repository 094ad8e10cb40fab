"""Whether an answer fits its question, what is said to have been worked out, and answers from elsewhere."""

import pytest
from PIL import Image

from agent import check
from agent.case import CasePage
from agent.evidence import flags_of, label, weigh
from agent.evidence.doubts import not_absent
from agent.pasted import MAX_ANSWER, with_pasted
from agent.questions.asked import Asked
from agent.run import PASTED, Call, Run, Step, Trace
from agent.store import run_from
from agent.text.answers import agree
from agent.thread import Earlier
from tests.agent.evidence.test_evidence import BOX, PAGE, act, labelled
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Cell, Line, Page

SHEET = CasePage(Image.new("RGB", (60, 60))).read_as(PAGE)


def worked(question, call):
    """The answer is the call's own finding, so every number has a source."""
    step = act(call)
    return labelled(question, "; ".join(step.answers[:1] if step.value is not None else step.answers), step)


@pytest.mark.parametrize(
    ("question", "right", "wrong", "reason"),
    [
        ("Pulse at noon?", "crop[HR at noon]", "crop[SpO2 at noon]", "It read SpO2"),
        ("Mean pulse after 09:00?", "calc[mean(HR after 09:00)]", "calc[mean(HR)]", "names 09:00"),
        ("Second highest pulse?", "calc[highest(HR, 2)]", "calc[max(HR)]", "another place in the order"),
        ("Pulse when the temp peaked?", "calc[HR when max(Temp)]", "calc[max(HR)]", "names temp"),
        ("Pulse by 10:00, on average?", "calc[mean(HR until 10:00)]", "calc[mean(HR)]", "HR by 10:00"),
        ("Pulse now?", "crop[HR at last]", "calc[min(HR)]", "It took the lowest"),
        ("Was the pulse ever over 100?", "calc[any(HR > 100)]", "calc[any(HR > 90)]", "It took 90"),
        (
            "Is the pulse higher now than before?",
            "calc[HR at last > HR at previous]",
            "calc[HR at last > HR at last]",
            "itself",
        ),
        ("What is 460 mg in mg/kg?", "calc[460 mg / weight to mg/kg]", "calc[460 mg * 92]", "for mg/kg"),
        ("When was the pulse over 100?", "calc[when(HR > 100)]", "calc[count(HR > 100)]", "gives no time"),
        ("What was the last pulse?", "crop[HR at last]", "calc[HR at last > 0]", "not one of yes or no"),
        ("Pulse and sats at 10:00?", "crop[HR and SpO2 at 10:00]", "crop[HR at 10:00]", "names sats"),
        ("Pulse?", "crop[HR at last]", "calc[HR at last * 10]", "not a possible heart rate"),
        ("BP at 10:00?", "crop[BP at 10:00]", "crop[MAP at 10:00]", "It read MAP"),
        ("Pulse below 80 at 10:00?", "calc[HR at 10:00 < 80]", "calc[HR at 10:00 > 80]", "a test for above"),
        ("Is the pulse over 90 now?", "calc[HR at last > 90]", "calc[HR at last - 90]", "says neither"),
        ("Give 2 mcg/kg: how much?", "calc[2 mcg/kg * weight]", "calc[2 mg/kg * weight]", "It took 2 mg/kg"),
        (
            "Give 2 mg/kg: how much?",
            "calc[2 mg/kg * weight]",
            "calc[2 mg/kg * weight / 7 days]",
            "took 7 days",
        ),
        ("Pulse ever 104 or more?", "calc[any(HR >= 104)]", "calc[any(HR > 104)]", "takes in the limit"),
        ("Worst sats?", "calc[min(SpO2)]", "calc[max(SpO2)]", "It took the highest"),
        ("Best sats?", "calc[max(SpO2)]", "calc[min(SpO2)]", "It took the lowest"),
        ("Worst pulse?", "calc[max(HR)]", "crop[HR at last]", "asks for the worst"),
        (
            "When did the pulse pass 80?",
            "calc[when(first(HR > 80))]",
            "calc[when(last(HR > 80))]",
            "last time",
        ),
        (
            "Give 2 mg/kg, capped at 100 mg: how much?",
            "calc[min(2 mg/kg * weight, 100 mg)]",
            "calc[max(2 mg/kg * weight, 100 mg)]",
            "the greater of two",
        ),
        ("Give 2 mg/kg: how much?", "calc[2 mg/kg * weight]", "calc[2 mg/kg / weight]", "not a possible one"),
        ("She is 3 days post-op. Pulse at noon?", "crop[HR at noon]", "crop[BP at noon]", "It read BP"),
        ("She was 95 kg. Weight lost?", "calc[95 kg - weight]", "crop[weight]", "gives 95"),
        ("Ever febrile?", "calc[any(Temp >= 38 C)]", "calc[any(Temp >= 37 C)]", "It took 37"),
        ("Pulse at noon?", "crop[HR at noon]", "calc[HR at noon - HR at first]", "It took a difference"),
        (
            "Give 2 mg/kg hourly?",
            "calc[2 mg/kg * weight]",
            "calc[2 mg/kg * weight * 1 h]",
            "not a possible one",
        ),
        ("How many vials is 900 mg at 300 mg?", "calc[900 mg / 300 mg]", "calc[900 mg - 300 mg]", "no count"),
        (
            "How long was the pulse over 80?",
            "calc[hours(HR > 80)]",
            "calc[count(HR > 80)]",
            "a length of time",
        ),
        ("How many times was the pulse over 80?", "calc[count(HR > 80)]", "calc[hours(HR > 80)]", "a count"),
        (
            "By what percentage did the pulse rise?",
            "calc[percent_change(HR)]",
            "calc[HR at last / HR at first to %]",
            "percent change",
        ),
        (
            "The gap between the two pulses, first and last?",
            "calc[change(HR)]",
            "crop[HR at last]",
            "a change",
        ),
    ],
)
def test_work_that_does_not_fit_the_question_is_in_doubt(question, right, wrong, reason):
    assert reason in " ".join(flag.message for flag in worked(question, wrong).flags)
    assert worked(question, wrong).verdict == "in_doubt"
    assert (worked(question, right).flags, worked(question, right).verdict) == ([], "checked")


@pytest.mark.parametrize(
    ("question", "first", "right", "wrong", "reason"),
    [
        (
            "Pulse and sats at noon?",
            "crop[HR at noon]",
            "crop[SpO2 at noon]",
            "crop[SpO2 at last]",
            "12:00 for sats",
        ),
        (
            "Highest pulse, and the lowest and highest sats?",
            "calc[min(SpO2)];calc[max(SpO2)]",
            "calc[max(HR)]",
            "calc[min(HR)]",
            "the highest for pulse",
        ),
        (
            "Are pulse and BP climbing, and do I escalate?",
            "row[HR];review[escalation]",
            "row[BP]",
            "row[HR]",
            "names BP",
        ),
    ],
)
def test_each_part_needs_its_own_work(question, first, right, wrong, reason):
    def reasons(last):
        steps = [act(call) for call in (*first.split(";"), last)]
        answer = "; ".join("Yes" if step.tool == "review" else step.answers[-1] for step in steps)
        return " ".join(flag.message for flag in labelled(question, answer, *steps).flags)

    assert reason in reasons(wrong) and not reasons(right)


@pytest.mark.parametrize(
    ("question", "right", "wrong", "reason"),
    [
        ("And the one before that?", "calc[last(HR before 10:00)]", "crop[HR at previous]", "names 10:00"),
        ("What were the sats then?", "crop[SpO2 at 10:00]", "crop[SpO2 at last]", "SpO2 at 10:00"),
        ("How much does she weigh?", "crop[Weight]", "crop[HR at 10:00]", "repeats its last answer"),
    ],
)
def test_a_follow_up_is_held_to_the_turn_before(question, right, wrong, reason):
    before = [Earlier("Pulse at 10:00?", worked("Pulse at 10:00?", "crop[HR at 10:00]"))]
    good, bad = (flags_of(worked(question, call), question, PAGE, turns=before) for call in (right, wrong))
    assert good == [] and reason in " ".join(flag.message for flag in bad)


def test_a_label_that_is_only_implied_must_be_among_the_closest_in_meaning(monkeypatch):
    def similarities(question, texts):
        return [float(text.startswith("Temp")) for text in texts]

    monkeypatch.setattr("agent.evidence.fit.similarities", similarities)
    good, bad = (
        worked("Is she burning up at noon? Give a figure.", f"crop[{row} at noon]") for row in ("Temp", "HR")
    )
    assert good.flags == [] and "It read HR" in bad.flags[0].message


def test_a_time_may_come_from_an_earlier_step():
    question = "What time is 2 h on from the peak pulse?"
    assert not labelled(question, "16:00", "calc[when(max(HR))]", "calc[14:00 + 2 h]").flags


def test_each_thing_in_a_list_needs_its_own_value():
    trace = labelled("Height, weight and BMI?", "178 cm; 29.0", "crop[height]", "crop[BMI]")
    assert "has 3 parts" in trace.flags[0].message


def test_the_last_of_a_list_need_not_be_a_known_label():
    trace = labelled("Latest pulse, sats, zorp?", "104; 97", "crop[HR at last]", "crop[SpO2 at last]")
    assert "has 3 parts" in " ".join(flag.message for flag in trace.flags)


def test_a_figure_does_not_say_who():
    assert "asks for words" in worked("Who took the top pulse?", "calc[max(HR)]").flags[0].message


def test_what_was_read_and_then_dropped_is_a_doubt():
    trace = labelled("Her build, as one figure?", "92 kg", "crop[height]", "crop[weight]")
    assert "It read height, but" in " ".join(flag.message for flag in trace.flags)


@pytest.mark.parametrize(
    ("name", "label", "line"), [("respiratory rate", "Rate", ""), ("weight", "Bed", "70 kg")]
)
def test_not_recorded_is_in_doubt_if_something_printed_may_be_it(name, label, line):
    box = Box(0, 0, 0.1, 0.05)
    cells = [*PAGE.cells[:-1], Cell(label=label, text="7", box=box)]
    page = Page(cells=cells, lines=[Line(text=line, box=box)] * bool(line))
    look = Step(tool="crop", argument=name, observation=f"{name} is not recorded on this page.", error=True)
    flags = labelled(f"What is the {name}?", look.observation, look, page=page).flags
    assert f"the page has {line or label}, which may be it" in flags[0].message


def test_the_wording_of_a_later_thought_is_no_doubt():
    def verdict(place, wavered):
        steps = [act("crop[height]"), act("calc[height to m]")]
        steps[place].thought = "Now the height."
        steps[place].calls = [Call(prompt="", reply="", least_probability=0.1, wavered=wavered)]
        return labelled("How far is it from her head to her toes, as a height?", "1.78 m", *steps).verdict

    assert verdict(1, "“Now” or “Next”") == "checked"
    assert verdict(0, "“Now” or “Next”") == verdict(1, "“height” or “weight”") == "in_doubt"


def test_a_dose_by_weight_is_rightly_absent_from_a_page_with_no_weight():
    look = Step(tool="crop", argument="weight", observation="Weight is not recorded.", error=True)
    pages = (Page(cells=PAGE.cells[:-1]), PAGE)
    verdicts = [labelled("Dose at 2 mg/kg?", look.observation, look, page=page).verdict for page in pages]
    assert verdicts == ["checked", "in_doubt"]


def test_a_value_may_be_picked_from_a_whole_row():
    assert [labelled("Pulse at noon?", pick, "row[HR]").verdict for pick in ("91", "82")] == [
        "checked",
        "in_doubt",
    ]


def test_a_proposed_answer_is_checked_without_being_marked():
    trace = Trace(answer="104", steps=[act("crop[HR at 14:00]")])
    assert flags_of(trace, "HR at 12:00?", PAGE)[0].kind == "contradiction"
    assert (trace.flags, trace.evidence, trace.verdict) == ([], [], None)


def test_what_was_not_found_beside_a_like_label_is_not_absent():
    step = Step(tool="crop", argument="bed rail", observation="bed rail was not found, but the page has Bed.")
    step.error = True
    assert not_absent(Asked("bed rail?", PAGE), step.observation, {0: step})


@pytest.mark.parametrize("call", ["calc[change(HR)]", "calc[HR at last - HR at first]"])
def test_a_change_must_be_told_in_its_own_direction(call):
    size = act(call).value
    rose, fell = (labelled("Change in pulse?", f"It {way} by {size:g}", call) for way in ("rose", "fell"))
    assert size > 0 and not rose.flags and "the other way" in fell.flags[0].message


def test_an_answer_from_an_article_is_never_checked():
    read = Step(
        tool="search", argument="Finland", observation="Finland: Its capital is Helsinki.", source="search"
    )
    assert "an article" in labelled("What is the capital of Finland?", "Helsinki", read).flags[0].message


def test_one_part_may_be_absent_only_if_the_page_lacks_it():
    def kinds(other):
        question, answer = f"Pulse and {other} at noon?", f"91 bpm; {other} is not recorded"
        return {
            flag.kind
            for flag in labelled(question, answer, "crop[HR at noon]", "crop[lactate at noon]").flags
        }

    assert not kinds("lactate") and "not_found" in kinds("temp")


@pytest.mark.parametrize(
    ("question", "call", "verdict"),
    [
        ("Lactate at 10:00?", "crop[Lactate at 10:00]", "checked"),
        ("Temperature at 10:00?", "crop[Temp at 10:00]", "checked"),
        ("Temperature at 12:00?", "crop[Temp at 10:00]", "in_doubt"),
        ("Pulse at 10:00?", "crop[Lactate at 10:00]", "in_doubt"),
        ("Who is the registrar?", "crop[surgeon]", "in_doubt"),
    ],
)
def test_not_recorded_needs_a_page_without_it(question, call, verdict):
    trace = labelled(question, "It is not recorded.", call)
    assert trace.verdict == verdict and all("Could not find" in flag.message for flag in trace.flags)


def test_not_recorded_needs_a_page_that_was_read():
    rows = [(f"Row {n}", "12") for n in range(5)]
    lines = [
        Line(text=text, box=Box(x / 2, y / 10, x / 2 + 0.2, y / 10 + 0.05), is_stray=bool(x))
        for y, row in enumerate(rows, 2)
        for x, text in enumerate(row)
    ]
    page = Page(lines=lines, cells=[Cell(label="Bed", text="7", box=Box(0, 0, 0.1, 0.05))])
    assert "not read well enough" in labelled("Lactate?", "Not recorded", page=page).flags[0].message


@pytest.mark.parametrize(
    ("call", "line"),
    [
        ("calc[min(pulse)]", "lowest pulse, 08:00 to 14:00"),
        ("calc[15 mg/kg * weight]", "15 mg/kg × 92 kg"),
        ("calc[when(max(HR after 09:00))]", "time of highest HR after 09:00"),
        ("crop[sats at 2pm]", "SpO2 at 14:00"),
    ],
)
def test_one_line_says_what_was_worked_out(call, line):
    assert worked("Well?", call).worked_out == line


def test_no_answer_has_a_flag_and_an_old_answer_without_one_is_not_called_checked():
    label(trace := Trace(outcome="step_limit", detail="It used all 8 steps."), "HR?", PAGE)
    assert (trace.verdict, trace.flags[0].message) == ("no_answer", "It used all 8 steps.")
    assert Trace(answer="91", outcome="answered").verdict is None


def test_a_waver_between_two_spellings_is_no_doubt():
    step = act("crop[MAP at 12:00]")
    step.calls = [Call(prompt="", reply="", least_probability=0.1, wavered="“MAP” or “Map”")]
    assert labelled("MAP at 12:00, from the BP?", "106 mmHg", step).verdict == "checked"


def test_two_answers_that_pass_and_differ_are_both_in_doubt_but_one_that_failed_counts_for_nothing():
    calls = {"act": "crop[HR at last]", "react": "crop[SpO2 at last]"}
    weigh(run := Run(question="Pulse?", model="m", traces={n: worked("Pulse?", c) for n, c in calls.items()}))
    assert [trace.verdict for trace in run.traces.values()] == ["checked", "in_doubt"]
    run.traces["react"] = labelled("Pulse?", "76")
    weigh(run)
    assert [trace.flags[0].kind for trace in run.traces.values()] == ["disputed"] * 2


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("36.4 °C", "36.4 °F", False),
        ("36.4 °C", "97.5 °F", True),
        ("1.5 L", "1500 mL", True),
        ("680 mg", "680 mg/kg", False),
        ("Yes", "Yes: 5.8 mmol/L is above 3.5-5.0 mmol/L", True),
        ("Yes, by the page's note: worse", "Correct.", True),
        ("Yes: 5.8", "No: 5.8", False),
        ("104 bpm at 14:00", "14:00 (104 bpm)", True),
        ("104 bpm at 14:00", "104 bpm at 12:00", False),
        ("Rising, from 76 to 104 bpm", "It is going up", True),
        ("128/82", "82/128", False),
        ("92", "At 178 cm and 92 kg it is 29", False),
    ],
)
def test_agreement_goes_by_meaning(one, other, same):
    assert agree(one, other) == agree(other, one) == same


PARAGRAPH = (
    "The pulse is rising. It was 76 bpm at 08:00 and peaked at 104 at 14:00, when the temperature was "
    "38.1 °C. The BMI is about 29.0, which is overweight."
)


def test_a_pasted_paragraph_is_boxed_and_recalculated_and_survives_saving():
    run = check("Summarise the sheet.", PARAGRAPH, SHEET)
    trace = run_from(run.model_dump(mode="json", exclude_none=True)).traces[PASTED]
    assert (trace.verdict, [item.source for item in trace.evidence]) == (
        "checked",
        ["page"] * 3 + ["calculated"],
    )
    assert trace.evidence[0].regions == [BOX["HR at 08:00"]] and trace.cost.model_calls == 0


@pytest.mark.parametrize(
    ("right", "wrong", "reason"),
    [
        ("rising", "falling", "By the page, HR, 08:00 to 14:00: rising."),
        ("76", "82", "82 is HR at 10:00, but HR at 08:00 is 76."),
        ("104 at 14:00", "91 at 12:00", "highest HR"),
        ("°C", "°F", "38.1 °C, not °F"),
        ("29.0", "27.5", "27.5 is unsupported"),
        ("overweight", "normal", "29.0 (overweight)"),
    ],
)
def test_an_error_in_a_pasted_paragraph_is_the_main_reason(right, wrong, reason):
    trace = check("Summarise the sheet.", PARAGRAPH.replace(right, wrong), SHEET).traces[PASTED]
    assert reason in trace.flags[0].message


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(" ", "empty"), ("1, " * 121, "121 numbers"), ("9" * (MAX_ANSWER + 1), "limit is 4,000")],
)
def test_a_bad_paste_is_refused(answer, cause):
    with pytest.raises(InputError, match=cause):
        with_pasted(Run(question="HR?", model="m"), answer)


@pytest.mark.parametrize(
    ("question", "answer", "reason"),
    [
        ("What is the pulse doing, and should we escalate?", "Rising", "has 2 parts"),
        ("Highest pulse?", "104 at 12:00", "104 bpm at 14:00"),
        ("MAP at 12:00?", "Not recorded", "the page has MAP"),
    ],
)
def test_an_answer_without_tools_gets_the_same_checks(question, answer, reason):
    assert reason in labelled(question, answer).flags[0].message
