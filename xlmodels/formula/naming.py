"""Names that Excel accepts, from the names that people type."""

import re

# A1 and R1C1 addresses, and the two logical values
_TAKEN = re.compile(r"[a-z]{1,3}\d+$|(r\d*)?(c\d*)?$|true$|false$|\d", re.IGNORECASE)


def defined_name(name: str, suffix: str = "") -> str:
    """The defined name for a study's `suffix`: ("deep beam", "lower") gives deep_beam_lower, and "fc1" gives fc1_."""
    text = "".join(c if c.isalpha() or c in "0123456789" else "_" for c in "_".join(filter(None, [name, suffix])))
    if text[:1].isdigit():
        return f"_{text}"
    return f"{text}_" if _TAKEN.match(text) else text
