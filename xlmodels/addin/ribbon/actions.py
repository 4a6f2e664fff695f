"""What the ribbon's buttons do. Each runs a job, and returns what to tell the user."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from xlmodels.addin.buttons import Button
from xlmodels.addin.install import doctor
from xlmodels.addin.ribbon.host import LiveHost
from xlmodels.addin.ribbon.selection import Selection
from xlmodels.data.readers.workbooks import SETUP_SHEET
from xlmodels.errors import InputError
from xlmodels.examples.published import shipped
from xlmodels.jobs import demo, exporting, predicting, starting, training
from xlmodels.model.model import Model
from xlmodels.names import match
from xlmodels.progress import Progress
from xlmodels.sheets.style import put
from xlmodels.sheets.titles import StudySheet
from xlmodels.workbook import embedded
from xlmodels.workbook.host import Change
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.draft import Draft

PREDICTIONS = "Predictions"
PREDICTIONS_HEADER_ROW = 4
PREDICTIONS_WIDTH = 13  # characters


def press(control: str, host: LiveHost, progress: Progress) -> str:
    """Do what the ribbon's `control` stands for."""
    button, choice = Button.of(control)
    return ACTIONS[button](Press(host, progress, choice))


@dataclass(frozen=True)
class Press:
    """One press of a button. `choice` is the entry that was chosen, if the button is a menu."""

    host: LiveHost
    progress: Progress
    choice: str

    def set_up(self) -> str:
        selection = Selection.of(self.host)
        source, table = selection.table(self.host.snapshot())
        clicked = [column for column in table.columns.values() if column.letter == selection.column]
        if not clicked or not clicked[0].is_number:
            raise InputError(
                "Click a cell in the column of test results that is to be predicted. "
                "It must hold numbers."
            )
        target = clicked[0].name
        name = training.set_up(self.host, source, target)
        self.host.ask("show", SETUP_SHEET)
        return (
            f"The study '{name}' will predict '{target}' from {table.source}. "
            "Check its settings, then press Train."
        )

    def train(self) -> str:
        studies = training.train(self.host, progress=self.progress)
        reported = [study.settings.name for study in studies if study.tables]
        if reported:
            self.host.ask("show", StudySheet.REPORT.of(reported[0]))
        return "\n\n".join(
            " ".join([f"{study.settings.name}:", *study.verdict, *study.cautions])
            for study in studies
        )

    def predict(self) -> str:
        selection = Selection.of(self.host)
        name, model = self._chosen_model()
        snapshot = self.host.snapshot()
        _, table = selection.table(snapshot, model.inputs)
        columns = predicting.score_rows(model, table, selection.rows)

        title = _unused_title(PREDICTIONS, snapshot.book)
        heading = f"{model.target} from the model '{name}'"
        note = f"For {table.source}, with 95% intervals. These values do not follow later changes."
        self.host.put(Change(_sheet_of_values(title, heading, note, columns)))
        self.host.ask("show", title)
        return ""

    def export(self) -> str:
        name, model = self._chosen_model()
        path = self._new_folder / "formulas.xlsx"
        exporting.export(model, path, name=name)
        return self._open(path)

    def new(self) -> str:
        path = self._new_folder / f"{self.choice}.xlsx"
        starting.new(self.choice, path)
        return self._open(path)

    def demo(self) -> str:
        path, _ = demo.run(self._new_folder, self.progress)
        return self._open(path)

    def check(self) -> str:
        return "\n\n".join(text if is_good else f"Problem: {text}" for is_good, text in doctor())

    def _chosen_model(self) -> tuple[str, Model]:
        """The model of the workbook's one study, or else the user's choice, shipped ones too."""
        own = embedded.decode(self.host.snapshot().model_cells)
        name = embedded.only_study(own) or self._ask_for_model(list({**own, **shipped()}))
        return name, Model.from_bytes(own[name]) if name in own else shipped()[name]

    def _ask_for_model(self, names: list[str]) -> str:
        menu = {str(number): name for number, name in enumerate(names, 1)}
        lines = [f"{number}  {name}" for number, name in menu.items()]
        answer = self.host.ask("ask", "\n".join(["Which model? Type its number.", "", *lines]))
        if not answer.strip():
            raise InputError("No model was chosen, so nothing was done.")
        return menu.get(answer.strip()) or match(answer, names, "model")

    @property
    def _new_folder(self) -> Path:
        """Where XlmPress looks for a workbook to open."""
        return self.host.folder / "new"

    def _open(self, path: Path) -> str:
        """The workbook opens unsaved, so that no file of the user's is ever replaced."""
        self.host.ask("open", path.name)
        return ""


ACTIONS: dict[Button, Callable[[Press], str]] = {
    Button.SETUP: Press.set_up,
    Button.TRAIN: Press.train,
    Button.PREDICT: Press.predict,
    Button.EXPORT: Press.export,
    Button.NEW: Press.new,
    Button.DEMO: Press.demo,
    Button.CHECK: Press.check,
}


def _sheet_of_values(title: str, heading: str, note: str, columns: list[tuple[str, Any]]) -> Book:
    draft = Draft()
    sheet = draft.book.create_sheet(title)
    put(sheet, 1, 1, heading, "heading")
    put(sheet, 2, 1, note, "note")
    for column, (header, values) in enumerate(columns, 1):
        cell = put(sheet, PREDICTIONS_HEADER_ROW, column, header, "header")
        sheet.column_dimensions[cell.column_letter].width = PREDICTIONS_WIDTH
        for row, value in enumerate(values, PREDICTIONS_HEADER_ROW + 1):
            put(sheet, row, column, value, "body")
    return Book(draft.to_bytes())


def _unused_title(title: str, book: Book) -> str:
    numbered = (title if number == 1 else f"{title} {number}" for number in count(1))
    return next(each for each in numbered if each.lower() not in book.sheets)
