from xlmodels.learn.gp.fitting import fit

__all__ = ["fit"]
