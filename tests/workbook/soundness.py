"""Looks in a package for what Excel would offer to repair. It shares no code with xlmodels."""

import posixpath
import zipfile
from itertools import pairwise

from lxml import etree

# The order of children in the schema, ECMA-376 part 1.
ORDERS = {
    "workbook": """
        fileVersion fileSharing workbookPr workbookProtection bookViews sheets functionGroups
        externalReferences definedNames calcPr oleSize customWorkbookViews pivotCaches smartTagPr
        smartTagTypes webPublishing fileRecoveryPr webPublishObjects extLst
    """,
    "styleSheet": """
        numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors extLst
    """,
    "worksheet": """
        sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection
        protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells
        phoneticPr conditionalFormatting dataValidations hyperlinks printOptions pageMargins
        pageSetup headerFooter rowBreaks colBreaks customProperties cellWatches ignoredErrors
        smartTags drawing legacyDrawing legacyDrawingHF picture oleObjects controls
        webPublishItems tableParts extLst
    """,
}
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
IGNORABLE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Ignorable"
CONTENT_TYPES = "[Content_Types].xml"
PACKAGING = (".rels", "/", CONTENT_TYPES)  # how the names of folders and bookkeeping parts end
WORKBOOK = "xl/workbook.xml"
FIRST_CUSTOM_FORMAT = 164  # lower numbers are Excel's own formats, which a file need not define


def parts(path):
    """The bytes of each part of a package, by name."""
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        _assert_distinct([name.lower() for name in names])
        return {name: archive.read(name) for name in names}


def assert_sound(path):
    package = _Package(path)
    _assert_links_resolve(package)
    _assert_every_part_is_linked(package)
    _assert_every_part_has_a_type(package)
    for tree in package.trees.values():
        _assert_in_schema_order(tree)
        assert set(tree.get(IGNORABLE, "").split()) <= set(tree.nsmap)
    _assert_sheets(package)
    _assert_defined_names(package)
    _assert_chain_lists_only_filled_cells(package)
    _assert_tables_are_numbered_apart(package)
    styles = package.trees["xl/styles.xml"]
    _assert_styles(styles)
    for tree in package.sheet_trees().values():
        _assert_uses_known_styles(tree, styles)
        _assert_columns_in_order(tree)


class _Package:
    def __init__(self, path):
        content = parts(path)
        self.names = set(content)
        self.payload = {name for name in content if not name.endswith(PACKAGING)}
        self.trees = {
            name: etree.fromstring(xml)
            for name, xml in content.items()
            if name.endswith((".xml", ".rels"))
        }
        # Relationships, by the part that they belong to. The package's own are under "".
        self.links = {
            name.replace("_rels/", "").removesuffix(".rels"): tree
            for name, tree in self.trees.items()
            if name.endswith(".rels")
        }
        self.book = self.trees[WORKBOOK]
        self.sheets = list(self.book.find("{*}sheets"))

    def targets(self, owner):
        """The parts that `owner` links to, by the link's id."""
        folder = posixpath.join("/", posixpath.dirname(owner))
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target")))[1:]
            for link in self.links[owner]
            if link.get("TargetMode") != "External"
        }

    def sheet_trees(self):
        """The XML of each sheet, by its sheetId."""
        targets = self.targets(WORKBOOK)
        return {
            sheet.get("sheetId"): self.trees[targets[sheet.get(f"{{{RELATIONSHIPS}}}id")]]
            for sheet in self.sheets
        }


def _assert_distinct(values):
    assert len(values) == len(set(values)), values


def _tag(element):
    return etree.QName(element).localname


def _assert_links_resolve(package):
    for owner, links in package.links.items():
        assert owner in package.names or owner == ""
        ids = [link.get("Id") for link in links]
        _assert_distinct(ids)
        if owner in package.trees:
            used = package.trees[owner].xpath(f"//@*[namespace-uri()='{RELATIONSHIPS}']")
            assert set(used) - {""} <= set(ids)


