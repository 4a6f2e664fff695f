"""A workbook that shows, in real Excel, whether each cell function works."""

from xlmodels.addin.selftest.writing import self_test_bytes

__all__ = ["self_test_bytes"]
