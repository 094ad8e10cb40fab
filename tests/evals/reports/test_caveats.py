"""What the Results tab says beside its figures."""

import re

import pytest

from agent.paradigms import FOUR, PARADIGMS
from agent.run import Cost, Trace
from evals.reports.report import report_html
from evals.reports.results import FOLDER
from tests.evals.reports.test_results import summary_of


@pytest.mark.parametrize(
    ("calls", "backend", "warned"),
    [
        ({"react": 2, "retry": 2}, "transformers", True),
        ({"react": 2, "retry": 2}, "server", False),
        ({"react": 2, "rules": 0}, "transformers", False),
        ({"react": 2, "direct": 1}, "transformers", False),
    ],
)
def test_a_plot_of_challengers_that_may_share_batches_has_a_caveat(calls, backend, warned):
    traces = {
        name: Trace(answer="1", outcome="answered", cost=Cost(model_calls=count, seconds=1))
        for name, count in calls.items()
    }
    summary = summary_of(traces).model_copy(update={"backend": backend})
    assert ("share a batch" in report_html(summary, "Trial")) is warned


def test_the_advice_calls_no_challenger_by_a_name_that_the_tables_lack():
    advice = (FOLDER / "advice.txt").read_text(encoding="utf-8")
    codes = {
        name for name, paradigm in PARADIGMS.items() if name not in FOUR and name != paradigm.title.lower()
    }
    assert codes.isdisjoint(re.findall(r"[\w-]+", advice))
