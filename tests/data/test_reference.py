"""Test databases as their authors saved them, against their clean versions."""

import json

import pandas as pd
import pytest

from xlmodels.data.selection.select import select
from xlmodels.data.table import Table, read


@pytest.fixture(scope="module")
def catalog(reference):
    entries = json.loads((reference / "tables/catalog.json").read_bytes())
    return {entry["name"]: entry for entry in entries}


@pytest.fixture(scope="module")
def sheets(reference):
    manifest = json.loads((reference / "sheets/manifest.json").read_bytes())
    return [
        (entry, read(reference / "sheets" / entry["file"], entry["sheet"])) for entry in manifest
    ]


def clean(reference, name):
    return pd.read_csv(reference / "tables" / f"{name}.csv", keep_default_na=False, na_values=[""])


def test_sheets_read_as_their_clean_tables(reference, catalog, sheets):
    for entry, table in sheets:
        known = catalog.get(entry["clean_table"])
        if not known:
            continue
        names = [*known["inputs"], known["target"]]
        frame = table.frame
        if known["target"] not in frame:
            frame = frame.set_axis(names, axis=1)
        frame = frame[names].dropna(subset=known["target"]).reset_index(drop=True)
        expected = clean(reference, known["name"])[names]
        pd.testing.assert_frame_equal(frame, expected, check_dtype=False)


def test_the_target_is_enough_to_set_up_each_study(catalog, sheets):
    other_results = ("su(mob)", "Vu,", "Vmax", "dmax", "Failure")
    for entry, table in sheets:
        dataset = select(table, entry["target"] or "T")
        assert getattr(dataset.groups, "name", None) == entry["group"]
        assert not [name for name in dataset.x if name.startswith(other_results)]

        known = catalog.get(entry["clean_table"])
        if not known or known["target"] not in table.frame:
            continue
        assert set(known["inputs"]) <= set(dataset.x)
        if len(table.columns) <= 30:
            flagged = " ".join(dataset.warnings)
            assert all(name in flagged for name in set(dataset.x) - set(known["inputs"]))


def test_clean_tables_keep_their_inputs_and_raise_no_leak(reference, catalog):
    for name, known in catalog.items():
        dataset = select(Table.from_frame(clean(reference, name)), known["target"])
        assert len(dataset.x) == known["rows"]
        assert list(dataset.x) == known["inputs"]
        assert "leak" not in " ".join(dataset.warnings)
