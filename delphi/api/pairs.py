"""A result's JSON and its page, saved side by side."""

import re

from delphi.errors import BadInput
from delphi.files import Location, located, write_all
from delphi.sources.feed import Place


def save_pair(folder: Place, ticker: str, kind: str, json: str, html: str) -> list[Location]:
    """Write `TICKER.KIND.json` and `TICKER.KIND.html` into the folder: both whole, or neither."""
    if not re.fullmatch(r"\w[\w.-]*", ticker):
        raise BadInput(f"{ticker!r} cannot name a file. Hold the {kind} again from its ticker.")
    files = {located(folder) / f"{ticker}.{kind}.{ending}": text for ending, text in (("json", json), ("html", html))}
    write_all(files)
    return list(files)
