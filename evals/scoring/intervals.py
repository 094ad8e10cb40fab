"""95% intervals that stay honest for the small counts of a local evaluation."""

import math
from collections.abc import Iterable, Sequence
from random import Random
from statistics import fmean, quantiles

from pydantic import BaseModel

_Z = 1.959964
_RESAMPLES = 2000


class Estimate(BaseModel):
    value: float
    low: float
    high: float


class Share(Estimate):
    count: int
    of: int


def share(outcomes: Iterable[bool]) -> Share | None:
    """The share that are true, with Wilson's interval. None if there are none to count."""
    counted = list(outcomes)
    if not counted:
        return None
    count, total = sum(counted), len(counted)
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    low, high = max(0.0, round(centre - margin, 4)), min(1.0, round(centre + margin, 4))
    return Share(count=count, of=total, value=round(count / total, 4), low=low, high=high)


def mean(scores: Sequence[float]) -> Estimate | None:
    """Of scores from 0 to 1, with a seeded percentile bootstrap interval."""
    if not scores:
        return None
    if len(set(scores)) == 1:  # resampling would claim certainty, so allow for as many others as Wilson does
        value, unseen = scores[0], _Z**2 / (len(scores) + _Z**2)
        low, high = value * (1 - unseen), value + (1 - value) * unseen
    else:
        rng, value = Random(0), fmean(scores)
        low, *_, high = quantiles(
            [fmean(rng.choices(scores, k=len(scores))) for _ in range(_RESAMPLES)], n=40
        )
    return Estimate(value=round(value, 4), low=round(low, 4), high=round(high, 4))


def paired_difference(pairs: Iterable[tuple[bool, bool]]) -> Estimate | None:
    """How much more often the first of a pair is true, with Agresti and Min's adjusted Wald interval."""
    counted = list(pairs)
    if not counted:
        return None
    wins, losses = counted.count((True, False)), counted.count((False, True))
    value, total = (wins - losses) / len(counted), len(counted) + 2
    centre = (wins - losses) / total
    margin = _Z * math.sqrt(wins + losses + 1 - (wins - losses) ** 2 / total) / total
    low, high = max(-1.0, min(value, centre - margin)), min(1.0, max(value, centre + margin))
    return Estimate(value=round(value, 4), low=round(low, 4), high=round(high, 4))
