"""Reading and writing whole files, so that a crash or a full disk loses nothing."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from xlmodels.errors import InputError


@contextmanager
def reading_file(path: Path) -> Iterator[None]:
    """Turn the system's refusal to read `path` into a message."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"There is no file {path}.") from error
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror or error
        hint = " If it is open in Excel, close it." if isinstance(error, PermissionError) else ""
        raise InputError(f"Cannot read {path}: {cause}.{hint}") from error


def read_file(path: Path) -> bytes:
    with reading_file(path):
        return path.read_bytes()


def stamp_of(path: Path) -> tuple[int, int, int] | None:
    """What changes whenever the file is written, or None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def replace_file(
    path: Path, content: bytes, verify: Callable[[Path], object] | None = None
) -> None:
    """Write a file beside `path`, let `verify` raise if it is wrong, and only then rename it."""
    path = path.resolve()
    temporary = path.with_name(f".{path.stem}.{os.getpid()}.tmp{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if verify:
            verify(temporary)
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    except PermissionError as error:
        raise InputError(
            f"Cannot write {path}. If it is open in Excel, close it; or choose another file."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Nothing was changed.") from error
    finally:
        if temporary.exists():
            temporary.unlink()
