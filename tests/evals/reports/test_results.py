import re
from itertools import combinations

import pytest

from agent.paradigms import FOUR, PARADIGMS
from agent.run import Cost, Flag, PageCost, Run, Step, Trace
from evals.cases import EvalCase
from evals.curve import curves
from evals.reports.plot import LINE_HEIGHT, lay_out
from evals.reports.report import by_kind, report_html
from evals.reports.results import FOLDER, publish, results_html, results_markdown
from evals.reports.summary import Summary, case_result, figures_by_paradigm, page_seconds
from evals.scoring.coverage import covers
from evals.scoring.intervals import paired_difference, share
from evals.scoring.rules import mark
from tools.errors import InputError
from tools.page.box import WHOLE_PICTURE, Box

CELL, OTHER = Box(0.1, 0.1, 0.2, 0.15), Box(0.7, 0.7, 0.8, 0.75)
DOUBT = [Flag(kind="unsupported", message="It is not on the page.")]


def case(**fields):
    return EvalCase(id="case", question="A private question?", answer="1", **fields)


def summary_of(*runs):
    results = []
    for traces in runs:
        run = Run(question="", model="", traces=traces)
        mark(run, case())
        results.append(case_result(run, case(box=CELL)))
    return Summary(
        model="/home/someone/model",
        backend="server",
        protocol="free",
        created="2026-01-02T03:04:05",
        questions=len(runs),
        paradigms=figures_by_paradigm(results),
        cases=results,
    )


def said(answer, seconds=1.0, box=CELL, **fields):
    steps = [Step(regions=[box])]
    return Trace(answer=answer, outcome="answered", cost=Cost(seconds=seconds), steps=steps, **fields)


@pytest.mark.parametrize(("count", "of", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611)])
def test_wilson_intervals_match_known_values(count, of, low, high):
    found = share([True] * count + [False] * (of - count))
    assert (found.low, found.high) == (low, high)


def test_a_paired_difference_is_never_certain():
    same = paired_difference([(True, True)] * 8)
    assert (same.low, same.value, same.high) == (-0.196, 0, 0.196)
    better = paired_difference([(True, False)] * 12 + [(False, True)] * 2 + [(False, False)] * 16)
    assert (better.low, better.value, better.high) == pytest.approx((0.1016, 0.3333, 0.5234), abs=2e-4)


@pytest.mark.parametrize(
    ("regions", "fields", "covered"),
    [
        ([CELL], {}, None),
        ([], {"box": CELL}, False),
        ([Box(0, 0.1, 1, 0.15)], {"box": CELL}, True),
        ([Box(0.1, 0.1, 0.13, 0.15)], {"box": CELL}, True),
        ([Box(0.1, 0.14, 0.2, 0.2)], {"box": CELL}, False),
        ([WHOLE_PICTURE], {"box": CELL}, False),
        ([CELL], {"boxes": [CELL, OTHER]}, False),
        ([OTHER, CELL], {"boxes": [CELL, OTHER]}, True),
        ([OTHER], {"candidate_boxes": [CELL, OTHER]}, True),
    ],
)
def test_box_coverage(regions, fields, covered):
    assert covers(regions, case(**fields)) is covered


def test_flags_boxes_and_errors_are_counted_apart():
    answers = [said("1"), said("1", flags=DOUBT), said("2", flags=DOUBT, box=OTHER), Trace(outcome="error")]
    summary = summary_of(*({"direct": said("2"), "react": trace} for trace in answers))
    direct, react = summary.paradigms.values()
    shares = (react.accuracy, react.wrong_flagged, react.right_flagged, react.box_coverage)
    assert [(found.count, found.of) for found in shares] == [(2, 3), (1, 1), (1, 2), (2, 3)]
    assert (react.not_judged, react.seconds, react.mean_box_area) == (1, 1, 0.005)
    assert (react.difference_from_direct.value, direct.box_coverage) == (0.6667, None)


