"""Units as engineers write them, in a header, in a unit row or after a number. Nothing is ever converted."""

import re
import unicodedata

_SYMBOLS = (
    r"[kcdmμun]?m|[kmg]?pa|[km]?n(?:m|mm)?|[kmμ]?g|kgf|tf?|tons?|tonnes?|[mk]?l|[mk]?j|[mk]?wh?|[km]?hz|m?s|h|d|k|v|"
    r"in|inch(?:es)?|ft|yd|lbs?f?|kips?|[kp]s[if]|pcf|bar|mol|ppm|rpm|rad|deg(?:rees?)?|deg ?[cf]|[°º] ?[cfk]?|"
    r"secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|weeks?|months?|years?|yrs?|"
    r"%|‰|percent|pct|wt\.? ?%|vol\.? ?%|με|microstrain|(?:milli|centi)?met(?:re|er)s?|megapascals?|kilonewtons?"
)
_TERM = rf"(?:(?:sq|cu)\.? ?)?(?:{_SYMBOLS})(?:\^?-?[1-4])?"
_UNIT = re.compile(rf"(?:1/)?{_TERM}(?:(?:[/·⋅*. -]+|/ ?\(){_TERM}\)?){{0,3}}\.?")
_BRACKETED = re.compile(r"[(\[（]([^()\[\]（）]*)[)\]）]")
_SYNONYMS = {
    "n/mm2": "mpa", "mn/m2": "mpa", "megapascal": "mpa", "kn/m2": "kpa", "kn/mm2": "gpa", "n/m2": "pa", "pct": "%",
    "percent": "%", "day": "d", "hour": "h", "hr": "h", "minute": "min", "sec": "s", "second": "s", "degc": "°c",
    "degree": "°", "deg": "°", "inch": "in", "lbf": "lb", "kgm3": "kg/m3", "yr": "year",
}  # fmt: skip


def is_unit(text: str, alone: bool = False) -> bool:
    """Whether `text` is a known unit. `alone`, with no bracket or space to vouch for it, 3D and 5m-2 are labels."""
    plain = _plain(text)
    return bool(_UNIT.fullmatch(plain)) and not (
        alone and len(plain.rstrip("-.1234")) == 1 and plain not in "%‰°"
    )


def unbracketed(text: str) -> str:
    """What the brackets round the whole of `text` hold, or `text` itself."""
    found = _BRACKETED.fullmatch(text)
    return found[1].strip() if found else text


def split_unit(header: str) -> tuple[str, str]:
    """A header's name and unit: "fc (MPa)", "fc [MPa]", "b, mm" and "Strength_MPa" all have one."""
    for found in reversed(list(_BRACKETED.finditer(header))):
        name = f"{header[: found.start()].strip()} {header[found.end() :].strip()}".strip()
        for part in map(str.strip, found[1].split(",")):
            if name and is_unit(part):
                return name, part
    tail = re.fullmatch(r"(.+?)(?:, ?|_| / | in | )([^_ ,]+)", header)
    if (
        tail
        and is_unit(tail[2], alone=True)
        and tail[2].lower() not in ("min", "in", "bar", "cm", "year", "sec")
    ):
        return tail[1], tail[2]
    return header, ""


def same_unit(first: str, second: str) -> bool:
    """Whether two spellings mean one unit, as MPa and N/mm² do."""
    return _key(first) == _key(second)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text.replace("º", "°")).lower().replace("−", "-").strip()


def _key(unit: str) -> str:
    key = re.sub(r"[ ^·⋅*.()-]|(?<=[a-z]{2})s$", "", _plain(unit))
    return _SYNONYMS.get(key, key)
