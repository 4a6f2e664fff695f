"""How what a person typed is matched to a sheet, a column, a model or a category."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Real

from xlmodels.errors import InputError

MOST_SUGGESTIONS = 3
LEAST_LIKENESS = 0.5  # below difflib's usual 0.6, so that a slip in a short name gets a suggestion


def label(value: object) -> str:
    """A cell as tidy text. Excel hands over 1 as 1.0, and both must name the same category."""
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{float(value):.15g}"
    return " ".join(str(value).split())


def level_key(value: object) -> str:
    """What two spellings of one category share: LOWER(TRIM(cell)) in a sheet."""
    return label(value).lower()


def find(name: object, options: Iterable[str]) -> list[str]:
    """The options that `name` means.

    Spacing and case are ignored, unless they tell options apart, as case does for D and d.
    """
    typed = label(name)
    spellings = [(option, label(option)) for option in options]
    for simplified in (str, _without_spaces, _without_spaces_or_case):
        wanted = simplified(typed)
        found = [option for option, spelling in spellings if simplified(spelling) == wanted]
        if found:
            return found
    return []


def match(name: object, options: Iterable[str], kind: str) -> str:
    """The one option that `name` means. `kind` is what the error calls it: "sheet", "model"."""
    options = list(options)
    found = find(name, options)
    if not found:
        raise unknown(name, options, kind)
    if len(found) > 1:
        raise ambiguous(name, found, kind)
    return found[0]


def unknown(name: object, options: Iterable[str], kind: str) -> InputError:
    """The error for a name that matches nothing. It offers the nearest options."""
    options = list(options)
    by_spelling = {label(option).lower(): option for option in options}
    typed = label(name).lower()
    alike = get_close_matches(typed, by_spelling, cutoff=LEAST_LIKENESS)
    longer = [spelling for spelling in by_spelling if spelling.startswith(typed)]
    nearest = [by_spelling[spelling] for spelling in dict.fromkeys(alike + longer)]

    message = f"There is no {kind} '{label(name)}'."
    if nearest:
        message += f" Did you mean {listed(nearest[:MOST_SUGGESTIONS], 'or')}?"
    elif options:
        message += f" The choices are {listed(options)}."
    return InputError(message)


def ambiguous(name: object, found: Iterable[str], kind: str) -> InputError:
    """The error for a name that matches several options."""
    choices = listed(found, "or")
    return InputError(f"The {kind} '{label(name)}' could be {choices}. Type it exactly.")


def listed(names: Iterable[object], last: str = "and", most: int = 12) -> str:
    """Quoted names for a sentence: 'a', 'b' and 'c'."""
    quoted = [f"'{name}'" for name in names]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most} more"]
    if len(quoted) < 2:
        return "".join(quoted)
    return f"{', '.join(quoted[:-1])} {last} {quoted[-1]}"


def _without_spaces(text: str) -> str:
    return text.replace(" ", "")


def _without_spaces_or_case(text: str) -> str:
    return _without_spaces(text).casefold()
