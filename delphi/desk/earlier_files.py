"""Finds the notes that may belong to a company's history, and opens none of them."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Literal

from delphi.batch import at_driver
from delphi.errors import BadInput
from delphi.evidence.note import NoteData
from delphi.files import Location, Url, limits, located, read_bytes
from delphi.files.authorship import json_heading
from delphi.files.outputs import DATED_FOLDER
from delphi.files.places import listing, mark_of
from delphi.hashing import fingerprint
from delphi.sources.loader import Place

HistoryOption = Place | NoteData | Sequence[Place | NoteData] | Literal[False] | None
# A folder of notes, a saved note, or a note.
HistoryPlace = Location | NoteData
FoundNote = tuple[date, HistoryPlace]

_NOTE_ENDINGS = (".json", ".json.gz")

log = logging.getLogger(__name__)


def history_places(history: HistoryOption, assumptions: object) -> list[HistoryPlace]:
    """Those that were named, after the earlier note that was given as `assumptions`, if one was."""
    if history is False:
        return []
    named = [history] if isinstance(history, str | PathLike | NoteData) else history or []
    if not isinstance(named, Sequence) or not all(isinstance(place, str | PathLike | NoteData) for place in named):
        raise BadInput("Give history as a folder of notes, or as a list of notes or their paths, or False for none.")
    places = [place if isinstance(place, NoteData) else located(place) for place in named]
    for place in places:
        if isinstance(place, Path) and not place.exists():
            log.warning("%s does not exist, so it adds nothing to the history.", place)
    if isinstance(assumptions, NoteData):
        return [assumptions, *places]
    is_saved_note = isinstance(assumptions, str | PathLike) and str(assumptions).lower().endswith(_NOTE_ENDINGS)
    return [located(str(assumptions)), *places] if is_saved_note else places


def earlier_notes(places: Sequence[HistoryPlace], ticker: str, as_of: date) -> list[FoundNote]:
    """Newest first. A note of `as_of` itself is among them only if it was named, to pass on its own history."""
    found: list[FoundNote] = []
    for place in places:
        found += [(place.as_of, place)] if isinstance(place, NoteData) else at_driver(_saved, place, ticker, as_of)
    return sorted((entry for entry in found if entry[0] <= as_of), key=lambda entry: entry[0], reverse=True)


def history_stamp(places: Sequence[HistoryPlace], ticker: str, as_of: date) -> str:
    """It changes with any of the earlier notes, and not when one moves into its dated subfolder."""
    found = earlier_notes(places, ticker, as_of)
    marks = [(day, note.checksum if isinstance(note, NoteData) else at_driver(mark_of, note)) for day, note in found]
    return fingerprint(marks) if marks else ""


def _saved(place: Location, ticker: str, as_of: date) -> list[FoundNote]:
    is_file = place.lower().endswith(_NOTE_ENDINGS) if isinstance(place, Url) else place.is_file()
    if is_file:
        return list(_dated(place))
    name = f"{ticker}.json"
    top = list(_dated(place / name)) if mark_of(place / name) else []
    filed = ((day, place / folder / name) for day, _, folder in sorted(_subfolders(place), reverse=True))
    return [(day, file) for day, file in (*top, *filed) if day < as_of and mark_of(file)]


def _subfolders(folder: Location) -> Iterator[tuple[date, int, str]]:
    """Of two notes of one date, the later went into the subfolder with the higher number."""
    for name, mark in listing(folder, files=False).items():
        if mark is None and (dated := DATED_FOLDER.fullmatch(name)):
            with suppress(ValueError):
                yield date.fromisoformat(dated[1]), abs(int(dated[2] or 0)), name


def _dated(file: Location) -> Iterator[tuple[date, Location]]:
    heading = None
    with suppress(BadInput):
        heading = json_heading(read_bytes(file, limits.SAVED))
    if heading and heading.kind == "note" and heading.as_of:
        yield heading.as_of, file
    elif not heading:
        log.warning("%s cannot be read as a note, and is left out of the history.", file)
