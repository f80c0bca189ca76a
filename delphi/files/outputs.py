"""The one place that decides whether a result may be written, and what becomes of the files that were there.

An input of the run, a file that Delphi did not write and one that was edited are never replaced. Delphi's own files
are replaced by a result of the same date, if they are known to be as written. Otherwise they move together into a
subfolder named after their date, so that one result's formats never stand beside another's.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import count
from pathlib import Path
from typing import NamedTuple

from delphi.errors import BadInput
from delphi.files.authorship import Authorship, EditState, authorship
from delphi.files.places import Location, is_same_file, is_taken, located, locked, require_writable
from delphi.files.reading import read_bytes
from delphi.files.writing import write_all
from delphi.grouping import grouped
from delphi.hashing import digest

DATED_FOLDER = re.compile(r"(\d{4}-\d\d-\d\d|undated)(-\d+)?")
SNAPSHOT = "snapshot"
_REMEDY = "Move it, or choose another --out."


class Occupied(BadInput):
    """The place holds something that must not be replaced."""


@dataclass(frozen=True)
class Output:
    """The files of one result. `names` are to be written, and `others` are its formats that were not asked for."""

    kind: str
    names: Collection[str]
    others: Collection[str] = ()


@dataclass(frozen=True)
class Rendered:
    """`result` is the digest of its JSON. With no `as_of`, it replaces an earlier one of any date.

    With `keeps_earlier`, it replaces no other result, even of its own date. `passes_audit` judges a JSON file for which
    no sealed file vouches.
    """

    kind: str
    contents: Mapping[str, bytes]
    as_of: date | None
    result: str = ""
    others: Collection[str] = ()
    keeps_earlier: bool = False
    passes_audit: Callable[[Location], bool] | None = field(default=None, compare=False)

    @property
    def output(self) -> Output:
        return Output(self.kind, self.contents, self.others)


class Written(list[Location]):
    """The places written. `moved` are the new places of the earlier files."""

    moved: Sequence[Location] = ()


class _Present(NamedTuple):
    name: str
    content: bytes
    made: Authorship


def check_outputs(folder: Location, outputs: Iterable[Output], inputs: Collection[Location] = ()) -> None:
    """Refuses what `write_outputs` would, before the work is paid for."""
    require_writable(folder)
    for output in outputs:
        _present(folder, output, inputs)


def write_outputs(folder: Location, results: Sequence[Rendered], inputs: Collection[Location] = ()) -> Written:
    """If any file is refused, nothing is written or moved."""
    with locked(folder):
        moves: dict[Location, Location] = {}
        for rendered in results:
            leaving = _leaving(folder, rendered, _present(folder, rendered.output, inputs))
            for as_of, files in _by_date(leaving).items():
                subfolder = _dated_folder(folder, as_of, files, rendered.output)
                moves |= {folder / file.name: subfolder / file.name for file in files}
        contents = {folder / name: content for rendered in results for name, content in rendered.contents.items()}
        write_all(contents, moves)
    written = Written(contents)
    written.moved = list(moves.values())
    return written


def check_new(path: Path, inputs: Collection[Location], *, force: bool = False, remedy: str = "") -> None:
    """For a file that is written to be edited. Even `force` replaces no input."""
    _refuse_input(place := located(path), inputs)
    if is_taken(place) and not (force and path.is_file()):
        raise Occupied(f"{path} already exists, and may hold your work. Choose another name{remedy}.")
    require_writable(path.parent)


def _present(folder: Location, output: Output, inputs: Collection[Location]) -> list[_Present]:
    """The files of an earlier result of this kind. Another's file under a name that is not needed is no concern."""
    files = []
    for name in dict.fromkeys((*output.names, *output.others)):
        place, is_needed = folder / name, name in output.names
        if is_needed:
            _refuse_input(place, inputs)
        elif name.endswith(".xlsx") and any(is_same_file(place, given) for given in inputs):
            continue  # The workbook that a note is made from stays where its user is editing it.
        try:
            if file := _own_file(place, output.kind):
                files.append(file._replace(name=name))
        except Occupied:
            if is_needed:
                raise
    files = [file._replace(made=_vouched(file, files)) for file in files]
    for file in files:
        _refuse_input(folder / file.name, inputs)
        if file.made.condition is EditState.EDITED and file.name in output.names:
            raise Occupied(f"{folder / file.name} has been edited since Delphi wrote it, and would be lost. {_REMEDY}")
    return files


