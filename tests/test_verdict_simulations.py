"""Small versions of the simulations in benchmarks/verdicts.py."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from scipy.stats import binom


@pytest.fixture(scope="module")
def verdicts():
    path = Path(__file__).parents[1] / "benchmarks" / "verdicts.py"
    return SimpleNamespace(**runpy.run_path(str(path)))


@pytest.mark.parametrize("design", ["weights", "entities"])
@pytest.mark.parametrize("class_count", [2, None])
def test_tie_intervals_cover(verdicts, class_count, design):
    coverage = verdicts.simulate_coverage(class_count, design, {400: 80}, 100_000)[400]
    assert coverage.min() >= binom.ppf(0.01, 80, 0.95) / 80
    assert coverage.mean() >= 0.93


@pytest.mark.parametrize("source", ["predictions", "targets"])
def test_regressor_beyond_the_margin_is_not_tied_despite_outliers(verdicts, source):
    assert verdicts.simulate_false_ties(source, 400, 60) <= 0.05


def test_regressor_within_the_margin_is_tied_given_enough_rows(verdicts):
    assert verdicts.simulate_false_ties("targets", 20_000, 10, excess=0.1) >= 0.9


def test_substitute_interval_covers_among_equal_models(verdicts):
    assert verdicts.simulate_substitute_coverage(400, 80) >= 0.93
