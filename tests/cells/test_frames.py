"""A frame from `read_table` keeps what its file said, whatever pandas does to it."""

import pickle

import numpy as np
import pandas as pd
import pytest

import xlmodels
from xlmodels import InputError

# Specimens 2 and 3 are twins, but for a blank in one where the other has a range.
NEW = """n,b,cover,RCA,kind
1,200.1,30,50%,A
2,300.3,,25%,B
3,300.3,20-30,25%,B
4,250.7,,100%,A
5,150.2,#REF!,0%,A
"""
EXPECTED = {1: 40.01, 2: 55.03, 3: np.nan, 4: 35.07, 5: np.nan}


@pytest.fixture(scope="module")
def model():
    """Simulated: y = 0.1 b + cover - 0.2 RCA. The blank covers were 30, like the median."""
    random = np.random.default_rng(0)
    cover = np.tile([20.0, 30, 40], 20)
    tests = pd.DataFrame({"b": random.uniform(100, 400, 60), "RCA": np.linspace(0, 100, 60)})
    tests["y"] = 0.1 * tests.b + cover - 0.2 * tests.RCA
    tests["cover"] = np.where(np.arange(60) % 9 == 1, np.nan, cover)
    return xlmodels.fit(tests, "y", ["b", "cover", "RCA"], model="linear", jobs=1)


@pytest.fixture
def frame(tmp_path):
    (tmp_path / "new.csv").write_text(NEW, encoding="utf-8")
    with pytest.warns(UserWarning, match=r"C4 \(20-30\), C6"):
        return xlmodels.read_table(tmp_path / "new.csv")


def read(path, text):
    path.write_text(text, encoding="utf-8")
    return xlmodels.read_table(path)


def test_the_frame_holds_plain_numbers(frame):
    assert frame.cover.dtype == float and frame.cover.isna().sum() == 4
    assert frame.RCA.tolist() == [0.5, 0.25, 0.25, 1, 0]
    assert frame.cover.mean() == 30 and len(frame.dropna()) == 1


