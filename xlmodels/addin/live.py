"""The workbook that is open in Excel. All that touches it is in XlmPress.cls and XlmImport.cls; this asks them."""

import shutil
import sys
import traceback
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from xlmodels.errors import InputError
from xlmodels.workbook.naming import SUFFIXES

Serve = Callable[[str, str], str]


class LiveHost:
    """The `Host` behind the ribbon. `serve(request, detail)` calls XlmServe, and `folder` is for temporary files."""

    def __init__(self, serve: Serve) -> None:
        self._serve = serve
        self._snapshot: Path | None = None
        self.folder = Path(self.ask("folder"))

    def ask(self, request: str, detail: str = "") -> str:
        answer = self._serve(request, detail)
        if not answer.startswith("+"):
            raise InputError(f"Excel could not finish: {answer[1:]}")
        return answer[1:]

    @property
    def path(self) -> Path:
        """A copy of the workbook as it is now, unsaved edits and all."""
        if self._snapshot is None:
            name = self.ask("name")
            if Path(name).suffix.lower() not in SUFFIXES:
                raise InputError(f"Save '{name}' as an Excel workbook (.xlsx or .xlsm) first.")
            self.ask("snapshot")
            self._snapshot = self.folder / name
        return self._snapshot

    def check(self) -> None:
        if self.ask("locked"):
            raise InputError("No sheet can be added to this workbook. Choose Review > Protect Workbook to unlock it.")

    def put(self, package: bytes, drop: Collection[str] = (), drop_names: Collection[str] = ()) -> None:
        self.check()
        Path(self.ask("package")).write_bytes(package)
        self._snapshot = None
        self.ask("put", "\n".join([*(f"sheet:{name}" for name in drop), *(f"name:{name}" for name in drop_names)]))


def main(ticket: str) -> None:
    """What RunPython runs for every button."""
    import xlwings as xw

    # Book.caller() cannot find an add-in on a Mac, where there is one Excel anyway.
    run(xw.apps.active if sys.platform == "darwin" else xw.Book.caller().app, ticket)


def run(app: Any, ticket: str) -> None:
    """Carry out one press of a button in `app`, an xlwings App, and say how it went."""
    from xlmodels.addin.actions import press

    def progress(done: int, total: int, text: str) -> None:
        app.status_bar = f"xlmodels: {text}" + (f" ({done} of {total})" if total > 1 else "")

    serve = app.macro("'xlmodels.xlam'!XlmServe")
    host = LiveHost(lambda request, detail: serve(ticket, request, detail))
    host.folder.mkdir(0o700)
    try:
        progress(0, 1, "Working")
        message, mode = press(host.ask("button"), host, progress), "info"
    except InputError as error:
        message, mode = str(error), "critical"
    except Exception:
        message, mode = f"This is a fault in xlmodels. Please report it.\n\n{traceback.format_exc(-4)}", "critical"
    finally:
        shutil.rmtree(host.folder, ignore_errors=True)
        host.ask("end")
    if message:
        app.alert(message, "xlmodels", mode=mode)
