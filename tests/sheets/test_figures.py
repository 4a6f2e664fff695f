import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

from tests.sheets.simulated import ALWAYS, simulated, tree_model
from xlmodels.sheets import text
from xlmodels.sheets.figures.accuracy import MOST_POINTS
from xlmodels.sheets.figures.gallery import figures_of, save_figures
from xlmodels.sheets.figures.panels import Axis
from xlmodels.sheets.figures.tree import grow, tree

KEYS = {
    "predicted_observed", "row_order", "comparison", "errors", "taylor", "correlation", "sensitivity", "shap_bars",
    "shap_beeswarm", "shap_dependence", "partial_dependence", "tree",
}  # fmt: skip


def test_every_figure_is_saved_twice_with_its_text_as_typed(tmp_path):
    paths = save_figures(
        simulated((r"$\oops$ ρ", "<d> & \x07", "kind")), tmp_path / "new", "../a:b"
    )
    assert {path.name for path in paths} == {
        f"___a_b_{key}.{kind}" for key in KEYS for kind in ("svg", "png")
    }
    assert sorted(paths) == sorted((tmp_path / "new").iterdir())
    words = {
        element.text
        for element in etree.parse(tmp_path / "new" / "___a_b_shap_bars.svg").iter("{*}text")
    }
    assert {r"$\oops$ ρ", "<d> &"} <= words
    with Image.open(tmp_path / "new" / "___a_b_taylor.png") as picture:
        assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.01)


@given(st.floats(-1e12, 1e12), st.floats(0, 1e12))
def test_an_axis_holds_its_values_and_labels_each_tick_truly(low, span):
    axis = Axis.over("x", [low, low + span, np.nan])
    slack = 1e-6 * axis.step
    assert axis.low - slack <= low <= low + span <= axis.high + slack
    assert 2 <= len(axis.ticks) <= 9
    labels = [float(text.shown(tick, axis.format).replace(",", "")) for tick in axis.ticks]
    assert labels == pytest.approx(axis.ticks, abs=0.01 * axis.step)


@pytest.mark.parametrize("scale", [1, -1])
def test_the_guide_lines_are_one_to_one_and_twenty_percent_off(scale):
    (plot,) = figures_of(simulated(scale=scale, only=ALWAYS))["predicted_observed"].panels
    for line, slope in zip(plot.series[1:], (1, 1.2, 0.8), strict=True):
        assert line.y == pytest.approx(slope * line.x)
        assert plot.x.low <= min(*line.x, *line.y) < max(*line.x, *line.y) <= plot.x.high


def test_thinning_keeps_the_worst_miss_and_says_so():
    results = simulated(rows=20_000, only=ALWAYS)
    results.tables["rows"].loc[1234, ["Predicted", "Error"]] = 9000
    for key in ("predicted_observed", "row_order"):
        figure = figures_of(results)[key]
        assert max(len(series.x) for series in figure.panels[0].series) <= MOST_POINTS
        assert any(9000 in series.y for series in figure.panels[0].series)
        assert "20,000 rows" in figure.note


@pytest.mark.parametrize("sign", [1, -1])
def test_distance_in_the_taylor_diagram_is_the_centred_rmse(sign):
    results = simulated()
    table = results.tables["taylor"]
    table.loc[2, "Correlation"] *= sign
    (plot,) = figures_of(results)["taylor"].panels
    marks = np.array(
        [complex(series.x[0], series.y[0]) for series in plot.series if series.kind == "marks"]
    )
    assert np.abs(marks - marks[0])[[0, 1, 3]] == pytest.approx(
        table["Centred RMSE"][[0, 1, 3]], abs=1e-5
    )
    assert (plot.x.low < marks.real.min() < 0) == (sign < 0)


def test_box_plots_are_quantiles_of_absolute_error():
    results = simulated()
    table, (boxes,) = results.tables["comparison"], figures_of(results)["errors"].panels
    assert boxes.names[1] == "svr"
    assert boxes.values[1] == pytest.approx(
        (table.svr - table.Observed).abs().quantile([0.05, 0.25, 0.5, 0.75, 0.95])
    )


def test_answering_the_trees_questions_leads_to_the_rule_that_predicts():
    model = tree_model("abck", 40)
    root, raw = grow(model.printed_rules, 40), np.random.default_rng(1).random((200, 4))
    for row, rule in zip(raw, model.rules.rule_of(raw), strict=True):
        node = root
        while node.children:
            name, sign, threshold = node.question.split()
            node = node.children[int((row["abc".index(name)] <= float(threshold)) != (sign == "≤"))]
        assert list(node.rules) == [rule + 1]


def test_a_small_tree_shows_its_equations_and_a_large_one_fits_a_page():
    small, large = (tree_model("abck", count).printed_rules for count in (5, 150))
    words = " ".join(
        label.words.replace("\n", " ") for label in tree("", "", small).panels[0].labels
    )
    assert all(leaf.equation in words for leaf in small)
    assert tree("", "", large).aspect < 1.3
