"""Finding the table among a sheet's cells.

`finder` picks among the `candidates`. In each, it looks for the `header_rows`, the `header` that
they give each column, and the `body` without its `summaries`. All go by the `profile` of the rows.
"""
