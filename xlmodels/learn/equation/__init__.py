from xlmodels.learn.equation.fitting import fit

__all__ = ["fit"]
