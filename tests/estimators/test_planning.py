"""The planners give the theorems' values, and each direction inverts the other."""

import math

import pytest

from estimators.planning import AsymptoticBound, FiniteSampleBound

NETWORK = {"signals": 6, "symbols": 2, "mixing_steps": 2, "minorization": 1}


@pytest.mark.parametrize(
    ("rows", "expected"), [(1e5, 3.29364437), (1e8, 0.205624993), (1e10, 0.0273328959)]
)
def test_theorem_2_matches_the_reference_values(rows, expected):
    assert FiniteSampleBound(**NETWORK).half_width(rows) == pytest.approx(expected, rel=1e-8)


def test_theorem_2_needs_millions_of_rows_to_beat_one_bit():
    assert FiniteSampleBound(**NETWORK).rows(math.log(2)) == pytest.approx(5.54e6, rel=1e-3)


def test_theorem_2_says_nothing_where_its_entropy_bound_fails():
    assert FiniteSampleBound(**NETWORK).half_width(1000) == math.inf


def test_theorem_3_meets_its_confidence_exactly():
    half_width = AsymptoticBound(signals=6, variance=0.3, confidence=0.9).half_width(500)
    assert math.erf(half_width * math.sqrt(500 / 0.6)) ** 30 == pytest.approx(0.9)


@pytest.mark.parametrize("half_width", [50, 0.5, 0.02])
@pytest.mark.parametrize(
    "bound", [FiniteSampleBound(**NETWORK), AsymptoticBound(signals=20, variance=400)]
)
def test_the_planned_rows_are_the_fewest_that_suffice(bound, half_width):
    rows = bound.rows(half_width)
    assert bound.half_width(rows) <= half_width < bound.half_width(rows - 1)


@pytest.mark.parametrize(
    "wrong",
    [
        {"signals": 1},
        {"symbols": 2.5},
        {"mixing_steps": 1},
        {"minorization": 0},
        {"confidence": 95},
    ],
)
def test_a_bad_option_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        FiniteSampleBound(**NETWORK | wrong)
