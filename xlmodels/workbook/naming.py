"""Names for studies and sheets, within what Excel allows."""

import re

from xlmodels.errors import InputError
from xlmodels.names import label

LONGEST = 18  # leaves room for a space and a suffix in a sheet's 31 characters
BESIDE = "_equation"  # added to a study's name, for the equation kept beside its model
_FORBIDDEN = re.compile(r"[\[\]:*?/\\\x00-\x1f\U00010000-\U0010ffff]|^'|'$")
_UNIT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


def study_name(text: str) -> str:
    """A valid name from any text, such as a target's header: "Shear strength (kN)" gives Shear_strength."""
    if not _fault(text) and not _UNIT.search(text) and " " not in text:
        return text
    words = re.findall(r"[^\W_]+", _FORBIDDEN.sub(" ", _UNIT.sub(" ", text)))
    name = "_".join(words)[:LONGEST].rstrip("_")
    return re.sub(f"_(?={BESIDE[1:]}$)", "", name, flags=re.IGNORECASE) or "study"


def check_study_name(name: str) -> None:
    if fault := _fault(name):
        raise InputError(f"A study's name {fault}. Try '{study_name(name)}' in place of '{name}'.")


def sheet_name(text: str) -> str:
    return _FORBIDDEN.sub("_", text[:31]) or "Data"


def _fault(name: str) -> str:
    if not 0 < len(name) <= LONGEST:
        return f"has 1 to {LONGEST} characters"
    if _FORBIDDEN.search(name) or name != label(name):
        return "starts each of its sheets' names, so it cannot hold [ ] : * ? / \\ or stray spaces and quotes"
    return f"cannot end in {BESIDE}" if name.lower().endswith(BESIDE) else ""
