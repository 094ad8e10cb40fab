import pytest

from tools.page.box import Box
from tools.page.content import Cell, Line, Page
from ui.render.close_up import with_headings


def at(column, row):
    return Box(column / 10, row / 10, (column + 0.8) / 10, (row + 0.5) / 10)


@pytest.mark.parametrize("times_across", [True, False])
def test_both_headings_are_found_whichever_way_a_table_runs(times_across):
    def place(label, time):
        return at(1 + time, 2 + label) if times_across else at(1 + label, 2 + time)

    spots = [(label, time) for label in range(4) for time in range(4)]
    lines = [Line(text="text", box=box) for box in (Box(0, 0, 1, 0.1), *(place(*spot) for spot in spots))]
    cells = [Cell(label=f"L{a}", column=f"T{b}", text="1", box=place(a, b)) for a, b in spots if a and b]
    assert with_headings([place(3, 3)], Page(lines=lines, cells=cells)) == Box.around([at(1, 2), at(4, 5)])


def test_a_result_with_no_column_keeps_its_name_and_a_bare_region_stays_as_it_is():
    lines = [Line(text="Sodium", box=at(1, 3)), Line(text="POTASSIUM", box=at(1, 4))]
    page = Page(lines=lines, cells=[Cell(label="Potassium", text="5.8", box=at(6, 4))])
    assert with_headings([at(6, 4)], page) == Box.around([at(1, 4), at(6, 4)])
    assert with_headings([at(8, 8)], page) == with_headings([at(8, 8)], None) == at(8, 8)
