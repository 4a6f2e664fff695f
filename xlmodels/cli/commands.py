"""The command line: a thin door onto `jobs`. Imports wait until a command runs, so that `--help` is instant."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from xlmodels import __version__
from xlmodels.cli import console
from xlmodels.errors import InputError

_PLAIN: dict[str, Any] = {
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
}
app = typer.Typer(add_completion=False, **_PLAIN)
addin = typer.Typer(help="Install, check or build the Excel add-in.", **_PLAIN)
app.add_typer(addin, name="addin")

File = Annotated[Path, Argument(help="A workbook or a delimited text file.")]
ModelFile = Annotated[Path, Argument(help="A model file, or a workbook that holds a model.")]
ModelName = Annotated[str | None, Option(help="Which model, if the workbook holds several.")]
Sheet = Annotated[
    str | None,
    Option(help="A sheet, Excel table, defined name or range. Default: the likeliest sheet."),
]
Column = str | None
Columns = list[str] | None


@app.callback(invoke_without_command=True)
def root(version: Annotated[bool, Option("--version", help="Show the version.")] = False) -> None:
    """Train validated regression models from a sheet of test results, and serve them as Excel formulas."""
    if version:
        print(f"xlmodels {__version__}")
        raise typer.Exit


@app.command()
def demo(
    folder: Annotated[Path, Argument(help="Where to put the workbook.")] = Path("xlmodels-demo"),
) -> None:
    """Train on 1,030 real concrete tests, and write a workbook to explore."""
    from xlmodels import jobs

    with console.progress() as progress:
        path, trained = jobs.demo(folder, progress)
    console.show_study(trained)
    print(f"Written to {path}")


@app.command()
def inspect(
    file: File,
    sheet: Sheet = None,
    target: Annotated[
        Column, Option(metavar="COL", help="Also show how this column would be trained.")
    ] = None,
) -> None:
    """Show what was read, and the data audit."""
    from xlmodels import jobs

    for title, table in jobs.inspect(file, sheet, target).items():
        console.show_table(title, table)


@app.command()
def train(
    files: Annotated[
        list[Path], Argument(help="Workbooks, delimited text files, or folders of them.")
    ],
    sheet: Sheet = None,
    target: Annotated[
        Column, Option(metavar="COL", help="The result to predict. Default: run the setup sheet.")
    ] = None,
    inputs: Annotated[
        Columns, Option("--input", metavar="COL", help="An input. Default: all safe columns.")
    ] = None,
    exclude: Annotated[Columns, Option(metavar="COL", help="A column that is no input.")] = None,
    category: Annotated[
        Columns, Option(metavar="COL", help="A number column that holds codes.")
    ] = None,
    group: Annotated[
        Column, Option(metavar="COL", help="The source study of each row, or 'none'.")
    ] = None,
    skip: Annotated[
        Column, Option(metavar="COL", help="A column that marks rows to leave out.")
    ] = None,
    baseline: Annotated[
        Column, Option(metavar="COL", help="A design code's prediction, to score and correct.")
    ] = None,
    increasing: Annotated[
        Columns, Option(metavar="COL", help="An input that must not lower the result.")
    ] = None,
    decreasing: Annotated[
        Columns, Option(metavar="COL", help="An input that must not raise the result.")
    ] = None,
    name: Annotated[str | None, Option(help="The study's name. Default: after the target.")] = None,
    recipe: Annotated[
        str | None, Option(help="standard (the default), hybrid or ensemble.")
    ] = None,
    model: Annotated[
        list[str] | None, Option(help="A model to try, in place of the recipe's.")
    ] = None,
    analysis: Annotated[
        list[str] | None, Option(help="A further analysis, such as shap or sensitivity.")
    ] = None,
    draws: Annotated[
        int | None, Option(help="Random search draws per model; 0 for no tuning.")
    ] = None,
    smoter: Annotated[
        bool | None, Option(help="Balance the training folds. Default: in hybrid only.")
    ] = None,
    gate: Annotated[
        float | None, Option(help="The R² at which hybrid keeps a linear model. Default: 0.9.")
    ] = None,
    level: Annotated[
        float | None, Option(help="Of the prediction interval. Default: 0.95.")
    ] = None,
    seed: Annotated[int | None, Option(help="Default: 0.")] = None,
    out: Annotated[
        Path | None, Option(metavar="BOOK", help="Write to this copy, not to the file itself.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="MODEL", help="Also save the model as a file.")
    ] = None,
    figures: Annotated[
        Path | None, Option(metavar="FOLDER", help="Also save the figures as SVG and PNG.")
    ] = None,
    workers: Annotated[int, Option("--jobs", help="How many cores to use; -1 for all.")] = -1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Train and validate models, and write the report, the Calculator and the models into the workbook.

    Options that name columns or models can be repeated.
    """
    from xlmodels.jobs import batch

    given = {
        "name": name, "sheet": sheet, "target": target, "inputs": inputs, "exclude": exclude, "categories": category,
        "group": group, "skip": skip, "baseline": baseline, "increasing": increasing, "decreasing": decreasing,
        "recipe": recipe, "models": model, "analyses": analysis, "draws": draws, "smoter": smoter, "gate": gate,
        "level": level, "seed": seed,
    }  # fmt: skip
    order = batch.Order(
        {field: value for field, value in given.items() if value is not None}, out, save, figures
    )
    with console.progress() as progress:
        reports = batch.train_all(files, order, workers, scheduler, progress)
    (console.show_json if as_json else console.show_reports)(reports)
    if errors := [report.error for report in reports if report.error]:
        raise typer.Exit(2 if all(isinstance(error, InputError) for error in errors) else 1)


