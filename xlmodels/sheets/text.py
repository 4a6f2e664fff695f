"""How numbers and words are shown, and how much room they take. Excel does not size merged rows, so we must."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import zip_longest

from xlmodels.names import label

SHARE, RATIO, WHOLE, THOUSANDS, SCIENTIFIC = "0.0%", "0.000", "0", "#,##0", "0.00E+00"
_EMS = {
    " ": 0.23,
    **dict.fromkeys("iljI.,:;'|", 0.26),
    **dict.fromkeys("ftr()[]-", 0.35),
    **dict.fromkeys("mwMW%@", 0.88),
}
_BEFORE_TERM = re.compile(r" (?=[+−] [\d.e+-]+ · |· exp\(|· [^·]*\^\S+(?: ·|$)|(?<=, )with )")
_PIXELS_PER_POINT = (
    96 / 72 * 1.08
)  # with room for bold, and for fonts that differ between screen and printer


def digits(scale: float) -> str:
    """The number format that shows values of about `scale` to three digits, or four from 100."""
    if not scale or not math.isfinite(scale):
        return WHOLE
    decimals = 2 - math.floor(math.log10(abs(scale))) + (100 <= abs(scale) < 1000)
    return SCIENTIFIC if decimals > 6 else THOUSANDS if decimals <= 0 else "0." + "0" * decimals


def shown(value: float, style: str) -> str:
    """What Excel displays for `value` in one of our number formats."""
    decimals = len(style.partition(".")[2].removesuffix("E+00").removesuffix("%"))
    kind = "E" if "E" in style else "%" if "%" in style else "f"
    return f"{value:{',' * (',' in style)}.{decimals}{kind}}"


def with_unit(name: str, unit: str) -> str:
    """`name (unit)`, unless the name already gives its unit."""
    said = re.search(rf"[(\[ /_,]{re.escape(unit)}($|[)\],])", name)
    return f"{name} ({unit})" if unit and not said else name


def shorten(text: object, most: int) -> str:
    """One printable line for a chart. The middle is cut, since long headers tend to differ at either end."""
    line = label("".join(letter if letter.isprintable() else " " for letter in label(text)))
    return line if len(line) <= most else f"{line[: most - most // 3 - 1]}…{line[-(most // 3) :]}"


def shorten_all(names: Sequence[str], most: int) -> dict[str, str]:
    """Each name shortened. Names that would then look alike lose the start that they share instead."""
    alike = defaultdict(list)
    for name in names:
        alike[shorten(name, most)].append(name)
    short: dict[str, str] = {}
    for group in alike.values():
        differ = (at for at, letters in enumerate(zip_longest(*group)) if len(set(letters)) > 1)
        shared = max(next(differ, 0) - 6, 0)
        short |= {name: shorten("…" * bool(shared) + name[shared:], most) for name in group}
    return short


def wrap_equation(equation: str, fits: Callable[[str], bool]) -> str:
    """Break lines only before a term, so that no sign is parted from its number, nor a number from its input."""
    first, *terms = _BEFORE_TERM.split(equation)
    lines = [first]
    for term in terms:
        lines[-1:] = [joined] if fits(joined := f"{lines[-1]} {term}") else [lines[-1], term]
    return "\n".join(lines).replace("\n·", "\n×")  # a dot that starts a line looks like a minus


def width(text: str, size: float) -> float:
    """The pixels that `text` takes in Calibri of `size` points."""
    return sum(map(_ems, text)) * size * _PIXELS_PER_POINT


def lines(text: str, size: float, room: float) -> int:
    """The lines that `text` takes when wrapped to `room` pixels."""
    count = 0
    for paragraph in text.split("\n"):
        count, used = count + 1, 0.0
        for word in paragraph.split(" "):
            length = width(word, size)
            if used and used + length > room:
                count, used = count + 1, 0.0
            broken, used = divmod(used + length, room)
            count += int(broken)
            used += width(" ", size)
    return count


@cache
def _ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return _EMS.get(character, 0.6 if character.isupper() else 0.5 if character.isascii() else 0.54)
