"""Sheets as an .xlsx file. Text is only ever written as text, and formulas hold none from outside."""

import io
import math
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import Any

from delphi.files.spreadsheet import address
from delphi.render.workbook.cells import BLANK, REFERENCE, Cell, Look, Place, Sheet, places
from delphi.render.workbook.results import results
from delphi.render.workbook.units import NUMBER_FORMATS

MAX_TEXT = 1000
# Excel's own limits, in characters and points.
_LONGEST_CELL, _TALLEST_ROW = 32_766, 409
# Excel refuses a header or footer of over 255 characters, and each ampersand is written twice.
_MAX_FOOTER = 50
_LINE_HEIGHT, _TITLE_HEIGHT, _LINES_TO_WRITE_IN = 11.5, 22, 2
# Small type sets more characters to a line than a column's width counts.
_CHARACTERS_A_WIDTH = {Look.NOTE: 1.25}
_WHOLE_NUMBERS = {"mid_year": (0, 1), "margin_year": (1, 10), "reinvestment_lag": (0, 3)}
FONT = {"font_name": "Arial", "font_size": 9}
INK, GREY, INPUT_BLUE = "#14284B", "#5F6670", "#0000FF"
ABOVE_PRICE = {"bg_color": "#DFF0E0"}
_LOOKS: dict[Look, dict[str, Any]] = {
    Look.PLAIN: {},
    Look.TOTAL: {"bold": True, "top": 1, "top_color": "#C9CDD3"},
    Look.TITLE: {"bold": True, "font_size": 15, "font_color": INK},
    Look.SUBTITLE: {"italic": True, "font_color": GREY},
    Look.HEADING: {"bold": True, "font_color": "#FFFFFF", "bg_color": INK},
    Look.NOTE: {"font_size": 8, "font_color": GREY},
    Look.WARNING: {"font_color": "#9C2B1B"},
    Look.VERDICT: {"bold": True, "font_size": 11, "align": "right"},
    Look.CASE: {},
    Look.BASE_CASE: {"bold": True, "border": 1},
}
# A spreadsheet takes text that starts like this for a formula as soon as the cell is edited.
_FORMULA_STARTS = ("=", "+", "-", "@")


def to_xlsx(sheets: Sequence[Sheet], title: str, author: str, day: date) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_format_properties": FONT}) as book:
        created = datetime.combine(day, time(), UTC)
        book.set_properties({"title": as_text(title), "author": author, "created": created})
        writer = _Writer(book, sheets)
        for sheet in sheets:
            writer.write(sheet, footer=(author, as_text(title)))
    return file.getvalue()


class _Writer:
    def __init__(self, book: Any, sheets: Sequence[Sheet]) -> None:
        self._book = book
        self._places, self._results = places(sheets), results(sheets)
        self._names = {
            cell.key: cell.names[0] for sheet in sheets for *_, cell in sheet.cells() if cell.key and cell.names
        }
        self._formats: dict[object, Any] = {}

    def write(self, sheet: Sheet, footer: tuple[str, str]) -> None:
        page = self._book.add_worksheet(sheet.name)
        if sheet.is_hidden:
            return self._write_hidden(page, sheet)
        for column, width in enumerate(sheet.widths):
            page.set_column(column, column, width)
        for row, cells in enumerate(sheet.rows):
            page.set_row(row, _height(sheet, cells))
        for row, column, cell in sheet.cells():
            if cell != BLANK:
                self._cell(page, Place(sheet.name, row, column), cell)
        return _set_up(page, sheet, footer)

    def _write_hidden(self, page: Any, sheet: Sheet) -> None:
        """By address, since a name can be deleted or pointed elsewhere."""
        page.hide()
        for row, column, cell in sheet.cells():
            if cell.formula:
                formula = REFERENCE.sub(lambda found: self._range(found, sheet.name), cell.formula)
                page.write_formula(row, column, formula, None, self._results[Place(sheet.name, row, column)] or 0)
            elif cell.value:
                page.write_string(row, column, cell.value)

    def _cell(self, page: Any, place: Place, cell: Cell) -> None:
        _, row, column = place
        look = self._format(style(cell))
        if cell.span > 1:
            page.merge_range(row, column, row, column + cell.span - 1, "", look)
        if cell.formula:
            result = self._results[place]
            formula = REFERENCE.sub(lambda found: self._reference(found, place.sheet), cell.formula)
            page.write_formula(row, column, formula, look, "#N/A" if result is None else result)
        elif cell.link:
            page.write_url(row, column, cell.link, look, as_text(str(cell.value)))
        elif isinstance(cell.value, float):
            page.write_number(row, column, cell.value, look)
        elif cell.value:
            page.write_string(row, column, as_text(cell.value, cell.is_whole), look)
        else:
            page.write_blank(row, column, None, look)
        for name in cell.names:
            self._book.define_name(name, f"='{place.sheet}'!{_address(place, '$')}")
            if name in _WHOLE_NUMBERS:
                least, most = _WHOLE_NUMBERS[name]
                rule = {"validate": "integer", "criteria": "between", "minimum": least, "maximum": most}
                page.data_validation(row, column, row, column, rule | {"error_message": f"Give {least} to {most}."})
        if cell.look in (Look.CASE, Look.BASE_CASE):
            above = f"=AND(ISNUMBER({_address(place)}),{_address(place)}>{self._names['market.price']})"
            rule = {"type": "formula", "criteria": above, "format": self._format(ABOVE_PRICE)}
            page.conditional_format(row, column, row, column, rule)

    def _reference(self, found: re.Match[str], sheet: str) -> str:
        """A name where the cell has one, but an address within a range."""
        first, last = found.groups()
        return self._names[first] if not last and first in self._names else self._range(found, sheet)

    def _range(self, found: re.Match[str], sheet: str) -> str:
        first, last = found.groups()
        home = self._places[first].sheet
        prefix = "" if home == sheet else f"{home}!" if home.isalpha() else f"'{home}'!"
        return prefix + ":".join(_address(self._places[key]) for key in (first, last) if key)

    def _format(self, properties: dict[str, Any]) -> Any:
        key = tuple(properties.items())
        if key not in self._formats:
            self._formats[key] = self._book.add_format(properties)
        return self._formats[key]


