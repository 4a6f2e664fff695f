"""The `blend` model, our most accurate: a Gaussian process averaged with a boosted trend.

`fitting` weighs the two parts. `boosted` is the second part, which is trees on top of a `trend`.
"""

from xlmodels.learn.blend.fitting import fit

__all__ = ["fit"]
