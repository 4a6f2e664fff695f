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
    (path := folder / f"{name}.xlsx").write_bytes(template_bytes(name))
    return path


def simulate(template, book):
    """40 simulated rows. The first is left out, and each further target lacks five more."""
    random = np.random.default_rng(0)
    for row in range(40):
        shares = random.uniform(0.1, 0.4, len(template.inputs))
        inputs = [
            column.choices[row % 3] if column.choices else share * (column.limits or (0, 1))[1]
            for column, share in zip(template.inputs, shares, strict=True)
        ]
        results = 100 * shares[:3].sum() + random.normal(0, 3, len(template.targets))
        targets = [result if row < 40 - 5 * place else None for place, result in enumerate(results)]
        book["Data"].append([*inputs, *targets, None, None if row else "yes"])


def test_the_demo_holds_yehs_tests_with_units_and_credit(tmp_path):
    write_demo(path := tmp_path / "concrete.xlsx")
    [settings] = read_studies(path)
    assert_sound(path)
    table = read(path)
    assert table.frame.shape == (1030, 9) and len(table.units) == 9 and not table.problems
    assert table.frame[settings.target].mean() == pytest.approx(35.818, abs=1e-3)
    assert "I-Cheng Yeh" in str(values(path, "Data")[1])


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_is_empty_and_trains_once_it_is_filled(name, tmp_path):
    template, path = TEMPLATES[name], new(name, tmp_path)
    assert_sound(path)
    assert len(values(path, "Data")) == 1
    with pytest.raises(InputError):
        training.train(FileHost(path))
    edit(path, lambda book: simulate(template, book))
    studies = read_studies(path)
    assert [study.name for study in studies] == list(template.targets)
    last = studies[-1].name
    [trained] = training.train(FileHost(path), {"name": last, **QUICK})
    assert_sound(path)
    assert trained.model.inputs == [column.header for column in template.inputs]
    assert len(trained.tables["rows"]) == 39 - 5 * (len(studies) - 1)
    made = {sheet for sheet in sheet_names(path) if sheet.startswith(f"{last} ")}
    assert made and made <= {sheet.of(last) for sheet in StudySheet}


def test_the_published_equation_gives_the_papers_numbers():
    model = shipped()["rac-splitting-tensile"]
    rows = [[2, 400, 600, 65, 45, 50], [1.95, 416.01, 386.67, 66.67, 47.31, 48.97]]
    assert model.predict(rows) == pytest.approx([50.16, 68.74], abs=0.005)
    assert model.interval(rows)[0] == pytest.approx([50.16 + 1.56 - 12.10, 50.16 + 1.56 + 12.10])
    assert np.isnan(model.predict([2, 400, 600, 0.65, 0.45, 50])).all()


def test_the_templates_worked_example_is_stored_with_a_calculator(tmp_path):
    path = new("rac-fire", tmp_path)
    training.train(FileHost(path), {"name": "paper", "sheet": "Published"})
    assert xlmodels.load(path).to_bytes() == shipped()["rac-splitting-tensile"].to_bytes()
    assert read_studies(path)[-1] == Settings("paper", "Published")
    assert "paper Calculator" in openpyxl.load_workbook(path).sheetnames
    assert "unsafe or incomplete" in str(values(path, "Notes"))


def test_a_template_trains_the_results_that_it_has_by_reference(tmp_path):
    def fill(book):
        simulate(TEMPLATES["rac-fire"], book)
        for at, row in enumerate(book["Data"].iter_rows(min_row=2)):
            for result in (6, 8, 9):
                row[result].value = None
            row[10].value = f"Paper {at // 5}"

    edit(path := new("rac-fire", tmp_path), fill)
    trained = training.train(FileHost(path), QUICK, jobs=1)
    assert [bool(each.model) for each in trained] == [False, True, False, False]
    assert "studies" in trained[1].verdict[0]
