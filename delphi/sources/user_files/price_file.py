"""Reads a price file: a column of dates and one of closes, as the usual sites and libraries save them.

A close such as `inf` or `#DIV/0!` is missing, so the one before it counts.
"""

import calendar
import math
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from delphi.errors import BadInput
from delphi.grouping import grouped
from delphi.sources.tickers import respell
from delphi.sources.user_files.amounts import CODES, PENCE, Amounts, DecimalMark, currency_code, is_blank, is_number
from delphi.sources.user_files.dates import DateOrder, Dates, is_date, today
from delphi.sources.user_files.sheets import InputCell, InputSheet, Row, transposed
from delphi.sources.user_files.vocabulary import meaning

_TITLE_ROWS = 50
_FIRST_ROWS = 4
_CLOSES = ("close", "last", "adjusted")
_ZONED = re.compile(r"[ T](?P<hour>[12]\d):\d\d(:[\d.]+)? ?(?P<zone>Z|UTC|[-+]\d\d:?\d\d)$|^1\d{9}(000)?$")
_UNIT = re.compile(
    rf" ?[(\[](?:in )?(US\$|[A-Za-z]{{3}}|p|pence|[$€£¥])[)\]]$| (?:in )?({'|'.join(sorted(CODES))}|GBp|GBX)$"
)
_TITLED_CURRENCY = re.compile(r"\b(?:[Cc]urrency(?: in|:)?|[Pp]rices in) (?:in )?([A-Z]{2}[A-Zpc])\b")
# Yahoo's page puts a tooltip after the name of a column, and gives each dividend and split a row of its own.
_TOOLTIP = re.compile(r"(?<=Close) ?(Adjusted )?[Cc]lose price adjusted for .*")
_EVENT = re.compile(r"(?P<amount>.+?) ?(?:(?P<dividend>Dividends?)|Stock Splits?)", re.IGNORECASE)
_RATIO = re.compile(r"(\d+(?:\.\d+)?) ?(?::|/|-?for-?) ?(\d+(?:\.\d+)?)")
# What a spreadsheet or a library writes where it could not work a close out.
_NO_CLOSE = re.compile(r"[-+]?(inf(inity)?|∞)|#(div/0!|value!|num!|ref!|n/a.*)|nat", re.IGNORECASE)
_SPLIT_RATIOS = (1e-4, 1e4)


class Quote(NamedTuple):
    number: float
    cell: InputCell


@dataclass
class PriceFile:
    """One security's rows. `currencies` are the signs and codes written with its closes, each with a cell."""

    file: str
    symbol: str | None
    adjusted: bool
    closes: dict[date, Quote] = field(default_factory=dict)
    dividends: dict[date, Quote] | None = None
    splits: dict[date, Quote] = field(default_factory=dict)
    currencies: dict[str, InputCell] = field(default_factory=dict)

    @cached_property
    def _unadjusted_splits(self) -> dict[date, float]:
        """Those that show in the closes, as a step nearer to their ratio than to none."""
        days = sorted(self.closes)
        found: dict[date, float] = {}
        for day, split in self.splits.items():
            if 0 < (at := bisect_left(days, day)) < len(days):
                step = math.log(self.closes[days[at - 1]].number / self.closes[days[at]].number)
                found |= {day: split.number} if abs(step - math.log(split.number)) < abs(step) else {}
        return found

    def weight(self, day: date, as_of: date) -> float:
        """What puts that day's amount a share on the split basis of `as_of`, adjusted in the file or not."""
        later = math.prod(split.number for after, split in self.splits.items() if after > as_of)
        unadjusted = math.prod(ratio for after, ratio in self._unadjusted_splits.items() if after > day)
        return later / unadjusted


class _Table(NamedTuple):
    header: Row
    columns: dict[str, list[int]]
    symbols: Row
    rows: list[Row]


def read_quotes(
    sheets: list[InputSheet], ticker: str | None, order: DateOrder | None, decimal: DecimalMark | None
) -> PriceFile:
    file = sheets[0].file
    tables = [(sheet, table) for sheet in sheets if (table := _table(sheet, ticker))]
    named = [pair for pair in tables if ticker and respell(pair[0].name) == respell(ticker)]
    if not tables:
        raise BadInput(f"{file} has no header with a date and a close. Name those columns Date and Close.")
    if len(named or tables) > 1:
        raise BadInput(f"{file} has prices on several sheets. Name the company's sheet after its ticker.")
    sheet, table = (named or tables)[0]
    kind = next(kind for kind in _CLOSES if kind in table.columns)
    symbol, table = _one_security(table, kind, ticker)
    quotes = PriceFile(file, symbol, kind == "adjusted", dividends={} if "dividend" in table.columns else None)
    top = min((cell.row for cell in table.header.values()), default=0)
    for row in (row for row in sheet.rows[:_TITLE_ROWS] if row[min(row)].row < top):
        if titled := _TITLED_CURRENCY.search(" ".join(cell.text for cell in row.values())):
            quotes.currencies[_mark(titled[1])] = row[max(row)]
    _fill(quotes, table, kind, order, Amounts([sheet], decimal))
    if not quotes.closes:
        raise BadInput(f"{file} has a header but no prices. Check that it is the right file.")
    return quotes


