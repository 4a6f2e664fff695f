"""The workbook that stands in for a source of another kind, such as a CSV file."""