def _assert_every_part_is_linked(package):
    linked = {target for owner in package.links for target in package.targets(owner).values()}
    assert package.payload == linked


def _assert_every_part_has_a_type(package):
    types = package.trees[CONTENT_TYPES]
    overrides = [entry.get("PartName")[1:] for entry in types.iter("{*}Override")]
    _assert_distinct(overrides)
    assert set(overrides) <= package.names
    # The default for .xml is plain XML, which is right only for custom XML.
    extensions = {entry.get("Extension") for entry in types.iter("{*}Default")} - {"xml"}
    for name in package.payload - set(overrides):
        assert name.rpartition(".")[2] in extensions or "customXml" in name


def _assert_in_schema_order(tree):
    if _tag(tree) in ORDERS:
        order = ORDERS[_tag(tree)].split()
        tags = [_tag(child) for child in tree if child.prefix == tree.prefix]
        assert tags == sorted(tags, key=order.index)


def _assert_sheets(package):
    _assert_distinct([sheet.get("sheetId") for sheet in package.sheets])
    _assert_distinct([sheet.get("name").lower() for sheet in package.sheets])
    for view in package.book.iter("{*}workbookView"):
        active = package.sheets[int(view.get("activeTab", 0))]
        assert active.get("state", "visible") == "visible"
    trees = package.sheet_trees().values()
    assert sum(len(tree.xpath("//*[@tabSelected='1']")) for tree in trees) <= 1


def _assert_defined_names(package):
    names = list(package.book.iter("{*}definedName"))
    _assert_distinct([(name.get("name").lower(), name.get("localSheetId")) for name in names])
    for name in names:
        assert int(name.get("localSheetId") or 0) < len(package.sheets)
        spelling = name.get("name").lower()
        if spelling.startswith("_xl"):
            assert spelling.startswith(("_xlnm.", "_xlfn."))
        if name.get("name") == "_xlnm.Print_Area":
            sheet = package.sheets[int(name.get("localSheetId"))]
            assert sheet.get("name") in name.text.replace("''", "'")


def _assert_chain_lists_only_filled_cells(package):
    filled = {
        (sheet_id, address)
        for sheet_id, tree in package.sheet_trees().items()
        for address in tree.xpath("/*/*/*/*[*]/@r")  # worksheet, sheetData, row, c
    }
    sheet_id = None
    for entry in package.trees.get("xl/calcChain.xml", ()):
        sheet_id = entry.get("i", sheet_id)  # without one, it is that of the entry before
        assert (sheet_id, entry.get("r")) in filled


def _assert_tables_are_numbered_apart(package):
    _assert_distinct([tree.get("id") for tree in package.trees.values() if _tag(tree) == "table"])


def _table_sizes(styles):
    return {_tag(table): len(table) for table in styles}


def _assert_styles(styles):
    for table in styles:
        assert int(table.get("count", len(table))) == len(table)
    formats = [int(entry.get("numFmtId")) for entry in styles.iterfind("{*}numFmts/*")]
    _assert_distinct(formats)
    sizes = _table_sizes(styles)
    for style in styles.find("{*}cellXfs"):
        for kind in ("font", "fill", "border"):
            assert int(style.get(f"{kind}Id", 0)) < sizes[f"{kind}s"]
        number_format = int(style.get("numFmtId", 0))
        assert number_format < FIRST_CUSTOM_FORMAT or number_format in formats


def _assert_uses_known_styles(sheet, styles):
    sizes = _table_sizes(styles)
    for number in set(sheet.xpath("//@s | /*/*/*/@style")):  # of cells and rows, and of columns
        assert int(number) < sizes["cellXfs"]
    for number in sheet.xpath("//@dxfId"):
        assert int(number) < sizes["dxfs"]


def _assert_columns_in_order(sheet):
    spans = [(int(span.get("min")), int(span.get("max"))) for span in sheet.iterfind("{*}cols/*")]
    for (_, end), (next_start, _) in pairwise(spans):
        assert end < next_start
