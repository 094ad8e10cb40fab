"""What the renderer makes of a Run."""

import math
import re
from dataclasses import replace
from html import unescape

import pytest
from PIL import Image

from agent.run import Call, Cost, Evidence, Flag, PageCost, Run, Step, Trace
from agent.store import save_run
from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.page.pixels import data_url
from ui.render import site
from ui.render.columns import columns_of
from ui.render.export import export_html
from ui.render.readings import readings_of
from ui.render.scene import Scene, render_parts
from ui.render.words import log_probability, probability
from ui.samples import load_samples

BOX = Box(0.1, 0.2, 0.3, 0.4)
PICTURE = data_url(Image.new("RGB", (200, 100), "white"))


def run_of(question="Why?", **traces):
    return Run(question=question, model="m", image=PICTURE, image_size=(200, 100), traces=traces)


def answered(answer, **fields):
    return Trace(answer=answer, outcome="answered", **fields)


def words(run, part):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", render_parts(Scene.of(run))[part])).split())


def page_of(*cells):
    return Page(cells=[Cell(label=label, column=column, text=text, box=BOX) for label, column, text in cells])


def test_the_strip_gives_cost_agreement_and_verdict():
    run = run_of(
        direct=answered("31", correct=False, cost=Cost(model_calls=1, seconds=2)),
        cot=answered("29.0"),
        react=answered("29", correct=True, cost=Cost(model_calls=3, prompt_tokens=1200, seconds=7)),
    )
    strip = words(run, "answers")
    for expected in (
        "✗ Wrong",
        "✓ Right",
        "Differs from the others",
        "Agrees with ReAct",
        "1,200 tokens",
        "3.5× Direct",
    ):
        assert expected in strip
    assert "2 different answers" in words(run, "heading")


def test_reading_the_page_is_shown_once_and_apart_from_answering():
    run = run_of(direct=answered("1", cost=Cost(model_calls=1, seconds=2)))
    run.page_cost = PageCost(text_seconds=3, image_seconds=7)
    assert "Reading the page took 10.0 s" in words(run, "heading")
    assert "Answering took 2.0 s" in words(run, "answers")


def test_a_fault_is_not_shown_as_an_answer_and_sets_no_baseline():
    fault = Trace(outcome="error", detail="Out of memory.", cost=Cost(model_calls=1, seconds=1))
    run = run_of(direct=fault, react=answered("1", cost=Cost(model_calls=1, seconds=5)))
    assert "A fault, not the model’s answer. Out of memory." in words(run, "traces")
    assert "×" not in words(run, "answers")


def test_what_the_harness_did_is_shown():
    steps = [
        Step(error=True, observation="No action.", calls=[Call(prompt="P", reply="hmm", cut_off=True)]),
        Step(tool="crop", argument="HR", offered=["crop[HR]", "crop[BP]"], note="Asked for its best."),
        Step(tool="finish", argument="7", heading="Sample 2"),
    ]
    flags = [Flag(kind="contradiction", message="The tool said 8.", step=2)]
    run = run_of(vote=answered("7", steps=steps, flags=flags, tally={"8": 1, "7": 2}))
    shown = words(run, "traces")
    for expected in (
        "reply hmm",
        "cut off",
        "Retry 1",
        "2 choices",
        "crop[BP]",
        "its best",
        "Sample 2",
        "said 8",
    ):
        assert expected in shown
    assert "7 2 of 3 8 1 of 3" in words(run, "answers")


def test_a_number_lights_every_step_behind_it():
    operand = Evidence(value=104, source="crop", step=0, regions=[BOX])
    total = Evidence(value=28, text="28", span=(3, 5), source="calculated", step=2, operands=[operand])
    steps = [Step(tool="crop", regions=[BOX]), Step(tool="crop", regions=[BOX]), Step(tool="calc")]
    (column,) = columns_of(run_of(react=answered("By 28 bpm", steps=steps, evidence=[total])))
    assert [(text, bool(chain)) for text, chain in column.lines[0].pieces] == [
        ("By ", False),
        ("28", True),
        (" bpm", False),
    ]
    assert ["e0-0" in row.lit_by for row in column.rows] == [True, False, True]
    assert [row.pins_before for row in column.rows] == [0, 1, 0]


@pytest.mark.parametrize(
    ("answer", "parts"),
    [("The BMI? → 29.0\nThe trend? → 76 → 104", ["The BMI?", "The trend?"]), ("76 → 104", [""])],
)
def test_only_a_many_part_answer_is_split(answer, parts):
    (column,) = columns_of(run_of("The BMI, and the trend?", react=answered(answer)))
    assert [line.part for line in column.lines] == parts


def test_an_export_holds_its_image_once_and_no_other_address():
    steps = [Step(tool="crop", observation="x", regions=[BOX], link="javascript:void(0)")] * 3
    run = run_of(react=answered("1", steps=steps))
    assert export_html(run).count(PICTURE) == 1
    run.image = "http://localhost/picture.png"
    assert not re.search("localhost|javascript:", export_html(run))


def test_probabilities():
    calls = [Call(prompt="", reply="", log_probability=math.log(p)) for p in (0.5, 0.2)]
    assert probability(log_probability(calls)) == "0.100"
    assert log_probability([*calls, Call(prompt="", reply="")]) is None
    assert probability(math.log(2.5) - 400 * math.log(10)) == "2.5e-400"


def test_a_trend_skips_blanks_and_draws_both_pressures():
    times = ("08:00", "09:00", "10:00")
    pulse = [("HR", time, text) for time, text in zip(times, ("60", "", "80"), strict=True)]
    pressure = [("BP", time, "120/80") for time in times]
    readings = readings_of(page_of(*pulse, *pressure, ("Bed", "", "7")))
    hr, bp = readings.tables[0].rows
    assert hr.trend == ["0.0,20.0 80.0,0.0"]
    assert len(bp.trend) == 2
    assert [cell.label for _, cell in readings.pairs] == ["Bed"]
    assert "pulse" in readings.scores[1].remark and "pulse" not in readings.scores[0].remark


def test_every_cell_has_a_place_and_a_lab_report_has_no_trend():
    page = page_of(
        ("Na", "", "140"), ("Na", "Range", "135-145"), ("Na", "", "138"), ("Na", "Range", "135-145")
    )
    (table,) = readings_of(page).tables
    assert [entry[0] for row in table.rows for entry in row.entries] == [0, 1, 2, 3]
    assert not table.has_trends


def test_the_site_links_only_to_its_own_pages(tmp_path, monkeypatch):
    save_run(run_of(react=answered("1", correct=True)), tmp_path / "run.json")
    sample = replace(load_samples()[0], recorded=tmp_path / "run.json")
    monkeypatch.setattr(site, "load_samples", lambda: [sample])
    folder = tmp_path / "site"
    site.write_site(folder)
    pages = {path.name: path.read_text() for path in folder.glob("*.html")}
    assert {link for html in pages.values() for link in re.findall(r'<a href="([^"]+)"', html)} == set(pages)
    assert "Recorded run" in pages[f"run-{sample.id}.html"]
    assert "sdk: static" in (folder / "README.md").read_text()
