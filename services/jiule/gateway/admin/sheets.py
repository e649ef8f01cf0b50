"""Sends rows as a CSV or an Excel file, in which text stays text.

The whole file is made before any of it is sent. Its length is then known, so a download that is cut
short fails, whatever proxy it goes through.
"""

import asyncio
import csv
import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final, TypeAlias

import xlsxwriter
from aiohttp import web
from xlsxwriter.exceptions import FileCreateError

from jiule.gateway.web.problems import Problem

Row: TypeAlias = Sequence[str | int]

CONTENT_TYPES: Final = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
ROWS_IN_A_SHEET: Final = 1_048_576
# Excel keeps 15 digits of a number.
_TOO_LONG: Final = 10**15
_ROWS_IN_A_TURN: Final = 100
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


async def send(request: web.Request, sheet: Sheet, extension: str) -> web.StreamResponse:
    response = web.StreamResponse()
    response.content_type = CONTENT_TYPES[extension]
    if extension == "csv":
        response.charset = "utf-8"
    name = re.sub(r"[^A-Za-z0-9_.+-]", "-", sheet.name)
    response.headers["Content-Disposition"] = f'attachment; filename="{name}.{extension}"'
    try:
        with TemporaryDirectory(prefix="jiule-export-") as folder:
            path = Path(folder) / "export"
            await (_write_csv if extension == "csv" else _write_xlsx)(path, sheet, request)
            response.content_length = path.stat().st_size
            await response.prepare(request)
            with path.open("rb") as file:
                while part := file.read(1 << 18):
                    await response.write(part)
    except ConnectionError:
        raise
    except (OSError, FileCreateError) as error:
        raise Problem(507, f"the gateway cannot store the export: {error}") from None
    return response


def csv_cell(value: str | int) -> str | int:
    needs_mark = type(value) is str and _NOT_TEXT_TO_EXCEL.match(value)
    return f"'{value}" if needs_mark else value


async def _turns(sheet: Sheet, request: web.Request) -> AsyncIterator[Sequence[Row]]:
    """A few rows at a time, so that bets are answered in between, and while anybody is waiting."""
    async for rows in sheet.pages:
        if request.transport is None:
            raise ConnectionResetError
        for start in range(0, len(rows), _ROWS_IN_A_TURN):
            yield rows[start : start + _ROWS_IN_A_TURN]
            await asyncio.sleep(0)


async def _write_csv(path: Path, sheet: Sheet, request: web.Request) -> None:
    # Without the byte order mark, Excel reads the file in the system's code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Text is always quoted, since some locales' Excel splits on semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(sheet.columns)
        async for rows in _turns(sheet, request):
            writer.writerows(map(csv_cell, row) for row in rows)


async def _write_xlsx(path: Path, sheet: Sheet, request: web.Request) -> None:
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
        async for rows in _turns(sheet, request):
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
        await asyncio.to_thread(book.close)
