"""Excel's limits, and the functions of Excel 2016."""

import io
import re

from openpyxl import load_workbook
from openpyxl.formula import Tokenizer
from openpyxl.utils import FORMULAE


def assert_within_limits(content):
    book = load_workbook(io.BytesIO(content), read_only=True)
    formulas = {}
    for sheet in book:
        assert len(sheet.title) <= 31 and sheet.max_column <= 16384
        if not sheet.title.endswith("Parameters"):
            row = next(sheet.iter_rows(8, 8))
            formulas |= {
                (sheet.title, cell.column): cell.value for cell in row if cell.data_type == "f"
            }
    assert formulas
    for formula in formulas.values():
        assert _functions(formula) <= FORMULAE
    names = book.defined_names
    assert len({name.casefold() for name in names}) == len(names)
    for name, defined in names.items():
        assert len(name) <= 255 and _is_name(name) and name.upper() not in FORMULAE
        assert len(defined.comment or "") <= 255 and bool(defined.comment) != bool(defined.hidden)
        assert _functions(f"={defined.value}") <= FORMULAE | {"_xlfn.LAMBDA", "_xlfn.LET", *names}
        assert all(map(_is_name, re.findall(r"_xlpm\.(\w+)", defined.value)))
        parameters = (
            re.match(r"_xlfn.LAMBDA\(((?:_xlpm\.\w+,)+)", defined.value)[1]
            .casefold()
            .split(",")[:-1]
        )
        assert len(set(parameters)) == len(parameters) <= 253


def _is_name(text):
    return re.fullmatch(r"[^\W\d]\w*", text) and not re.fullmatch(
        r"(?i)[a-z]{1,3}\d+|(rc?|c)(\d.*)?|true|false", text
    )


def _functions(formula):
    """Check a formula's length, nesting, arguments and strings, and return the functions that it calls."""
    assert len(formula) <= 8192
    called, arguments = set(), []
    for token in Tokenizer(formula).items:
        if token.type == "FUNC" and token.subtype == "OPEN":
            called.add(token.value[:-1])
            arguments.append([token.value, 1])
            assert len(arguments) <= 64
        elif token.type == "FUNC":
            function, count = arguments.pop()
            assert count <= (253 if function == "_xlfn.LET(" else 255)
        elif token.type == "SEP":
            arguments[-1][1] += 1
        elif token.subtype == "TEXT":
            assert len(token.value[1:-1].encode("utf-16-le")) <= 2 * 255
    assert not arguments
    return called