@app.command()
def predict(
    model: ModelFile,
    file: File,
    sheet: Sheet = None,
    out: Annotated[Path | None, Option(help="An .xlsx or .csv file. Default: print CSV.")] = None,
    name: ModelName = None,
    level: Annotated[float, Option(help="Of the prediction interval.")] = 0.95,
) -> None:
    """Add Prediction, Lower, Upper and Check to the rows of a file."""
    from tempfile import TemporaryDirectory

    from xlmodels import jobs

    with TemporaryDirectory() as scratch:
        written = out or Path(scratch, "predictions.csv")
        columns = jobs.predict(jobs.load(model, name), file, written, sheet, level)
        if not out:
            print(written.read_text(encoding="utf-8-sig"), end="")
    console.show_scores(columns, out)


@app.command()
def export(
    model: ModelFile,
    out: Annotated[Path, Option(metavar="BOOK", help="The new .xlsx.")],
    rows: Annotated[
        Path | None, Option(metavar="FILE", help="Rows to put in the Calculator.")
    ] = None,
    name: ModelName = None,
) -> None:
    """Write a workbook of native formulas, which needs nothing installed."""
    from xlmodels import jobs

    name, loaded = jobs.load_named(model, name)
    jobs.export(loaded, out, rows, name)
    print(f"Written to {out}")


@app.command()
def new(
    template: Annotated[str, Argument(help="blank, rac-fire or aluminium-beam.")],
    book: Annotated[Path, Argument(help="The new .xlsx.")],
) -> None:
    """Start a workbook from a template."""
    from xlmodels import jobs

    jobs.new(template, book)
    print(f"Written to {book}")


@addin.command()
def install() -> None:
    """Install the add-in for this user."""
    from xlmodels.addin import install

    print(*install.install(), sep="\n")


@addin.command()
def uninstall() -> None:
    """Remove the add-in."""
    from xlmodels.addin import install

    print(*install.uninstall(), sep="\n")


@addin.command()
def doctor() -> None:
    """Check the installation."""
    from xlmodels.addin import install

    findings = install.doctor()
    for good, text in findings:
        print("ok     " if good else "FAULT  ", text, sep="")
    raise typer.Exit(0 if all(good for good, _ in findings) else 1)


@addin.command()
def build(out: Annotated[Path, Option(metavar="FILE", help="The .xlam to write.")]) -> None:
    """Build the add-in file without installing it."""
    from xlmodels.addin.build import xlam as build

    build.build(out)
    print(f"Written to {out}")


def main() -> None:
    """Exit status: 0 done, 2 the input is at fault, 1 anything else."""
    console.prepare()
    try:
        app(prog_name="xlmodels")
    except InputError as error:
        console.complain(error)
        raise SystemExit(2) from None
