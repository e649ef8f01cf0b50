"""Writes rows as a CSV or an Excel file, in which text stays text."""

import asyncio
import csv
import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final, TypeAlias

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

Row: TypeAlias = Sequence[str | int]

ROWS_IN_A_SHEET: Final = 1_048_576
# Excel keeps 15 digits of a number.
_TOO_LONG: Final = 10**15
_MONTHS: Final = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# A formula, or what Excel would read as a number, a date, a time, a truth value or an error.
_NOT_TEXT_TO_EXCEL: Final = re.compile(
    rf""" \s*[-=+@＝＋－＠'#] | [\t\r\n] | \s*(?:true|false)\s*$ | (?=.*\d)
        (?>(?:{_MONTHS})[a-z]* | [eap]m? | [-+\d\s.,:/%$¥￥€£()．，：／％年月日时分秒])+$""",
    re.VERBOSE | re.IGNORECASE,
)


class Plain(str):
    """Text that this program made, such as a date. A CSV holds it as it is."""


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    """For the file, without its extension."""
    columns: Sequence[str]
    pages: AsyncIterator[Sequence[Row]]


def csv_cell(value: str | int) -> str | int:
    needs_mark = type(value) is str and _NOT_TEXT_TO_EXCEL.match(value)
    return f"'{value}" if needs_mark else value


async def write_csv(sheet: Sheet, path: Path) -> None:
    # Without the byte order mark, Excel reads the file in the system's code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Text is always quoted, since some locales' Excel splits on semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(sheet.columns)
        async for rows in sheet.pages:
            writer.writerows(map(csv_cell, row) for row in rows)


async def write_xlsx(sheet: Sheet, path: Path) -> None:
    options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
    book = xlsxwriter.Workbook(path, options)
    text, number = book.add_format({"num_format": "@"}), book.add_format({"num_format": "0"})

    def add_page() -> "xlsxwriter.worksheet.Worksheet":
        page = book.add_worksheet()
        page.set_column(0, len(sheet.columns) - 1, 20)
        page.freeze_panes(1, 0)
        page.write_row(0, 0, sheet.columns, text)
        return page

    page, at = add_page(), 1
    try:
        async for rows in sheet.pages:
            for row in rows:
                if at == ROWS_IN_A_SHEET:
                    page, at = add_page(), 1
                for column, value in enumerate(row):
                    if isinstance(value, int) and abs(value) < _TOO_LONG:
                        page.write_number(at, column, value, number)
                    elif (words := str(value)).startswith("<r>"):
                        # The library would take it for markup of its own, unless it is in parts.
                        page.write_rich_string(at, column, words[0], words[1], words[2:], text)
                    elif words:
                        page.write_string(at, column, words, text)
                at += 1
    finally:
        try:
            await asyncio.to_thread(book.close)
        except FileCreateError as error:
            raise OSError(error) from None
