"""Which cells of a step come forward, and that folding the page never sets one beside the wrong label."""

import pytest

from agent.run import Step
from tests.lesson_support import run_of
from tools.page.box import Box
from tools.page.content import Cell, Line, Page
from ui.classroom.lesson import Entry, Lesson
from ui.render.close_up import close_up, deciding_boxes
from ui.render.handout import export_lesson
from ui.render.pages import ShownPage

SIZE = (2000, 1000)


def flowsheet(tilt=0.0):
    """Three rows of twenty hours, under their times. `tilt` lifts each column above the one before."""

    def at(column, row):
        top = 0.3 + row / 10 - tilt * column
        return Box(column / 22, top, (column + 0.6) / 22, top + 0.03)

    cells = [
        Cell(label=label, column=f"{hour:02}:00", text=str(100 - hour), box=at(hour, row))
        for row, label in enumerate(("HR", "SBP", "DBP"), 1)
        for hour in range(1, 21)
    ]
    lines = [Line(text="text", box=at(column, row)) for column in range(21) for row in range(4)]
    return Page(cells=cells, lines=lines), at


def reading(page, finding, *labels):
    cells = [cell for label in labels for cell in page.row(label)]
    return Step(tool="calc", answers=[finding], cells=cells, regions=[cell.box for cell in cells])


def shown(step, page):
    return close_up(step, step.regions, ShownPage(None, SIZE, page))


def holds(bands, box, side):
    return any(band.holds((box.x, box.y)[side] * SIZE[side]) for band in bands)


def test_the_deciding_cell_keeps_its_label_and_its_time_and_is_marked_on_the_chart():
    page, at = flowsheet()
    close = shown(reading(page, "85 mmHg at 15:00", "SBP"), page)
    assert close.boxes == [at(15, 2)]
    assert [column for column in range(21) if holds(close.across, at(column, 0), 0)] == [0, 15]
    assert [row for row in range(4) if holds(close.down, at(0, row), 1)] == [0, 2]
    assert [(len(chart.cells), chart.marked) for chart in close.charts] == [(20, [14])]


def test_a_measure_of_two_rows_is_decided_by_a_cell_of_each():
    page, at = flowsheet()
    step = reading(page, "85.0 at 15:00", "SBP", "DBP")
    assert deciding_boxes(step, step.regions) == [at(15, 2), at(15, 3)]


@pytest.mark.parametrize("finding", ["85", "first 99", "115:00"])
def test_a_finding_that_names_no_time_has_a_chart_and_no_deciding_cell(finding):
    page, _ = flowsheet()
    close = shown(reading(page, finding, "SBP"), page)
    assert not close.boxes and [chart.marked for chart in close.charts] == [[]]


def test_a_tilted_page_is_not_folded():
    page, at = flowsheet(tilt=0.007)
    close = shown(reading(page, "85 at 15:00", "SBP"), page)
    assert all(holds(close.across, at(column, 2), 0) for column in range(16)) and len(close.down) == 1


def test_the_handout_has_the_close_up_and_each_sheet_once():
    page, _ = flowsheet()
    run = run_of("Lowest?", "85", "1", "1", "85", "85")
    run.page, run.image_size = page, SIZE
    run.traces["react"].steps[0] = reading(page, "85 at 15:00", "SBP")
    handout = export_lesson(Lesson(entries=(Entry(run=run),) * 2)).partition('class="projector"')[0]
    assert handout.count(">85 at 15:00<") == 2 and 'href="#sheet-1"' in handout
    assert handout.count(run.image) == 1
