"""A note's workbook as it comes back from a spreadsheet: which cells have changed, and what each one now shows.

Delphi's own formulas are worked out here, since a file need not hold their results. For one that the user wrote, the
spreadsheet's saved result counts where there is one.
"""

import base64
import binascii
import io
import math
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from delphi.errors import BadInput
from delphi.evidence.workbook import (
    CALL_HEADLINE,
    CALL_THESIS,
    DELETED,
    MARK,
    ChangedCell,
    ReturnedWorkbook,
    WorkbookRecord,
    WrittenCell,
)
from delphi.files import limits, read_bytes
from delphi.files.reading import parse_json
from delphi.files.spreadsheet import OLD_EXCEL, ZIP, Reference, Result, address, fingerprint, parse, position, result_of
from delphi.sources.model_files import quoted, written_number
from delphi.sources.user_files.sheets import CellAddress, cells_of, checked_parts, opened, reading, tidy, too_large

_WANTED = "Give the .xlsx that 'delphi note TICKER --format xlsx' wrote, with your edits, or a TOML model file."
_OTHER_KINDS = {
    "mimetype": "an OpenDocument file",
    "xl/vbaProject.bin": "a workbook with macros",
    "xl/workbook.bin": "a binary workbook",
}
# A spreadsheet saves fifteen digits.
_UNCHANGED = 1e-13
# Python would read -2^2 and 2^3^2 otherwise than a spreadsheet does.
_DOUBTFUL_POWER = re.compile(r"(?:(?<![\w)])-|\^)[^^]*\^")


def read_workbook(path: str | PathLike[str]) -> ReturnedWorkbook:
    content, file = read_bytes(Path(path), limits.SHEET), tidy(Path(path).name)
    if not content.startswith(ZIP):
        kind = "an old .xls workbook, or one with a password" if content.startswith(OLD_EXCEL) else "no xlsx workbook"
        raise BadInput(f"{file} is {kind}. {_WANTED}")
    with reading(file, _WANTED):
        checked_parts(content, file)
        members = zipfile.ZipFile(io.BytesIO(content)).namelist()
        has_macros = "xl/vbaProject.bin" * file.lower().endswith(".xlsm")
        for member in _OTHER_KINDS.keys() & {*members, has_macros}:
            raise BadInput(f"{file} is {_OTHER_KINDS[member]}. Save it as a plain Excel workbook, .xlsx. {_WANTED}")
        return _Workbook(content, file).returned()


class _Formula(NamedTuple):
    """Each of `ranges` is None for a reference that leads nowhere, and `fault` then says why."""

    template: str
    ranges: list[tuple[CellAddress, CellAddress] | None]
    fault: str | None


