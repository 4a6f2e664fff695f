"""Validated regression models from a sheet of test results, served as Excel formulas."""

__version__ = "0.1.0"
