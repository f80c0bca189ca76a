"""A note's tables as pandas DataFrames, with unrounded values."""

import math
from collections.abc import Iterator

import pandas as pd

from delphi.evidence.note import NoteData
from delphi.render.document.blocks import Exhibit, ShownFigure, TableBlock, Text, plain
from delphi.render.document.front import front
from delphi.render.document.sections import sections
from delphi.render.document.writer import NoteWriter


def frames(note: NoteData) -> dict[str, pd.DataFrame]:
    """Each table of the page and each chart's data by name.

    A missing figure is NaN. A frame's `attrs` hold its `title`, and its cells' fact ids as `facts`, row by row.
    """
    return {table.name: _frame(table) for table in _tables(NoteWriter(note)) if table.rows}


def _tables(writer: NoteWriter) -> Iterator[TableBlock]:
    first = front(writer)
    yield from filter(None, (first.estimates, first.fan and first.fan.data, first.priced_in, first.conditions))
    for section in sections(writer).values():
        for band in section.bands:
            for block in band:
                if isinstance(block, TableBlock | Exhibit):
                    yield block if isinstance(block, TableBlock) else block.data


def _frame(table: TableBlock) -> pd.DataFrame:
    figures = [list(map(_figure, row.cells)) for row in table.rows]
    frame = pd.DataFrame(
        [[figure.value if figure else math.nan for figure in row] for row in figures],
        index=[row.label.lstrip("+−×÷ ") if row.label[1:2] == " " else row.label for row in table.rows],
        columns=list(table.columns or ["Value"]),
    )
    for column in table.worded:
        cells = (row.cells[table.columns.index(column)] for row in table.rows)
        frame[column] = [plain(cell) if cell and isinstance(cell[0], str) else None for cell in cells]
    frame.attrs = {"title": table.title, "facts": [[figure and figure.fact for figure in row] for row in figures]}
    frame.attrs |= {"by_user": True} if table.by_user else {}
    return frame


def _figure(cell: Text) -> ShownFigure | None:
    return next((piece for piece in cell if isinstance(piece, ShownFigure)), None)