def style(cell: Cell) -> dict[str, Any]:
    found = FONT | {"valign": "top"} | _LOOKS[cell.look]
    if cell.unit:
        found |= {"num_format": NUMBER_FORMATS[cell.unit], "align": "right"}
    elif cell.look is Look.NOTE:
        found |= {"align": "left", "indent": 1}
    if cell.is_input:
        found |= {"font_color": INPUT_BLUE, "bg_color": "#FFFBEA"}
    if cell.link:
        found |= {"font_color": GREY, "font_size": 8, "underline": 1}
    if wraps(cell):
        found["text_wrap"] = True
    if isinstance(cell.value, str) and cell.value.lstrip().startswith(_FORMULA_STARTS):
        found["quote_prefix"] = True
    return found


def wraps(cell: Cell) -> bool:
    return isinstance(cell.value, str) and cell.look in (Look.PLAIN, Look.TOTAL, Look.NOTE, Look.WARNING)


def _set_up(page: Any, sheet: Sheet, footer: tuple[str, str]) -> None:
    rows, columns = sheet.frozen
    if rows or columns:
        page.freeze_panes(rows, columns)
        page.repeat_rows(0, rows - 1)
        page.set_landscape()
    page.hide_gridlines(2)
    page.fit_to_pages(1, 0)
    page.set_margins(left=0.5, right=0.5, top=0.5, bottom=0.7)
    author, title = (text[:_MAX_FOOTER].replace("&", "&&") for text in footer)
    page.set_footer(f"&L&8 {author}&C&8 {title}&R&8 &A, page &P of &N")


def _height(sheet: Sheet, cells: Sequence[Cell]) -> float:
    """No spreadsheet fits a row to the text of merged cells, so the lines are counted here."""
    if cells and cells[0].look is Look.TITLE:
        return _TITLE_HEIGHT
    lines = _LINES_TO_WRITE_IN if any(cell.is_input and cell.value == "" and cell.span > 1 for cell in cells) else 1
    for column, cell in enumerate(cells):
        if wraps(cell):
            room = sum(sheet.widths[column : column + cell.span]) * _CHARACTERS_A_WIDTH.get(cell.look, 1.1)
            lines = max(lines, math.ceil(len(as_text(str(cell.value), cell.is_whole)) / room))
    return min(3 + lines * _LINE_HEIGHT, _TALLEST_ROW)


def _address(place: Place, fixed: str = "") -> str:
    return address(place.row, place.column, fixed)


def as_text(text: str, is_whole: bool = False) -> str:
    shown = text[: _LONGEST_CELL if is_whole else MAX_TEXT]
    if not shown.isprintable():
        shown = "".join(character if character.isprintable() else " " for character in shown)
    # XlsxWriter takes a string inside these tags for ready-made XML.
    return f"{shown} " if shown.startswith("<r>") else shown
