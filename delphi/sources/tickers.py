"""One spelling for each ticker, and the exchange that its suffix names."""

import re
import unicodedata
from typing import NamedTuple

from delphi.errors import BadInput
from delphi.sources.rulebooks import rulebook

_TICKER = re.compile(r"[A-Z0-9]{1,10}(-[A-Z0-9]{1,4}){0,2}(\.[A-Z]{1,2})?")
_AFFIXED = re.compile(r"(?:\$|(?:NYSE|NASDAQ|AMEX|XNYS|XNAS) ?: ?)?(\S+)(?: U[SNW](?: Equity)?)?", re.IGNORECASE)
_CIK = re.compile(r"(?:CIK[ :-]?)?([0-9]{1,10})")


class StockExchange(NamedTuple):
    """`currency` is the unit of its quotes, which may be a minor one such as `GBp`."""

    name: str
    currency: str


def respell(symbol: str) -> str:
    """The spelling of the SEC and Yahoo: `brk.b`, `$BRK.B` and `BRK/B` are `BRK-B`, and `bt.a.l` is `BT-A.L`."""
    if symbol.isascii() and symbol.isalpha():
        return symbol.upper()
    symbol = unicodedata.normalize("NFKC", symbol).strip().removeprefix("$").removesuffix(".").upper()
    stem, dot, suffix = symbol.rpartition(".")
    if dot and suffix in rulebook("exchanges"):
        return f"{_hyphenated(stem.removesuffix('.'))}.{suffix}"
    return _hyphenated(symbol)


def bare_symbol(text: str) -> str:
    """Without what terminals and brokers write around a US listing: `NASDAQ:AAPL`, `$AAPL`, `AAPL US Equity`."""
    affixed = _AFFIXED.fullmatch(text)
    return affixed[1] if affixed else text


def is_ticker(symbol: str) -> bool:
    """Whether a respelled symbol is safe to use as a file name."""
    return _TICKER.fullmatch(symbol) is not None


def normalise_ticker(text: str) -> str:
    """A CIK, bare or prefixed, is spelt as in the SEC's file names."""
    ticker = respell(bare_symbol(text.strip()))
    if (cik := cik_of(ticker)) is not None:
        return f"CIK{cik:010}"
    if not is_ticker(ticker):
        raise BadInput(f"{text[:40]!r} is not a ticker. Give a symbol such as NVDA, BRK-B or SHEL.L, or a CIK.")
    return ticker


def cik_of(ticker: str) -> int | None:
    match = _CIK.fullmatch(ticker)
    return int(match[1]) if match else None


def exchange_of(ticker: str) -> StockExchange | None:
    """None for a US listing."""
    _, dot, suffix = ticker.rpartition(".")
    row = rulebook("exchanges").get(suffix) if dot else None
    return StockExchange(*row) if row else None


def _hyphenated(symbol: str) -> str:
    return symbol.replace(".", "-").replace("/", "-")
