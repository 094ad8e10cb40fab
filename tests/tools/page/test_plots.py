"""Plots are measured against their scale. The figures for many pages come from evals.reader.plots."""

from functools import partial

import pytest

from evals.reader import plots
from synth.paper import font
from synth.samples.form import Form
from synth.samples.night_chart import night_chart
from tools.page.lookup.find import categories_like
from tools.page.read import read_page
from tools.tool import Context
from tools.toolbox import get_tool


def call(image, tool, argument, **options):
    return get_tool(tool)(argument, Context(image=image, read_page=partial(read_page, image), **options))


@pytest.fixture(scope="module")
def chart():
    return night_chart()


@pytest.mark.parametrize("kind", plots.KINDS)
def test_each_kind_of_plot_is_measured_within_a_quarter_of_a_gridline(kind):
    verdicts = [plots.verdict(*pair) for pair in plots.results(kind, "0-0")]
    assert "wrong" not in verdicts
    assert sum(verdict.startswith("right") for verdict in verdicts) >= 0.8 * len(verdicts) > 0


def test_a_measured_value_is_about_and_boxes_its_mark_and_its_axis(chart):
    result = call(chart.image, "crop", "temperature at 02:00")
    assert result.text == "Temp at 02:00 = about 38.3 °C"
    mark, axis = result.regions
    assert mark.holds(chart.at("Temp (°C)", "02:00")[0])
    assert axis.right < mark.left and axis.top < mark.top < axis.bottom


def test_a_pressure_is_measured_at_the_tips_of_its_arrows(chart):
    upper, lower = map(int, call(chart.image, "crop", "BP at 04:00").cells[0].text.split("/"))
    assert (upper, lower) == pytest.approx((105, 58), abs=1)


def test_a_row_and_a_score_say_that_they_rest_on_a_plot(chart):
    row = call(chart.image, "row", "pulse").text
    assert "rising" in row and "Measured from a plot" in row
    score = call(chart.image, "news2", "04:00")
    assert score.value == 9
    assert score.text.endswith("measured from a plot, so about: temperature, pulse, systolic pressure")


def test_a_time_with_no_mark_is_not_recorded_and_the_model_is_not_asked():
    form = night_chart()
    width, height = form.image.size
    left, top, right, bottom = form.at("BP", "00:00")[0]
    patch = tuple(map(round, (left * width, top * height, right * width, bottom * height)))
    form.image.paste(form.image.crop((patch[0] + 40, patch[1], patch[2] + 40, patch[3])), patch)
    looks = []
    result = call(form.image, "crop", "BP at 00:00", look=lambda *seen: looks.append(seen) or "110")
    assert (result.answers, looks) == (["not recorded"], [])


def test_a_column_of_falling_numbers_is_no_axis():
    form = Form((1000, 600), "Weaning", "", "#17466e", "#e3edf6")
    lines = [[f"{8 + hour:02}:00", str(60 - 10 * hour), str(90 + hour % 2)] for hour in range(4)]
    form.table(150, [["Time", "FiO2 (%)", "HR"], *lines], 220, 70)
    assert call(form.image, "crop", "FiO2 at 10:00").text == "FiO2 at 10:00 = 40%"


def level_bars(title, bars):
    """Each bar is a name and its parts, as (start, length, colour, number)."""
    form = Form((1000, 620), title, "", "#17466e", "#e3edf6")
    face = font("sans", 22)
    for place, (name, parts) in enumerate(bars.items()):
        y = 190 + 80 * place
        form.write(200, y, name, face, "black", "rm")
        for start, length, colour, number in parts:
            form.draw.rectangle((start, y - 24, start + length, y + 24), colour)
            form.write(
                start + (length / 2 if len(parts) > 1 else length + 26), y, number, face, "black", "mm"
            )
    return form.image


def test_a_bar_too_short_to_see_keeps_its_place_in_the_row():
    sizes = {"Leeds": 640, "Lagos": 410, "Osaka": 150, "Porto": 2}
    image = level_bars("Beds", {name: [(220, size, "#2876dd", str(size))] for name, size in sizes.items()})
    cells = read_page(image).cells
    assert {cell.column: int(cell.text) for cell in cells if cell.column} == sizes
    assert call(image, "crop", "Lagos at 2019").text == "Beds at Lagos = 410"
    other = call(image, "crop", "Capacity of hospitals at Osaka")
    assert other.value == 150 and "No label is called" in other.doubt
    assert call(image, "crop", "pulse at Osaka").value is None


def test_bars_that_spread_from_a_middle_line_are_two_series():
    sizes = {"Total": (31, 62), "Men": (45, 50), "Women": (22, 71)}
    bars = {
        name: [(520 - 5 * a, 5 * a, "#8fb4d9", str(a)), (520, 5 * b, "#c3c96a", str(b))]
        for name, (a, b) in sizes.items()
    }
    page = read_page(level_bars("Survey", bars))
    assert {name: tuple(int(c.text) for c in page.cells if c.column == name) for name in sizes} == sizes


@pytest.mark.parametrize(
    ("columns", "name", "found"),
    [
        (["'12", "'13"], "2013", ["'13"]),
        (["Q2 '18", "Q3 '18"], "third quarter of 2018", ["Q3 '18"]),
        (["2011/12", "2012/13"], "2012/2013", ["2012/13"]),
        (["United Kingdom", "Viet Nam"], "the U.K.", ["United Kingdom"]),
        (["United Kingdom", "Viet Nam"], "Vietnam", ["Viet Nam"]),
        (["Osa <a", "Perth"], "Osaka", ["Osa <a"]),
        (["Retail", "Online"], "Online in 2020", ["Online"]),
        (["1920", "1921"], "2021", []),
        (["Bed 3", "Bed 4"], "Bed 5", []),
        (["12:00", "13:00"], "1200 2013", []),
    ],
)
def test_a_name_is_found_however_the_chart_shortens_it(columns, name, found):
    assert categories_like(columns, name) == found


def test_a_tinted_grid_is_not_taken_for_bars():
    verdicts = [plots.verdict(*pair) for pair in plots.results("shared scale", "71-2")]
    assert "wrong" not in verdicts and verdicts.count("right") >= 9


def test_the_top_of_a_thin_last_digit_is_no_footnote():
    read = {
        result.cells[0].name[-4:]: result.cells[0].text for _, result in plots.results("level bars", "0-0")
    }
    assert (read["2012"], read["2017"]) == ("186", "217")


def test_a_time_a_number_and_a_date_in_one_line_are_no_axis():
    form = Form((1000, 400), "Corner shop", "", "#17466e", "#e3edf6")
    for x, text in ((60, "09:28PM"), (330, "560811"), (600, "14-06-21")):
        form.write(x, 200, text, font("sans", 28), "black")
    assert call(form.image, "crop", "Date").text == "Date = 14-06-21"
