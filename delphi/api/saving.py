"""A result's files, written side by side."""

import re
from collections.abc import Mapping

from delphi.errors import BadInput
from delphi.files import Location, located, write_all
from delphi.sources.feed import Place


def save_into(folder: Place, files: Mapping[str, str | bytes]) -> list[Location]:
    """By name: all of them whole, or none."""
    contents = {located(folder) / name: content for name, content in files.items()}
    write_all(contents)
    return list(contents)


def file_stem(ticker: str, noun: str) -> str:
    """A saved result can be edited, so its ticker is not trusted to stay inside the folder."""
    if not re.fullmatch(r"\w[\w.-]*", ticker):
        raise BadInput(f"{ticker!r} cannot name a file. Make the {noun} again from its ticker.")
    return ticker
