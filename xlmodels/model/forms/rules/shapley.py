"""Exact Shapley values of summed boxes.

A mix of a row and a background row is in a box if each input comes from one of the two that fits
the box. So a box is a game that is won with the inputs where the background misses it, and without
those where the row misses it. Such a game's Shapley values depend only on those two counts.

A term of the box's equation is the same game with its own input needed too.

Arrays are indexed by box, then by row or background row, then by background row or input.
"""

from functools import lru_cache

import numpy as np

from xlmodels.arrays import Bools, Floats, Ints, blocks
from xlmodels.model.forms.rules.boxes import Boxes
from xlmodels.model.shapley import game_weights


def summed_boxes_shapley(boxes: Boxes, x: Floats, background: Floats, owners: Floats) -> Floats:
    """The share of each input, by row. See `Form.shapley`."""
    input_count = owners.shape[1]
    all_back_misses, all_needed = _background_misses(boxes, background.tobytes(), owners.tobytes())
    weights = game_weights(input_count + 1)
    shares = np.zeros((len(x), input_count))
    for block in blocks(len(boxes.values), max(len(x), input_count) * len(background)):
        misses = _misses(boxes, block, x, owners)
        back_misses = all_back_misses[block].astype(float)
        can_be_won = misses @ back_misses.mT == 0  # no input misses in both
        barred = misses.sum(axis=2).astype(np.int64)
        games = barred[..., None] + len(weights) * all_needed[block, None]  # places in `weights`
        worth = can_be_won * boxes.values[block, None, None]

        if boxes.slopes is not None:
            fits = 1 - misses
            back_fits = 1 - back_misses
            terms = (x * boxes.slopes[block, None]) @ owners
            back_terms = (background * boxes.slopes[block, None]) @ owners
            back_terms *= back_fits
            # Where the background misses, a term can only come from the row. Elsewhere it starts
            # from the background's value.
            worth += can_be_won * (back_terms.sum(axis=2)[:, None] + terms @ back_misses.mT)
            # Where both fit, changing to the row's value is a game that needs one input more.
            larger_games = games + len(weights)
            change = can_be_won * ((terms * fits) @ back_fits.mT - fits @ back_terms.mT)
            shares += _shares(change, larger_games, weights, misses, back_misses)
            own = can_be_won * weights.take(larger_games)
            shares += (fits * (terms * (own @ back_fits) - own @ back_terms)).sum(axis=0)
        shares += _shares(worth, games, weights, misses, back_misses)
    return shares / len(background)


def _misses(boxes: Boxes, block: slice, x: Floats, owners: Floats) -> Floats:
    """By box, row and input: 1 if that input keeps the row out of the box."""
    is_outside = (x <= boxes.lower[block, None]) | (x > boxes.upper[block, None])
    return np.minimum(is_outside @ owners, 1)


@lru_cache(maxsize=4)
def _background_misses(boxes: Boxes, background: bytes, owners: bytes) -> tuple[Bools, Ints]:
    """The misses of the background rows, and how many each has.

    They are kept, because a sheet explains one row per call, and they are then most of the work.
    The arrays come as bytes so that they can be keys.
    """
    x = np.frombuffer(background).reshape(-1, boxes.width)
    owner_matrix = np.frombuffer(owners).reshape(boxes.width, -1)
    parts = [
        _misses(boxes, block, x, owner_matrix) > 0 for block in blocks(len(boxes.values), x.size)
    ]
    misses = np.vstack(parts)
    return misses, misses.sum(axis=2)


def _shares(
    worth: Floats, games: Ints, weights: Floats, misses: Floats, back_misses: Floats
) -> Floats:
    """Credits each game's worth to the inputs that it needs, and debits those that it bars."""
    credits = ((worth * weights.take(games)) @ back_misses).sum(axis=0)
    debit_per_miss = np.einsum("brk,brk->br", worth, weights.T.take(games))
    return credits - np.einsum("br,bri->ri", debit_per_miss, misses)
