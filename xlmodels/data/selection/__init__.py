"""Choosing a study's inputs, rows and groups.

`select` does it. It keeps count of the `rows`, looks for `groups`, and makes a `choice` of inputs
without `flaws` or `leaks`. Much of that goes by the `words` of a header. The `audit` says what
was done and why, and points out `slips` of units.
"""
