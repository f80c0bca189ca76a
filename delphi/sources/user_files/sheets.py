"""Opens a user's CSV or xlsx file, whatever its name says, as sheets of cells that each know their address."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError

from delphi.errors import BadInput
from delphi.files import limits, read_bytes
from delphi.files.limits import MB, SHEET_CELLS, SHEET_ROWS, WORKBOOK_UNPACKED
from delphi.files.markup import stream_xml
from delphi.files.reading import Malformed, decode, separator_of
from delphi.files.spreadsheet import OLD_EXCEL, ZIP, address

UNCALCULATED = "=?"
_QUOTED_LENGTH = 40
# Longer text is prose, of which only the opening could be a title.
_LONGEST_TEXT = 400
# The rows that a sheet skips are given one by one, so they count toward the work. After a row is deleted, LibreOffice
# saves a sheet that skips a million.
_SKIPPED_ROWS_A_CELL = 20

_OTHER_FORMATS = {
    OLD_EXCEL: "an old .xls workbook, or one with a password",
    b"%PDF": "a PDF",
    b"PAR1": "a Parquet file",
    b"<": "a web page or XML",
    b"{": "JSON",
    b"[{": "JSON",
}

_KEPT_AS_TEXT = re.compile(r'="(.*)"|\'(.*)')

_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_NEVER_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')
_LITERALS = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].')
_SCALING_COMMAS = re.compile(r"[0#](,+)(?![0#?,])")

CellAddress = tuple[str, int, int]


class InputCell(NamedTuple):
    """A cell that is not empty. `shown_in` is 1,000 where its number format displays the value in thousands."""

    value: str | float | date
    file: str
    sheet: str
    row: int
    column: int
    shown_in: float = 1.0

    @property
    def text(self) -> str:
        return f"{self.value:.15g}" if isinstance(self.value, float) else str(self.value)

    @property
    def place(self) -> str:
        cell = address(self.row, self.column)
        return f"{self.sheet}!{cell}" if self.sheet else cell

    @property
    def quoted(self) -> str:
        return repr(self.text if len(self.text) <= _QUOTED_LENGTH else self.text[:_QUOTED_LENGTH] + "…")

    def refusal(self, cause_and_remedy: str) -> BadInput:
        if self.value == UNCALCULATED:
            cause_and_remedy = "its formula has no saved result. Recalculate the file in a spreadsheet and save it."
        return BadInput(f"{self.file}, cell {self.place}: {cause_and_remedy}")


Row = dict[int, InputCell]


class InputSheet(NamedTuple):
    """The rows that hold something, each by position. `separator` is a text file's."""

    name: str
    rows: list[Row]
    separator: str = ""

    @property
    def file(self) -> str:
        return next(iter(self.rows[0].values())).file


def rows_of(records: Iterable[Iterable[str | float | date]], file: str) -> list[Row]:
    """The empty string is no cell, and a record without cells is no row."""
    rows = (
        {column: InputCell(value, file, "", number, column) for column, value in enumerate(record) if value != ""}
        for number, record in enumerate(records)
    )
    return list(filter(None, rows))


def column_cells(texts: Sequence[str], rows: Sequence[int]) -> list[InputCell]:
    return [InputCell(text, "", "", row, 0) for row, text in zip(rows, texts, strict=True)]


def transposed(rows: list[Row]) -> list[Row]:
    columns: dict[int, Row] = {}
    for position, row in enumerate(rows):
        for column, cell in row.items():
            columns.setdefault(column, {})[position] = cell
    return [columns[column] for column in sorted(columns)]


def tidy(text: str) -> str:
    """Without invisible marks, and with each run of any kind of space made one plain space."""
    if not text.isprintable():
        text = "".join(char for char in text if char.isprintable() or char.isspace())
    return " ".join(text.split())[:_LONGEST_TEXT]


def too_large(file: str, limit: str) -> BadInput:
    return BadInput(f"{file} holds more than the limit of {limit}. Keep only this company's figures in it.")


def check_size(file: str, rows: int, cells: int) -> None:
    if rows > SHEET_ROWS or cells > SHEET_CELLS:
        raise too_large(file, f"{SHEET_ROWS:,} rows" if rows > SHEET_ROWS else f"{SHEET_CELLS:,} cells")


def read_sheets(path: Path | InputSheet, encoding: str | None = None) -> list[InputSheet]:
    """Those that are not empty, of which there is at least one. A DataFrame comes as a sheet already."""
    if isinstance(path, InputSheet):
        return [path]
    content = read_bytes(path, limits.SHEET)
    opening = content[:100].removeprefix(b"\xef\xbb\xbf").lstrip()
    for mark, name in _OTHER_FORMATS.items():
        # Stooq's and MetaStock's text files open with <TICKER> or <DATE>.
        if opening.startswith(mark) and not opening.upper().startswith((b"<TICKER>", b"<DATE>")):
            raise BadInput(f"{path.name} is {name}, which Delphi does not read. Save it as plain .xlsx or CSV.")
    is_workbook = content.startswith(ZIP)
    sheets = _read_workbook(content, path.name) if is_workbook else [_read_csv(content, path.name, encoding)]
    if not any(sheet.rows for sheet in sheets):
        raise BadInput(f"{path.name} is empty. Check that it is the right file.")
    return [sheet for sheet in sheets if sheet.rows]


