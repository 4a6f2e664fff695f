"""The least that makes an .ods or an .xlsb file, which openpyxl does not write."""

import struct

from tests.data.sheets import package

OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def ods(path, *rows):
    """One sheet, "Data", of rows from `ods_row`."""
    prefixes = ("office", "table", "text")
    namespaces = " ".join(f'xmlns:{each}="{OPEN_DOCUMENT}:{each}:1.0"' for each in prefixes)
    content = (
        f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{"".join(rows)}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": content,
    }
    return package(path, parts)


def ods_row(*cells, repeated=1):
    """A cell is a value, or its own XML."""
    start = f'<table:table-row table:number-rows-repeated="{repeated}">'
    return f"{start}{''.join(map(_ods_cell, cells))}</table:table-row>"


def _ods_cell(value):
    if isinstance(value, str) and value.startswith("<"):
        return value
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"


def xlsb(path, rows):
    """One sheet, "Data". `rows` maps a row's place to its cells by place."""
    book = [
        _record(143),  # the sheets begin
        _record(156, bytes(8) + _text("rId1") + _text("Data")),
        _record(144),  # the sheets end
        _record(132),  # the book ends
    ]
    sheet = [
        _record(129),  # the sheet begins
        _record(148, bytes(16)),  # its dimensions
        _record(145),  # the cells begin
        *(_xlsb_row(row, cells) for row, cells in rows.items()),
        _record(146),  # the cells end
        _record(130),  # the sheet ends
    ]
    parts = {
        "_rels/.rels": _link("officeDocument", "xl/workbook.bin"),
        "xl/workbook.bin": b"".join(book),
        "xl/_rels/workbook.bin.rels": _link("worksheet", "worksheets/sheet1.bin"),
        "xl/worksheets/sheet1.bin": b"".join(sheet),
    }
    return package(path, parts)


def _link(kind, target):
    link = f'<Relationship Id="rId1" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
    return f"<Relationships>{link}</Relationships>"


def _xlsb_row(row, cells):
    header = _record(0, struct.pack("<I", row) + bytes(13))
    return header + b"".join(_xlsb_cell(column, value) for column, value in cells.items())


def _xlsb_cell(column, value):
    place = struct.pack("<II", column, 0)
    if isinstance(value, str):
        return _record(6, place + _text(value))
    return _record(5, place + struct.pack("<d", value))


def _record(kind, body=b""):
    kind_bytes = [kind] if kind < 128 else [kind % 128 + 128, kind // 128]
    return bytes([*kind_bytes, len(body)]) + body


def _text(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")
