"""Cells and sheets, before they have addresses.

A formula names other cells by key, in braces: `{market.price}*{market.shares}`. A fact's key is its id, an entry of a
series is `id#n`, and `{first}:{last}` is a range.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from delphi.errors import BadInput

REFERENCE = re.compile(r"\{([^{}]+)\}(?::\{([^{}]+)\})?")
NOT_MEANINGFUL = '"n/m"'
_BRACKETS = re.compile(r"[{}\[\]]")


class Look(Enum):
    PLAIN = auto()
    TOTAL = auto()
    TITLE = auto()
    SUBTITLE = auto()
    HEADING = auto()
    NOTE = auto()
    WARNING = auto()
    VERDICT = auto()
    CASE = auto()
    BASE_CASE = auto()


@dataclass(frozen=True)
class Cell:
    """Text, a constant or a formula. `unit` picks a number format, and text with one is aligned as numbers are."""

    value: str | float | None = None
    formula: str | None = None
    key: str | None = None
    names: tuple[str, ...] = ()
    unit: str | None = None
    look: Look = Look.PLAIN
    is_input: bool = False
    span: int = 1
    link: str | None = None
    is_whole: bool = False  # The analyst's own words are never cut short, as a source's are.


BLANK = Cell()


@dataclass
class Sheet:
    """`frozen` counts the rows and columns that stay in view."""

    name: str
    widths: Sequence[float]
    frozen: tuple[int, int] = (3, 0)
    rows: list[Sequence[Cell]] = field(default_factory=list)
    is_hidden: bool = False

    def add(self, *cells: Cell) -> None:
        self.rows.append(cells)

    def title(self, title: str, subtitle: str) -> None:
        self.add(Cell(title, look=Look.TITLE))
        self.add(Cell(subtitle, look=Look.SUBTITLE))

    def heading(self, *titles: str | Cell) -> None:
        """A band across the sheet, after an empty row."""
        cells = [Cell(title, look=Look.HEADING) if isinstance(title, str) else title for title in titles]
        self.add()
        self.add(*cells, *[Cell(look=Look.HEADING)] * (len(self.widths) - len(cells)))

    def paragraph(self, text: str, look: Look = Look.NOTE) -> None:
        self.add(Cell(text, look=look, span=len(self.widths)))

    def add_keys(self) -> None:
        """To each formula that has none, and each of the analyst's texts."""
        self.rows = [
            [
                replace(cell, key=f"{self.name} {row} {column}")
                if (cell.formula or cell.is_whole) and not cell.key
                else cell
                for column, cell in enumerate(cells)
            ]
            for row, cells in enumerate(self.rows)
        ]

    def cells(self) -> Iterator[tuple[int, int, Cell]]:
        return ((row, column, cell) for row, cells in enumerate(self.rows) for column, cell in enumerate(cells))


class Place(NamedTuple):
    sheet: str
    row: int
    column: int


def places(sheets: Sequence[Sheet]) -> dict[str, Place]:
    return {
        cell.key: Place(sheet.name, row, column) for sheet in sheets for row, column, cell in sheet.cells() if cell.key
    }


def column_title(text: str) -> Cell:
    return Cell(text, unit="text", look=Look.HEADING)


def ref(key: str) -> str:
    # A saved note can hold any id, and none may become a part of a formula.
    if _BRACKETS.search(key):
        raise BadInput(f"{key!r} is not the id of a fact. Make the note again from its ticker.")
    return f"{{{key}}}"


def keys_in(formula: str) -> list[str]:
    return [key for ends in REFERENCE.findall(formula) for key in ends if key]
