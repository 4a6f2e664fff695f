import io
import json
import pickle
import subprocess
import sys
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xlmodels
from xlmodels import InputError, Model

ROWS = [[0.2, 0.7, "x"], [0.9, None, "y"]]


@pytest.fixture(scope="module")
def content():
    """The file of a model with a category and blanks."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"a": random.random(60), "b": random.random(60), "kind": random.choice(["x", "y"], 60)}
    )
    table["y"] = 5 + table.a + table.b**2 + random.normal(0, 0.05, 60)
    table.loc[::7, "b"] = np.nan
    return xlmodels.fit(table, "y", jobs=1).to_bytes()


def rewritten(content, change):
    """The model file after `change` has altered its JSON document."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        document = json.loads(old.read("model.json"))
        change(document)
        for name in old.namelist():
            new.writestr(name, json.dumps(document) if name == "model.json" else old.read(name))
    return buffer.getvalue()


def places(node):
    """Where each value in a JSON document is: its dict or list, and its key there."""
    if not isinstance(node, dict | list):
        return
    keys = node if isinstance(node, dict) else range(len(node))
    for key in keys:
        yield node, key
        yield from places(node[key])


def test_a_model_survives_saving_byte_for_byte(content, tmp_path):
    path = tmp_path / "new" / "m.xlmodel"
    Model.from_bytes(content).save(path)
    assert path.read_bytes() == content
    assert np.isfinite(xlmodels.load(path).interval(ROWS)).all()


def test_predicting_imports_no_heavy_library(content, tmp_path):
    path = tmp_path / "m.xlmodel"
    path.write_bytes(content)
    script = f"""
import sys, xlmodels
xlmodels.load(sys.argv[1]).interval({ROWS})
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert not {"pandas", "scipy", "sklearn", "lightgbm", "openpyxl"} & set(loaded)


def test_a_pickle_is_refused_unopened(tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "opened").touch, ()

    (tmp_path / "m.xlmodel").write_bytes(pickle.dumps(Marker()))
    with pytest.raises(InputError, match="not an xlmodels model"):
        xlmodels.load(tmp_path / "m.xlmodel")
    assert not (tmp_path / "opened").exists()


def test_a_later_format_asks_for_an_upgrade(content):
    later = rewritten(content, lambda document: document.update(version=99))
    with pytest.raises(InputError, match="Upgrade xlmodels"):
        Model.from_bytes(later)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.xlmodel"):
        xlmodels.load(tmp_path / "absent.xlmodel")


@given(share=st.floats(0, 0.999))
def test_a_truncated_file_is_refused(content, share):
    with pytest.raises(InputError, match="damaged"):
        Model.from_bytes(content[: int(share * len(content))])


@settings(max_examples=150)
@given(data=st.data(), flip=st.integers(1, 255))
def test_a_changed_byte_is_refused_or_harmless(content, data, flip):
    damaged = bytearray(content)
    place = data.draw(st.integers(0, len(content) - 1))
    damaged[place] ^= flip
    with suppress(InputError):
        assert Model.from_bytes(bytes(damaged)).to_bytes() == content


ODD_VALUES = [None, -1, 10**6, 10**400, 0.5, "os.system", "inf", [], {}, [[]], True]


@settings(max_examples=200)
@given(data=st.data(), value=st.sampled_from(ODD_VALUES))
def test_an_edited_document_is_refused_or_still_a_working_model(content, data, value):
    def edit(document):
        found = list(places(document))
        node, key = found[data.draw(st.integers(0, len(found) - 1))]
        node[key] = value

    with suppress(InputError), np.errstate(all="ignore"):
        model = Model.from_bytes(rewritten(content, edit))
        assert model.interval(ROWS).shape == (2, 2)
        assert len(model.check(ROWS)) == 2
