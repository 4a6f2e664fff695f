"""Which files are workbooks that we can write into. This imports no library."""

from pathlib import Path

SUFFIXES = (".xlsx", ".xlsm")


def is_xlsx(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES
