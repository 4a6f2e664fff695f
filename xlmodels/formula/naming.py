"""Names that Excel accepts, from the names that people type."""

import re

from openpyxl.utils import FORMULAE

# A1 and R1C1 addresses
_ADDRESS = re.compile(r"[a-z]{1,3}\d+|(r\d*)?(c\d*)?", re.IGNORECASE)
# Excel would call its own function, not ours. openpyxl lists only the older ones.
_FUNCTIONS = FORMULAE | {
    "AGGREGATE", "BASE", "DAYS", "DECIMAL", "DROP", "EXPAND", "FIELD", "FILTER", "GAMMA", "GAUSS", "IMAGE", "LAMBDA",
    "LET", "MAP", "PHI", "REDUCE", "SCAN", "SEC", "SEQUENCE", "SHEET", "SHEETS", "SORT", "SWITCH", "TAKE", "UNIQUE",
}  # fmt: skip


def defined_name(name: str, suffix: str = "") -> str:
    """The defined name for a study's `suffix`: ("deep beam", "lower") gives deep_beam_lower, and "fc1" gives fc1_."""
    text = "".join(c if c.isalpha() or c in "0123456789" else "_" for c in "_".join(filter(None, [name, suffix])))
    if text[:1].isdigit():
        return f"_{text}"
    return f"{text}_" if _ADDRESS.fullmatch(text) or text.upper() in _FUNCTIONS else text
