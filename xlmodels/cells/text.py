"""What the text in one cell means: a number as people write it, a mark for "not given", or an error."""

import math
import re
from typing import NamedTuple

from xlmodels.cells.units import is_unit

UNCALCULATED = "#FORMULA with no saved value"

_MISSING = re.compile(
    r"[-‐‑‒–—―−－_.?/\\*…]+|n[./ ]?[adr]\.?|nan|nat|<na>|null|none|nil|missing|unknown|"
    r"not (available|applicable|reported|given|measured|tested|known|specified|provided)|no data",
    re.IGNORECASE,
)
_ERROR = re.compile(
    rf"#(N/[ADV]|NV|[A-ZÀ-Ý¡¿_/0]{{3,}}[!?]|GETTING_DATA|#{{2,}})|Err:\d+|{UNCALCULATED}"
)
_ROUGH = re.compile(
    r"[<>≤≥~≈±(\[]*=? ?[-+−]?[\d.,]+ ?(([-–—~±/x×]|to|\+/-) ?[\d.,]+)? ?[-+*†?)\]%]*|[-+]?(inf|infinity|∞)",
    re.I,
)
_SIGNS = str.maketrans("−–－．，％’", "---.,%'")
_NUMBER = re.compile(r"'?([-+]?) ?([\d.,' ]*\d[.,]?)([eE][-+]?\d+)? ?(\D.*)?")
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other}' ])\d{{3}}(\2\d{{3}})*)([{mark}]\d*)?")
    for mark, other in (".,", ",.")
}


class Reading(NamedTuple):
    """A text's value if the decimal mark is a point, and if it is a comma (NaN where it cannot be), and its unit."""

    point: float = math.nan
    comma: float = math.nan
    unit: str = ""


def reading(text: str) -> Reading | None:
    """How tidy `text` can be read as a number, if at all."""
    found = _NUMBER.fullmatch(text.translate(_SIGNS))
    if not found:
        return None
    sign, digits, exponent, unit = found.groups("")
    if unit and not is_unit(unit, alone=" " not in text):
        return None
    point, comma = (
        float(sign + re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".") + exponent)
        if pattern.fullmatch(digits)
        else math.nan
        for mark, pattern in _DIGITS.items()
    )
    return Reading(point, comma, unit) if math.isfinite(point) or math.isfinite(comma) else None


def decimal_mark(readings: list[Reading]) -> str:
    """The mark that most of the telling numbers use (0,5 tells, 1,234 does not), or "" if that is undecided."""
    lead = sum(math.isnan(each.comma) - math.isnan(each.point) for each in readings)
    return "." if lead > 0 else "," if lead < 0 else ""


def is_missing(text: str) -> bool:
    """Whether `text` says, in a column of numbers, that there is no value."""
    return bool(_MISSING.fullmatch(text))


def is_error(text: str) -> bool:
    return bool(_ERROR.fullmatch(text))


def is_rough(text: str) -> bool:
    """Whether `text` stands where a number would, without being one: 30-40, >50, (12)."""
    return bool(_ROUGH.fullmatch(text))
