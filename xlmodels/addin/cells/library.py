"""Finds the model that a cell names, and loads it once."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from xlmodels.errors import InputError
from xlmodels.examples.published import shipped
from xlmodels.model.model import Model
from xlmodels.names import find, match
from xlmodels.workbook import embedded

SUFFIX = ".xlmodel"
_NETWORK = re.compile(r"^[\\/][\\/?]|://")  # \\host\share, \??\UNC\host\share, or a web address
Stamp = tuple[int, int, int] | None


class Files:
    """Model files, each loaded again only after it has been rewritten."""

    def __init__(self) -> None:
        self._stamps: dict[Path, Stamp] = {}
        self._models: dict[Path, Model] = {}
        self._changed = False

    def model(self, path: Path) -> Model:
        self._refresh(path)
        if path not in self._models:
            try:
                self._models[path] = Model.from_bytes(path.read_bytes())
            except OSError as error:
                raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        return self._models[path]

    def changed(self) -> bool:
        """Whether any file in use was rewritten, made or removed since this was last asked."""
        for path in self._stamps:
            self._refresh(path)
        changed, self._changed = self._changed, False
        return changed

    def _refresh(self, path: Path) -> None:
        try:
            status = path.stat()
            stamp: Stamp = status.st_mtime_ns, status.st_size, status.st_ino
        except OSError:
            stamp = None
        if self._stamps.setdefault(path, stamp) != stamp:
            self._stamps[path], self._changed = stamp, True
            self._models.pop(path, None)


FILES = Files()


class Library:
    """The models that one workbook's cells can name: its own, then the shipped ones, then files.

    `sheet` holds the values of the sheet of embedded models, and `fingerprint` its first cell.
    """

    def __init__(
        self, full_name: str = "", fingerprint: object = None, sheet: Sequence[Sequence[Any]] = ()
    ) -> None:
        self.full_name, self.fingerprint, self._sheet = full_name, fingerprint, sheet
        self._loaded: dict[str, Model] = {}

    @cached_property
    def own(self) -> dict[str, bytes]:
        return embedded.decode(self._sheet) if self._sheet else {}

    def model(self, name: str) -> Model:
        if name.lower().endswith(SUFFIX):
            return FILES.model(self._path(name))
        if name not in self._loaded:
            found = match(
                name, self.own if find(name, self.own) else {**self.own, **shipped()}, "model"
            )
            if found not in self._loaded:
                self._loaded[found] = (
                    Model.from_bytes(self.own[found]) if found in self.own else shipped()[found]
                )
            self._loaded[name] = self._loaded[found]
        return self._loaded[name]

    def _path(self, name: str) -> Path:
        # Windows would offer the user's credentials to whichever host a mailed workbook names.
        if _NETWORK.search(name):
            raise InputError(
                "A cell cannot name a model on the network. Map the share to a drive, or copy the file."
            )
        path = Path(self.full_name).parent / name
        if not path.is_absolute():
            raise InputError(
                f"This workbook has no local folder in which to find '{name}'. Give the file's full path."
            )
        return path
