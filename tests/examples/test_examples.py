import numpy as np
import openpyxl
import pytest

import xlmodels
from tests.stored import read_studies, sheet_names
from tests.workbook.support import assert_sound, edit, values
from xlmodels.data.table import read
from xlmodels.errors import InputError
from xlmodels.examples.demo import write_demo
from xlmodels.examples.published import shipped
from xlmodels.examples.templates import TEMPLATES, template_bytes
from xlmodels.jobs import training
from xlmodels.sheets.titles import StudySheet
from xlmodels.study.settings import Settings
from xlmodels.workbook.file_host import FileHost

QUICK = {"recipe": "standard", "models": ("linear",)}


def new(name, folder):
    path = folder / f"{name}.xlsx"
    path.write_bytes(template_bytes(name))
    return path


def simulated_input(column, share, row):
    if column.choices:
        return column.choices[row % len(column.choices)]
    _, most = column.limits or (0, 1)
    return share * most


def simulate(template, book):
    """40 simulated rows. The first is left out, and each further target lacks five more."""
    random = np.random.default_rng(0)
    for row in range(40):
        shares = random.uniform(0.1, 0.4, len(template.inputs))
        inputs = [
            simulated_input(column, share, row)
            for column, share in zip(template.inputs, shares, strict=True)
        ]
        results = 100 * shares[:3].sum() + random.normal(0, 3, len(template.targets))
        targets = [result if row < 40 - 5 * place else None for place, result in enumerate(results)]
        reference = None
        leave_out = "yes" if row == 0 else None
        book["Data"].append([*inputs, *targets, reference, leave_out])


def test_the_demo_holds_yehs_tests_with_units_and_credit(tmp_path):
    path = tmp_path / "concrete.xlsx"
    write_demo(path)
    assert_sound(path)
    [settings] = read_studies(path)
    table = read(path)
    assert table.frame.shape == (1030, 9)
    assert len(table.units) == 9
    assert not table.problems
    assert table.frame[settings.target].mean() == pytest.approx(35.818, abs=1e-3)
    assert "I-Cheng Yeh" in str(values(path, "Data")[1])


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_is_empty(name, tmp_path):
    path = new(name, tmp_path)
    assert_sound(path)
    assert len(values(path, "Data")) == 1
    with pytest.raises(InputError):
        training.train(FileHost(path))


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_trains_once_it_is_filled(name, tmp_path):
    template = TEMPLATES[name]
    path = new(name, tmp_path)
    edit(path, lambda book: simulate(template, book))
    studies = read_studies(path)
    assert [study.name for study in studies] == list(template.targets)

    last = studies[-1].name
    [trained] = training.train(FileHost(path), {"name": last, **QUICK})
    assert_sound(path)
    assert trained.model.inputs == [column.header for column in template.inputs]
    assert len(trained.tables["rows"]) == 39 - 5 * (len(studies) - 1)
    made = {sheet for sheet in sheet_names(path) if sheet.startswith(f"{last} ")}
    assert made
    assert made <= {sheet.of(last) for sheet in StudySheet}


def test_the_published_equation_gives_the_papers_numbers():
    model = shipped()["rac-splitting-tensile"]
    rows = [[2, 400, 600, 65, 45, 50], [1.95, 416.01, 386.67, 66.67, 47.31, 48.97]]
    assert model.predict(rows) == pytest.approx([50.16, 68.74], abs=0.005)
    assert model.interval(rows)[0] == pytest.approx([50.16 + 1.56 - 12.10, 50.16 + 1.56 + 12.10])
    fractions_for_percent = [2, 400, 600, 0.65, 0.45, 50]
    assert np.isnan(model.predict(fractions_for_percent)).all()


def test_the_templates_worked_example_is_stored_with_a_calculator(tmp_path):
    path = new("rac-fire", tmp_path)
    training.train(FileHost(path), {"name": "paper", "sheet": "Published"})
    assert xlmodels.load(path).to_bytes() == shipped()["rac-splitting-tensile"].to_bytes()
    assert read_studies(path)[-1] == Settings("paper", "Published")
    assert "paper Calculator" in openpyxl.load_workbook(path).sheetnames
    assert "unsafe or incomplete" in str(values(path, "Notes"))


def test_a_template_trains_the_results_that_it_has_by_reference(tmp_path):
    def fill_with_flexural_results_of_eight_papers(book):
        simulate(TEMPLATES["rac-fire"], book)
        headers, *rows = book["Data"].iter_rows()
        for place, row in enumerate(rows):
            cells = {header.value: cell for header, cell in zip(headers, row, strict=True)}
            for header in ("Compressive (%)", "Splitting tensile (%)", "Elastic modulus (%)"):
                cells[header].value = None
            cells["Reference"].value = f"Paper {place // 5}"

    path = new("rac-fire", tmp_path)
    edit(path, fill_with_flexural_results_of_eight_papers)
    trained = training.train(FileHost(path), QUICK, jobs=1)
    assert [bool(study.model) for study in trained] == [False, True, False, False]
    assert "studies" in trained[1].verdict[0]
