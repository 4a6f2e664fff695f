"""Reading and writing whole files, so that a crash or a full disk loses nothing."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from xlmodels.errors import InputError


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def replace_file(
    path: Path, content: bytes, verify: Callable[[Path], object] | None = None
) -> None:
    """Write beside `path`, let `verify` raise if the result is wrong, and only then take the place of `path`."""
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
