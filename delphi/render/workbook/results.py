"""Each formula's result, to store beside it for the viewers that do not recalculate."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import count

from delphi.files.spreadsheet import Result, result_of
from delphi.render.workbook.cells import REFERENCE, Place, Sheet, places


def results(sheets: Sequence[Sheet]) -> dict[Place, Result]:
    where = places(sheets)
    cells = {Place(sheet.name, row, column): cell for sheet in sheets for row, column, cell in sheet.cells()}
    operands = {
        place: [_covered(where[first], where[last or first]) for first, last in REFERENCE.findall(cell.formula)]
        for place, cell in cells.items()
        if cell.formula
    }
    known: dict[Place, Result] = {place: cell.value for place, cell in cells.items()}
    needs = {place: [read for covered in ranges for read in covered] for place, ranges in operands.items()}
    for place in TopologicalSorter(needs).static_order():
        if formula := cells[place].formula:
            values = [[known[read] for read in covered] for covered in operands[place]]
            known[place] = result_of(_template(formula), values)
    return known


def _covered(first: Place, last: Place) -> list[Place]:
    rows, columns = range(first.row, last.row + 1), range(first.column, last.column + 1)
    return [Place(first.sheet, row, column) for row in rows for column in columns]


def _template(formula: str) -> str:
    numbering = count()
    return REFERENCE.sub(lambda _: f"_{next(numbering)}", formula)