def _table(sheet: InputSheet, ticker: str | None) -> _Table | None:
    rows = sheet.rows
    if table := _headed(rows, ticker) or _headed(transposed(rows[:_TITLE_ROWS]), ticker):
        return table
    if all(len(row) == 2 for row in rows) and is_date(rows[0][min(rows[0])]):
        return _Table({}, {"day": [min(rows[0])], "close": [max(rows[0])]}, {}, rows)
    return None


def _headed(rows: list[Row], ticker: str | None) -> _Table | None:
    for top, header in enumerate(rows[:_TITLE_ROWS]):
        # pandas writes yfinance's frames with the tickers in a row of their own, and "Price" above the dates.
        near = (row for row in rows[max(top - 1, 0) : top + 2] if row is not header and len(row) == len(header))
        symbols = next((row for row in near if any(_kind(cell) == "symbol" for cell in row.values())), {})
        body = [row for row in rows[top + 1 :] if row is not symbols]
        kinds = {column: kind for column, cell in header.items() if (kind := _kind(cell))}
        columns = grouped(kinds, kinds.__getitem__)
        days = columns.get("day") or columns.get("time") or _dated_columns(body[:_FIRST_ROWS])
        columns = grouped((column for column in kinds if column not in days), kinds.__getitem__)
        own = [column for column, cell in header.items() if ticker and respell(cell.text) == respell(ticker)]
        if own and not columns.keys() & _CLOSES and "day" in kinds.values():
            columns["close"] = own
        named = {"day", "time"} & {*kinds.values()}
        # A title may hold the word "Price", but then the true header follows it.
        is_title = not named and any(_kind(cell) in _CLOSES for row in body[:_FIRST_ROWS] for cell in row.values())
        if days and columns.keys() & _CLOSES and not is_title and not any(map(is_number, header.values())):
            return _Table(header, columns | {"day": days}, symbols, body)
    return None


def _kind(cell: InputCell) -> str | None:
    return meaning(_UNIT.sub("", _TOOLTIP.sub("", cell.text)), "prices")


def _dated_columns(rows: list[Row]) -> list[int]:
    """For a header that does not name its dates. A volume could pass for a serial date, but not in the first column."""
    dated = {at for row in rows for at, cell in row.items() if is_date(cell) and not is_number(cell)}
    return sorted(dated or {min(row) for row in rows if is_date(row[min(row)])})[:1]


def _one_security(table: _Table, kind: str, ticker: str | None) -> tuple[str | None, _Table]:
    """The columns or rows of the ticker, where the file names several."""
    if table.symbols:
        cells = [table.symbols[column] for column in table.columns[kind] if column in table.symbols]
    else:
        column = table.columns.get("symbol", [-1])[0]
        cells = [row[column] for row in table.rows if column in row and meaning(row[column].text, "prices") is None]
    symbols = list(dict.fromkeys(respell(cell.text) for cell in cells))
    if len(symbols) < 2:
        return (cells[0].text if cells else None), table
    if not ticker or (own := respell(ticker)) not in symbols:
        raise cells[0].refusal("the file has prices of several symbols, and none is the company's. Keep only its own.")
    if table.symbols:
        kept = {column for column, cell in table.symbols.items() if respell(cell.text) == own} | {*table.columns["day"]}
        columns = {kind: [column for column in at if column in kept] for kind, at in table.columns.items()}
        return ticker, table._replace(columns={kind: at for kind, at in columns.items() if at})
    return ticker, table._replace(rows=[r for r in table.rows if column in r and respell(r[column].text) == own])


