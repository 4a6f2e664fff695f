from dataclasses import replace

import numpy as np

from tests.learn.samples import mixed
from xlmodels.learn.preprocessing.encode import plain, ranked, signs
from xlmodels.model.features import Blank, Indicator, Number


def test_the_encoding_keeps_what_varies():
    sample = mixed(directions={1: -1, 2: 1})
    encoding = plain(sample)
    dummies = [Indicator(2, (level,)) for level in range(3)]
    fills = np.nanmedian(sample.raw, axis=0)
    assert list(encoding.features) == [
        Number(0, fills[0]),
        Number(1, fills[1]),
        Blank(1),
        *dummies,
        Blank(2),
    ]
    assert signs(sample, encoding).tolist() == [0, -1, 0, 0, 0, 0, 0]
    assert len(plain(sample, reference=True).features) == 6


def test_levels_are_ranked_by_their_mean_result():
    sample = replace(
        mixed(6),
        raw=np.array([[0, 0, level, 0.0] for level in (0, 1, 1, 2)]),
        y=np.array([9, 1, 1, 2.0]),
    )
    assert ranked(sample).features == (Indicator(2, (0, 2, 3)), Indicator(2, (0,)))
