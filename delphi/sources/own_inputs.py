"""All that a user gives as `assumptions`: a model file, a dict of the same shape, or an earlier note."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

from delphi.errors import BadInput
from delphi.evidence.note import NoteData
from delphi.evidence.own_call import OwnInputs
from delphi.evidence.own_model import OwnModel
from delphi.files import located, read_model
from delphi.sources.call_table import read_call
from delphi.sources.model_files import plain, read_own_model
from delphi.sources.saved import names_a_note

Assumptions = str | PathLike[str] | Mapping[str, object] | NoteData | OwnInputs


def read_own_inputs(given: Assumptions) -> OwnInputs:
    if isinstance(given, OwnInputs):
        return given
    if isinstance(given, NoteData):
        return _of_note(given)
    if names_a_note(given):
        return _of_note(read_model(located(str(given)), NoteData, "note"))
    model = read_own_model(given)
    read_call(model)
    return OwnInputs(file=model.file, model=_as_json(model.tables))


def model_in(inputs: OwnInputs) -> OwnModel | None:
    """One that is carried on from an earlier note is of that note's date, and sets no price."""
    if not inputs.model:
        return None
    model = read_own_model(inputs.model, inputs.file)
    if inputs.set_on is None:
        return model
    settings = {name: value for name, value in model.settings.items() if name != "price"}
    return replace(model, as_of=model.as_of or inputs.set_on, settings=settings)


def _of_note(note: NoteData) -> OwnInputs:
    if note.own_inputs:
        return note.own_inputs
    if any(fact.is_override for fact in note.facts.values()):
        raise BadInput(
            f"The note on {note.ticker} of {note.as_of} was made before notes kept their user's inputs, and some of "
            "its figures were set by hand. Give the model file and the settings that it was made with."
        )
    return OwnInputs(ticker=note.ticker, as_of=note.as_of)


def _as_json(value: object) -> Any:
    """Of tables that the reader has accepted. A date becomes text, which reads as the same date."""
    if isinstance(value, Mapping):
        return {str(key): _as_json(part) for key, part in value.items() if part is not None}
    if isinstance(value := plain(value), list | tuple):
        return [_as_json(part) for part in value]
    return value if type(value) in (bool, int, float) else str(value)
