import pytest

from tests.addin.excel import Excel
from xlmodels.addin import server
from xlmodels.addin.cells import library
from xlmodels.model.model import Model


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch):
    monkeypatch.setattr(server, "_libraries", {})
    library.FILES.__init__()


@pytest.fixture
def excel(monkeypatch, tmp_path):
    (tmp_path / "temp").mkdir()
    return Excel(monkeypatch, tmp_path / "temp")


@pytest.fixture
def loads(monkeypatch):
    """One entry for each time that a model is loaded."""
    seen, load = [], Model.from_bytes
    monkeypatch.setattr(Model, "from_bytes", lambda content: seen.append(content) or load(content))
    return seen
