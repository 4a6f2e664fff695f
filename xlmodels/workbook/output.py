"""Whether a file may be written, and writing it."""

import os
import stat
import zipfile
from pathlib import Path
from xml.parsers import expat

from xlmodels.data.readers.workbooks import blaming
from xlmodels.errors import InputError
from xlmodels.files import read_file, replace_file
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.package import Date

# Every program that saves a workbook dates its zip members anew. So these dates mark the copies that nobody has worked
# in since we wrote them, which the same job may replace.
TRAINED_COPY: Date = (1980, 1, 2, 0, 0, 0)
SCORED_COPY: Date = (1980, 1, 3, 0, 0, 0)
FRESH_BOOK: Date = (1980, 1, 4, 0, 0, 0)  # an export or a template


def require_writable(path: Path) -> None:
    path = path.resolve()
    for lock in (path.with_name(f"~${path.name}"), path.with_name(f".~lock.{path.name}#")):
        if lock.exists():
            raise InputError(
                f"{path.name} is open in Excel or LibreOffice. Close it and try again, or name a copy with --out."
                f" If nobody has it open, delete the hidden file {lock.name} beside it."
            )
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise InputError(f"{path.name} is read-only. Make it writable, or name a copy with --out.")
    folder = next(folder for folder in path.parents if folder.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write in {folder}. Name a file elsewhere with --out.")
    try:
        if path.exists():
            path.open("r+b").close()
    except OSError as error:
        raise InputError(
            f"{path.name} is in use, probably in Excel. Close it and try again."
        ) from error


def contents(path: Path) -> bytes:
    """No bytes for no file."""
    return read_file(path) if path.exists() else b""


def same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)


def replaceable(path: Path, date: Date) -> bool:
    """Whether nothing is lost by writing a copy with this `date` at `path`."""
    try:
        return not contents(path) or Book.open(path).date == date
    except InputError:
        return False


def occupied(path: Path) -> InputError:
    return InputError(
        f"{path} already exists, and may hold work of yours. Choose another name, or delete it first."
    )


def save_fresh(content: bytes, path: Path) -> None:
    """Write a workbook that is wholly ours, over nothing but an earlier one that nobody has worked in."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"Give the new workbook a name that ends in .xlsx, not '{path.name}'.")
    require_writable(path)
    if not replaceable(path, FRESH_BOOK):
        raise occupied(path)
    save(Book(content).to_bytes(FRESH_BOOK), path, contents(path))


def save(content: bytes, path: Path, before: bytes) -> None:
    """Replace `path`, if the new workbook reads back and `path` still holds what it did `before`."""

    def verify(written: Path) -> None:
        with blaming(path), zipfile.ZipFile(written) as archive:
            for part in archive.namelist():
                if part.endswith((".xml", ".rels")) and part.startswith(("xl/", "[")):
                    with archive.open(part) as member:
                        parser = expat.ParserCreate()
                        while block := member.read(2**20):
                            parser.Parse(block)
                        parser.Parse(b"", True)
        if contents(path) != before:
            raise InputError(
                f"{path.name} was saved by someone else meanwhile, so it was left as it is. Try again."
            )

    replace_file(path, content, verify)
