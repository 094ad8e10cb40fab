"""Every kind of question about a chart, and the variants that one exam asks of it."""

from collections.abc import Callable
from dataclasses import replace

from evals.exam import clinical, combined, readings
from evals.exam.asker import Asker
from evals.sheets.questions import Question

_TWICE, _FOUR_TIMES = ("", ""), ("",) * 4
_ENDS, _SIDES, _VERDICTS = ("highest", "lowest"), ("above", "below"), ("yes", "no")


def many_part(ask: Asker) -> Question:
    kinds = ask.rng.sample(("read", "change", "extreme", "mean", "trend", "bmi"), int(ask.variant))
    asked = [CHART_KINDS[kind][0](replace(ask, key=f"{kind}/part")) for kind in kinds]
    needs = [entry for question in asked for entry in question.needs]
    return ask.say([question.parts[0] for question in asked], needs, part=[one.text for one in asked])


CHART_KINDS: dict[str, tuple[Callable[[Asker], Question], tuple[str, ...]]] = {
    "read": (readings.read, ("", "pressure")),
    "field": (readings.field, ("bed", "consultant")),
    "nth": (readings.nth, ("first", "latest", "ordinal")),
    "change": (readings.change, _TWICE),
    "extreme": (readings.extreme, _ENDS),
    "time-of-extreme": (readings.time_of_extreme, _ENDS),
    "second-highest": (readings.second_highest, _TWICE),
    "mean": (readings.average, _TWICE),
    "sum": (readings.total, _TWICE),
    "range": (readings.spread, _TWICE),
    "count": (readings.count, _SIDES),
    "first-crossing": (readings.first_crossing, _SIDES),
    "ever": (readings.ever, _VERDICTS),
    "threshold": (readings.threshold, _VERDICTS),
    "window": (readings.window, ("mean", "extreme")),
    "mean-of-last": (readings.mean_of_last, _TWICE),
    "while": (readings.while_beyond, ("mean", "highest")),
    "at-peak": (readings.at_peak, _TWICE),
    "offset": (readings.offset, ("after", "before")),
    "trend": (readings.trend, _TWICE),
    "absent": (readings.absent, ("gap", "uncharted")),
    "convert": (clinical.convert, ("temperature", "weight")),
    "bmi": (clinical.bmi, _TWICE),
    "map": (clinical.mean_pressure, ("estimated", "charted")),
    "shock-index": (clinical.shock_index, _TWICE),
    "news2": (clinical.news2, _TWICE),
    "dose": (clinical.dose, _TWICE),
    "infusion": (clinical.infusion, _TWICE),
    "urine-rate": (clinical.urine_rate, ("hour", "chart")),
    "balance": (clinical.balance, _TWICE),
    "pf-ratio": (clinical.pf_ratio, _TWICE),
    "driving-pressure": (clinical.driving_pressure, _TWICE),
    "formula": (clinical.formula, ("product", "surface")),
    "decline": (clinical.decline, ("allergy", "unanswerable")),
    "escalate": (clinical.escalate, _VERDICTS),
    "many-part": (many_part, ("2", "3")),
    "new-mean-converted": (combined.mean_converted, _FOUR_TIMES),
    "new-count-in-window": (combined.count_in_window, ("after", "between") * 2),
    "new-range-in-window": (combined.range_in_window, _FOUR_TIMES),
    "new-median-of-last": (combined.median_of_last, _FOUR_TIMES),
    "new-at-crossing": (combined.at_crossing, _FOUR_TIMES),
    "new-map-at-peak": (combined.map_at_peak, _FOUR_TIMES),
    "new-after-peak": (combined.after_peak, _FOUR_TIMES),
    "new-lowest-while": (readings.while_beyond, _SIDES * 2),
}
