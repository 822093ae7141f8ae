"""Workbooks (xlsx, xlsb, xls and ods). Each sheet becomes a text file, so it is read as if it were saved as CSV."""

import io
import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from weatherbp.errors import DataError
from weatherbp.stations.sources import File, NoTableError, refuse_oversize
from weatherbp.text import csv_lines

MAX_BYTES = 1 << 28  # Every cell of a sheet is in memory at once.
MAX_CELLS = 20_000_000  # Blank cells count, up to the last row and column that hold anything.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # This holds an xls, or an xlsx with a password.
_MAIN_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')


def recognises(source: object) -> bool:
    if not isinstance(source, File) or not source.data.startswith((_COMPOUND_FILE, b"PK\x03\x04")):
        return False
    import zipfile

    with suppress(zipfile.BadZipFile, ValueError), zipfile.ZipFile(io.BytesIO(source.data)) as packed:
        if _MAIN_PARTS & {*packed.namelist()}:
            return True
    return source.data.startswith(_COMPOUND_FILE)


def sheets(file: File) -> list[File]:
    """The visible sheets that hold anything. Where there are several, each is a member, as in a folder."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    texts = {}
    try:
        _refuse_huge(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        for sheet in book.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python()
                texts[sheet.name] = csv_lines(map(_text, row) for row in rows).encode()
    except (DataError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic of the library's is no Exception.
        kind = NoTableError if file.data.startswith(_COMPOUND_FILE) else DataError  # It may be another kind of file.
        raise kind(f"{file.name} cannot be opened as a workbook ({error}); save it again with no password.") from None
    texts = {name: text for name, text in texts.items() if text.strip(b',"\n')}
    if not texts:
        raise NoTableError(f"{file.name} is empty; give a workbook with a header and rows of readings.")
    return [File(f"{file.name}/{name}", text, file.member or len(texts) > 1) for name, text in texts.items()]


def _refuse_huge(file: File) -> None:
    """Raise before the library would run out of memory, which it does by ending the process."""
    import zipfile

    if file.data.startswith(_COMPOUND_FILE):
        refuse_oversize(len(file.data), file.name, MAX_BYTES)
        return
    with zipfile.ZipFile(io.BytesIO(file.data)) as packed:
        refuse_oversize(sum(entry.file_size for entry in packed.infolist()), file.name, MAX_BYTES)
        for name in packed.namelist():
            cells = _FILLED_CELL.findall(packed.read(name))
            letters = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters), default=b"")
            width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
            if cells and width * int(cells[-1][1]) > MAX_CELLS:
                raise DataError(
                    f"{file.name} has a sheet that reaches {letters.decode()}{int(cells[-1][1])}, over the limit of "
                    f"{MAX_CELLS:,} cells; delete the stray cells, or split it."
                )


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # A spreadsheet keeps 15 digits.
    if isinstance(cell, datetime):  # It is stored as a fraction of a day, which may fall just short of a second.
        return f"{cell + timedelta(milliseconds=500):%Y-%m-%d %H:%M:%S}"
    if isinstance(cell, timedelta):
        return "{}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    return " ".join(str(cell).split())
