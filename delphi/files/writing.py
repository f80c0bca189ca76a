"""Writes files so that an interrupted write leaves nothing behind.

A kill in the instant of writing can leave a hidden `.part` file, which the next run removes.
"""

import gzip
import os
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from threading import get_ident
from typing import TypeVar

from delphi.errors import BadInput
from delphi.files.places import Location, located
from delphi.files.s3 import Url

Place = TypeVar("Place", bound=Location)

_DRAFT = re.compile(r"\..+\.\d+\.part")
# A draft lasts milliseconds, so one that has stood for this many seconds has lost its writer.
_ABANDONED = 2.0


def write_all(contents: Mapping[Place, str | bytes], moves: Mapping[Location, Location] | None = None) -> None:
    """On a disk, all the files are written whole or none is; on S3, each is. A `.gz` name is gzipped.

    `moves` take earlier files out of the way first. It replaces whatever else is there: a user's results go through
    `delphi.files.outputs`.
    """
    files: dict[Path, bytes] = {}
    renames: dict[Path, Path] = {}
    for source, destination in (moves or {}).items():
        if isinstance(source, Url):
            source.move(Url(destination))
        else:
            renames[source] = Path(destination)
    for given, content in contents.items():
        place, data = located(given), content.encode() if isinstance(content, str) else content
        data = gzip.compress(data, mtime=0) if place.suffix == ".gz" else data
        if isinstance(place, Url):
            place.write(data)
        else:
            files[place] = data
    _move_in(files, renames, Path.replace)


def write_packed(path: Path, content: bytes) -> None:
    """As `write_all`, for content that is gzipped already."""
    _move_in({path: content}, {}, Path.replace)


def write_new(path: Path, content: bytes) -> None:
    """A link fails if its name is taken, so the file appears whole and never in place of another."""

    def link(draft: Path, path: Path) -> None:
        try:
            path.hardlink_to(draft)
        except OSError:
            if os.path.lexists(path):
                raise BadInput(f"{path} already exists, and may hold your work. Choose another name.") from None
            draft.replace(path)  # some file systems have no links

    _move_in({path: content}, {}, link)


def sweep(folder: Location) -> None:
    """Remove the drafts of a process that was killed as it wrote."""
    with suppress(OSError, ValueError):
        drafts = [] if isinstance(folder, Url) else [path for path in folder.glob(".*") if _DRAFT.fullmatch(path.name)]
        for draft in drafts:
            with suppress(OSError):
                time.sleep(min(max(draft.stat().st_mtime + _ABANDONED - time.time(), 0), _ABANDONED))
                draft.unlink()


def draft_of(path: Path) -> Path:
    return path.parent / f".{path.name}.{os.getpid()}.{get_ident()}.part"


def _move_in(files: Mapping[Path, bytes], renames: Mapping[Path, Path], put: Callable[[Path, Path], object]) -> None:
    """Write every file beside its place, and move them in only when all are whole."""
    drafts = {path: draft_of(path) for path in files}
    moved: list[Path] = []
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise BadInput(f"{path} is a folder, so it cannot be written. Move it or choose another place.")
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(files[path])
        for source, path in renames.items():
            path.parent.mkdir(exist_ok=True)
            source.replace(path)
            # Between two hard links to one file, a rename does nothing.
            source.unlink(missing_ok=True)
            moved.append(source)
        moved.clear()
        for path, draft in drafts.items():
            put(draft, path)
    except OSError as error:
        for source in moved:
            with suppress(OSError):
                renames[source].replace(source)
        raise BadInput(f"{path} cannot be written: {error.strerror}. Choose another folder or free space.") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
