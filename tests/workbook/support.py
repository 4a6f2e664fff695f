"""Small studies, a reader of packages that shares no code with ours, and LibreOffice."""

import io
import itertools
import posixpath
import subprocess
import zipfile

import openpyxl
from lxml import etree
from openpyxl.chart import ScatterChart
from openpyxl.drawing.image import Image
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from PIL import Image as Picture

from tests.office import need_libreoffice
from tests.stored import store
from xlmodels.examples.published import shipped
from xlmodels.sheets.style import put
from xlmodels.study.settings import Settings
from xlmodels.workbook import update
from xlmodels.workbook.file_host import FileHost
from xlmodels.xlsx.draft import Draft
from xlmodels.xlsx.naming import defined_name

MODEL = shipped()["rac-splitting-tensile"]
# The order of children in the schema, ECMA-376 part 1.
ORDERS = {
    "workbook": "fileVersion fileSharing workbookPr workbookProtection bookViews sheets functionGroups "
    "externalReferences definedNames calcPr oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes "
    "webPublishing fileRecoveryPr webPublishObjects extLst",
    "styleSheet": "numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors extLst",
    "worksheet": "sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection "
    "protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr "
    "conditionalFormatting dataValidations hyperlinks printOptions pageMargins pageSetup headerFooter rowBreaks "
    "colBreaks customProperties cellWatches ignoredErrors smartTags drawing legacyDrawing legacyDrawingHF picture "
    "oleObjects controls webPublishItems tableParts extLst",
}
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def study(name="beam", value=1, suffixes=("Report", "Rows")):
    """A draft with one of everything. `value` is in B2 of each sheet."""
    draft = Draft()
    for suffix in suffixes:
        sheet = draft.book.create_sheet(f"{name} {suffix}")
        put(sheet, 1, 1, "=label", "title")
        put(sheet, 2, 2, value, "input").number_format = '0.000 "kN"'
        sheet.conditional_formatting.add(
            "B2", CellIsRule("greaterThan", ["0"], font=Font(color="FF123456"))
        )
        sheet.add_data_validation(DataValidation("list", '"a,b"', sqref="C3"))
        sheet["D4"].hyperlink = "https://example.org/"
        sheet.print_area = "A1:H30"
        chart = ScatterChart()
        sheet.add_chart(chart, "E5")
        Picture.new("RGB", (4, 4)).save(picture := io.BytesIO(), "png")
        sheet.add_image(Image(picture), "A8")
        address = "'{}'!$B$2".format(sheet.title.replace("'", "''"))
        draft.book.defined_names.add(
            DefinedName(defined_name(name, suffix.lower()), attr_text=address)
        )
    function = DefinedName(
        defined_name(name), comment="Help", attr_text=f"_xlfn.LAMBDA(_xlpm.x,_xlpm.x*{value})"
    )
    draft.book.defined_names.add(function)
    return draft


def train(path, name="beam", out=None, **options):
    host = FileHost(path, out)
    host.check()
    update.check(host.snapshot(), name)
    store(host, name, study(name, **options), {name: MODEL}, Settings(name, target="y"))
    return host.out


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in (sheets or {"Data": [["x", "y"], [1, 2]]}).items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def edit(path, change):
    book = openpyxl.load_workbook(path)
    change(book)
    book.save(path)


def values(path, sheet):
    return [list(row) for row in openpyxl.load_workbook(path, data_only=True)[sheet].values]


def parts(path):
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        assert len(names) == len({name.lower() for name in names})
        return {name: archive.read(name) for name in names}


def patch(path, part, change):
    content = parts(path)
    content[part] = change(content[part])
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in content.items():
            archive.writestr(name, xml)


def resaved(folder, *paths):
    """The files as LibreOffice saves them, in `folder`."""
    need_libreoffice()
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder, *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    return [folder / f"{path.stem}.xlsx" for path in paths]


