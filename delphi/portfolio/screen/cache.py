"""Profiles that have been worked out, one file each, found again only while the data and the code are the same."""

import hashlib
import logging
from contextlib import suppress
from datetime import date
from pathlib import Path

from delphi import files
from delphi.errors import BadInput, DelphiError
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
_log = logging.getLogger(__name__)


class ProfileCache:
    """An entry is written whole and carries gzip's checksum. A damaged one is a miss, and a failed write is let go."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "screen" / f"v{VERSION}"

    def get(self, stamp: str, subject: str, day: date | None) -> Profile | None:
        with suppress(BadInput, ValueError):
            return Profile.model_validate_json(files.read_bytes(self._path(stamp, subject, day)))
        return None

    def put(self, stamp: str, subject: str, day: date | None, profile: Profile) -> None:
        try:
            files.write_all({self._path(stamp, subject, day): profile.model_dump_json()})
        except DelphiError as error:
            _log.info("The measures of %s were not cached: %s", profile.company.ticker, error)

    def _path(self, stamp: str, subject: str, day: date | None) -> Path:
        return self._folder / f"{_digest((code_digest(), stamp, subject, day))}.json.gz"


def folder_stamp(root: Path) -> str:
    """It changes when any file that could matter is added, removed or written."""
    return _digest([files.stamp(root / f"{name}{suffix}") for name in _READ for suffix in ("", ".gz")])


def _digest(identity: object) -> str:
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]