def _read_csv(content: bytes, file: str, encoding: str | None) -> InputSheet:
    try:
        lines = io.StringIO(decode(content, encoding), newline=None).readlines()
    except Malformed as error:
        remedy = "Save it as .xlsx or CSV, or name its encoding with --encoding."
        raise BadInput(f"{file} is not a workbook, and {error}. {remedy}") from error
    # A comment is not CSV, so a quotation mark in it opens nothing. Nor is the fence around pasted code.
    lines = ["\n" if re.match(r"#(\s(?!of )|$)|```\w*\s*$", line) else line for line in lines]
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0], re.IGNORECASE)):
        separator, lines[0] = declared[1], "\n"
    else:
        separator = separator_of(lines)
    check_size(file, sum(not line.isspace() for line in lines), sum(line.count(separator) for line in lines))
    # An unclosed quotation swallows the lines after it, and this last one with them.
    reader = csv.reader([*lines, "\n", "end"], delimiter=separator, skipinitialspace=True)
    try:
        *records, last = reader
    except csv.Error:
        records, last = [], []
    if last != ["end"]:
        raise BadInput(f"{file} has a quotation mark that is never closed, or is cut short. Save it again as CSV.")
    return InputSheet("", rows_of((map(_text, record) for record in records), file), separator)


def _text(field: str) -> str:
    """Spreadsheets are told to keep a field as text by a leading apostrophe, or by ="…"."""
    text = tidy(field)
    kept = _KEPT_AS_TEXT.fullmatch(text)
    return (kept[1] or kept[2] or "").strip() if kept else text


def _read_workbook(content: bytes, file: str) -> list[InputSheet]:
    with reading(file, "Save it again as .xlsx or CSV."):
        return _sheets(content, file)


@contextmanager
def reading(file: str, remedy: str) -> Iterator[None]:
    """Around the use of a workbook."""
    try:
        with warnings.catch_warnings():
            # openpyxl warns of each feature that it would drop on saving, and nothing is saved here.
            warnings.simplefilter("ignore")
            yield
    except BadInput:
        raise
    except Malformed as error:
        raise BadInput(f"{file} cannot be used: {error}. {remedy}") from error
    except Exception as error:  # openpyxl has no error type of its own: damage surfaces as any of a dozen
        raise BadInput(f"{file} is damaged or is not an xlsx workbook. {remedy}") from error


def checked_parts(content: bytes, file: str) -> list[bytes]:
    """Any member may be named as a sheet, so every one is held to the limits."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > WORKBOOK_UNPACKED.size:
            raise too_large(file, f"{WORKBOOK_UNPACKED.size // MB} MB once unpacked")
        # A member may understate its size. zipfile holds to it only when asked for a length, and only for deflate.
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise Malformed("it is packed by a method that no spreadsheet uses")
        parts = [archive.open(member).read(member.file_size + 1) for member in members]
    if exceeded := WORKBOOK_UNPACKED.exceeded_by(b"".join(parts)):
        raise too_large(file, exceeded)
    for part in parts:
        with suppress(ExpatError):  # such as a picture
            stream_xml(part)
    return [part for part, member in zip(parts, members, strict=True) if member.filename.endswith(".xml")]


def _sheets(content: bytes, file: str) -> list[InputSheet]:
    parts = checked_parts(content, file)
    saved = dict(_cells(content, file, results=True))
    uncalculated: set[CellAddress] = set()
    if any(map(_FORMULA.search, parts)):
        formulas = [place for place, cell in _cells(content, file, results=False) if cell.data_type == "f"]
        # Libraries that write formulas without calculating them store no result, or zero for every one.
        placeholders = any(map(_NEVER_CALCULATED.search, parts)) and not any(saved[at].value for at in formulas)
        uncalculated = {at for at in formulas if placeholders or (saved[at].value, saved[at].data_type) == (None, "n")}
    sheets: dict[str, dict[int, Row]] = {}
    for place, cell in saved.items():
        value, shown_in = (UNCALCULATED, 1.0) if place in uncalculated else _value(cell)
        if value != "":
            sheet, row, column = place
            sheets.setdefault(sheet, {}).setdefault(row, {})[column] = InputCell(value, file, *place, shown_in)
    return [InputSheet(name, list(rows.values())) for name, rows in sheets.items()]


def _cells(content: bytes, file: str, *, results: bool) -> Iterator[tuple[CellAddress, Any]]:
    visible = (sheet for sheet in opened(content, results=results).worksheets if sheet.sheet_state == "visible")
    return cells_of(visible, file, tidy)


def opened(content: bytes, *, results: bool) -> Any:
    """With the formulas' saved `results` in their place, or else with the formulas."""
    from openpyxl import load_workbook

    return load_workbook(io.BytesIO(content), read_only=True, data_only=results, keep_links=False)


def cells_of(sheets: Iterable[Any], file: str, named: Callable[[str], str] = str) -> Iterator[tuple[CellAddress, Any]]:
    from openpyxl.cell.read_only import EMPTY_CELL

    rows = cells = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # some writers state them wrongly, which would cut the table short
        name = named(sheet.title)
        for number, row in enumerate(sheet.iter_rows()):
            if row or not number % _SKIPPED_ROWS_A_CELL:
                rows, cells = rows + bool(row), cells + max(len(row), 1)
                check_size(file, rows, cells)
                yield from (((name, number, column), cell) for column, cell in enumerate(row) if cell is not EMPTY_CELL)


def _value(cell: Any) -> tuple[str | float | date, float]:
    value = cell.value
    if isinstance(value, date):
        return (value.date() if isinstance(value, datetime) else value), 1.0
    if isinstance(value, bool) or not isinstance(value, int | float):
        return ("" if value is None else tidy(str(value))), 1.0
    style = _LITERALS.sub("", cell.number_format or "")
    if "%" in style:
        return f"{value:%}", 1.0
    commas = _SCALING_COMMAS.search(style)
    return float(value), 1000.0 ** len(commas[1]) if commas else 1.0
