"""Inputs that give the answer away: the target restated or computed with, or another result.

`finding` gathers the signs: those that a column shows `alone`, and that it is `computed` with
others. They rest on the `naming` of columns and on the `relations` between their numbers.
"""
