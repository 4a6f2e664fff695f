"""Whether a file may be written, and writing it."""

import os
import stat
import zipfile
from pathlib import Path
from typing import IO
from xml.parsers import expat

from xlmodels.data.readers.workbooks import Workbook, blaming
from xlmodels.errors import InputError
from xlmodels.files import read_file, replace_file
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.package import BLOCK_BYTES, TYPES
from xlmodels.xlsx.record import Output, Record


def require_writable(path: Path) -> None:
    """Raise InputError now, and not after a long job, if `path` cannot be written."""
    path = path.resolve()
    excel_lock = path.with_name(f"~${path.name}")
    libreoffice_lock = path.with_name(f".~lock.{path.name}#")
    for lock in (excel_lock, libreoffice_lock):
        if lock.exists():
            raise InputError(
                f"{path.name} is open in Excel or LibreOffice. Close it and try again, or name a "
                f"copy with --out. If nobody has it open, delete the hidden file {lock.name} "
                "beside it."
            )
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if path.exists():
        _require_unlocked(path)
    folder = next(folder for folder in path.parents if folder.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write in {folder}. Name a file elsewhere with --out.")


def contents(path: Path) -> bytes:
    """The file's bytes, or none if there is no file."""
    return read_file(path) if path.exists() else b""


def same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)


def workbook_or_none(content: bytes, path: Path) -> Workbook | None:
    """The workbook in a file that may be anything."""
    try:
        return Workbook(content, path) if content else None
    except InputError:
        return None


def require_replaceable(content: bytes, path: Path, kind: Output) -> None:
    """Raise InputError unless `content` is nothing, or an untouched output of the same `kind`."""
    workbook = workbook_or_none(content, path)
    is_untouched = workbook and workbook.book and Record(workbook.book).is_untouched(kind)
    if content and not is_untouched:
        raise occupied(path)


def occupied(path: Path) -> InputError:
    return InputError(
        f"{path} already exists, and may hold work of yours. "
        "Choose another name, or delete it first."
    )


def save_new(content: bytes, path: Path) -> None:
    """Write a workbook that is wholly ours, such as an export or a template."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"Give the new workbook a name that ends in .xlsx, not '{path.name}'.")
    require_writable(path)
    replaced = contents(path)
    require_replaceable(replaced, path, Output.NEW_WORKBOOK)
    save(Record(Book(content)).sealed(Output.NEW_WORKBOOK), path, replaced)


def save(content: bytes, path: Path, replaced: bytes) -> None:
    """Write a workbook, if it reads back and `path` still holds the bytes that are `replaced`."""

    def verify(written: Path) -> None:
        with blaming(path), zipfile.ZipFile(written) as archive:
            for part in filter(_may_have_changed, archive.namelist()):
                with archive.open(part) as member:
                    _require_well_formed(member)
        if contents(path) != replaced:
            raise InputError(
                f"{path.name} was saved by someone else meanwhile, so it was left as it is. "
                "Try again."
            )

    replace_file(path, content, verify)


def _require_unlocked(path: Path) -> None:
    # The mode counts too, because the system lets an administrator write any file.
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise InputError(f"{path.name} is read-only. Make it writable, or name a copy with --out.")
    try:
        path.open("r+b").close()
    except OSError as error:
        raise InputError(
            f"{path.name} is in use, probably in Excel. Close it and try again."
        ) from error


def _may_have_changed(part: str) -> bool:
    """Custom XML and document properties are the user's, in encodings that expat may not know."""
    is_foreign = part.startswith(("customXml/", "docProps/"))
    return part == TYPES or (part.endswith((".xml", ".rels")) and not is_foreign)


def _require_well_formed(xml: IO[bytes]) -> None:
    parser = expat.ParserCreate()
    while block := xml.read(BLOCK_BYTES):
        parser.Parse(block)
    parser.Parse(b"", True)
