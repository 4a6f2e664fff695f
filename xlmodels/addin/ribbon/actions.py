"""The ribbon's buttons. Each does its job on the live workbook, and returns what to tell the user."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from xlmodels import jobs
from xlmodels.addin.live import LiveHost
from xlmodels.addin.ribbon.selection import Selection
from xlmodels.data.readers.workbooks import sheet_names
from xlmodels.errors import InputError
from xlmodels.examples.published import shipped
from xlmodels.examples.templates import TEMPLATES
from xlmodels.model.model import Model
from xlmodels.names import match
from xlmodels.sheets.style import put
from xlmodels.study.settings import Settings
from xlmodels.workbook import update
from xlmodels.workbook.embedded import read_models
from xlmodels.workbook.naming import BESIDE
from xlmodels.workbook.setup import writing as setup
from xlmodels.xlsx.draft import Draft

Progress = Callable[[int, int, str], None]


@dataclass(frozen=True)
class Button:
    """`image` is one of Office's own. With `choices` it is a menu, and the action is given the one chosen too."""

    group: str
    label: str
    image: str
    action: Callable[..., str]
    choices: tuple[str, ...] = ()

    @property
    def tip(self) -> str:
        return " ".join((self.action.__doc__ or "").split())


def press(control: str, host: LiveHost, progress: Progress) -> str:
    """`control` is a key of BUTTONS, followed for a menu's entry by _ and its place."""
    key, _, place = control.partition("_")
    button = BUTTONS[key]
    return button.action(host, progress, *([button.choices[int(place)]] if place else []))


def set_up(host: LiveHost, progress: Progress) -> str:
    """List a study of the selected table. First click a cell in the column that is to be predicted."""
    selection = Selection.of(host)
    source, table = selection.table(host.path)
    targets = [column for column in table.columns.values() if column.letter == selection.column]
    if not targets or not targets[0].is_number:
        raise InputError(
            "Click a cell in the column of test results that is to be predicted. It must hold numbers."
        )
    target = targets[0].name
    name = update.name_for(host, source, target)
    if name.lower() not in (study.name.lower() for study in setup.read_studies(host.path)):
        update.check(host, name)
        update.record(host, Settings(name=name, sheet=source, target=target))
    host.ask("show", setup.SHEET)
    return f"The study '{name}' will predict '{target}' from {table.source}. Check its settings, then press Train."


def train(host: LiveHost, progress: Progress) -> str:
    """Train every study on the xlmodels sheet, from the cells as they are now."""
    studies = jobs.train(host, progress=progress)
    if reported := [study.settings.name for study in studies if study.tables]:
        host.ask("show", f"{reported[0]} Report")
    return "\n\n".join(
        " ".join([f"{study.settings.name}:", *study.verdict, *study.cautions]) for study in studies
    )


def predict(host: LiveHost, progress: Progress) -> str:
    """Predict for the selected rows of a table. The results go on a new sheet."""
    selection = Selection.of(host)
    name, model = _chosen_model(host)
    _, table = selection.table(host.path, model.inputs)
    picked = [at for at, row in enumerate(table.rows.tolist()) if row in selection.rows]
    if not picked:
        raise InputError(f"Select cells in the rows to predict for. The table is {table.source}.")
    cells = model.bind(table).take(picked)
    columns = [
        ("Row", table.rows[picked].tolist()),
        *zip(model.inputs, cells.cells, strict=True),
        *jobs.score(model, cells).items(),
    ]

    draft = Draft()
    sheet = draft.book.create_sheet(_unused("Predictions", host.path))
    put(sheet, 1, 1, f"{model.target} from the model '{name}'", "heading")
    put(
        sheet,
        2,
        1,
        f"For {table.source}, with 95% intervals. These values do not follow later changes.",
        "note",
    )
    for place, (header, values) in enumerate(columns, 1):
        sheet.column_dimensions[put(sheet, 4, place, header, "header").column_letter].width = 13
        for row, value in enumerate(values, 5):
            put(sheet, row, place, value, "body")
    host.put(draft.to_bytes())
    host.ask("show", sheet.title)
    return ""


def export(host: LiveHost, progress: Progress) -> str:
    """Open a new workbook with a model as native formulas, which need nothing installed."""
    name, model = _chosen_model(host)
    return _open(host, lambda folder: jobs.export(model, folder / "formulas.xlsx", name=name))


def new(host: LiveHost, progress: Progress, template: str) -> str:
    """Open a new workbook from a template, ready for your tests."""
    return _open(host, lambda folder: jobs.new(template, folder / f"{template}.xlsx"))


def demo(host: LiveHost, progress: Progress) -> str:
    """Train the concrete example, and open it as a new workbook."""
    return _open(host, lambda folder: jobs.demo(folder, progress))


def check(host: LiveHost, progress: Progress) -> str:
    """Check Python, xlwings and the add-in's files."""
    from xlmodels.addin.install import (
        doctor,  # it builds the add-in, whose ribbon lists these buttons
    )

    return "\n\n".join(text if ok else f"Problem: {text}" for ok, text in doctor())


BUTTONS = {
    "setup": Button("Study", "Set up a study", "TableInsert", set_up),
    "train": Button("Study", "Train", "MacroPlay", train),
    "predict": Button("Use", "Predict", "CalculateNow", predict),
    "export": Button("Use", "Export formulas", "FunctionWizard", export),
    "new": Button("Start", "New from template", "FileNew", new, tuple(TEMPLATES)),
    "demo": Button("Start", "Open the demo", "FileOpen", demo),
    "check": Button("Start", "Check installation", "Help", check),
}


def _chosen_model(host: LiveHost) -> tuple[str, Model]:
    """The model of the workbook's one study, or else the user's choice among its own and the shipped ones."""
    own = read_models(host.path)
    names = list({**own, **shipped()})
    if len({name.removesuffix(BESIDE) for name in own}) == 1:
        name = min(own, key=len)
    else:
        menu = {str(number): name for number, name in enumerate(names, 1)}
        answer = host.ask(
            "ask", "\n".join(["Which model? Type its number.", "", *map("  ".join, menu.items())])
        )
        if not answer.strip():
            raise InputError("No model was chosen, so nothing was done.")
        name = menu.get(answer.strip()) or match(answer, names, "model")
    return name, Model.from_bytes(own[name]) if name in own else shipped()[name]


def _open(host: LiveHost, write: Callable[[Path], object]) -> str:
    """The workbook opens unsaved, so that no file of the user's is ever replaced."""
    folder = host.folder / "new"
    write(folder)
    host.ask("open", next(folder.glob("*.xlsx")).name)
    return ""


def _unused(title: str, path: Path) -> str:
    taken = {name.lower() for name in sheet_names(path)}
    titles = (title if number == 1 else f"{title} {number}" for number in count(1))
    return next(title for title in titles if title.lower() not in taken)