def assert_sound(path):
    """What Excel would offer to repair."""
    content = parts(path)
    trees = {
        name: etree.fromstring(xml)
        for name, xml in content.items()
        if name.endswith((".xml", ".rels"))
    }
    links = _assert_linked(content, trees)
    for tree in trees.values():
        if order := ORDERS.get(etree.QName(tree).localname):
            tags = [etree.QName(child).localname for child in tree if child.prefix == tree.prefix]
            assert tags == sorted(tags, key=order.split().index)
        ignorable = tree.get(
            "{http://schemas.openxmlformats.org/markup-compatibility/2006}Ignorable", ""
        )
        assert set(ignorable.split()) <= set(tree.nsmap)
    book, styles = trees["xl/workbook.xml"], trees["xl/styles.xml"]
    sheets = {sheet.get("sheetId"): sheet for sheet in book.find("{*}sheets")}
    assert len({sheet.get("name").lower() for sheet in sheets.values()}) == len(
        book.find("{*}sheets")
    )
    sheet_trees = {
        key: trees[links["xl/workbook.xml"][sheet.get(f"{RELATION}id")]]
        for key, sheet in sheets.items()
    }
    names = [
        (name.get("name").lower(), name.get("localSheetId")) for name in book.iter("{*}definedName")
    ]
    assert len(names) == len(set(names)) and all(
        int(scope or 0) < len(sheets) for _, scope in names
    )
    assert all(name.startswith(("_xlnm.", "_xlfn.")) for name, _ in names if name.startswith("_xl"))
    for area in book.iterfind(".//{*}definedName[@name='_xlnm.Print_Area']"):
        assert list(sheets.values())[int(area.get("localSheetId"))].get(
            "name"
        ) in area.text.replace("''", "'")
    for view in book.iter("{*}workbookView"):
        assert (
            list(sheets.values())[int(view.get("activeTab", 0))].get("state", "visible")
            == "visible"
        )
    assert sum(len(tree.xpath("//*[@tabSelected='1']")) for tree in sheet_trees.values()) <= 1
    _assert_styled(styles, sheet_trees.values())
    cells = {
        (key, address)
        for key, tree in sheet_trees.items()
        for address in tree.xpath("/*/*/*/*[*]/@r")
    }
    key = None
    for cell in trees.get("xl/calcChain.xml", ()):
        assert (key := cell.get("i", key), cell.get("r")) in cells
    tables = [tree.get("id") for tree in trees.values() if etree.QName(tree).localname == "table"]
    assert len(tables) == len(set(tables))


def _assert_linked(content, trees):
    links = {}
    for name, tree in trees.items():
        if name.endswith(".rels"):
            owner = name.replace("_rels/", "").removesuffix(".rels")
            assert owner in content or not owner
            assert len({link.get("Id") for link in tree}) == len(tree)
            folder = posixpath.join("/", posixpath.dirname(owner))
            targets = {
                link.get("Id"): link.get("Target")
                for link in tree
                if link.get("TargetMode") != "External"
            }
            links[owner] = {
                key: posixpath.normpath(posixpath.join(folder, to))[1:]
                for key, to in targets.items()
            }
            used = (
                trees[owner].xpath(f"//@*[namespace-uri()='{RELATION[1:-1]}']")
                if owner in trees
                else []
            )
            assert set(used) - {""} <= {link.get("Id") for link in tree}
    real = {name for name in content if not name.endswith((".rels", "/", "[Content_Types].xml"))}
    assert real == {target for targets in links.values() for target in targets.values()}
    types = trees["[Content_Types].xml"]
    overrides = [entry.get("PartName")[1:] for entry in types.iter("{*}Override")]
    defaults = {entry.get("Extension") for entry in types.iter("{*}Default")} - {"xml"}
    assert len(overrides) == len(set(overrides)) and set(overrides) <= set(content)
    assert all(
        name in overrides or name.rpartition(".")[2] in defaults or "customXml" in name
        for name in real
    )
    return links


def _assert_styled(styles, sheets):
    sizes = {etree.QName(table).localname: len(table) for table in styles}
    assert all(int(table.get("count", len(table))) == len(table) for table in styles)
    codes = [int(code.get("numFmtId")) for code in styles.iterfind("{*}numFmts/*")]
    assert len(codes) == len(set(codes))
    for style in styles.find("{*}cellXfs"):
        assert all(
            int(style.get(f"{kind}Id", 0)) < sizes[f"{kind}s"]
            for kind in ("font", "fill", "border")
        )
        assert int(style.get("numFmtId", 0)) < 164 or int(style.get("numFmtId")) in codes
    for sheet in sheets:
        assert all(
            int(number) < sizes["cellXfs"] for number in set(sheet.xpath("//@s | /*/*/*/@style"))
        )
        assert all(int(number) < sizes["dxfs"] for number in sheet.xpath("//@dxfId"))
        spans = [
            (int(span.get("min")), int(span.get("max"))) for span in sheet.iterfind("{*}cols/*")
        ]
        assert all(left[1] < right[0] for left, right in itertools.pairwise(spans))
