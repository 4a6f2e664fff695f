import io
import itertools
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from lxml import etree
from openpyxl.utils.units import pixels_to_EMU
from openpyxl.worksheet.cell_range import CellRange

from tests.sheets.simulated import ALWAYS, simulated
from xlmodels.model.equations import printed_rules
from xlmodels.sheets import text
from xlmodels.sheets.report import document, lines
from xlmodels.sheets.report.report import add_report
from xlmodels.xlsx.draft import Draft

AWKWARD = ("=SUM(A1)", "$a$ & <b> \x07", "ρ_η " + "very long header " * 12, "#N/A")


def package(results, name="beam"):
    draft = Draft()
    add_report(draft, name, results)
    return draft.to_bytes()


def opened(results, name="beam"):
    return openpyxl.load_workbook(io.BytesIO(package(results, name)))


def named(book, name):
    ((sheet, address),) = book.defined_names[name].destinations
    cells = book[sheet][address]
    return (
        [[cell.value for cell in row] for row in cells] if isinstance(cells, tuple) else cells.value
    )


def parts(content, folder):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = sorted(
            (name for name in archive.namelist() if re.match(rf"xl/{folder}/\w+\.xml", name)),
            key=len,
        )
        return [etree.fromstring(archive.read(name)) for name in names]


@pytest.fixture(scope="module")
def full():
    results = simulated(AWKWARD, target="=V", unit="kN·m")
    content = package(results)
    return results, content, openpyxl.load_workbook(io.BytesIO(content))


def test_the_verdict_comes_first_and_then_the_cautions(full):
    results, _, book = full
    words = [cell.value for cell in book["beam Report"]["A"] if cell.value]
    assert words[2:6] == ["Verdict", results.verdict[0], "Cautions", f"•  {results.cautions[0]}"]
    assert words[-1] == named(book, "beam_methods") == results.methods


def test_named_tables_hold_the_results_unrounded_with_units(full):
    results, _, book = full
    header, *rows = named(book, "beam_leaderboard")
    assert header[3:5] == ["RMSE (kN·m)", "MSE ((kN·m)²)"]
    assert np.array([row[1:10] for row in rows]) == pytest.approx(
        results.tables["leaderboard"].iloc[:, 1:10].to_numpy()
    )
    assert [named(book, f"beam_{key}") for key in ("r2", "rmse", "within_20")] == pytest.approx(
        results.tables["summary"]["Value"][1:].tolist()
    )
    assert named(book, "beam_tests") == len(results.dataset.y)
    assert named(book, "beam_intervals")[2] == [0.99, None, None, None]


def test_rows_keep_their_source_numbers_under_a_frozen_header(full):
    results, _, book = full
    header, *rows = named(book, "beam_rows")
    assert header[:4] == ["Row", "Study", "Fold", "Observed (kN·m)"]
    assert [row[0] for row in rows] == results.dataset.rows.tolist()
    assert book["beam Rows"].freeze_panes == "A2"


def test_no_text_becomes_a_formula_or_an_error(full):
    kinds = {cell.data_type for sheet in full[2] for row in sheet for cell in row}
    assert not kinds & {"f", "e"}
    assert [row[0] for row in named(full[2], "beam_ranges")[1:]] == [
        name.replace("\x07", " ") for name in AWKWARD
    ]


def test_a_long_list_is_cut_short_but_kept_whole_elsewhere(full):
    assert len(named(full[2], "beam_outliers")) == 1 + len(full[0].tables["outliers"])
    assert "beam Details" in full[2].defined_names["beam_outliers"].value


def test_the_heat_map_is_cells_under_a_colour_scale(full):
    results, _, book = full
    values = np.array([row[1:] for row in named(book, "beam_correlation")[1:]])
    assert values == pytest.approx(results.tables["correlation"].iloc[:, 1:].to_numpy())
    assert [
        rule.type
        for cells in book["beam Correlation"].conditional_formatting
        for rule in cells.rules
    ] == ["colorScale"]


def test_the_scatter_plots_the_held_out_rows_on_equal_axes(full):
    results, content, book = full
    chart = parts(content, "charts")[0]
    x, y = (
        [
            cell.value
            for (cell,) in book["beam Details"][
                chart.findtext(f".//{{*}}{side}//{{*}}f").split("!")[1]
            ]
        ]
        for side in ("xVal", "yVal")
    )
    assert np.c_[x, y] == pytest.approx(
        results.tables["rows"][["Observed", "Predicted"]].to_numpy()
    )
    for end in ("min", "max"):
        first, second = (
            limit.get("val") for limit in chart.iterfind(f".//{{*}}scaling/{{*}}{end}")
        )
        assert first == second


def test_charts_show_their_axes_and_are_not_smoothed(full):
    for chart in parts(full[1], "charts"):
        assert [flag.get("val") for flag in chart.iterfind(".//{*}plotArea/*/{*}delete")] == [
            "0",
            "0",
        ]
        for setting in ("smooth", "overlay", "plotVisOnly", "varyColors"):
            assert {flag.get("val") for flag in chart.iterfind(f".//{{*}}{setting}")} <= {"0"}


