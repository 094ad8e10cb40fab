"""A sample chart as a nurse fills it in: three signs plotted, and the rest written by hand."""

from collections.abc import Callable
from random import Random

from PIL import ImageColor

from synth.paper import font
from synth.pen import Writer
from synth.samples.form import INK, MARGIN, MUTED, PEN, RULE, Form

_TIMES = ("20:00", "22:00", "00:00", "02:00", "04:00")
_LEFT, _PITCH = 380, 192
_XS = [_LEFT + _PITCH * (place + 0.5) for place in range(len(_TIMES))]
_WRITTEN = {
    "Resp rate": "16 18 19 22 24",
    "SpO2 (%)": "97 96 96 95 94",
    "Oxygen (L/min)": "0 0 0 2 2",
    "ACVPU": "A A A A A",
}


def night_chart() -> Form:
    form = Form((1400, 1320), "Night observations", "Surgical ward", "#34407f", "#e9ebf7")
    form.facts(150, [{"Name": "Alex Instance", "MRN": "7715204", "Bed": "11"}], (MARGIN, 560, 980))
    form.draw.rectangle((MARGIN, 190, form.right, 240), fill=form.tint)
    for x, text in ((MARGIN + 48, "Time"), *zip(_XS, _TIMES, strict=True)):
        form.write(x, 215, text, font("sans", 26, "bold"), form.accent, "mm")
    _dots(form, "Temp (°C)", 270, range(36, 41), (36.9, 37.2, 37.7, 38.3, 38.6))
    _dots(form, "Pulse (bpm)", 500, range(60, 141, 20), (78, 86, 97, 106, 120))
    height = _scale(form, "BP (mmHg)", 730, range(40, 161, 20))
    pressures = ((134, 82), (128, 78), (121, 72), (114, 66), (105, 58))
    for x, time, (upper, lower) in zip(_XS, _TIMES, pressures, strict=True):
        for y, back in ((height(upper), -11), (height(lower), 11)):
            form.draw.line((x - 9, y + back, x, y, x + 9, y + back), PEN, 3)
        form.boxes["BP", time] = form.box(x - 11, height(upper) - 11, x + 11, height(lower) + 11)
    _handwriting(form, 1030)
    return form


def _scale(form: Form, title: str, top: int, numbers: range) -> Callable[[float], float]:
    """Draws a panel, and gives the height at which a value stands in it."""

    def height(value: float) -> float:
        return top + (numbers[-1] - value) / numbers.step * 45

    bottom = height(numbers[0])
    form.write(MARGIN + 16, (top + bottom) / 2, title, font("sans", 26, "bold"), INK)
    for number in numbers:
        form.write(_LEFT - 14, height(number), str(number), font("sans", 23), MUTED, "rm")
    xs = (*range(_LEFT, form.right - _PITCH // 2, _PITCH), form.right)
    form.rule(xs, [height(number) for number in reversed(numbers)], RULE, 2)
    return height


def _dots(form: Form, title: str, top: int, numbers: range, values: tuple[float, ...]) -> None:
    points = list(zip(_XS, map(_scale(form, title, top, numbers), values), strict=True))
    form.draw.line(points, PEN, 2)
    for time, (x, y) in zip(_TIMES, points, strict=True):
        form.draw.circle((x, y), 7, PEN)
        form.boxes[title, time] = form.box(x - 11, y - 11, x + 11, y + 11)


def _handwriting(form: Form, top: int) -> None:
    rng = Random(0)
    writer = Writer.at_random(rng)
    for line, label in enumerate(_WRITTEN):
        y = top + 56 * line
        form.draw.rectangle((MARGIN, y, form.right, y + 56), outline=RULE, width=2)
        form.write(MARGIN + 16, y + 28, label, font("sans", 26, "bold"), INK)
        for x, time, text in zip(_XS, _TIMES, _WRITTEN[label].split(), strict=True):
            form.draw.line((x - _PITCH / 2, y, x - _PITCH / 2, y + 56), RULE, 2)
            inked = writer.write(form.image, text, (x, y + 28), 28, rng, ImageColor.getrgb(PEN))
            form.boxes[label, time] = form.box(*inked)
