"""The months: their English names, whatever the locale, and one written as 2026-03."""

import re
from calendar import monthrange
from datetime import date

MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)


def month_span(written: object) -> tuple[date, date] | None:
    """Its first and last days, or None for anything but a month."""
    if not (isinstance(written, str) and re.fullmatch(r"[1-9][0-9]{3}-(0[1-9]|1[0-2])", written)):
        return None
    first = date.fromisoformat(f"{written}-01")
    return first, first.replace(day=monthrange(first.year, first.month)[1])
