"""The level of an interval. This imports no library, since `--help` shows the default."""

from xlmodels.errors import InputError

DEFAULT_LEVEL = 0.95


def checked_level(level: float) -> float:
    if not isinstance(level, float) or not 0 < level < 1:
        raise InputError(f"The level must be between 0 and 1, such as 0.95, not {level!r}.")
    return level
