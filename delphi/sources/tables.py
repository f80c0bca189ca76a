"""Reads CSV text by column name, refusing what could be read in two ways."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from delphi.files.limits import CSV_HEADER
from delphi.sources.replies import Malformed, number

Row = TypeVar("Row")

_SEPARATORS = ",;\t|"
_TITLE_LINES = 10
_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
# FRED marks a holiday with "."; Yahoo writes "null".
_BLANKS = frozenset({"", ".", "null", "nan", "n/a", "na", "#n/a"})


def parse_table(content: str, columns: Sequence[str], parse_row: Callable[..., Row]) -> list[Row]:
    """`parse_row` of each row's cells under `columns`.

    A column may list other names it goes by, as `a|b`. One that ends in `?` may be absent, giving empty cells.
    """
    lines = io.StringIO(content, newline=None).readlines()
    top, separator, width, places = _header(lines, columns)
    reader = csv.reader(lines[top + 1 :], delimiter=separator, strict=True, skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            if not "".join(cells).strip():
                continue
            if len(cells) < width or "".join(cells[width:]).strip():
                raise Malformed(f"it has {len(cells)} cells where the header has {width}")
            rows.append(parse_row(*["" if at is None else cells[at].replace("\xa0", " ").strip() for at in places]))
    except (csv.Error, Malformed) as error:
        raise Malformed(f"on line {top + 1 + reader.line_num}, {error}") from error
    return rows


def decimal(cell: str, what: str) -> float | None:
    """A number written with a decimal point, or None for an empty cell."""
    if _DECIMAL.fullmatch(cell):
        return number(float(cell), what)
    if cell.lower() in _BLANKS:
        return None
    raise Malformed(f"{what} is {cell[:40]!r}, which is not a plain number such as 1234.5")


def _header(lines: Sequence[str], columns: Sequence[str]) -> tuple[int, str, int, list[int | None]]:
    """The header's line, its separator, its width and the place of each wanted column."""
    for top, line in enumerate(lines[:_TITLE_LINES]):
        for separator in _SEPARATORS:
            names = [_plain(name) for name in line[:CSV_HEADER].split(separator)]
            while names and not names[-1]:
                names.pop()
            found = [[at for at, name in enumerate(names) if name in map(_plain, c.split("|"))] for c in columns]
            if not all(places or column.endswith("?") for column, places in zip(columns, found, strict=True)):
                continue
            if any(len(places) > 1 for places in found):
                raise Malformed("its header names a column twice")
            return top, separator, len(names), [places[0] if places else None for places in found]
    needed = (column.split("|")[0] for column in columns if not column.endswith("?"))
    raise Malformed(f"it has no header with the columns {', '.join(needed)}")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
