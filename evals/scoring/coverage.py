"""Whether a trace's boxes lie on the cells that its question needs."""

from collections.abc import Sequence

from evals.cases import EvalCase
from tools.page.box import Box

LARGEST_HIT = 0.25  # of the picture: a box around most of the page points at nothing


def covers(regions: Sequence[Box], case: EvalCase) -> bool | None:
    """None if the case does not say where its answer stands."""
    needed = case.boxes + ([case.box] if case.box else [])
    if not needed and not case.candidate_boxes:
        return None

    def hit(box: Box) -> bool:
        # A case may mark a whole line, of which a good crop takes only the value.
        return any(
            region.area <= LARGEST_HIT and (region.holds(box) or box.share_of(region) >= 0.5)
            for region in regions
        )

    return all(map(hit, needed)) and (not case.candidate_boxes or any(map(hit, case.candidate_boxes)))
