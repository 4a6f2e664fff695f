"""The sheets that a study may have."""

from enum import StrEnum


class StudySheet(StrEnum):
    REPORT = "Report"
    ROWS = "Rows"
    DETAILS = "Details"
    CORRELATION = "Correlation"
    CALCULATOR = "Calculator"
    WHAT_IF = "What-if"
    CURVES = "Curves"
    RULES = "Rules"
    EQUATION = "Equation"
    PARAMETERS = "Parameters"

    def of(self, study: str) -> str:
        """The title of this sheet of a study."""
        return f"{study} {self}"