@pytest.mark.parametrize("spread", [0, 0.01, 9])
def test_labels_on_a_crowded_plot_do_not_overlap(spread):
    traces = {f"challenger {n}": said(str(n % 2), seconds=n * spread + bool(spread)) for n in range(11)}
    plot = lay_out(
        summary_of(traces, {name: said("0", trace.cost.seconds) for name, trace in traces.items()}).paradigms
    )
    assert all(abs(a.label_y - b.label_y) >= LINE_HEIGHT - 0.01 for a, b in combinations(plot.points, 2))
    assert all(plot.frame.left <= point.x <= plot.frame.right for point in plot.points)
    assert all(plot.frame.top <= point.label_y <= plot.frame.bottom for point in plot.points)


def test_publishing_keeps_figures_and_nothing_private(tmp_path):
    folder = tmp_path / "results"
    assert "No results are published" in results_html(folder)
    (tmp_path / "summary.json").write_text(
        summary_of({"direct": said("2"), "react": said("1")}).model_dump_json()
    )
    text = publish(tmp_path, "a", "Second <i>", "A note.", place=2, folder=folder).read_text()
    assert "private" not in text and "someone" not in text
    publish(tmp_path, "b", "First", place=1, folder=folder)
    (folder / "advice.txt").write_text("Use <this>.\n\n- one\n- two\n")
    html = results_html(folder)
    places = [html.index(words) for words in ("First", "Second &lt;i", "Use &lt;this&gt;", "<li>two")]
    assert places == sorted(places)
    assert "| ReAct | 100% (1 of 1) | 21–100% | +100 " in results_markdown("a", folder)


def test_a_learning_curve_has_a_line_for_each_paradigm_in_order_of_teaching():
    late = summary_of({"direct": said("2"), "react": said("1")})
    early = summary_of({"react": said("2")}, {"react": said("1")})
    found = curves({900: late, 0: early})
    assert found == {"ReAct": {0: 50, 900: 100}, "Direct": {900: 0}} and [*found["ReAct"]] == [0, 900]


def test_unknown_results_are_refused(tmp_path):
    with pytest.raises(InputError, match="summary"):
        publish(tmp_path, "a", "Title", folder=tmp_path)
    with pytest.raises(InputError, match="not published"):
        results_markdown("a", tmp_path)
    with pytest.raises(InputError, match="cannot name"):
        results_markdown("../a", tmp_path)


def test_kinds_are_grouped_in_plain_words_and_rare_ones_share_a_row():
    summary = summary_of({"react": said("1")})
    counts = {"odd": [True], "dose-daily": [True, False], "dose": [True] * 3, "read": [False]}
    summary.paradigms["react"].by_kind = {kind: share(outcomes) for kind, outcomes in counts.items()}
    assert list(by_kind(summary)) == ["One value", "Doses", "odd"]
    rows = {"Doses": {"ReAct": ("80%", "4 of 5")}, "Other kinds": {"ReAct": ("50%", "1 of 2")}}
    assert by_kind(summary, fewest=5) == rows


def test_a_report_says_what_reading_a_page_took():
    summary = summary_of({"react": said("1")}, {"react": said("1")})
    summary.cases[0].page_cost = PageCost(text_seconds=1.5, image_seconds=7)
    report = report_html(summary.model_copy(update=page_seconds(summary.cases)), "Trial")
    assert "tools, which took 1.5 s" in report and "look at it, which took 7.0 s" in report


def test_the_results_open_on_one_table_of_the_four_and_none_is_wide():
    headings = [re.findall(r'<th scope="col">(.*?)<', row) for row in results_html().split("<thead>")[1:]]
    assert headings[0] == ["Questions", "Direct", "Chain of thought", "Act-only", "ReAct"]
    assert max(map(len, headings)) <= 12


def test_the_advice_calls_no_challenger_by_a_name_that_the_tables_lack():
    advice = (FOLDER / "advice.txt").read_text(encoding="utf-8")
    codes = {name for name, one in PARADIGMS.items() if name not in FOUR and name != one.title.lower()}
    assert codes.isdisjoint(re.findall(r"[\w-]+", advice))
