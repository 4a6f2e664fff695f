"""Names for studies and sheets, within what Excel allows."""

import re

from xlmodels.cells.units import split_unit
from xlmodels.errors import InputError
from xlmodels.names import label

SUFFIXES = (".xlsx", ".xlsm")  # of the workbooks that we can write into
SETUP = "xlmodels"
LONGEST = 18  # leaves room for a space and a suffix in a sheet's 31 characters
BESIDE = "_equation"  # added to a study's name, for the equation kept beside its model
_FORBIDDEN = re.compile(r"[\[\]:*?/\\\x00-\x1f\U00010000-\U0010ffff]|^'|'$")


def study_name(text: str) -> str:
    """A valid name from any text, such as a header: "Compressive strength 28 d (MPa)" gives Compre_streng_28_d."""
    if not _fault(text) and re.fullmatch(r"[\w-]+", text):
        return text
    words = re.findall(r"[^\W_]+", _FORBIDDEN.sub(" ", split_unit(text)[0]))
    # Headers often differ only at their end, so each word gives up letters before any word is dropped.
    names = ("_".join(word[:size] for word in words) for size in range(LONGEST, 2, -1))
    name = next(
        (name for name in names if len(name) <= LONGEST), "_".join(words)[:LONGEST].rstrip("_")
    )
    return re.sub(f"_(?={BESIDE[1:]}$)", "", name, flags=re.IGNORECASE) or "study"


def check_study_name(name: str) -> None:
    if fault := _fault(name):
        raise InputError(f"A study's name {fault}. Try '{study_name(name)}' in place of '{name}'.")


def sheet_name(text: str) -> str:
    """Excel keeps the name History for itself."""
    return "Data" if text.lower() in ("", "history") else _FORBIDDEN.sub("_", text[:31])


def _fault(name: str) -> str:
    if not 0 < len(name) <= LONGEST:
        return f"has 1 to {LONGEST} characters"
    if _FORBIDDEN.search(name) or name != label(name):
        return "starts each of its sheets' names, so it cannot hold [ ] : * ? / \\ or stray spaces and quotes"
    return f"cannot end in {BESIDE}" if name.lower().endswith(BESIDE) else ""
