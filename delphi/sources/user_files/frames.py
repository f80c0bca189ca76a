"""A DataFrame or a Series as the sheet that its file would have been.

Labels may be in the index or the first column, and the first row may be the header or not. NaN is a blank. Prices may
have a time zone or a level of tickers, as yfinance gives them. The frame is not changed.
"""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from delphi.errors import BadInput
from delphi.sources.tickers import is_ticker
from delphi.sources.user_files.sheets import InputSheet, check_size, rows_of, tidy
from delphi.sources.user_files.vocabulary import meaning

NAME = "the user's DataFrame"
# What `read_csv` calls a column with no heading.
_UNNAMED = re.compile(r"Unnamed: \d+(_level_\d+)?")
_YEARS = range(1900, 2200)


def statement_frame(table: Any) -> InputSheet:
    frame = table.to_frame() if table.ndim == 1 else table
    return _sheet(frame, list(frame.index.names), list(frame.columns.names), years_are_labels=True)


def price_frame(table: Any) -> InputSheet:
    """It supplies the headings that pandas does without: those of a Series, of its dates and of a row of tickers."""
    frame = table
    if table.ndim == 1:
        parts = [str(part) for part in (table.name if isinstance(table.name, tuple) else [table.name])]
        heading = next((part for part in parts if meaning(part, "prices")), "Close")
        symbols = [part for part in parts if part != heading and part.isupper() and is_ticker(part)]
        frame = table.to_frame((heading, symbols[0]) if symbols else heading)
    levels = list(frame.columns.names)
    if len(levels) == 2:
        has_closes = any(meaning(str(label), "prices") for label in frame.columns.get_level_values(0))
        has_closes = has_closes and not any(label == "Close" for label in frame.columns.get_level_values(1))
        levels = ["Price", "Ticker"] if has_closes else ["Ticker", "Price"]
    has_dates = len(frame) and isinstance(frame.index[0], date)
    return _sheet(frame, ["Date"] if has_dates else list(frame.index.names), levels, years_are_labels=False)


def _sheet(frame: Any, index_names: list[Any], level_names: list[Any], *, years_are_labels: bool) -> InputSheet:
    """The index and the columns' labels are cells too, unless they only number the rows or the columns."""
    check_size(NAME, len(frame), frame.size)

    def is_numbering(labels: Sequence[object]) -> bool:
        are_years = years_are_labels and all(isinstance(label, Integral) and int(label) in _YEARS for label in labels)
        return all(isinstance(label, Integral) for label in labels) and not are_years

    corner = [name if isinstance(name, str) else None for name in index_names]
    has_index = any(corner) or not is_numbering(list(frame.index))
    corner = corner if has_index else []
    rows = [
        [*((label if isinstance(label, tuple) else [label]) if has_index else ()), *values]
        for label, *values in frame.itertuples(name=None)
    ]
    if len(level_names) > 1:
        padding = [None] * (len(corner) - 1)
        levels = (frame.columns.get_level_values(level) for level in range(len(level_names)))
        names = ([name, *padding] if corner else [] for name in level_names)
        rows = [*([*name, *labels] for name, labels in zip(names, levels, strict=True)), corner, *rows]
    elif not is_numbering(list(frame.columns)):
        rows.insert(0, [*corner, *_as_written(list(frame.columns))])
    if not (cells := rows_of((map(_value, row) for row in rows), NAME)):
        raise BadInput(f"Nothing is in {NAME}. Check that it is the right one.")
    return InputSheet("", cells)


def _as_written(labels: list[object]) -> list[object]:
    """`read_csv` tells two columns of one heading apart by adding ".1" to the second."""
    stems = (re.sub(r"\.\d+$", "", label) if isinstance(label, str) else label for label in labels)
    return [stem if stem in labels[:place] else labels[place] for place, stem in enumerate(stems)]


def _value(value: object) -> str | float | date:
    """A blank is the empty string."""
    if value is None or (not isinstance(value, str) and str(value) in ("nan", "NaN", "NaT", "<NA>")):
        return ""
    if isinstance(value, datetime):
        # Midnight is a day in any zone. Another hour may be the next day at the exchange, which the reader checks.
        return value.date() if value.tzinfo is None or value.time() == time() else value.isoformat()
    if isinstance(value, date):
        return value
    if isinstance(value, Real | Decimal) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    return "" if _UNNAMED.fullmatch(text := tidy(str(value))) else text