def test_drawings_cover_no_text_no_page_break_and_no_other_drawing(full):
    sheet, boxes = full[2]["beam Report"], []
    for anchor in parts(full[1], "drawings")[0]:
        column, offset, row, _, *end = (int(n.text) for corner in anchor[:2] for n in corner)
        if not end:  # a picture keeps its own size, whatever the width of the columns
            assert int(anchor[1].get("cx")) == pixels_to_EMU(lines.PAGE_WIDTH)
            end = [len(lines.COLUMN_WIDTHS), 0, row + int(anchor[1].get("cy")) // pixels_to_EMU(lines.ROW_HEIGHT), 0]
        last_column, last_offset, last_row, _ = end
        boxes.append(((column, offset), (last_column, last_offset), row, last_row))
        assert not any(
            cell.value for line in sheet.iter_rows(row + 1, last_row, column + 1) for cell in line
        )
        assert not any(row < cut.id < last_row for cut in sheet.row_breaks.brk)
    assert len(boxes) == 19
    for one, other in itertools.combinations(boxes, 2):
        assert one[1] <= other[0] or other[1] <= one[0] or one[3] <= other[2] or other[3] <= one[2]


def test_key_figures_and_the_leaderboard_keep_their_addresses():
    first = simulated(leaves=1, only=ALWAYS)
    second = replace(
        simulated(rows=90, leaves=1, only=ALWAYS),
        verdict=["A longer verdict. " * 9] * 6,
        cautions=[],
    )
    second.tables["leaderboard"].loc[0, "Model"] = "a design code with a very long name indeed"
    books = opened(first), opened(second)
    for key in ("verdict", "cautions", "summary", "rmse", "leaderboard"):
        assert len({book.defined_names[f"beam_{key}"].value for book in books}) == 1
    assert named(books[0], "beam_leaderboard")[0] == named(books[1], "beam_leaderboard")[0]


def test_a_section_appears_only_with_its_table():
    book = opened(simulated(leaves=1, only=ALWAYS), "fc 1")
    assert book.sheetnames == ["fc 1 Report", "fc 1 Rows", "fc 1 Details"]
    assert "fc_1_ranges" in book.defined_names
    assert "fc_1_sensitivity" not in book.defined_names
    assert "Influence of the inputs" not in [cell.value for cell in book["fc 1 Report"]["A"]]


def test_many_long_equations_are_whole_and_fit_their_rows_and_pages():
    results = simulated(
        [f"input number {at} of a rather wide table" for at in range(70)], leaves=110, only=ALWAYS
    )
    book = opened(results)
    sheet, (header, *rows) = book["beam Report"], named(book, "beam_equations")
    printed = [row[header.index("Equation")].replace("\n", " ") for row in rows if row[0]]
    assert printed == [leaf.equation for leaf in printed_rules(results.model)]
    heights = np.array([sheet.row_dimensions[row].height for row in range(1, sheet.max_row + 1)])
    assert heights.max() <= 409
    assert (
        max(part.sum() for part in np.split(heights, [cut.id for cut in sheet.row_breaks.brk]))
        <= document.PAGE_HEIGHT * 0.75
    )
    assert sheet.max_column == len(lines.COLUMN_WIDTHS)
    assert (sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight) == (True, 0)


@pytest.mark.parametrize("scale", [1e-9, 1e-3, 1, 1e3, 1e9])
def test_numbers_of_any_size_fit_their_cells_and_keep_their_digits(scale):
    sheet = opened(simulated(leaves=1, scale=scale, only=ALWAYS))["beam Report"]
    for cell in (cell for row in sheet for cell in row if isinstance(cell.value, float)):
        shown = text.shown(cell.value, cell.number_format)
        assert len(shown) <= 9
        assert float(shown.replace(",", "").replace("%", "e-2")) == pytest.approx(
            cell.value, rel=0.05
        )


def test_an_empty_table_is_said_to_be_empty():
    results = simulated(leaves=1, only=[*ALWAYS, "outliers"])
    results.tables["outliers"] = results.tables["outliers"][:0]
    words = [cell.value for cell in opened(results)["beam Report"]["A"]]
    assert words[words.index("There are none.") - 1].endswith("Unusual values")


def test_a_draft_with_pictures_can_be_saved_twice():
    draft = Draft()
    add_report(draft, "beam", simulated(only=ALWAYS))
    for _ in range(2):
        assert "xl/media/image1.png" in zipfile.ZipFile(io.BytesIO(draft.to_bytes())).namelist()


def test_the_standard_report_does_not_import_matplotlib():
    script = """
import sys
from dataclasses import replace
from simulated import ALWAYS, Settings, simulated, tree_model
from xlmodels.xlsx.draft import Draft
from xlmodels.sheets.report.report import add_report
results = replace(simulated(leaves=1, only=ALWAYS), settings=Settings(), equation=tree_model("abc", 4))
add_report(draft := Draft(), "beam", results)
print("beam_simple_equations" in draft.book.defined_names, "matplotlib" in sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parent, capture_output=True, check=True
    )
    assert done.stdout.split() == [b"True", b"False"]


def test_charts_carry_their_numbers_and_each_whisker_has_one_side(full):
    _, content, book = full
    charts = parts(content, "charts")
    for source in (source for chart in charts for source in chart.iter("{*}numRef", "{*}strRef")):
        cells = CellRange(source.findtext("{*}f"))
        wanted = [book[cells.title].cell(*place).value for place in cells.cells]
        kind = float if source.tag.endswith("numRef") else str
        assert [kind(point.text) for point in source.iter("{*}v")] == [
            value for value in wanted if value is not None
        ]
    whiskers = [bars for chart in charts for bars in chart.iter("{*}errBars")]
    assert [
        [side.tag.split("}")[1] for side in bars.iter("{*}plus", "{*}minus")] for bars in whiskers
    ] == [
        ["minus"],
        ["plus"],
    ]
