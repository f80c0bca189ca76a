"""Profiles that have been worked out, one file each, found again only while the data and the code are the same."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

from delphi.errors import BadInput, DelphiError
from delphi.files import read_bytes, write_all
from delphi.portfolio.screen.profile import Profile
from delphi.version import code_digest

VERSION = 1
# All of a data folder that a snapshot can rest on.
_READ = (
    "sec",
    "fred",
    "news",
    "prices",
    "prices_adjusted",
    "universe",
    "fx",
    "yahoo_fundamentals",
    "splits.csv",
    "dividends.csv",
)
# sec/archives/CIK/ACCESSION/FILE. The limit also ends a loop of links.
_DEEPEST = 4
_log = logging.getLogger(__name__)


class ProfileCache:
    """An entry is written whole and carries gzip's checksum. A damaged one is a miss, and a failed write is let go."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "screen" / f"v{VERSION}"

    def get(self, stamp: str, subject: str, day: date | None) -> Profile | None:
        with suppress(BadInput, ValueError):
            return Profile.model_validate_json(read_bytes(self._path(stamp, subject, day)))
        return None

    def put(self, stamp: str, subject: str, day: date | None, profile: Profile) -> None:
        try:
            write_all({self._path(stamp, subject, day): profile.model_dump_json()})
        except DelphiError as error:
            _log.info("The measures of %s were not cached: %s", profile.company.ticker, error)

    def _path(self, stamp: str, subject: str, day: date | None) -> Path:
        return self._folder / f"{_digest((code_digest(), stamp, subject, day))}.json.gz"


def folder_stamp(root: Path) -> str:
    """It changes when any file that could matter is added, removed or written."""
    paths = (root / f"{name}{suffix}" for name in _READ for suffix in ("", ".gz"))
    return _digest([(str(path), file_stamp(path)) for top in paths for path in _files(top, _DEEPEST)])


def file_stamp(path: Path) -> str:
    """A program can set the time of writing back, but not the time of change."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ""
    return f"{os.path.realpath(path)} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _files(path: Path, depth: int) -> Iterator[Path]:
    try:
        inside = sorted(path.iterdir()) if depth else []
    except OSError:
        yield path
        return
    for one in inside:
        yield from _files(one, depth - 1) if depth > 1 else [one]


def _digest(identity: object) -> str:
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]
