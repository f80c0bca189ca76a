"""Yahoo Finance through yfinance. Its tables become the same CSV and JSON that a data folder holds.

A dividend is taken to be in the unit of the quote.
"""

import csv
import io
import json
import math
from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import Any

from delphi.sources.live.fetcher import HOUR, Resource
from delphi.sources.live.transport import EMPTY, YAHOO, NotFound, ServiceFailure, Transport
from delphi.sources.tables import Row, parse_table

# Quotes come up to twenty minutes late, so the closing auction shows only then.
_SETTLING = timedelta(minutes=30)
# Ten years of prices leave five before any date this recent.
_RECENT = timedelta(days=5 * 365)
_QUOTE_REACH = timedelta(days=7)
_UNIT_BREAK = 50
_HEADLINES = 100
_PROFILE = {
    "name": "longName",
    "country": "country",
    "sector": "sector",
    "industry": "industry",
    "exchange": "exchange",
    "currency": "currency",
    "quote_currency": "currency",
    "financial_currency": "financialCurrency",
    "shares_outstanding": "sharesOutstanding",
    "market_cap": "marketCap",
    "revenue": "totalRevenue",
    "net_income": "netIncomeToCommon",
    "pe_ratio": "trailingPE",
    "forward_pe": "forwardPE",
    "dividend_rate": "dividendRate",
    "dividend_yield": "dividendYield",
    "target_high": "targetHighPrice",
    "target_low": "targetLowPrice",
    "target_mean": "targetMeanPrice",
    "num_analysts": "numberOfAnalystOpinions",
}
_STATEMENTS = {
    "income_stmt": "income_stmt",
    "balance_sheet": "balance_sheet",
    "cashflow": "cashflow",
    "quarterly_income": "quarterly_income_stmt",
    "quarterly_balance_sheet": "quarterly_balance_sheet",
    "quarterly_cashflow": "quarterly_cashflow",
}


def prices(symbol: str, as_of: date, now: datetime) -> Resource:
    """Always up to today, because Yahoo adjusts every close for the splits since."""
    period = "10y" if now.date() - as_of < _RECENT else "max"
    fetch = _asking(symbol, lambda ticker: _prices(ticker, period, now))
    return Resource(f"yahoo prices {symbol} {period}", YAHOO, f"the prices of {symbol}", HOUR, fetch, material=True)


def fundamentals(symbol: str, now: datetime, *, statements: bool) -> Resource:
    noun = f"the {'statements' if statements else 'profile'} and estimates of {symbol}"
    fetch = _asking(symbol, lambda ticker: _fundamentals(ticker, now, statements))
    return Resource(f"yahoo fundamentals {symbol} {statements}", YAHOO, noun, 12 * HOUR, fetch, material=True)


def headlines(symbol: str) -> Resource:
    return Resource(f"yahoo headlines {symbol}", YAHOO, "its headlines", HOUR, _asking(symbol, _headlines))


def events(content: str, column: str, parse: Callable[[str, str], Row]) -> list[Row]:
    """The splits in a price table's `Ratio` column, or the dividends in its `Dividend` column."""
    return list(
        filter(None, parse_table(content, ("Date", column), lambda day, cell: parse(day, cell) if cell else None))
    )


def _asking(symbol: str, question: Callable[[Any], str]) -> Callable[[Transport], str]:
    def fetch(web: Transport) -> str:
        from delphi.sources.live.yahoo_session import ask

        return ask(web, symbol, question)

    return fetch


def _prices(ticker: Any, period: str, now: datetime) -> str:
    table = ticker.history(period=period, auto_adjust=False, actions=True, keepna=True)
    if table.empty:
        raise ServiceFailure(EMPTY)
    today = now.astimezone(table.index.tz).date()
    meta = ticker.get_history_metadata()
    session = (meta.get("currentTradingPeriod") or {}).get("regular")
    # A session still shown for an earlier day says nothing of when today's ends.
    over = session is not None and (
        session["start"].date() > today or (session["end"].date() == today and now >= session["end"] + _SETTLING)
    )
    bars = table.set_axis(table.index.date).rename(columns={"Dividends": "Dividend", "Stock Splits": "Ratio"})
    bars = _with_last_quote(bars[["Close", "Dividend", "Ratio", "Open"]].copy(), meta)
    bars = bars.where(bars > 0)
    finished = bars.index <= today if over else bars.index < today
    # Prices are single-precision floats: digits past the seventh are noise.
    for column in ("Close", "Open"):
        bars[column] = bars[column].where(finished).map("{:.7g}".format, na_action="ignore")
    if bars["Close"].isna().all():
        raise ServiceFailure(EMPTY)
    return str(bars.to_csv(index_label="Date", lineterminator="\n"))


def _with_last_quote(bars: Any, meta: Any) -> Any:
    """For hours after a session its bar is often null, or left out, while the reply's `meta` has its last price."""
    quote, quoted_at = meta.get("regularMarketPrice"), meta.get("regularMarketTime")
    closes = bars["Close"][bars["Close"] > 0]
    if not closes.empty and isinstance(quote, int | float) and isinstance(quoted_at, datetime):
        is_newer = timedelta(0) < quoted_at.date() - closes.index[-1] <= _QUOTE_REACH
        # Yahoo now and then gives the quote in pounds and the bars in pence.
        if is_newer and 1 / _UNIT_BREAK < quote / closes.iloc[-1] < _UNIT_BREAK:
            bars.loc[quoted_at.date(), "Close"] = quote
    return bars.sort_index()


def _fundamentals(ticker: Any, now: datetime, statements: bool) -> str:
    info = ticker.info
    document = {ours: _plain(info.get(theirs)) for ours, theirs in _PROFILE.items()}
    document["name"] = document["name"] or info.get("shortName")
    if not document["quote_currency"]:
        raise ServiceFailure(EMPTY)
    for name in ("earnings_estimate", "revenue_estimate"):
        document[name] = _estimates(ticker, name)
    if statements:
        document |= {ours: _table(getattr(ticker, theirs)) for ours, theirs in _STATEMENTS.items()}
        if not document["income_stmt"]:
            raise NotFound
    return json.dumps({"ticker": ticker.ticker, "last_fetched": now.isoformat(), **document})


def _estimates(ticker: Any, name: str) -> dict[str, dict[str, object]]:
    try:
        return _table(getattr(ticker, name))
    except (NotFound, KeyError):  # no analyst follows the company
        return {}


def _headlines(ticker: Any) -> str:
    stories = [article["content"] for article in ticker.get_news(count=_HEADLINES)]
    rows = [
        (
            ticker.ticker,
            " ".join(story["title"].split()),
            (story.get("canonicalUrl") or {}).get("url"),
            (story.get("provider") or {}).get("displayName"),
            story.get("pubDate"),
        )
        for story in stories
        if story.get("title")
    ]
    if not rows:
        raise NotFound
    header = ("symbol", "title", "link", "publisher", "date")
    csv.writer(sheet := io.StringIO(), lineterminator="\n").writerows([header, *rows])
    return sheet.getvalue()


def _table(frame: Any) -> dict[str, dict[str, object]]:
    return {
        (column.isoformat() if isinstance(column, datetime) else column): {
            row: _plain(cell) for row, cell in cells.items()
        }
        for column, cells in frame.to_dict().items()
    }


def _plain(cell: object) -> object:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
