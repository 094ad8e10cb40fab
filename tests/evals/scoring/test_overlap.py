import pytest

from evals.scoring.intervals import mean
from evals.scoring.overlap import exact_match, f1


@pytest.mark.parametrize(
    ("answer", "expected", "exact", "overlap"),
    [
        ("The Stuart Highway.", "stuart highway", True, 1),
        ("136,606", "136606", True, 1),
        ("Provo", "Provo, Utah", False, 2 / 3),
        ("New New York", "New York", False, 0.8),
        ("Yes, both are", "yes", False, 0),
        ("no", "No Doubt", False, 0),
        ("", "The The", False, 0),
    ],
)
def test_exact_match_and_f1(answer, expected, exact, overlap):
    assert (exact_match(answer, expected), f1(answer, expected)) == (exact, pytest.approx(overlap))


def test_the_interval_of_a_mean_is_seeded_and_never_certain():
    half = mean([0.0, 1.0] * 50)
    assert half == mean([0.0, 1.0] * 50)
    assert (half.low, half.value, half.high) == pytest.approx((0.4, 0.5, 0.6), abs=0.015)
    assert mean([0.0] * 10).high == pytest.approx(0.2775) and mean([]) is None
