"""Interventional Shapley values: what each input adds as it moves from a background row's value to the row's own."""

from functools import lru_cache
from math import comb
from typing import Any

import numpy as np

from xlmodels.model.arrays import Bools, Floats, Ints, blocks
from xlmodels.model.features import inputs_of
from xlmodels.model.fitted import Blend, Fitted, Link, Predictor, predictors
from xlmodels.model.forms.kernel import Kernel
from xlmodels.model.forms.rules.rules import Rules

EFFORT = 40_000  # the work allowed for one row against one background row, in the units of `_cost`
ALWAYS_EXACT = 6  # inputs


def shapley(fitted: Fitted, raw: Floats, background: Floats, effort: int = EFFORT) -> Floats:
    """Per row, the mean prediction for `background` and then each input's share. They sum to the prediction.

    Summed boxes have a closed form. For other models every coalition is tried if they are few enough. Otherwise the
    shares are averaged over fixed orders of the inputs and their reverses, which is exact up to pairwise interactions.
    """
    if fitted.link == Link() and isinstance(fitted, Blend):
        parts = [
            shapley(part, raw, background, effort // len(fitted.parts)) for part in fitted.parts
        ]
        return np.tensordot(fitted.weights, parts, axes=1)
    result = np.zeros((len(raw), 1 + raw.shape[1]))
    result[:, 0] = fitted(background).mean()
    sources = [
        inputs_of(feature) for part in predictors(fitted) for feature in part.encoding.features
    ]
    used = np.array(sorted(set().union(*sources)), dtype=np.int64)
    affordable = effort // sum(map(_cost, predictors(fitted)))
    for block in blocks(len(raw), 256):
        rows = raw[block]
        if isinstance(fitted, Predictor) and _sums_boxes(fitted):
            shares = _boxes(fitted, rows, background, used)
        elif 2 ** len(used) <= max(affordable, 2**ALWAYS_EXACT):
            shares = _enumerated(fitted, rows, background, used)
        else:
            shares = _sampled(
                fitted, rows, background, used, pairs=max(1, affordable // (2 * len(used)))
            )
        result[block, 1 + used] = shares
    return result


def _cost(part: Predictor) -> int:
    """The work of one prediction, where a kernel's centre counts as 1."""
    form = part.form
    if isinstance(form, Kernel):
        work = len(form.weights)
    elif isinstance(form, Rules):
        work = len(form.values) // 50 + (0 if form.votes is None else 3 * len(form.votes))
    else:
        work = sum(layer.size for layer in form.weights) // 60
    return 20 + form.width + work


def _sums_boxes(fitted: Predictor) -> bool:
    separable = all(len(inputs_of(feature)) == 1 for feature in fitted.encoding.features)
    return (
        separable
        and fitted.link == Link()
        and isinstance(fitted.form, Rules)
        and fitted.form.votes is None
    )


def _weights(most: int) -> Floats:
    """`[a, c]`: in a game won only with a given inputs and without c others, the share of each of the a."""
    return np.array(
        [[1 / (a * comb(a + c, a)) if a else 0.0 for c in range(most + 1)] for a in range(most + 1)]
    )


def _boxes(fitted: Predictor, raw: Floats, background: Floats, used: Ints) -> Floats:
    """A mix of a row and a background row is in a box if each input comes from one of them that fits the box.

    So a box is a game won with the inputs where the background misses and without those where the row misses. A term
    of the box's equation is the same game with its own input needed too. Arrays are (box, row, background or input).
    """
    rules: Any = fitted.form
    x, back = fitted.encoding(raw), fitted.encoding(background)
    owner = _owners(fitted, used)
    back_misses, back_counts = _background_misses(
        fitted, background.tobytes(), len(background), tuple(used)
    )
    weights = _weights(len(used) + 1)
    shares = np.zeros((len(raw), len(used)))
    for block in blocks(len(rules.values), max(len(raw), len(used)) * len(back)):
        miss, back_miss = _misses(rules, block, x, owner), back_misses[block].astype(float)
        reachable = miss @ back_miss.mT == 0
        needed, barred = back_counts[block], miss.sum(axis=2).astype(np.int64)
        pair = barred[..., None] + len(weights) * needed[:, None]
        worth = reachable * rules.values[block, None, None]
        if rules.slopes is not None:
            terms, back_terms = ((z * rules.slopes[block, None]) @ owner for z in (x, back))
            fits, back_fits = 1 - miss, 1 - back_miss
            back_terms *= back_fits
            worth += reachable * (back_terms.sum(axis=2)[:, None] + terms @ back_miss.mT)
            change = reachable * ((terms * fits) @ back_fits.mT - fits @ back_terms.mT)
            shares += _settle(change, pair + len(weights), weights, miss, back_miss)
            own = reachable * weights.take(pair + len(weights))
            shares += (fits * (terms * (own @ back_fits) - own @ back_terms)).sum(axis=0)
        shares += _settle(worth, pair, weights, miss, back_miss)
    return shares / len(back)


def _owners(fitted: Predictor, used: Ints) -> Floats:
    """Per feature, 1 at the input that it comes from."""
    return np.array(
        [used == min(inputs_of(feature)) for feature in fitted.encoding.features], dtype=float
    )


def _misses(rules: Any, boxes: slice, x: Floats, owner: Floats) -> Floats:
    """Per box, row and input, 1 if that input keeps the row out of the box."""
    return np.minimum(((x <= rules.lower[boxes, None]) | (x > rules.upper[boxes, None])) @ owner, 1)


@lru_cache(maxsize=4)
def _background_misses(
    fitted: Predictor, background: bytes, rows: int, used: tuple[int, ...]
) -> tuple[Bools, Ints]:
    """Kept, because a sheet explains one row per call, and this is then most of the work."""
    rules: Any = fitted.form
    back, owner = (
        fitted.encoding(np.frombuffer(background).reshape(rows, -1)),
        _owners(fitted, np.array(used)),
    )
    misses = np.vstack(
        [_misses(rules, boxes, back, owner) > 0 for boxes in blocks(len(rules.values), back.size)]
    )
    return misses, misses.sum(axis=2)


def _settle(worth: Floats, pair: Ints, weights: Floats, miss: Floats, back_miss: Floats) -> Floats:
    """Credits each game's worth to the inputs that it needs, and debits those that it bars."""
    credits = ((worth * weights.take(pair)) @ back_miss).sum(axis=0)
    return credits - np.einsum(
        "br,bri->ri", np.einsum("brk,brk->br", worth, weights.T.take(pair)), miss
    )


def _enumerated(fitted: Fitted, raw: Floats, background: Floats, used: Ints) -> Floats:
    count = len(used)
    coalitions = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    size, weights = coalitions.sum(axis=1, keepdims=True), _weights(count)
    signed = np.where(coalitions, weights[size, count - size], -weights[count - size, size])
    own = np.zeros((len(coalitions), 1, raw.shape[1]), bool)
    own[:, 0, used] = coalitions
    mixes = (np.where(own, row, background).reshape(-1, len(row)) for row in raw)
    return np.array([fitted(mix).reshape(len(own), -1).mean(axis=1) for mix in mixes]) @ signed


def _sampled(fitted: Fitted, raw: Floats, background: Floats, used: Ints, pairs: int) -> Floats:
    """Walks from each background row to the row, one input at a time. Every background row has its own orders."""
    orders = np.random.default_rng(0).random((pairs * len(background), len(used))).argsort(axis=1)
    orders = np.vstack([orders, orders[:, ::-1]])
    starts = np.tile(background, (2 * pairs, 1))
    start_values = np.tile(fitted(background), 2 * pairs)
    turns = np.full(starts.shape, len(used))
    turns[:, used] = orders.argsort(axis=1)
    shares = np.empty((len(raw), len(used)))
    for place, row in enumerate(raw):
        differs: Bools = (starts != row) & ~(np.isnan(starts) & np.isnan(row))
        walk, step = np.nonzero(
            np.take_along_axis(differs[:, used], orders, axis=1)
        )  # other steps change nothing
        values = fitted(np.where(turns[walk] <= step[:, None], row, starts[walk]))
        before = np.where(np.diff(walk, prepend=-1) > 0, start_values[walk], np.roll(values, 1))
        shares[place] = np.bincount(orders[walk, step], values - before, len(used))
    return shares / len(orders)
