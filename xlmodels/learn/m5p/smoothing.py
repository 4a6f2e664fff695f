"""Blends each node's equation with its ancestors', which softens the jumps between leaves."""

import numpy as np

from xlmodels.arrays import Floats
from xlmodels.learn.m5p.growing import Level


def smooth(levels: list[Level], equations: list[Floats], smoothing: float) -> Floats:
    """The equation that each node would have as a leaf, (nodes of all levels, features + 1).

    M5P climbs from a leaf to the root. On leaving a node of n rows, it weighs the equation so far
    by n, and the parent's own by `smoothing`. That is linear, so it is done here from the root down
    for all nodes at once: each has a part inherited from its ancestors, and a share for its own.
    """
    inherited = np.zeros(equations[0].shape)
    own_share = np.ones((1, 1))
    smoothed = [equations[0]]
    for depth in range(1, len(levels)):
        parent = levels[depth - 1].parent_of_child
        sizes = levels[depth].sizes
        child_weight = (sizes / (sizes + smoothing))[:, None]

        from_parent = own_share[parent] * (1 - child_weight) * equations[depth - 1][parent]
        inherited = inherited[parent] + from_parent
        own_share = own_share[parent] * child_weight
        smoothed.append(inherited + own_share * equations[depth])
    return np.concatenate(smoothed)
