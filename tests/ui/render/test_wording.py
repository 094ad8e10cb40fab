"""Lines of the page that are put together from pieces."""

import re
from html import unescape

import pytest

from agent import collect, compare
from agent.run import Run, Step, Trace
from agent.settings import Settings
from tests.scripted import playing
from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.toolbox import OFFLINE
from ui.render.columns import columns_of
from ui.render.pages import ShownPage
from ui.render.scene import Scene, render_parts


def as_read(scene, part):
    """Tags count for nothing, so two words are apart only if the markup has a space between them."""
    return " ".join(unescape(re.sub(r"<[^>]*>", "", render_parts(scene)[part])).split())


def test_sentences_that_are_each_optional_keep_their_spaces():
    page = Page(cells=[Cell(label="HR", text="", legible=False, box=Box(0, 0, 1, 1))])
    run = Run(question="Why?", model="m", adapter="mine", protocol="free")
    scene = Scene(run, [ShownPage(None, None, page)], editable=True)
    assert "could not read. Type over" in as_read(scene, "readings")
    assert "Adapter: mine · Mode: free" in as_read(scene, "heading")


def test_a_name_with_a_comma_stays_one_name_in_the_agreement_line():
    answers = {"direct": "1", "react": "2", "act": "2", "backoff": "2", "backoff_vote": "2"}
    traces = {name: Trace(answer=answer, outcome="answered") for name, answer in answers.items()}
    react = columns_of(Run(question="How many?", model="m", traces=traces))[1]
    assert react.agreement == "Agrees with Act-only, “ReAct, then voting”, “Voting, then ReAct”"


def test_a_run_with_search_turned_off_says_so_though_no_search_was_tried():
    run = collect(
        compare("Who wrote it?", backend=playing("Action: finish[Ada]"), settings=Settings(offline=True))
    )
    assert "Search was unavailable" in as_read(Scene.of(run), "heading")


@pytest.mark.parametrize(
    ("step", "says"),
    [
        (Step(tool="search", error=True, observation=OFFLINE), "Search was unavailable"),
        (Step(tool="search", link="http://127.0.0.1:8000/wiki/Peru"), "a local stand-in answered"),
        (Step(tool="search", link="https://wiki.example/Peru"), "wiki.example answered"),
        (Step(tool="search", link="https://en.wikipedia.org/wiki/Peru"), None),
        (Step(tool="calc"), None),
    ],
)
def test_the_heading_says_when_searches_did_not_reach_wikipedia(step, says):
    run = Run(question="Why?", model="m", traces={"react": Trace(steps=[step])})
    heading = as_read(Scene.of(run), "heading")
    assert says in heading if says else heading == "Why? m"
