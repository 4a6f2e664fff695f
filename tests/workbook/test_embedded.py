import random
import subprocess
import sys

import pytest

from tests.stored import read_models, store
from tests.workbook.support import MODEL, edit, study, train, values, workbook
from xlmodels.errors import InputError
from xlmodels.workbook import embedded
from xlmodels.workbook.file_host import FileHost


def test_large_models_come_back_from_cells_that_excel_can_hold():
    models = {"big": random.Random(0).randbytes(100_000), "12": b"\xfb\xef"}
    rows = embedded.encode(models)
    assert embedded.decode(rows) == models
    assert all(len(cell) < 8192 and cell[0].isalpha() for row in rows for cell in row[1:] if cell)


def test_the_fingerprint_follows_every_model():
    first = embedded.encode({"a": b"1", "b": b"2"})
    second = embedded.encode({"b": b"3"}, first)
    assert embedded.decode(second) == {"a": b"1", "b": b"3"}
    assert first[0][0] != second[0][0] and len(second[0][0]) < 20


@pytest.mark.parametrize(
    "spoil", [lambda rows: rows[:-1], lambda rows: [*rows[:-1], (*rows[-1][:2], "mé")]]
)
def test_damage_is_noticed(spoil):
    with pytest.raises(InputError, match=r"'a'.*damaged"):
        embedded.decode(spoil(embedded.encode({"a": random.Random(0).randbytes(20_000)})))


def test_retraining_mends_a_damaged_model_and_drops_an_equation_no_longer_kept(tmp_path):
    path = workbook(tmp_path / "book.xlsx")
    assert read_models(path) == {}
    store(FileHost(path), "beam", study(), {"beam": MODEL, "beam_equation": MODEL}, None)
    edit(path, lambda book: book[embedded.SHEET].cell(2, 3, "typed over"))
    assert read_models(train(path)) == {"beam": MODEL.to_bytes()}
    assert embedded.decode(values(path, embedded.SHEET)) == read_models(path)


def test_finding_a_model_imports_nothing_heavy(tmp_path):
    program = (
        "import sys; import xlmodels; from xlmodels.examples import published;"
        "assert xlmodels.load(sys.argv[1]) and published.shipped();"
        "assert not {'pandas', 'openpyxl', 'scipy', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", program, train(workbook(tmp_path / "book.xlsx"))], check=True
    )