def _fill(quotes: PriceFile, table: _Table, kind: str, order: DateOrder | None, amounts: Amounts) -> None:
    for name in ("day", kind):
        if len(table.columns[name]) > 1:
            first, second = (table.header[column] for column in table.columns[name][:2])
            raise second.refusal(f"{second.quoted} repeats the column at {first.place}. Keep one of the two.")
    day_at, close_at = table.columns["day"][0], table.columns[kind][0]
    if close_at in table.header and (unit := _UNIT.search(table.header[close_at].text)):
        quotes.currencies[_mark(unit[1] or unit[2])] = table.header[close_at]
    events = [row for row in table.rows if day_at in row and is_date(row[day_at]) and _event_in(row, day_at)]
    others = (row for row in table.rows if not (events and day_at in row and _event_in(row, day_at)))
    rows = [row for row in others if _holds_a_close(row, table.header, day_at, close_at)]
    _check_ends(rows, day_at, close_at)
    dates, latest = Dates((row[day_at] for row in rows), order), today() + timedelta(days=1)
    for row in rows:
        day, cell = dates.read(row[day_at]), row[close_at]
        _check_zone(row[day_at], day)
        if day > latest:
            raise row[day_at].refusal(f"{row[day_at].quoted} is in the future. Correct the date, or remove the row.")
        close = amounts.read(cell)
        if not close or close.number <= 0:
            raise cell.refusal(f"{cell.quoted} is no price. Correct it, or leave the cell empty.")
        quote = Quote(close.number * (close.scale or 1), cell)
        if (other := quotes.closes.setdefault(day, quote)).number != quote.number:
            raise cell.refusal(f"{day} already has another close, at {other.cell.place}. Keep one close a day.")
        if close.currency:
            quotes.currencies.setdefault(close.currency, cell)
        if (unit_cell := row.get(table.columns.get("currency", [-1])[0])) and not is_blank(unit_cell):
            quotes.currencies.setdefault(_mark(unit_cell.text), unit_cell)
    own = {name: table.columns[name][0] for name in ("dividend", "split") if name in table.columns}
    for row in (row for row in table.rows if day_at in row):
        stated = (_event_in(row, day_at) if events else {}) or {name: row[at] for name, at in own.items() if at in row}
        for name, cell in stated.items():
            if cell.text not in ("0", "0.0") and is_date(row[day_at]):
                _add_event(quotes, name, dates.read(row[day_at]), cell, amounts)


def _mark(written: str) -> str:
    return PENCE if currency_code(written) == PENCE else written.upper()


def _event_in(row: Row, day_at: int) -> dict[str, InputCell]:
    """The dividend or split that a row gives in words, in place of prices."""
    cells = [cell for at, cell in row.items() if at != day_at]
    event = _EVENT.fullmatch(" ".join(cell.text for cell in cells)) if 0 < len(cells) <= 2 else None
    return {"dividend" if event["dividend"] else "split": cells[0]._replace(value=event["amount"])} if event else {}


def _add_event(quotes: PriceFile, name: str, day: date, cell: InputCell, amounts: Amounts) -> None:
    if name == "split" and (ratio := _RATIO.fullmatch(cell.text)) and float(ratio[2]):
        number = float(ratio[1]) / float(ratio[2])
    elif name == "split" and re.fullmatch(r"\d\.\d+", cell.text):
        number = float(cell.text)
    else:
        number = amount.number if (amount := amounts.read(cell)) else 0.0
    if name == "dividend" and number > 0:
        quotes.dividends = (quotes.dividends or {}) | {day: Quote(number, cell)}
    elif name == "split" and number not in (0, 1):
        if not _SPLIT_RATIOS[0] <= number <= _SPLIT_RATIOS[1]:
            raise cell.refusal(f"{cell.quoted} is no split. Write the new shares for each old one, like 2 or 2:1.")
        quotes.splits[day] = Quote(number, cell)


def _holds_a_close(row: Row, header: Row, day_at: int, close_at: int) -> bool:
    """Footers, repeated headers and days without a close are passed over; a close without a day is not."""
    day, close = row.get(day_at), row.get(close_at)
    if not close or is_blank(close) or _NO_CLOSE.fullmatch(close.text):
        return False
    dated = day is not None and any(char.isdigit() for char in day.text)
    if not is_number(close) and not (day and is_date(day)):
        return False
    if not day:
        raise close.refusal(f"the close {close.quoted} has no date. Add the date, or remove the row.")
    if not dated and day.text.lower().startswith(("total", "sum", "average", "mean", "high", "low", "min", "max")):
        return False
    if header and max(row) > max(header) and is_number(row[max(row)]):
        raise row[max(row)].refusal("the row is longer than the header. Put numbers that hold a comma in quotes.")
    return True


def _check_zone(cell: InputCell, day: date) -> None:
    """Midnight at the exchange, written in a time zone further west, falls on the evening before."""
    if stamp := _ZONED.search(cell.text):
        after_any_close = int(stamp["hour"] or 0) >= (18 if (stamp["zone"] or "").startswith("-") else 22)
        if after_any_close or day.weekday() == calendar.SUNDAY:
            raise cell.refusal(
                f"{cell.quoted} is ambiguous, as it may be the next day at the exchange. Give dates without times."
            )


def _check_ends(rows: list[Row], day_at: int, close_at: int) -> None:
    if len(rows) > 1 and max(rows[-1]) == close_at < min(max(row) for row in rows[:-1]):
        raise rows[-1][close_at].refusal(
            "the last row stops here, as if the file were cut short. Complete or remove it."
        )
    # Of three two-digit fields, the year is the one that changes least.
    fields = [match for row in rows if (match := re.fullmatch(r"(\d\d)\D\d\d\D(\d\d)", row[day_at].text))]
    firsts, lasts = ({match[place] for match in fields} for place in (1, 2))
    if len(firsts) < len(fields) / 4 < len(lasts) - 1:
        raise rows[0][day_at].refusal(
            f"{rows[0][day_at].quoted} may begin with its year. Write years with four digits."
        )
