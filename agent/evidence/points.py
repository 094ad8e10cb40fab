"""NEWS2 as a sum: each input with its points, and its box if it was read on the page."""

from collections.abc import Iterable

from agent.evidence.facts import calculated, facts_of, regions_of
from agent.run import Evidence, Step
from tools.clinical.news2_inputs import score_of
from tools.clinical.news2_score import NAMES, Score
from tools.clinical.news2_sheet import scores_by_time
from tools.clinical.vitals import named_values
from tools.maths.units import tidy
from tools.page.box import Box
from tools.page.content import Page
from tools.page.lookup.telling import reading
from tools.tool import ToolError


def points_behind(step: Step, index: int | None, page: Page, given: Iterable[Evidence]) -> list[Evidence]:
    """Nothing, unless the step gave one NEWS2. `given` are the origins of the numbers in its argument."""
    if step.tool != "news2" and not step.observation.startswith("NEWS2"):
        return []
    if step.cells:
        boxes = [cell.box for cell in step.cells]
        for _, score in scores_by_time(page):
            if len(boxes) == len(score.cells) and all(map(Box.holds, (c.box for c in score.cells), boxes)):
                return [_read(sign, score, index) for sign in score.parts]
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


def _read(sign: str, score: Score, step: int | None) -> Evidence:
    cell, points = score.inputs[sign], score.parts[sign]
    facts = facts_of(cell, "page" if step is None else "crop", step)[:1]  # of a pressure, the systolic
    said = reading(cell.model_copy(update={"text": cell.text.partition("/")[0]}) if sign == "sbp" else cell)
    part = _part(sign, points, said, [fact.evidence for fact in facts if sign != "oxygen"], step)
    return part.model_copy(update={"regions": regions_of(cell)})


def _part(sign: str, points: int, said: str, numbers: list[Evidence], step: int | None) -> Evidence:
    part = calculated(points, f"{NAMES[sign]}: {said}", numbers, step)
    return part.model_copy(update={"is_points": True})