class _Workbook:
    def __init__(self, content: bytes, file: str) -> None:
        self._content, self._file = content, file
        book = opened(content, results=False)
        self._sheets = {sheet.title.lower(): sheet.title for sheet in book.worksheets}
        self._names = {name.lower(): parse(str(entry.attr_text)) for name, entry in book.defined_names.items()}
        self._values: dict[CellAddress, Any] = {}
        self._texts: dict[CellAddress, str] = {}
        for at, cell in cells_of(book.worksheets, file):
            if cell.data_type == "f":
                self._texts[at] = str(getattr(cell.value, "text", cell.value))[: limits.FORMULA]
            elif cell.value is not None:
                self._values[at] = cell.value
        self._formulas: dict[CellAddress, _Formula] = {}
        self._known: dict[CellAddress, Result] = {}
        self._own: set[CellAddress] = set()
        self._read = 0

    def returned(self) -> ReturnedWorkbook:
        record, found = self._record()
        numbers = {at: number for number, at in enumerate(found) if at}
        placed = [(written, at) for written, at in zip(record.cells, found, strict=True) if at]
        edited = {at for written, at in placed if not self._is_as_written(written, at, numbers)}
        self._own = {at for _, at in placed} - edited
        for written, at in placed:
            if at not in self._texts and not written.is_of_the_call:
                is_kept = at in self._own and isinstance(written.content, float)
                self._known[at] = written.content if is_kept else self._typed(at)
        edited |= self._with_inserted_paragraphs(placed)
        self._work_out(at for written, at in placed if written.key or at in edited)
        changed = (
            ChangedCell(written, _place(at), self._fault(at)) if at else ChangedCell(written, written.place, DELETED)
            for written, at in zip(record.cells, found, strict=True)
            if at is None or at in edited
        )
        keyed = [(written, at) for written, at in placed if written.key]
        shown = {written.key: _in_whole_units(self._known[at], written) for written, at in keyed}
        places = {written.key: _place(at) for written, at in keyed}
        return ReturnedWorkbook(self._file, record, shown, places, tuple(changed))

    def _with_inserted_paragraphs(self, placed: list[tuple[WrittenCell, CellAddress]]) -> set[CellAddress]:
        """Text in a row that was inserted among the thesis joins the paragraph below it. Gives those cells."""
        joined, cells = set(), [at for written, at in placed if written.key.startswith((CALL_HEADLINE, CALL_THESIS))]
        for above, at in pairwise(cells):
            between = (place for place in self._values if place[0] == at[0] and above[1] < place[1] < at[1])
            if texts := [str(self._values[place]) for place in between if place[2] == at[2]]:
                self._known[at] = "\n\n".join([*texts, str(self._constant(at))])
                joined.add(at)
        return joined

    def _record(self) -> tuple[WorkbookRecord, list[CellAddress | None]]:
        """With where each of its cells now is."""
        marked = (at for at, value in self._values.items() if isinstance(value, str) and tidy(value) == MARK)
        if (mark := next(marked, None)) is None:
            raise BadInput(f"{self._file} {_NO_RECORD if 'rating' in self._names else _FOREIGN} {_WANTED}")
        if not self._texts:
            raise BadInput(f"{self._file} holds values only, so an edit cannot be told from a result. {_WANTED}")
        sheet, _, column = mark
        chunks = [str(value) for at, value in self._values.items() if at[::2] == (sheet, column) and at != mark]
        finders = (self._formula(at) for at in self._texts if at[::2] == (sheet, column + 1))
        found = [cells[0] if cells else None for finder in finders for cells in finder.ranges]
        damaged = BadInput(
            f"{self._file}: its hidden sheet, {tidy(sheet)}, has been changed, so its cells cannot be found. "
            "Make the workbook again, and copy your figures into it."
        )
        try:
            document = parse_json(self._unpacked("".join(chunks)))
            if document["schema_version"] > WorkbookRecord.model_fields["schema_version"].default:
                raise BadInput(f"{self._file} was written by a later Delphi than this one. Upgrade Delphi.")
            record = WorkbookRecord.model_validate(document)
        except (binascii.Error, zlib.error, ValidationError, LookupError, TypeError, ValueError):
            raise damaged from None
        if len(found) != len(record.cells):
            raise damaged
        return record, found

    def _unpacked(self, text: str) -> bytes:
        packing = zlib.decompressobj()
        content = packing.decompress(base64.b64decode(text), limits.SAVED.size + 1)
        if exceeded := limits.SAVED.exceeded_by(content):
            raise too_large(self._file, exceeded)
        return content if packing.eof else b""

    def _formula(self, at: CellAddress) -> _Formula:
        if at not in self._formulas:
            template, references = parse(self._texts[at])
            ranges = [self._range(reference, at[0]) for reference in references]
            lost = next((reference for reference, cells in zip(references, ranges, strict=True) if not cells), None)
            fault = lost and (
                f"uses a name that the workbook lacks, {tidy(lost.name)}" if lost.name else "refers to a deleted cell"
            )
            self._formulas[at] = _Formula(template, ranges, fault)
        return self._formulas[at]

    def _range(self, reference: Reference, home: str) -> tuple[CellAddress, CellAddress] | None:
        template, references = self._names.get(reference.name.lower(), ("_0", [reference]))
        if template != "_0" or not references or not (reference := references[0]).first:
            return None
        sheet = self._sheets.get((reference.sheet or home).lower())
        return ((sheet, *position(reference.first)), (sheet, *position(reference.last))) if sheet else None

    def _is_as_written(self, written: WrittenCell, at: CellAddress, numbers: dict[CellAddress, int]) -> bool:
        if (written.kind == "formula") != (at in self._texts):
            return False
        if written.kind == "formula":
            template, ranges, _ = self._formula(at)
            ends = [numbers.get(end) if end else None for cells in ranges for end in cells or (None, None)]
            return fingerprint(template, ends) == written.content
        value = self._constant(at)
        if isinstance(value, float) and isinstance(written.content, float):
            return math.isclose(value, written.content, rel_tol=_UNCHANGED)
        return str(value).split() == str(written.content).split()

    def _constant(self, at: CellAddress) -> float | str:
        value = self._values.get(at, "")
        return float(value) if type(value) in (int, float) and abs(value) < math.inf else str(value)

    def _typed(self, at: CellAddress) -> float | str:
        """A figure may have been kept as text."""
        value = self._constant(at)
        written = written_number(tidy(value)) if isinstance(value, str) else None
        return written[0] if written else value

    def _work_out(self, wanted: Iterable[CellAddress]) -> None:
        waiting, operands = list(wanted), dict[CellAddress, list[list[CellAddress]]]()
        while waiting:
            if (at := waiting.pop()) in self._known or at in operands:
                continue
            if at not in self._texts:
                self._known[at] = self._constant(at)
            elif at not in self._own and self._saved.get(at):
                self._known[at] = self._saved[at]
            elif self._formula(at).fault or (at not in self._own and _DOUBTFUL_POWER.search(self._texts[at])):
                self._known[at] = self._saved.get(at)
            else:
                operands[at] = [list(self._covered(*cells)) for cells in self._formula(at).ranges if cells]
                waiting += (read for cells in operands[at] for read in cells)
        needs = {at: [read for cells in ranges for read in cells] for at, ranges in operands.items()}
        try:
            for at in filter(operands.__contains__, TopologicalSorter(needs).static_order()):
                values = [[self._known[read] for read in cells] for cells in operands[at]]
                found = result_of(self._formula(at).template, values)
                self._known[at] = self._saved.get(at) if found is None and at not in self._own else found
        except CycleError as cycle:
            at = next((at for at in cycle.args[1] if at not in self._own), cycle.args[1][0])
            raise BadInput(f"{self._file}, cell {_place(at)}: its formula depends on itself. Correct it.") from None

    def _covered(self, first: CellAddress, last: CellAddress) -> Iterator[CellAddress]:
        rows, columns = (range(min(ends), max(ends) + 1) for ends in zip(first[1:], last[1:], strict=True))
        self._read += len(rows) * len(columns)
        if self._read > limits.SHEET_CELLS:
            raise too_large(self._file, f"{limits.SHEET_CELLS:,} cells that its formulas read")
        return ((first[0], row, column) for row in rows for column in columns)

    @cached_property
    def _saved(self) -> dict[CellAddress, Result]:
        """A library that writes a formula saves no result, or a zero, so a zero is taken only as the last resort."""
        cells = cells_of(opened(self._content, results=True).worksheets, self._file)
        kept = ((at, cell.value) for at, cell in cells if at in self._texts and cell.data_type in ("n", "s", "str"))
        return {at: value if isinstance(value, str) else float(value) for at, value in kept if value is not None}

    def _fault(self, at: CellAddress) -> str | None:
        if isinstance(value := self._known[at], float):
            return None
        if value is not None:
            return f"holds {quoted(tidy(value))}, which is no number" if value.strip() else "is empty"
        return self._formula(at).fault or "has a formula that gives an error, or whose result was not saved"


_FOREIGN = "is not the workbook of a Delphi note. A company's statements go to --statements."
_NO_RECORD = "lacks the hidden sheet that Delphi reads it by: an earlier version wrote it, or that sheet was deleted."


def _place(at: CellAddress) -> str:
    return f"{tidy(at[0])}!{address(*at[1:])}"


def _in_whole_units(result: Result, written: WrittenCell) -> Result:
    return result * written.size if isinstance(result, float) else result
