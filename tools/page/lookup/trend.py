"""Which way a series of readings is going."""

from statistics import correlation, fmean, linear_regression

# The change over a series below which a sign counts as stable. These are our own conventions.
_LEAST_CHANGE = {
    "hr": 8,
    "bp": 10,
    "sbp": 10,
    "dbp": 8,
    "map": 8,
    "rr": 3,
    "spo2": 2.5,
    "temp": 0.5,
    "pain": 2,
    "ph": 0.05,
    "sodium": 4,
    "chloride": 4,
}
_LEAST_SHARE = 0.08  # of the mean, for anything else


def least_change(values: list[float], sign: str | None) -> float:
    least = _LEAST_CHANGE.get(sign or "") or _LEAST_SHARE * abs(fmean(values))
    return least * 1.8 if sign == "temp" and fmean(values) > 50 else least  # Fahrenheit


def trend_of(values: list[float], sign: str | None = None) -> str:
    """Rising or falling if a straight line fits and climbs enough; else stable or fluctuating."""
    if len(set(values)) < 2:
        return "stable"
    least = least_change(values, sign)
    order = range(len(values))
    climb = linear_regression(order, values).slope * (len(values) - 1)
    net = values[-1] - values[0]
    steady = len(values) > 3 and values in (sorted(values), sorted(values, reverse=True))
    enough = max(abs(climb), abs(net)) >= least * (0.75 if steady else 1)
    if enough and climb * net > 0 and abs(correlation(order, values)) >= 0.5:
        return "rising" if climb > 0 else "falling"
    return "fluctuating" if max(values) - min(values) > 2.5 * least else "stable"
