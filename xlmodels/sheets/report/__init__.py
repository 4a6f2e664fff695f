"""The report, and the sheets of numbers behind it."""
