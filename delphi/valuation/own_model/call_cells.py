"""The analyst's rating, target, headline and thesis, as they were changed in a workbook."""

from typing import Any, NamedTuple

from delphi.errors import BadInput
from delphi.evidence.model_keys import key_name
from delphi.evidence.own_call import OwnInputs
from delphi.evidence.workbook import CALL_SPLIT, CALL_TARGET, CALL_THESIS, ChangedCell, ReturnedWorkbook
from delphi.grouping import grouped
from delphi.sources.call_table import read_call
from delphi.sources.model_files import read_own_model
from delphi.sources.own_inputs import model_in

TARGET = "valuation.target"


class CallEdit(NamedTuple):
    """`value` is as a model file would give it, or None where the cell was cleared."""

    value: Any
    place: str


def sets_the_call(cell: ChangedCell) -> bool:
    """A figure that is typed over the model's target is the analyst's own."""
    return cell.written.is_of_the_call or (cell.written.key == TARGET and not cell.fault)


def call_edits(workbook: ReturnedWorkbook) -> dict[str, CallEdit]:
    """By their keys under `[call]`."""
    edits, file = {}, workbook.file
    for row, cells in grouped(filter(sets_the_call, workbook.changed), _row).items():
        key, present = row.removeprefix("call."), [cell for cell in cells if not cell.is_deleted]
        for cell in (cell for cell in present if workbook.shown[cell.written.key] is None):
            raise BadInput(f"{file}, cell {cell.place} {cell.fault}. To type text that starts with =, put ' before it.")
        given = [workbook.shown[cell.written.key] for cell in present]
        if row == CALL_THESIS:
            # With no cell of it left, it is the sheet that has gone, and not what the analyst thinks.
            if any(shown.startswith(row) for shown in workbook.shown):
                edits[key] = CallEdit(_thesis(workbook, cells), f"{file} at {cells[0].place}")
        elif len(set(given) - {""}) > 1:
            raise BadInput(f"{file} gives the {key} in both {present[0].place} and {present[1].place}. Give it once.")
        elif present:
            value, cell = max(zip(given, present, strict=True), key=lambda pair: pair[0] != "")
            text = f"{value:g}" if isinstance(value, float) and row != CALL_TARGET else value
            edits[key] = CallEdit(text if str(text).strip() else None, f"{file} at {cell.place}")
    return {key: edit._replace(value=_checked(key, edit)) for key, edit in edits.items()}


def with_call(own: OwnInputs, workbook: ReturnedWorkbook, edits: dict[str, CallEdit]) -> OwnInputs:
    """A new rating or target is a call of the workbook's date. Past a split, the call keeps its date and its basis."""
    if not edits:
        return own
    name = next((name for name in own.model if key_name(name) == "call"), "call")
    earlier: Any = own.model.get(name, {})
    call = {key_name(key): value for key, value in earlier.items()} | {key: edit.value for key, edit in edits.items()}
    cells, split = own.cells, workbook.record.facts.get(CALL_SPLIT)
    if "target" in edits:
        call["target"] = call["target"] and call["target"] * (split.number if split else own.split)
        cells = tuple(cell for cell in cells if cell.fact != "call.multiple")
    if edits.keys() & {"rating", "target"} and not split:
        call["date"] = str(workbook.record.as_of)
    call = {key: value for key, value in call.items() if value}
    model = {key: table for key, table in (own.model | {name: call}).items() if key != name or call.keys() - {"date"}}
    places = own.call_places | {key: edit.place for key, edit in edits.items()}
    return own.model_copy(
        update={"model": model, "file": own.file or workbook.file, "cells": cells, "call_places": places}
    )


def _row(cell: ChangedCell) -> str:
    return CALL_TARGET if cell.written.key == TARGET else cell.written.key.partition("#")[0]


def _thesis(workbook: ReturnedWorkbook, changed: list[ChangedCell]) -> list[str]:
    """A cell holds no line breaks, so a paragraph that was left alone is taken as it was first given."""
    model = model_in(workbook.record.own_inputs or OwnInputs())
    call = model and read_call(model)
    texts = {f"{CALL_THESIS}#{number}": text for number, text in enumerate(call.thesis if call else (), 1)}
    for key in (cell.written.key for cell in changed):
        shown = workbook.shown.get(key, "")
        texts[key] = f"{shown:g}" if isinstance(shown, float) else shown or ""
    return [text for text in texts.values() if text.strip()]


def _checked(key: str, edit: CallEdit) -> Any:
    if edit.value in (None, []):
        return None
    call = read_call(read_own_model({"call": {key: edit.value}}, edit.place))
    return call.target if call and key == "target" else edit.value
