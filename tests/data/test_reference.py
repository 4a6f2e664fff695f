"""Test databases as their authors saved them, against their clean versions."""

import json

import pandas as pd
import pytest

from xlmodels.data.selection.select import select
from xlmodels.data.table import Table, read


@pytest.fixture(scope="module")
def catalog(reference):
    return {
        entry["name"]: entry
        for entry in json.loads((reference / "tables/catalog.json").read_bytes())
    }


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
        if known := catalog.get(entry["clean_table"]):
            names = [*known["inputs"], known["target"]]
            frame = (
                table.frame
                if known["target"] in table.frame
                else table.frame.set_axis(names, axis=1)
            )
            frame = frame[names].dropna(subset=known["target"]).reset_index(drop=True)
            pd.testing.assert_frame_equal(
                frame, clean(reference, known["name"])[names], check_dtype=False
            )


def test_the_target_is_enough_to_set_up_each_study(catalog, sheets):
    for entry, table in sheets:
        dataset = select(table, entry["target"] or "T")
        assert getattr(dataset.groups, "name", None) == entry["group"]
        flagged = " ".join(dataset.warnings)
        if (known := catalog.get(entry["clean_table"])) and known["target"] in table.frame:
            assert set(known["inputs"]) <= set(dataset.x)
            assert len(table.columns) > 30 or all(
                name in known["inputs"] or name in flagged for name in dataset.x
            )
        assert not [
            name
            for name in dataset.x
            if name.startswith(("su(mob)", "Vu,", "Vmax", "dmax", "Failure"))
        ]


def test_clean_tables_keep_their_inputs_and_raise_no_leak(reference, catalog):
    for name, known in catalog.items():
        dataset = select(Table.from_frame(clean(reference, name)), known["target"])
        assert dataset.x.shape[0] == known["rows"] and list(dataset.x) == known["inputs"]
        assert "leak" not in " ".join(dataset.warnings)
