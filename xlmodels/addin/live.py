"""The workbook that is open in Excel. All that touches it is in XlmPress.cls and XlmImport.cls; this asks them."""

import shutil
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from xlmodels.errors import InputError
from xlmodels.workbook.naming import SUFFIXES
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.references import references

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
            raise InputError(
                "No sheet can be added to this workbook. Choose Review > Protect Workbook to unlock it."
            )

    def put(
        self, package: bytes, drop: Collection[str] = (), drop_names: Collection[str] = ()
    ) -> None:
        self.check()
        book = Book(package)
        orders = {"keep": list(_lift_outside_formulas(book)), "sheet": drop, "name": drop_names}
        Path(self.ask("package")).write_bytes(book.to_bytes())
        self._snapshot = None
        self.ask(
            "put", "\n".join(f"{kind}:{item}" for kind, items in orders.items() for item in items)
        )


def _lift_outside_formulas(book: Book) -> Iterator[str]:
    """Take out each formula that reads a sheet, table or workbook that the package lacks, and yield its address.

    Excel would turn it into a link, or refuse the package. It is one of the user's, and stands at the same address in
    their workbook, from where XlmImport puts it back.
    """

    def is_outside(text: str) -> bool:
        return any(
            sheet not in known or name.startswith("[") for sheet, _, name in references(text)
        )

    known = {"", *book.sheets}
    for title in book.sheets:
        shared = set()  # a filled-down formula has its text in the first cell alone
        for formula in list(book.xml(book.part(title)).iterfind("{*}sheetData/{*}row/{*}c/{*}f")):
            cell, text = formula.getparent(), formula.text or ""
            if formula.get("si", "") in shared or (
                ("!" in text or "[" in text) and is_outside(text)
            ):
                shared.add(formula.get("si"))
                cell.remove(formula)
                yield f"{title}!{formula.get('ref') if formula.get('t') == 'array' else cell.get('r')}"


def main(ticket: str) -> None:
    """What RunPython runs for every button."""
    import xlwings as xw

    # Book.caller() cannot find an add-in on a Mac, where there is one Excel anyway.
    run(xw.apps.active if sys.platform == "darwin" else xw.Book.caller().app, ticket)


def run(app: Any, ticket: str) -> None:
    """Carry out one press of a button in `app`, an xlwings App, and say how it went."""
    from xlmodels.addin.ribbon.actions import press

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
        message, mode = (
            f"This is a fault in xlmodels. Please report it.\n\n{traceback.format_exc(-4)}",
            "critical",
        )
    finally:
        shutil.rmtree(host.folder, ignore_errors=True)
        host.ask("end")
    if message:
        app.alert(message, "xlmodels", mode=mode)
