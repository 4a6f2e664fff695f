"""Two independent spreadsheet engines. Each is given a workbook whose cached results were falsified first."""

import io
import re
from zipfile import ZipFile

import ironcalc
import numpy as np
import pandas as pd
from openpyxl import load_workbook

from benchmarks.libreoffice import convert
from tests.office import need_libreoffice

FALSE = -987654321


def falsified(content):
    out = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as source, ZipFile(out, "w") as target:
        for part in source.namelist():
            xml = source.read(part)
            if part.startswith("xl/worksheets/"):
                xml = re.sub(
                    rb'(?: t="\w+")?(><f[ >][^<]*</f>)(?:<v>[^<]*</v>)?',
                    rb"\1<v>%d</v>" % FALSE,
                    xml,
                )
            target.writestr(part, xml)
    return out.getvalue()


class Cached:
    """The values stored in a workbook."""

    def __init__(self, content):
        self.book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)

    def rows(self, sheet):
        return [
            ["" if cell is None else cell for cell in row]
            for row in self.book[sheet].iter_rows(values_only=True)
        ]

    def table(self, sheet):
        """A calculator's rows under its headers."""
        rows = self.rows(sheet)
        header = next(place for place, row in enumerate(rows) if "Prediction" in row)
        return pd.DataFrame(rows[header + 1 :], columns=rows[header], dtype=object)


class IronCalc(Cached):
    def __init__(self, content, folder):
        path = folder / "ironcalc.xlsx"
        path.write_bytes(falsified(content))
        self.model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
        self.model.evaluate()

    def rows(self, sheet):
        place = [item["name"] for item in self.model.get_worksheets_properties()].index(sheet)
        _, bottom, _, right = self.model.get_sheet_dimensions(place)
        rows = [
            [self.model.get_cell_value(place, r, c) for c in range(1, right + 1)]
            for r in range(1, bottom + 1)
        ]
        return [["" if cell is None else cell for cell in row] for row in rows]


class LibreOffice(Cached):
    def __init__(self, content, folder):
        need_libreoffice()
        path = folder / "libreoffice.xlsx"
        path.write_bytes(falsified(content))
        self.content = convert(path, "xlsx").read_bytes()
        super().__init__(self.content)


def numbers(cells):
    """Cells as floats, with NaN for an error or an empty text."""
    return np.array([np.nan if isinstance(cell, str) else cell for cell in cells], float)
