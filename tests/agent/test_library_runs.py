"""A comparison and an evaluation that search a library, offline."""

import json
from dataclasses import replace

import pytest

from agent import compare
from agent.events import collect
from agent.settings import Settings
from agent.store import load_run, save_run
from evals.reports.report import table_markdown
from evals.runner import evaluate
from tests.scripted import playing
from tools.errors import InputError
from tools.tool import Result, Tool
from tools.toolbox import toolbox
from ui.render.export import export_html
from ui.server.sharing import Sharing, privacy_statement

SETTINGS = Settings(offline=True, library="examples")
HOPS = ("Action: search[Linux kernel]", "Action: search[Linus Torvalds]", "Action: search[Finland]")
BORN = "He was born in 1969 in Helsinki, Finland."


def answered(answer):
    backend = playing(*HOPS, f"Action: finish[{answer}]")
    return collect(
        compare("Where and when was he born?", backend=backend, settings=SETTINGS, paradigms=["act"])
    )


def test_evidence_names_the_article_and_the_sentence(tmp_path):
    save_run(answered("Helsinki; 1969"), tmp_path / "run.json")
    run = load_run(tmp_path / "run.json")
    [year], [city] = run.traces["act"].evidence, run.traces["act"].quotes
    assert (year.source, year.detail) == ("search", f"Linus Torvalds: “{BORN}”")
    assert (city.step, city.article, city.sentence) == (
        2,
        "Finland",
        "Its capital and largest city is Helsinki.",
    )
    assert (run.library, run.offline) == ("examples", False)
    page = export_html(run)
    assert "<cite>Finland</cite>" in page and "the library “examples” answered" in page


@pytest.mark.parametrize(
    ("answer", "quoted"),
    [("It is said that Linus Torvalds left Oslo.", ["Linus Torvalds"]), ("Fin", []), ("No", [])],
)
def test_only_what_was_read_is_quoted(answer, quoted):
    assert [quote.text for quote in answered(answer).traces["act"].quotes] == quoted


def test_a_name_is_quoted_from_where_it_was_learnt():
    assert [quote.sentence for quote in answered("Finland").traces["act"].quotes] == [BORN]


def test_offline_a_library_lets_no_other_tool_out():
    own = Tool("fetch", ("url",), "Fetches.", lambda *_: Result(""), "search", "network")
    offered = toolbox(image=False, network=False, extra=[own], library=True)
    assert {"search", "lookup", "fetch"} & set(offered) == {"search", "lookup"}
    assert "no search is sent" in " ".join(privacy_statement(Settings(library="examples"), Sharing(), None))


def test_an_evaluation_gives_exact_match_and_f1_and_keeps_to_one_library(tmp_path):
    cases = [{"id": "a", "answer": "the Gulf of Finland"}, {"id": "b", "answer": "Finland"}]
    path = tmp_path / "cases.jsonl"
    path.write_text("\n".join(json.dumps({**case, "question": "Where?"}) for case in cases))
    backend = playing(HOPS[2], "Action: finish[Finland.]", answer="Answer: Sweden")
    options = {"get_backend": lambda: backend, "paradigms": ["direct", "act"]}
    summary = evaluate(path, tmp_path / "out", settings=SETTINGS, **options)
    act = summary.paradigms["act"]
    assert (act.exact_match.value, act.exact_over_direct.value, act.f1.value) == (0.5, 0.5, 0.75)
    assert "| 50.0 (9 to 91) |" in table_markdown(summary)
    assert "Exact match over Direct" in (tmp_path / "out/report.html").read_text()
    with pytest.raises(InputError, match="library = examples"):
        evaluate(path, tmp_path / "out", settings=replace(SETTINGS, library=None), **options)
