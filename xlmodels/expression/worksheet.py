"""Constants in a formula, and Excel's limits."""

import re

MOST_CHARACTERS = 8192
MOST_PARAMETERS = 253
MOST_LET_NAMES = 126
MOST_COMMENT = 255


class Error(str):
    """An error value such as #N/A, as opposed to text that looks like one."""


NOT_AVAILABLE = Error("#N/A")


def number(value: float) -> str:
    value = 0.0 if abs(value) < 1e-307 else float(value)  # Excel cannot parse a smaller one
    text = repr(value).removesuffix(".0").upper()
    return f"({text})" if value < 0 else text


def printable(text: str) -> str:
    """`text` with a space for each character that XML cannot hold."""
    return re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def quoted(text: str) -> str:
    """`text` as a string constant. One holds at most 255 characters, and an emoji or a doubled quote counts as two."""
    pieces = [printable(text)[start : start + 127] for start in range(0, max(len(text), 1), 127)]
    return "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)
