"""NEWS2 as a sum: each input with its points, and its box if it was read on the page."""

from collections.abc import Iterable

from agent.evidence.facts import calculated, facts_of, regions_of
from agent.run import Evidence, Source, Step
from tools.clinical.news2_inputs import score_of
from tools.clinical.news2_score import NAMES, Score
from tools.clinical.news2_sheet import scores_by_time
from tools.clinical.vitals import named_values
from tools.maths.units import tidy
from tools.page.content import Page
from tools.page.lookup.telling import reading
from tools.tool import ToolError


def points_of(score: Score, source: Source = "page", step: int | None = None) -> list[Evidence]:
    """For a score taken from a sheet."""
    parts = []
    for sign, points in score.parts.items():
        cell = score.inputs[sign]
        numbers = [fact.evidence for fact in facts_of(cell, source, step)][:1]  # of a pressure, the systolic
        is_half = sign == "sbp" and "/" in cell.text
        said = reading(cell.model_copy(update={"text": cell.text.partition("/")[0]}) if is_half else cell)
        part = _part(sign, points, said, numbers if sign != "oxygen" else [], step)
        parts.append(part.model_copy(update={"regions": regions_of(cell)}))
    return parts


def points_behind(step: Step, index: int | None, page: Page, given: Iterable[Evidence]) -> list[Evidence]:
    """Nothing, unless the step gave one NEWS2. `given` are the origins of the numbers in its argument."""
    if step.tool != "news2" and not step.observation.startswith("NEWS2"):
        return []
    if step.cells:
        boxes = [cell.box for cell in step.cells]
        for _, score in scores_by_time(page):
            if len(boxes) == len(score.cells) and all(
                c.box.holds(b) for c, b in zip(score.cells, boxes, strict=True)
            ):
                return points_of(score, "page" if index is None else "crop", index)
        return []
    try:
        values = named_values(tidy(step.argument))[0]
        score = score_of(values)
    except ToolError:
        return []
    parts = []
    for sign, points in score.parts.items():
        said = values.get(sign) or values["bp"]
        origins = [number for number in given if said.startswith(number.text)][:1]
        parts.append(_part(sign, points, said, origins, index))
    return parts


def _part(sign: str, points: int, said: str, numbers: list[Evidence], step: int | None) -> Evidence:
    part = calculated(points, f"{NAMES[sign]}: {said}", numbers, step)
    return part.model_copy(update={"is_points": True})
