"""Putting a study into its workbook, touching only what is ours."""

from itertools import chain, count

from xlmodels.data.readers.workbooks import blaming, read_cells
from xlmodels.errors import InputError
from xlmodels.model.model import Model
from xlmodels.sheets.report.contents import TABLES
from xlmodels.study.settings import Settings
from xlmodels.workbook import embedded
from xlmodels.workbook.host import Host
from xlmodels.workbook.naming import BESIDE, LONGEST, check_study_name
from xlmodels.workbook.naming import study_name as study_name
from xlmodels.workbook.setup import writing as setup
from xlmodels.workbook.setup.reading import Listed
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.draft import Draft
from xlmodels.xlsx.graft import copy_sheets
from xlmodels.xlsx.naming import defined_name
from xlmodels.xlsx.record import Owner

# What a study may add, for the check before training. `store` checks what it really adds.
SHEETS = (
    "Report", "Rows", "Details", "Correlation", "Calculator", "What-if", "Curves", "Rules", "Equation", "Parameters",
)  # fmt: skip
NAMES = (
    "", "lower", "upper", "check", "characteristic", "rule", "equation", "verdict", "cautions", "methods", "rows", "r2",
    "rmse", "mae", "mape", *TABLES,
)  # fmt: skip


def name_for(host: Host, sheet: str | None, target: str) -> str:
    """The name for a study that was given none: its target's, numbered if a listed study of other data has that."""
    listed = Listed.of(host.path)
    taken = listed.other_names(sheet, target) if listed else set()
    stem = study_name(target)
    names = chain(
        [stem], (f"{stem[: LONGEST - len(f'_{number}')]}_{number}" for number in count(2))
    )
    return next(name for name in names if name.lower() not in taken)


def check(host: Host, name: str) -> None:
    """Raise InputError if the study `name` could not be stored without harm."""
    check_study_name(name)
    sheets, names = (
        [f"{name} {suffix}" for suffix in SHEETS],
        [defined_name(name, suffix) for suffix in NAMES],
    )
    _require_free(Book.open(host.path), host, name, sheets, names)


def store(
    host: Host, name: str, draft: Draft, models: dict[str, Model], settings: Settings | None
) -> None:
    """Replace the study's sheets, names and models at one stroke, and list its `settings` in the setup sheet."""
    book, owner = Book.open(host.path), Owner(name)
    sheets, names = draft.book.sheetnames, list(draft.book.defined_names)
    _require_free(book, host, name, sheets, names)
    files = {key: model.to_bytes() for key, model in models.items()}
    embedded.add_models(draft, files, embedded.read_grid(host.path), drop=[name + BESIDE])
    package = Book(draft.to_bytes())
    owner.claim(package, sheets, names)
    with blaming(host.path):
        if settings and (listing := setup.listing(host.path, settings)):
            copy_sheets(package, listing, [setup.SHEET])
        drop = [sheet for sheet in owner.sheets(book) if sheet.lower() not in package.sheets]
        drop_names = [old for old in owner.names(book) if old.lower() not in package.names()]
    host.put(package.to_bytes(), drop, drop_names)


def record(host: Host, settings: Settings) -> None:
    """List a study in the setup sheet, without training it."""
    check_study_name(settings.name)
    if package := setup.listing(host.path, settings):
        host.put(package.to_bytes())


def _require_free(book: Book, host: Host, study: str, sheets: list[str], names: list[str]) -> None:
    owner = Owner(study)
    with blaming(host.path):
        taken_sheets = book.sheets.keys() - {sheet.lower() for sheet in owner.sheets(book)}
        taken_names = book.names().keys() - {name.lower() for name in owner.names(book)}
        taken_names |= {table.get("displayName").lower() for _, table in book.tables()}
    for kind, wanted, taken in (
        ("sheet", sheets, taken_sheets),
        ("defined name or table", names, taken_names),
    ):
        if clashes := [item for item in wanted if item.lower() in taken]:
            raise InputError(
                f"The workbook has a {kind} '{clashes[0]}' that the study '{study}' did not make, and would overwrite."
                " Rename it, or give the study another name."
            )
    Listed.of(host.path)  # refuses a sheet of the setup sheet's name that is not one
    if embedded.SHEET in book.sheets and not embedded.is_ours(
        read_cells(host.path, embedded.SHEET)
    ):
        raise InputError(
            f"The workbook has a sheet '{embedded.SHEET}' of your own. Rename it: models are kept there."
        )
