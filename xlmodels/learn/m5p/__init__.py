"""M5P: a tree with a linear equation in each leaf (Quinlan 1992; Wang and Witten 1997).

Ours follows Weka's, which is where most of the constants come from. `growing` makes the full tree
from the splits that `splitting` finds. `pruning` cuts it back where an equation from `regression`
does as well, and `smoothing` blends each equation with its ancestors'. For speed, every step works
on a whole level of the tree at once.
"""

from xlmodels.learn.m5p.fitting import SMOOTHING, fit
from xlmodels.learn.m5p.growing import LEAST_SPLIT_ROWS
from xlmodels.learn.m5p.regression import LeafKind

__all__ = ["LEAST_SPLIT_ROWS", "SMOOTHING", "LeafKind", "fit"]
