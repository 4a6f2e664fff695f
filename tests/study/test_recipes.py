from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import xlmodels
from xlmodels import InputError
from xlmodels.data.dataset import Dataset
from xlmodels.learn.catalogue import learner
from xlmodels.study import recipes
from xlmodels.study.metrics import rmse
from xlmodels.study.settings import ANALYSES, RECIPES, Settings
from xlmodels.study.study import Study
from xlmodels.study.validation import Plan, Trial, chosen_blind, validate


def dataset_of(table, **more):
    return Dataset(
        table.drop(columns="y"), table.y.to_numpy(), "y", np.arange(len(table)) + 2, **more
    )


def run(table, groups=None, baseline=None, jobs=1, **settings):
    return recipes.run(
        dataset_of(table, groups=groups, baseline=baseline), Settings.of(**settings), jobs
    )


def figure(results, name):
    return results.tables["summary"].set_index("Figure").Value[name]


def test_standard_keeps_the_best_model_and_the_equation(base):
    results = run(base)
    board = results.tables["leaderboard"].set_index("Model")
    assert set(board.index) >= {"linear", "m5p", "lightgbm", "equation", "blend"}
    assert (results.model.learner, results.equation.learner) == ("blend", "equation")
    assert figure(results, "R²") > 0.97
    assert figure(results, "Interval coverage") == pytest.approx(0.95, abs=0.03)
    assert any("The equation" in sentence for sentence in results.verdict)
    rows = results.tables["rows"]
    assert rows.Row.tolist() == list(range(2, 202))
    assert rmse(rows.Observed, rows.Predicted) == pytest.approx(figure(results, "RMSE"))
    assert results.model.check(base) == [""] * 200


def test_hybrid_stops_at_the_gate(base):
    results = run(base.assign(y=base.y - 5 * np.sin(6 * base.b)), recipe="hybrid", draws=2)
    assert set(results.tables["folds"].Model) == {"linear", "lasso", "ridge"}
    assert any("passes the gate" in sentence for sentence in results.verdict)


def test_hybrid_goes_on_to_model_trees(base):
    results = run(base, recipe="hybrid", draws=1)
    assert results.model.learner.startswith("m5p")
    assert len(results.tables["folds"]) == 8 * 5
    assert len(results.tables["smoter"]) == 8
    assert len(results.tables["rows"]) == 200  # no synthetic row is scored
    loss = results.tables["sensitivity"].set_index("Input")
    for variant in ("MSE fixed", "MSE retrained"):
        assert min(loss[variant][["a", "b"]]) > 4 * max(loss[variant][["c", "(none)"]])
    assert "SMOTER" in results.methods


def test_smoter_is_kept_only_where_it_helps(base):
    results = run(base.assign(y=np.exp(base.y / 5)), models=("linear", "ridge", "m5p"), smoter=True)
    smoter = results.tables["smoter"].set_index("Model")
    board = results.tables["leaderboard"].set_index("Model")
    assert (smoter["Rows added"] > 0).all()
    assert (
        board.RMSE[smoter.index]
        == smoter["RMSE with"].where(smoter.Helped == "Yes", smoter["RMSE without"])
    ).all()
    assert (board.RMSE[smoter.index] <= smoter["RMSE without"]).all()
    assert (smoter["RMSE with"] > smoter["RMSE without"]).any()


def test_ensemble_scores_the_test_rows_alone(base):
    base.loc[7, "c"] = 1e5
    results = run(base, recipe="ensemble", draws=2)
    split = results.tables["split"].set_index(["Model", "Part"])
    assert split.Rows["forest"].tolist() == [140, 60]
    assert figure(results, "RMSE") == pytest.approx(split.RMSE[results.model.learner, "Test"])
    assert set(results.tables["hyperparameters"].Model) == {
        "forest",
        "xgboost",
        "adaboost",
        "lightgbm",
    }
    assert results.tables["importance"].Input.iloc[-1] == "c"
    assert results.tables["outliers"].query("Value > 1")[["Row", "Column"]].to_numpy().tolist() == [
        [9, "c"]
    ]
    assert figure(results, "Rows") == 200  # flagged, not removed


@pytest.mark.parametrize("recipe", RECIPES)
def test_no_recipe_finds_anything_in_skewed_noise(base, recipe):
    results = run(
        base.assign(y=np.random.default_rng(5).lognormal(size=200)), recipe=recipe, draws=1
    )
    assert (
        results.tables["leaderboard"]["R²"].max() < 0.1
    )  # chance alone gives 0.05 on 60 test rows
    assert results.cautions[0].startswith("Do not design")


def test_any_analysis_works_with_any_model(base):
    base["kind"] = np.where(base.c > 0.5, "x", "y")
    base.loc[::9, "c"] = np.nan
    tables = run(base, models="linear", analyses=ANALYSES).tables
    curve = tables["dependence"].query("Input == 'a'")
    assert np.polyfit(curve.Value.astype(float), curve.Prediction, 1)[0] == pytest.approx(
        10, abs=1.5
    )
    assert tables["dependence"].query("Input == 'kind'").Value.tolist() == ["x", "y"]
    assert tables["statistics"].set_index("Column").Mean["y"] == pytest.approx(base.y.mean())
    assert tables["correlation"].set_index("Column").y["a"] == pytest.approx(base.y.corr(base.a))


