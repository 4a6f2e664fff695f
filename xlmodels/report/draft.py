"""Our sheets, in a workbook of their own, on their way into a user's file."""

import io

from openpyxl import Workbook


class Draft:
    """An openpyxl workbook that starts with no sheet."""

    def __init__(self) -> None:
        self.book = Workbook()
        self.book.remove(self.book.worksheets[0])

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        self.book.save(buffer)
        return buffer.getvalue()
