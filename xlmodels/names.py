"""How what a person typed is matched to a sheet, a column, a model or a category."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Real

from xlmodels.errors import InputError


def label(value: object) -> str:
    """A cell as tidy text. Excel hands over 1 as 1.0, and both must name the same category."""
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{float(value):.15g}"
    return " ".join(str(value).split())


def level_key(value: object) -> str:
    """What two spellings of one category share: LOWER(TRIM(cell)) in a sheet."""
    return label(value).lower()


def find(name: object, options: Iterable[str]) -> list[str]:
    """The options that `name` means. Spacing is ignored, and so is case unless it tells options apart (D and d)."""
    typed = label(name)
    known = [(option, label(option)) for option in options]
    for fold in (str, _squeezed, lambda text: _squeezed(text).casefold()):
        if found := [option for option, text in known if fold(text) == fold(typed)]:
            return found
    return []


def match(name: object, options: Iterable[str], kind: str) -> str:
    """The one option that `name` means, or an error with the nearest ones. `kind` is "column", "sheet" and so on."""
    options = list(options)
    found = find(name, options)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"The {kind} '{label(name)}' could be {listed(found, 'or')}. Type it exactly."
        )
    lowered = {label(option).lower(): option for option in options}
    typed = label(name).lower()
    near = [
        *get_close_matches(typed, lowered, cutoff=0.5),
        *(key for key in lowered if key.startswith(typed)),
    ]
    if near:
        hint = f" Did you mean {listed([lowered[key] for key in dict.fromkeys(near)][:3], 'or')}?"
    else:
        hint = f" The choices are {listed(options)}." if options else ""
    raise InputError(f"There is no {kind} '{label(name)}'.{hint}")


def listed(names: Iterable[object], last: str = "and", most: int = 12) -> str:
    """Quoted names for a sentence: 'a', 'b' and 'c'."""
    quoted = [f"'{name}'" for name in names]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most} more"]
    return f" {last} ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def _squeezed(text: str) -> str:
    return text.replace(" ", "")
