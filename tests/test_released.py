"""What a release stored must open in every later one.

released/1 is format version 1, from simulated beams.
"""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import xlmodels
from tests.stored import read_studies, sheet_names
from xlmodels.jobs import training
from xlmodels.model.file.migrations import VERSION
from xlmodels.study.settings import Settings
from xlmodels.workbook.file_host import FileHost

FOLDER = Path(__file__).parent / "released" / "1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_gives_the_same_results(name):
    model, expected = xlmodels.load(FOLDER / name), EXPECTED[name]
    np.testing.assert_allclose(model.predict(expected["rows"]), expected["predict"], rtol=1e-9)
    np.testing.assert_allclose(model.interval(expected["rows"]), expected["interval"], rtol=1e-9)
    assert model.check(expected["rows"]) == expected["check"]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_is_saved_again_in_the_present_format_and_loses_nothing(name, tmp_path):
    model, rows = xlmodels.load(FOLDER / name), EXPECTED[name]["rows"]
    model.save(tmp_path / "again.xlmodel")
    with zipfile.ZipFile(tmp_path / "again.xlmodel") as archive:
        assert json.loads(archive.read("model.json"))["version"] == VERSION
    again = xlmodels.load(tmp_path / "again.xlmodel")
    np.testing.assert_array_equal(again.interval(rows), model.interval(rows))
    assert again.provenance == model.provenance


def test_a_stored_workbook_keeps_its_study_and_can_be_retrained(tmp_path):
    path = Path(shutil.copy(FOLDER / "simulated.xlsx", tmp_path))
    sheets = sheet_names(path)
    listed = Settings(
        "beam",
        "Simulated",
        "M (kN·m)",
        group="Author",
        models=("blend", "equation"),
        level=0.9,
        seed=3,
    )
    assert read_studies(path) == [listed]
    training.train(FileHost(path), {"models": ("m5p", "equation")})
    assert set(sheet_names(path)) >= set(sheets)
    assert xlmodels.load(path, "beam").learner != "blend"
