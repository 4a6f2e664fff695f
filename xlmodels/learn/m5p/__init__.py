from xlmodels.learn.m5p.fitting import fit

__all__ = ["fit"]