def test_the_choosing_does_not_flatter_the_score():
    random = np.random.default_rng(0)
    y, folds = np.zeros(50), np.arange(50) % 5
    trials = [
        Trial(None, folds, dict.fromkeys(range(5)), random.normal(size=50)) for _ in range(200)
    ]
    assert min(rmse(y, trial.held_out) for trial in trials) < 0.8
    assert rmse(y, chosen_blind(trials, y)) > 0.85  # every trial's true error is 1


def test_a_fold_learns_nothing_from_its_own_results(base):
    plan = Plan(learner("m5p-ridge"), seed=0, draws=2, smoter=True)
    study = Study(dataset_of(base), Settings())
    first = study.folds == 0
    changed = Study(dataset_of(base.assign(y=np.where(first, 1000.0, base.y))), Settings())
    before, after = (
        validate([plan], each.sample, study.folds)[0].held_out for each in (study, changed)
    )
    assert (before == after).tolist() == first.tolist()


def test_a_new_study_is_scored_apart_from_a_known_one(base):
    random = np.random.default_rng(0)
    study = np.arange(200) // 8
    table = base.assign(c=random.random(25)[study], y=base.y + random.normal(0, 6, 25)[study])
    results = run(table, groups=pd.Series(study.astype(str), name="Author"), models="lightgbm")
    known, new = results.tables["generalisation"].RMSE
    assert new > 1.5 * known
    assert new == figure(results, "RMSE")
    assert results.tables["rows"].groupby("Study").Fold.nunique().max() == 1


def test_a_baseline_is_scored_beside_the_models(base):
    results = run(base.assign(code=0.8 * (50 + 10 * base.a)), baseline="code", models="linear")
    board = results.tables["leaderboard"].set_index("Model")
    assert board["Mean test/predicted"]["code"] == pytest.approx(1.25, abs=0.02)
    assert any(sentence.startswith("The baseline, code") for sentence in results.verdict)


def test_the_model_kept_obeys_the_stated_directions(base):
    results = run(base, increasing="A", decreasing="b")
    assert "m5p" not in set(results.tables["folds"].Model)
    assert any("Left out" in sentence and "m5p" in sentence for sentence in results.verdict)
    for model in filter(None, (results.model, results.equation)):
        for name, sign in (("a", 1), ("b", -1)):
            for row in range(10):
                sweep = base.iloc[[row] * 500].assign(**{name: np.linspace(-0.04, 1.3, 500)})
                assert (sign * np.diff(model.predict(sweep)) >= -1e-9).all()


def test_one_seed_gives_one_model_on_any_number_of_workers(base):
    one, two, reseeded = (
        xlmodels.fit(base, "y", jobs=jobs, seed=seed) for jobs, seed in ((1, 0), (2, 0), (2, 1))
    )
    assert one.to_bytes() == two.to_bytes() != reseeded.to_bytes()


def test_too_few_rows_for_an_interval_is_said(base):
    results = run(base.head(12), models="linear")
    assert any(caution.startswith("There is no interval") for caution in results.cautions)
    assert np.isfinite(results.model.predict(base.head(12))).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"recipe": "hybird"}, "Did you mean 'hybrid'"),
        ({"models": ("lightbgm",)}, "Did you mean 'lightgbm'"),
        ({"draws": 2.5}, "whole number"),
        ({"level": 95}, "such as 0.95"),
        ({"increasing": ("a",), "decreasing": ("a",)}, "both increasing and decreasing"),
        ({"increasing": ("a",), "models": ("svr",)}, "cannot be held to a direction"),
    ],
)
def test_a_bad_setting_is_named(base, settings, message):
    with pytest.raises(InputError, match=message):
        recipes.run(dataset_of(base), replace(Settings(), **settings), 1)


def test_a_count_from_a_sheet_is_taken():
    assert repr(Settings(draws=100.0).checked().draws) == "100"


@pytest.mark.parametrize("others", [0, 1])
def test_one_study_alone_is_not_passed_off_as_unseen_studies(base, others):
    with pytest.raises(InputError, match="Set the group to 'none'"):
        run(base, groups=pd.Series(["Lee"] * (200 - others) + ["Kim"] * others, name="Author"))


def test_only_a_kernel_model_carries_tested_inputs_in_its_intervals(base):
    random = np.random.default_rng(0)
    crowded = base.assign(**{name: base[name] * 0.1 for name in "abc"})
    table = pd.concat(
        [crowded, base.assign(y=base.y + random.normal(0, 6, 200))], ignore_index=True
    )
    spreads = {
        name: xlmodels.fit(table, "y", model=name, jobs=1).band.spread
        for name in ("lightgbm", "gp")
    }
    assert [type(spread.form).__name__ for spread in spreads.values()] == ["Rules", "Kernel"]


def test_the_equation_is_taught_by_the_blend_of_its_own_rows_fitted_once(base):
    sample, rows = Study(dataset_of(base), Settings()).sample, np.arange(100)
    learner("equation").fit(sample.take(rows), 0)
    (teacher,) = sample.memo.values()
    blend = learner("blend").fit
    assert blend(sample.take(rows), 0) is teacher
    assert blend(sample.take(rows + 1), 0) is not teacher
    assert blend(replace(sample.take(rows), y=-sample.y[rows]), 0) is not teacher