def _refuse_input(place: Location, inputs: Iterable[Location]) -> None:
    for given in inputs:
        if is_same_file(place, given):
            spelling = "" if str(given) == str(place) else f" (as {given})"
            raise Occupied(f"{place} is an input of this run{spelling}, and would be lost. Choose another --out.")


def _own_file(place: Location, kind: str) -> _Present | None:
    """None where there is nothing to lose."""
    if not is_taken(place):
        return None
    if isinstance(place, Path) and (place.is_symlink() or not place.is_file()):
        what = "a link" if place.is_symlink() else "a folder" if place.is_dir() else "a device or a pipe"
        raise Occupied(f"{place} is {what}, so it cannot be written. {_REMEDY}")
    try:
        content = read_bytes(place)
    except BadInput as error:
        raise Occupied(f"{place} exists, and cannot be read to see whose it is. {_REMEDY}") from error
    if not content:
        return None
    if (made := authorship(content)) is None:
        raise Occupied(f"{place} is not a file that Delphi wrote, and would be lost. {_REMEDY}")
    if made.kind != kind and (made.kind or kind == SNAPSHOT):
        raise Occupied(f"{place} holds another kind of result ({made.kind or 'a page'}), and would be lost. {_REMEDY}")
    return _Present(place.name, content, made)


def _vouched(file: _Present, beside: Sequence[_Present]) -> Authorship:
    """A JSON or CSV file is known by the seal of its page."""
    sealed = [other.made for other in beside if other.made.condition is not EditState.UNKNOWN and other.made.result]
    if file.made.condition is not EditState.UNKNOWN:
        return file.made
    for made in sealed:
        if file.made.result == made.result or (made.csv and made.csv == digest(file.content)):
            return made._replace(condition=EditState.AS_WRITTEN)
    if file.name.endswith(".csv") and any(made.csv for made in sealed):
        return file.made._replace(condition=EditState.EDITED)
    return file.made


def _leaving(folder: Location, rendered: Rendered, files: Sequence[_Present]) -> list[_Present]:
    """None of them, or all that would be replaced or would disagree."""

    def agrees(file: _Present) -> bool:
        is_same_result = bool(rendered.result) and file.made.result == rendered.result
        return is_same_result or file.content == rendered.contents.get(file.name)

    def is_replaceable(file: _Present) -> bool:
        if rendered.keeps_earlier or file.name not in rendered.contents:
            return False
        if rendered.as_of not in (None, file.made.as_of):
            return False
        if file.made.condition is EditState.AS_WRITTEN:
            return True
        return bool(len(files) == 1 and rendered.passes_audit and rendered.passes_audit(folder / file.name))

    if all(agrees(file) or is_replaceable(file) for file in files):
        return []
    return [file for file in files if file.name in rendered.contents or not agrees(file)]


def _by_date(files: Sequence[_Present]) -> Mapping[date | None, Sequence[_Present]]:
    """A file that shows no date goes with the others."""
    shared = next((file.made.as_of for file in files if file.made.as_of), None)
    return grouped(files, lambda file: file.made.as_of or shared)


def _dated_folder(folder: Location, as_of: date | None, files: Sequence[_Present], output: Output) -> Location:
    """The first that holds no other result under these names: 2026-03-13, then 2026-03-13-2."""
    moving = {file.name: file.content for file in files}
    for number in count(1):
        subfolder = folder / f"{as_of or 'undated'}{f'-{number}' if number > 1 else ''}"
        if isinstance(subfolder, Path) and (subfolder.is_symlink() or subfolder.is_file()):
            continue
        try:
            found = (_own_file(subfolder / name, output.kind) for name in {*output.names, *output.others})
            held = {file.name: file.content for file in found if file}
        except Occupied:
            continue
        if held.items() <= moving.items() or moving.items() <= held.items():
            break
    return subfolder