CHANGES = {
    "nothing": lambda frame: frame,
    "float32": lambda frame: frame.drop(columns="kind").astype("float32"),
    "one column to float32": lambda frame: frame.astype({"cover": "float32"}),
    "nullable types": lambda frame: frame.convert_dtypes(),
    "nullable and back": lambda frame: frame.convert_dtypes().astype({"cover": float}),
    "objects": lambda frame: frame.astype(object),
    "sorted": lambda frame: frame.sort_values("b"),
    "reversed and renumbered": lambda frame: frame[::-1].reset_index(drop=True),
    "filtered and renumbered": lambda frame: frame[frame.n > 2].reset_index(drop=True),
    "indexed by name": lambda frame: frame.set_index(["kind", "n"], drop=False),
    "another column changed": lambda frame: frame.assign(kind="C", extra=1),
    "merged": lambda frame: frame.merge(pd.DataFrame({"kind": ["A", "B"], "lab": [1, 2]})),
    "repeated": lambda frame: pd.concat([frame, frame], ignore_index=True),
    "pickled": lambda frame: pickle.loads(pickle.dumps(frame)),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_unreadable_cells_blanks_and_percentages_stay_what_they_were(model, frame, change):
    changed = change(frame)
    expected = [EXPECTED[number] for number in changed.n]
    np.testing.assert_allclose(model.predict(changed), expected, rtol=1e-6)


def test_twins_are_told_apart_by_their_index_or_else_both_refused(model, frame):
    inputs = frame[model.inputs]
    np.testing.assert_allclose(model.predict(inputs), list(EXPECTED.values()))
    renumbered = inputs[1:].reset_index(drop=True)
    np.testing.assert_allclose(model.predict(renumbered), [np.nan, np.nan, 35.07, np.nan])


def test_renamed_columns_are_known_by_their_cells(model, tmp_path):
    with pytest.warns(UserWarning, match="cannot be read"):
        frame = read(tmp_path / "new.csv", NEW.replace("cover,RCA", "c,recycled"))
    renamed = frame.rename(columns={"c": "cover", "recycled": "RCA"})
    np.testing.assert_allclose(model.predict(renamed), list(EXPECTED.values()))


def test_the_frames_of_two_files_can_be_joined(model, frame, tmp_path):
    clean = read(tmp_path / "clean.csv", "n,b,cover,RCA\n6,200,,50\n7,200,40,60\n")
    joined = pd.concat([clean, frame], ignore_index=True)
    np.testing.assert_allclose(model.predict(joined), [40, 48, *EXPECTED.values()])


def test_files_in_different_units_cannot_be_joined_unseen(model, tmp_path):
    rows = "200,30,50\n300,40,60\n250,20,70\n"
    frames = [
        read(tmp_path / f"{unit}.csv", f"b,cover,RCA\n{unit},mm,%\n{rows}") for unit in ("mm", "cm")
    ]
    with pytest.raises(InputError, match="joins a file in mm and one in cm"):
        model.predict(pd.concat(frames))


def test_rows_taken_out_of_the_frame_keep_their_unreadable_cells(model, frame):
    inputs = frame[model.inputs]
    for rows in (inputs.to_numpy(), inputs.values.tolist(), [*inputs.itertuples(index=False)]):
        assert np.isnan(model.predict(rows)).tolist() == [False, False, True, False, True]


LEAVING_THE_FRAME = {
    "merged into another": lambda frame: pd.DataFrame({"n": [1.0, 2, 3, 4, 5]}).merge(frame),
    "after a plain one": lambda frame: pd.concat([pd.DataFrame(frame[:1]), frame[1:]]),
    "plain, as float32": lambda frame: pd.DataFrame(frame).astype({"cover": "float32"}),
    "calculated": lambda frame: pd.DataFrame({"b": frame.b, "cover": -frame.cover * -1, "RCA": 0}),
    "an array": lambda frame: np.asarray(frame[["b", "cover", "RCA"]]),
    "lists": lambda frame: [list(row) for _, row in frame[["b", "cover", "RCA"]].iterrows()],
}


@pytest.mark.parametrize("change", LEAVING_THE_FRAME.values(), ids=LEAVING_THE_FRAME)
def test_an_unreadable_cell_is_no_blank_wherever_it_is_copied(model, frame, change):
    assert np.isnan(model.predict(change(frame))).tolist() == [False, False, True, False, True]


def test_the_values_of_a_frame_with_unreadable_cells_are_floats(frame):
    assert frame[["b", "cover"]].to_numpy().dtype == float


def test_percentages_that_the_user_has_converted_are_not_converted_again(model, tmp_path):
    frame = read(tmp_path / "new.csv", "b,cover,RCA\n200,30,1%\n200,30,50%\n200,30,100%\n")
    converted = frame.assign(RCA=frame.RCA * 100)
    for rows in (frame, converted):
        np.testing.assert_allclose(model.predict(rows), [49.8, 40, 30])
    assert np.isnan(model.predict(frame.assign(RCA=frame.RCA + 0.1))).all()


def test_a_renamed_column_keeps_its_unit(tmp_path):
    tests = pd.DataFrame({"b (mm)": np.arange(20.0, 60), "y": np.arange(40) % 7})
    model = xlmodels.fit(tests, "y", "b", model="linear", jobs=1)
    frame = read(tmp_path / "new.csv", "n,width (cm)\n1,30\n2,35\n")
    with pytest.raises(InputError, match="'b' is in cm"):
        model.predict(frame.rename(columns={"width (cm)": "b"}))


def test_a_corrected_cell_counts(model, frame):
    frame.loc[2, "cover"] = 25
    frame.loc[0, "RCA"] = 60
    np.testing.assert_allclose(model.predict(frame)[:3], [38.01, 55.03, 50.03])


def test_training_leaves_out_an_unreadable_row_after_a_conversion(tmp_path):
    lines = [f"{at},{at % 7},{at + at % 7}" for at in range(30)]
    lines[3:5] = "3,,6", "4,>4,8"
    with pytest.warns(UserWarning, match="B6"):
        frame = read(tmp_path / "tests.csv", "\n".join(["a,b,y", *lines]))
    with pytest.warns(UserWarning, match="1 row is left out"):
        model = xlmodels.fit(frame.convert_dtypes(), "y", ["a", "b"], model="linear", jobs=1)
    assert model.provenance["rows"] == 29
