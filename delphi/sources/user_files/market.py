"""Turns the user's closes into a snapshot's market, alone or in place of another source's prices.

To tell a special dividend, the file needs the year before it, or four other payments in the past year.
"""

import re
from collections.abc import Callable
from datetime import date

from delphi.errors import BadInput
from delphi.evidence.fact import Figure, Reading, Source
from delphi.evidence.snapshot import Gap, Market, PriceHistory
from delphi.sources.prices.market import (
    HISTORY_YEARS,
    SETTLED_AFTER,
    STALE_AFTER,
    Payment,
    breaks_in,
    is_special,
    payments,
    slip_remarks,
)
from delphi.sources.series import Series
from delphi.sources.tickers import respell
from delphi.sources.trading_days import years_before
from delphi.sources.user_files.amounts import PENCE, may_mean
from delphi.sources.user_files.price_file import PriceFile

# Two sources' closes for one day differ by more only if their unit, split basis or security does.
_SAME_PRICE = 0.05
_GROSSLY_APART = 1.25
_FEWEST_SHARED_DAYS = 60
_QUARTERLY = 4


def quote_currency(quotes: PriceFile, stated: str | None, reporting: str) -> str:
    """The stated unit or else the accounts' own, which any sign written with the closes must fit."""
    if not stated and reporting == "GBP":
        if not quotes.currencies:
            raise BadInput(
                f"{quotes.file} does not say whether its prices are in pounds or pence. "
                "Give the statements a Quote currency row with GBP or GBp."
            )
        stated = PENCE if any(may_mean(mark, PENCE) for mark in quotes.currencies) else None
    currency = stated or reporting
    for mark, cell in quotes.currencies.items():
        if not may_mean(mark, currency):
            raise cell.refusal(
                f"{cell.quoted} is not in {currency}, the unit of the company's quote. "
                "Convert the prices, or give the statements a Quote currency row and an Exchange rate row."
            )
    return currency


def build_market(
    quotes: PriceFile, ticker: str, currency: str, as_of: date, base: Market | None
) -> tuple[Market, list[Gap]]:
    days = sorted(day for day in quotes.closes if day <= as_of)
    if not days:
        raise BadInput(
            f"{quotes.file} begins on {min(quotes.closes)}, after {as_of}. Give a later date or older prices."
        )
    days = [day for day in days if day >= years_before(days[-1], HISTORY_YEARS)]
    same_unit = base if base and base.currency == currency else None
    unlisted = _unlisted_splits(quotes, days, as_of, same_unit) if max(quotes.closes) > as_of else 1

    def weight(day: date) -> float:
        return quotes.weight(day, as_of) * unlisted

    closes = {day: quotes.closes[day].number * weight(day) for day in days}
    breaks = breaks_in(Series(tuple(closes), tuple(closes.values())))
    if breaks:
        closes = {day: close for day, close in closes.items() if day >= breaks[-1]}
    last = quotes.closes[days[-1]]
    reading = Reading(
        tag="Adj Close" if quotes.adjusted else "Close", value=last.number, weight=weight(days[-1]), end=days[-1]
    )
    source = Source(provider=quotes.file, known_on=days[-1], detail=last.cell.place, readings=(reading,))
    apart = _against_file(closes, same_unit)
    regular: Figure | None
    if same_unit and same_unit.dividends:
        regular, special = same_unit.dividends, same_unit.special_dividends
    else:
        regular, special = (None, None) if breaks else _dividends(quotes, closes, weight)
    market = Market(
        currency=currency,
        price=Figure(value=source.total(), source=source),
        suspect=(bool(breaks) and len(closes) < SETTLED_AFTER)
        or _is_of_another(quotes, ticker)
        or (apart is not None and not 1 / _GROSSLY_APART < apart[1] / closes[apart[0]] < _GROSSLY_APART),
        dividends=regular,
        special_dividends=special,
        exchange_rate=same_unit.exchange_rate if same_unit else None,
        shares_per_receipt=same_unit.shares_per_receipt if same_unit else None,
        history=_history(quotes, closes, base.history if base else None),
    )
    gaps = [Gap(topic="price", reason=doubt, warning=True) for doubt in _doubts(quotes, ticker, closes, breaks, apart)]
    if unlisted != 1:
        reason = f"The closes in {quotes.file} are multiplied by {unlisted:g} to match those on file, as after a split."
        gaps.append(Gap(topic="price", reason=reason))
    return market, gaps + _limits(market, as_of, replaced=base is not None)


def _against_file(closes: dict[date, float], base: Market | None) -> tuple[date, float] | None:
    """The last day that both sources have, with the other's close."""
    theirs = dict(zip(base.history.dates, base.history.closes, strict=True)) if base else {}
    day = max(closes.keys() & theirs.keys(), default=None)
    return (day, theirs[day]) if day else None


