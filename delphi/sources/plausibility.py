"""Holds a saved snapshot, which anyone can edit, to what the parsers guarantee of one that they build."""

from collections.abc import Iterable
from datetime import date
from operator import lt

from delphi.evidence.frozen import Frozen
from delphi.evidence.snapshot import Company, Estimate, PriceHistory, Snapshot
from delphi.evidence.source import Figure, Source
from delphi.evidence.statements import BALANCES, FLOWS, Period
from delphi.sources.replies import YEARS, Malformed
from delphi.sources.tickers import cik_of, is_ticker

# Wider than a parser's range, as a figure may be a sum of readings, or stand on another split basis.
_LARGEST = 1e40
_ABOVE_ZERO = frozenset({"price", "closes", "index_closes", "exchange_rate", "shares_per_receipt", "target"})
_ABOVE_ZERO |= {"shares", "outstanding", "basic", "diluted", "prior_diluted", "revenue_current", "revenue_next"}
_BALANCE_SHEETS = frozenset({"balance", "prior_balance", "opening_balance", "year_ends"})


def check_plausible(snapshot: Snapshot) -> None:
    for name, node in vars(snapshot).items():
        _check(node, name, name)


def _check(node: object, place: str, name: str) -> None:
    """`name` is the field that holds the node. A source is only ever quoted, so it is not opened."""
    match node:
        case None | str() | Source():
            pass
        case float() | int():
            _check_numbers([node], place, name)
        case date() if node.year not in YEARS:
            raise Malformed(f"{place} is {node}, which is not the date of a real figure")
        case tuple() | dict():
            for key, part in node.items() if isinstance(node, dict) else enumerate(node):
                _check(part, f"{place}.{key}", name)
        case Figure():
            _check_numbers([node.value], place, name)
        case Period():
            _check_period(node, place, name)
        case PriceHistory():
            _check_history(node, place)
        case Company() if not is_ticker(node.ticker) and cik_of(node.ticker) is None:
            raise Malformed(f"{place} is {node.ticker!r:.40}, which is not a ticker")
        case Frozen():
            for field, part in vars(node).items():
                _check(part, f"{place}.{field}", name if isinstance(node, Estimate) and field == "mean" else field)


def _check_period(period: Period, place: str, name: str) -> None:
    if strays := period.lines.keys() - (BALANCES if name in _BALANCE_SHEETS else FLOWS):
        raise Malformed(f"{place} holds {min(strays)}, which belongs to another statement")
    _check((period.start, period.end), place, name)
    _check_numbers([figure.value for figure in period.lines.values()], f"a line of {place}", "lines")


def _check_history(history: PriceHistory, place: str) -> None:
    if not all(map(lt, history.dates, history.dates[1:])):
        raise Malformed(f"the dates of {place} do not run from oldest to newest")
    _check(history.dates[:1], f"{place}.dates", "dates")
    closes = history.closes + history.index_closes
    _check_numbers((min(closes, default=1), max(closes, default=1)), f"a close of {place}", "closes")


def _check_numbers(numbers: Iterable[float], place: str, name: str) -> None:
    for number in numbers:
        if number and not 1 / _LARGEST < abs(number) < _LARGEST:
            raise Malformed(f"{place} is {number!r:.40}, which is beyond the range of a real figure")
        if number <= 0 and name in _ABOVE_ZERO:
            raise Malformed(f"{place} is {number:g}, but must be above zero")
