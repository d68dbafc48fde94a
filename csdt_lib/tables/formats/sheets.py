"""Read a workbook's table. Its cells become text, as people mix typed numbers with real ones."""

import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from csdt_lib.errors import InputError, nearest_hint
from csdt_lib.tables.blocks import Block
from csdt_lib.tables.formats.layout import HEAD_ROWS, find_header, only_data
from csdt_lib.tables.limits import require_few_columns, require_modest_unpacking
from csdt_lib.tables.spellings import folded

_BLOCK_ROWS = 20_000
_THREE_DECIMALS = re.compile(r"-?\d{1,3}\.\d{3}")


def sheet_blocks(path: Path, name: str | None) -> Iterator[Block]:
    return only_data(_blocks(_open_sheet(path, name)))


def _blocks(sheet: CalamineSheet) -> Iterator[Block]:
    rows = _rows(sheet)
    block = dict(islice(rows, _BLOCK_ROWS))
    header, names = find_header(dict(islice(block.items(), HEAD_ROWS)))
    yield Block.of_rows({n: row for n, row in block.items() if n > header}, names, "")
    while block := dict(islice(rows, _BLOCK_ROWS)):
        yield Block.of_rows(block, names, "")


def _open_sheet(path: Path, name: str | None) -> CalamineSheet:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(part.file_size for part in archive.infolist())
            require_modest_unpacking(path.stat().st_size, unpacked)
        with CalamineWorkbook.from_path(path) as book:
            names = _visible(book) if name is None else [_named(book, name)]
            sheets = [book.get_sheet_by_name(each, load_merged_cells=False) for each in names]
    except PasswordError as error:
        raise InputError("The workbook has a password. Save a copy without one.") from error
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"The file is damaged, too large or not a workbook: {error}.") from error
    return _the_table(sheets)


def _visible(book: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def _named(book: CalamineWorkbook, name: str) -> str:
    for each in book.sheet_names:
        if folded(each) == folded(name):
            return each
    raise InputError(f"There is no sheet {name!r}.{nearest_hint(name, book.sheet_names)}")


def _the_table(sheets: list[CalamineSheet]) -> CalamineSheet:
    """The largest sheet, if the others are plainly notes or look-up tables."""
    sheets = sorted(sheets, key=lambda sheet: sheet.height * sheet.width, reverse=True)
    if not sheets or not sheets[0].height:
        raise InputError("The sheet is empty.")
    largest, *others = sheets
    require_few_columns(largest.width)
    if rivals := [each for each in others if each.height > 1 and 2 * each.width > largest.width]:
        raise InputError(
            f"The sheets {largest.name!r} and {rivals[0].name!r} both hold a table. "
            "Name one with --sheet."
        )
    return largest


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows, start=1):
        yield number, [cell if type(cell) is str else _text(cell) for cell in row]


def _text(cell: Any) -> str:
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)  # which is what the sheet holds
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if _THREE_DECIMALS.fullmatch(text) else text  # 1.2340 is not a thousand
    return cell.value if isinstance(cell, CellError) else str(cell)