def _unlisted_splits(quotes: PriceFile, days: list[date], as_of: date, base: Market | None) -> float:
    """Later splits that the file does not list show as a whole-number ratio to the close on file."""
    closes = {day: quotes.closes[day].number * quotes.weight(day, as_of) for day in days}
    if (shared := _against_file(closes, base)) is None:
        return 1
    ratio = shared[1] / closes[shared[0]]
    whole = round(ratio) if ratio >= 1 else 1 / round(1 / ratio)
    return whole if abs(ratio / whole - 1) < 0.005 else 1


def _is_of_another(quotes: PriceFile, ticker: str) -> bool:
    return quotes.symbol is not None and _stem(quotes.symbol) not in ("", _stem(ticker))


def _history(quotes: PriceFile, closes: dict[date, float], base: PriceHistory | None) -> PriceHistory:
    index = dict(zip(base.dates, base.index_closes, strict=False)) if base else {}
    shared = tuple(day for day in closes if day in index)
    # An index that ends early would cut off the recent prices.
    aligned = len(shared) >= min(_FEWEST_SHARED_DAYS, len(closes)) and max(closes) - shared[-1] <= STALE_AFTER
    days = shared if aligned else tuple(closes)
    cells = " to ".join(quotes.closes[day].cell.place for day in (days[0], days[-1]))
    return PriceHistory(
        dates=days,
        closes=tuple(closes[day] for day in days),
        index=base.index if base and aligned else None,
        index_closes=tuple(index[day] for day in days) if aligned else (),
        source=Source(provider=quotes.file, known_on=days[-1], detail=cells),
    )


def _dividends(
    quotes: PriceFile, closes: dict[date, float], weight: Callable[[date], float]
) -> tuple[Figure | None, Figure | None]:
    """The past year's regular and special dividends, known only if the file has a column of them for the whole year."""
    first, last, rows = min(quotes.closes), max(closes), quotes.dividends
    since = years_before(last, 1)
    if rows is None or first > since + STALE_AFTER:
        return None, None
    series = Series(tuple(closes), tuple(closes.values()))
    paid = payments([(day, rows[day].number * weight(day)) for day in sorted(rows) if day <= last], series)
    recent = [payment for payment in paid if payment.day > since]
    # Without the year before it, a large yearly or final dividend cannot be told from a special one.
    judged = [payment for payment in recent if len(recent) > _QUARTERLY or first < years_before(payment.day, 1)]
    special = [payment for payment in judged if is_special(payment, paid, series)]

    def figure(counted: list[Payment], *remarks: str) -> Figure:
        readings = tuple(
            Reading(tag="Dividend", value=rows[day].number, weight=mended * weight(day), end=day)
            for day, _, mended in counted
        )
        cells = ", ".join(rows[payment.day].cell.place for payment in counted) or "None went ex in the past year"
        source = Source(provider=quotes.file, known_on=last, detail=". ".join((cells, *remarks)), readings=readings)
        return Figure(value=source.total(), source=source)

    regular = figure([payment for payment in recent if payment not in special], *slip_remarks(recent))
    return regular, figure(special, "Far above the regular dividend, and not repeated.") if special else None


def _doubts(
    quotes: PriceFile, ticker: str, closes: dict[date, float], breaks: list[date], shared: tuple[date, float] | None
) -> list[str]:
    doubts = []
    if breaks:
        doubts.append(
            f"The prices in {quotes.file} break on {breaks[-1]}, as if their unit changed. "
            "Earlier ones are left out, and the last may be in the wrong unit."
        )
    if quotes.adjusted:
        doubts.append(f"{quotes.file} has only adjusted closes, which lie below the quotes if dividends came later.")
    if quotes.symbol and _is_of_another(quotes, ticker):
        doubts.append(f"The prices in {quotes.file} are marked {quotes.symbol[:20]}, not {ticker}.")
    if shared and abs(closes[shared[0]] / shared[1] - 1) > _SAME_PRICE:
        day, theirs = shared
        doubts.append(
            f"{quotes.file} closes at {closes[day]:,.2f} on {day}, against {theirs:,.2f} on file. "
            "It may be in another unit or on another split basis."
        )
    return doubts


def _stem(symbol: str) -> str:
    """Sites differ in how they mark the class and the exchange."""
    return re.split(r"[-. ]", respell(symbol).rpartition(":")[2])[0]


def _limits(market: Market, as_of: date, *, replaced: bool) -> list[Gap]:
    source = market.price.source
    limits = (
        (replaced, "price", f"The prices in {source.provider} replace those on file."),
        (as_of - source.known_on > STALE_AFTER, "price", f"The latest price on file is from {source.known_on}."),
        (not market.history.index_closes, "price", "No market index prices are on file for the same days."),
        (market.dividends is None, "dividends", "No dividend record is on file."),
    )
    return [Gap(topic=topic, reason=reason) for holds, topic, reason in limits if holds]
