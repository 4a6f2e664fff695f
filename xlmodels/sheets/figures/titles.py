"""Axis titles that several figures share."""

from xlmodels.sheets.text import shorten, with_unit
from xlmodels.study.findings import Findings

_UNIT_LETTERS = 14


def in_target_unit(findings: Findings, quantity: str) -> str:
    """The title of an axis that measures `quantity` in the target's unit."""
    return with_unit(quantity, shorten(findings.model.unit, _UNIT_LETTERS))
