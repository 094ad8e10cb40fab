"""Plots are measured against their scale. The figures for many pages come from evals.sheets.measured."""

from functools import partial

import pytest

from evals.draw_samples.form import Form
from evals.draw_samples.night_chart import night_chart
from evals.sheets import measured
from tools.page.read import read_page
from tools.tool import Context
from tools.toolbox import get_tool


def call(image, tool, argument, **options):
    return get_tool(tool)(argument, Context(image=image, read_page=partial(read_page, image), **options))


@pytest.fixture(scope="module")
def chart():
    return night_chart()


@pytest.mark.parametrize("kind", measured.KINDS)
def test_each_kind_of_plot_is_measured_within_a_quarter_of_a_gridline(kind):
    verdicts = [measured.verdict(*pair) for pair in measured.results(kind, "0-0")]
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
