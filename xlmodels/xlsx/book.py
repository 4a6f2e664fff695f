"""A workbook as a package: its sheets, defined names and tables."""

from pathlib import Path

from xlmodels.data.readers.survey import CALCULATED
from xlmodels.data.readers.workbooks import blaming, sheet_names
from xlmodels.errors import InputError
from xlmodels.xlsx.package import OFFICE, Element, Package, add, section

LINK = f"{{{OFFICE}}}id"
_ORDER = [
    "fileVersion", "fileSharing", "workbookPr", "AlternateContent", "revisionPtr", "workbookProtection", "bookViews",
    "sheets", "functionGroups", "externalReferences", "definedNames", "calcPr",
]  # fmt: skip
_COMPOUND_FILE = bytes.fromhex("d0cf11e0")


class Book(Package):
    """Sheets and names are looked up by their lower-case spelling, since Excel ignores case in both."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self.main = self.links("", "/officeDocument")[0][1]
        self.root = self.xml(self.main)

    @classmethod
    def open(cls, path: Path) -> "Book":
        with blaming(path):
            content = path.read_bytes()
            if content.startswith(_COMPOUND_FILE):
                raise InputError(
                    f"{path.name} is encrypted, or is an .xls file under another name. In Excel, remove its password"
                    " (File > Info > Protect Workbook) and save it as an Excel Workbook (.xlsx)."
                )
            sheet_names(path)  # refuses a zip that would fill the memory
            return cls(content)

    @property
    def strict(self) -> bool:
        return "purl.oclc.org" in self.root.tag

    def section(self, tag: str) -> Element:
        return section(self.root, tag, _ORDER)

    @property
    def sheets(self) -> dict[str, Element]:
        """In tab order."""
        return {
            sheet.get("name").lower(): sheet for sheet in self.root.iterfind("{*}sheets/{*}sheet")
        }

    def part(self, sheet: str) -> str:
        key = self.sheets[sheet.lower()].get(LINK)
        return next((target for link, target in self.links(self.main) if link.get("Id") == key), "")

    def names(self, sheet: str | None = None) -> dict[str, Element]:
        """The workbook's defined names, or those local to `sheet`."""
        scope = None if sheet is None else self.position(sheet)
        names = self.root.iterfind("{*}definedNames/{*}definedName")
        return {
            name.get("name").lower(): name for name in names if name.get("localSheetId") == scope
        }

    def position(self, sheet: str) -> str:
        return str(list(self.sheets).index(sheet.lower()))

    def add_hidden_name(self, name: str, formula: str, sheet: str | None = None) -> None:
        scope = {} if sheet is None else {"localSheetId": self.position(sheet)}
        add(
            self.section("definedNames"), "definedName", name=name, **scope, hidden="1"
        ).text = formula

    def tables(self) -> list[tuple[str, Element]]:
        """Each Excel table, with its sheet."""
        return [
            (sheet, self.xml(part))
            for sheet in self.sheets
            for _, part in self.links(self.part(sheet), "/table")
        ]

    def recalculate_on_load(self) -> None:
        """Programs that save 0 for every formula ask for this too, so a name says that the saved results are real."""
        if self.section("calcPr").get("fullCalcOnLoad") is None and CALCULATED not in self.names():
            self.add_hidden_name(CALCULATED, "1")
        self.section("calcPr").set("fullCalcOnLoad", "1")
