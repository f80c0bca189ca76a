"""Whether a data folder is as it was."""

from pathlib import Path

from delphi.files import stamp
from delphi.hashing import fingerprint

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


def folder_stamp(root: Path) -> str:
    """It changes when any file that could matter is added, removed or written."""
    return fingerprint([stamp(root / f"{name}{suffix}") for name in _READ for suffix in ("", ".gz")])
