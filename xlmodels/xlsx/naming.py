"""Names that Excel accepts, from the names that people type."""

import re

from openpyxl.utils import FORMULAE

_ADDRESS = re.compile(r"[a-z]{1,3}\d+|r?c?", re.IGNORECASE)
# Excel reads the start of C3S or R28_lower as an R1C1 address, whatever follows.
LIKE_R1C1 = re.compile(r"(rc?|c)?\d", re.IGNORECASE)
# Excel would call its own function, not ours. openpyxl lists neither the newer ones nor those of macro sheets.
_FUNCTIONS = FORMULAE | {
    "AGGREGATE", "BASE", "DAYS", "DECIMAL", "DROP", "EXPAND", "FIELD", "FILTER", "GAMMA", "GAUSS", "IMAGE", "LAMBDA",
    "LET", "MAP", "PHI", "REDUCE", "SCAN", "SEC", "SEQUENCE", "SHEET", "SHEETS", "SORT", "SWITCH", "TAKE", "UNIQUE",
    "ERROR", "EVALUATE", "FORMULA", "GROUP", "RESULT", "RUN", "SCALE", "SIZE", "STEP",
}  # fmt: skip


def defined_name(name: str, suffix: str = "") -> str:
    """The defined name for a study's `suffix`: ("deep beam", "lower") gives deep_beam_lower, and "fc1" gives fc1_."""
    text = "".join(
        c if c.isalpha() or c in "0123456789" else "_"
        for c in "_".join(filter(None, [name, suffix]))
    )
    if LIKE_R1C1.match(text):
        return f"_{text}"
    return f"{text}_" if _ADDRESS.fullmatch(text) or text.upper() in _FUNCTIONS else text
