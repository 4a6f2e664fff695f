"""Finds the model that a cell names, and loads it once."""

import re
from functools import cached_property
from pathlib import Path

from xlmodels.errors import InputError
from xlmodels.examples.published import shipped
from xlmodels.files import stamp_of
from xlmodels.jobs.loading import load
from xlmodels.model.model import Model
from xlmodels.names import find, match
from xlmodels.workbook import embedded

SUFFIX = ".xlmodel"
_NETWORK = re.compile(r"^[\\/][\\/?]|://")  # \\host\share, \??\UNC\host\share, or a web address


class Files:
    """Model files, each loaded again only after it has been rewritten."""

    def __init__(self) -> None:
        self._stamps: dict[Path, object] = {}
        self._models: dict[Path, Model] = {}
        self._has_changed = False

    def model(self, path: Path) -> Model:
        self._forget_if_changed(path)
        if path not in self._models:
            self._models[path] = load(path)
        return self._models[path]

    def changed(self) -> bool:
        """Whether any file in use was rewritten, made or removed since this was last asked."""
        for path in self._stamps:
            self._forget_if_changed(path)
        has_changed = self._has_changed
        self._has_changed = False
        return has_changed

    def _forget_if_changed(self, path: Path) -> None:
        stamp = stamp_of(path)
        if self._stamps.get(path, stamp) != stamp:
            self._models.pop(path, None)
            self._has_changed = True
        self._stamps[path] = stamp


FILES = Files()


class Library:
    """The models that one workbook's cells can name: its own, the shipped ones, and files.

    `sheet` holds the values of its sheet of embedded models, and `fingerprint` their first cell.
    """

    def __init__(
        self, full_name: str = "", fingerprint: object = None, sheet: embedded.Cells = ()
    ) -> None:
        self.full_name = full_name
        self.fingerprint = fingerprint
        self._sheet = sheet
        self._loaded: dict[str, Model] = {}  # under each spelling that a cell has used

    @cached_property
    def own(self) -> dict[str, bytes]:
        return embedded.decode(self._sheet)

    def model(self, name: str) -> Model:
        if name.lower().endswith(SUFFIX):
            return FILES.model(self._path(name))
        if name not in self._loaded:
            self._loaded[name] = self._load(name)
        return self._loaded[name]

    def _load(self, name: str) -> Model:
        """The workbook's own model wins over a shipped one of the same name."""
        known = self.own if find(name, self.own) else {**self.own, **shipped()}
        spelt = match(name, known, "model")
        if spelt != name:
            return self.model(spelt)
        return Model.from_bytes(self.own[name]) if name in self.own else shipped()[name]

    def _path(self, name: str) -> Path:
        # Windows would offer the user's credentials to whichever host a mailed workbook names.
        if _NETWORK.search(name):
            raise InputError(
                "A cell cannot name a model on the network. "
                "Map the share to a drive, or copy the file."
            )
        path = Path(self.full_name).parent / name
        if not path.is_absolute():
            raise InputError(
                f"This workbook has no local folder in which to find '{name}'. "
                "Give the file's full path."
            )
        return path
