"""Reading and writing the zip package of a workbook. Knows nothing of models."""
