"""The dates that a text writes out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from delphi.months import MONTHS

_MONTHS = tuple(name[:3].lower() for name in MONTHS)
_ENDINGS = "uary|ruary|ch|il|e|y|ust|t|tember|ober|ember"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:{_ENDINGS})?\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)(?!\d)"
# Figures alone, such as 01/02/2024, could be either of two days.
_SPELLINGS = (
    rf"{_MONTH} ?{_DAY} ?(?:, ?| ){_YEAR}",
    rf"\b{_DAY}[ -]{_MONTH},?[ -]{_YEAR}",
    rf"\b{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)",
)


def dates_written(text: str) -> Iterator[date]:
    words = " ".join(text.lower().split())
    for match in (match for spelling in _SPELLINGS for match in re.finditer(spelling, words)):
        month = int(match["month"]) if match["month"].isdecimal() else _MONTHS.index(match["month"]) + 1
        with suppress(ValueError):
            yield date(int(match["year"]), month, int(match["day"]))
