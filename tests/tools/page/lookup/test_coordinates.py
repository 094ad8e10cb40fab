import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tool_cases import QUICK, jumbles
from tools.page.lookup.coordinates import parse_box
from tools.tool import ToolError

SIZE = (2000, 1000)
BOX = (0.1, 0.2, 0.5, 0.8)


@pytest.mark.parametrize(
    ("argument", "convention"),
    [
        ("0.1, 0.2, 0.5, 0.8", "yx1000"),
        (".1 .2 .5 .8", "auto"),
        ("(0.5, 0.8), (0.1, 0.2)", "fractions"),
        ("10 %; 20 %; 50 %; 80 %", "yx1000"),
        ("200, 200, 1000, 800", "auto"),
        ("200px, 200px, 1000px, 800px", "xy1000"),
        ("100,200,500,800", "xy1000"),
        ("<|box_start|>(100,200),(500,800)<|box_end|>", "xy1000"),
        ("[200, 100, 800, 500]", "yx1000"),
        ("box_2d=[200, 100, 800, 500]", "auto"),
        ("box_2d: [0.2, 0.1, 0.8, 0.5]", "auto"),
        ('[{"box_2d": [200, 100, 800, 500], "label": "SpO2 94% at 12:00"}]', "auto"),
        ('{"label": "row 2", "bbox_2d": [100, 200, 500, 800]}', "yx1000"),
        ("bbox_2d=[200, 200, 1000, 800]", "pixels"),
        ("ymin=200, xmin=100, ymax=800, xmax=500", "yx1000"),
        ("x0=0.1, y0=0.2, x1=0.5, y1=0.8", "auto"),
        ('{"x": 200, "y": 200, "width": 800, "height": 600}', "auto"),
        ("left: 10%, top: 20%, right: 50%, bottom: 80%", "auto"),
    ],
)
def test_conventions(argument, convention):
    assert parse_box(argument, SIZE, convention) == pytest.approx(BOX)


def test_pixels_are_those_that_the_model_saw():
    assert parse_box("100, 100, 500, 400", SIZE, "pixels", shown_size=(1000, 500)) == pytest.approx(BOX)


@pytest.mark.parametrize(
    "label",
    ["", "Weight", "HR at 12:00", "12:00", "0800", "128/82", "2026-03-04", "Box 4", "weight=92, height=178"],
)
def test_a_label_is_not_a_box(label):
    assert parse_box(label, SIZE, "auto") is None


@pytest.mark.parametrize(
    ("argument", "convention", "form"),
    [
        ("1, 2, 3, 4, 5", "xy1000", "left, top"),
        ("box_2d=[]", "yx1000", "top, left"),
        ("x1=0.1, y1=0.2", "auto", "fractions"),
        ("0.5, 0.2, 0.5, 0.8", "auto", "empty"),
        ("0, 0, 0, 0", "auto", "empty"),
        ("1.1, 1.1, 1.3, 1.4", "auto", "outside"),
        ("-500, -500, -10, -10", "pixels", "2000 x 1000"),
        ("0.1, 0.2, 900, 800", "auto", "scale"),
        ("100, 200, 500, 800", "fractions", "fractions"),
    ],
)
def test_an_unusable_box_shows_the_right_form(argument, convention, form):
    with pytest.raises(ToolError, match=form):
        parse_box(argument, SIZE, convention)


NUMBERS = st.lists(st.floats() | st.floats(-1, 2) | st.integers(-99, 2500), min_size=4, max_size=4).map(str)


@QUICK
@given(
    NUMBERS | jumbles("box_2d", "x1=", "y1=", "w=", "h=", "1e999", "0.5", "300", "%", ", ", *"[]{}:-"),
    st.sampled_from(["auto", "fractions", "pixels", "xy1000", "yx1000"]),
)
def test_a_box_is_always_inside_the_picture_and_never_empty(argument, convention):
    try:
        box = parse_box(argument, SIZE, convention)
    except ToolError as refusal:
        assert "crop[" in str(refusal)
    else:
        assert box is None or (0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1)
