"""A source's rows with their predictions beside them, as a workbook or as CSV."""
