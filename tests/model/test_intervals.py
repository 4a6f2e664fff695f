import numpy as np
import pytest
from scipy.stats import t

from xlmodels.errors import InputError
from xlmodels.model.intervals import Conformal, Normal


def test_offsets_are_order_statistics():
    band = Conformal(np.arange(1.0, 40) * np.resize([1, -1], 39))  # 1, -2, 3, … 39
    assert band.offsets(0.95) == (-38, 38)
    assert band.offsets(0.5) == (-20, 20)
    assert band.lower_offset(0.95) == -36


def test_too_few_rows_for_a_level_are_refused():
    assert Conformal(np.ones(19)).offsets(0.95) == (-1, 1)
    with pytest.raises(InputError, match="95% bound needs 19 rows, and this model has 18"):
        Conformal(np.ones(18)).offsets(0.95)


@pytest.mark.parametrize("band", [Conformal(np.ones(99)), Normal(0.0, 1.0)])
@pytest.mark.parametrize("level", [0.0, 1.0, 95, 95.0, -0.5, np.nan, "0.95", None])
def test_a_level_must_be_a_share(band, level):
    for method in (band.offsets, band.lower_offset):
        with pytest.raises(InputError, match="between 0 and 1"):
            method(level)


@pytest.mark.parametrize("studies", [2, 4, 12])
def test_few_studies_widen_it_by_students_t(studies):
    band = Conformal(np.resize([1.0, -1.0], 60), studies, worth=float(studies))
    assert band.offsets(0.95)[1] == pytest.approx(t.ppf(0.975, studies), rel=0.05)
    assert band.lower_offset(0.95) == pytest.approx(t.ppf(0.05, studies), rel=0.05)


@pytest.mark.parametrize("studies", [0, 1, 5])
def test_a_higher_level_is_never_narrower(studies):
    band = Conformal(np.random.default_rng(0).normal(size=999), studies, worth=max(studies, 1.0))
    levels = np.linspace(0.001, 0.999, 200)
    upper_offsets = [band.offsets(level)[1] for level in levels]
    lower_offsets = [band.lower_offset(level) for level in levels]
    assert np.diff(upper_offsets).min() >= 0
    assert np.diff(lower_offsets).max() <= 0
