"""A listing's daily prices and what befell its shares, for measuring returns."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from delphi.evidence.snapshot import Snapshot
from delphi.sources.prices import STALE_AFTER, breaks_in
from delphi.sources.series import Series

CLOSES_ONLY = "A snapshot holds closes only, so returns leave out dividends."


@dataclass(frozen=True)
class Bars:
    """One entry a day in each column, oldest first, in that day's own shares: no later split shows in it.

    On a day, each share first becomes `splits` shares, and each of those is then paid `dividends`. A spin-off that is
    booked as a split counts as sold, and the money put back into the parent. `opens` has None for an unknown open.
    Without `has_dividends` none is on record, and a return is the price's alone. `caveats` are sentences for a reader.
    """

    ticker: str
    currency: str
    days: tuple[date, ...]
    opens: tuple[float | None, ...]
    closes: tuple[float, ...]
    dividends: tuple[float, ...]
    splits: tuple[float, ...]
    has_dividends: bool = True
    caveats: tuple[str, ...] = ()

    def until(self, last: date) -> "Bars":
        return self.cut(slice(bisect_right(self.days, last)))

    def cut(self, places: slice) -> "Bars":
        return replace(
            self,
            days=self.days[places],
            opens=self.opens[places],
            closes=self.closes[places],
            dividends=self.dividends[places],
            splits=self.splits[places],
        )

    def place(self, day: date) -> int | None:
        """Where the last close by `day` is, unless it is over a week old."""
        place = bisect_right(self.days, day) - 1
        return place if place >= 0 and day - self.days[place] <= STALE_AFTER else None

    def total_return(self, start: date, end: date) -> float | None:
        """From the close of `start` to that of `end`, with each dividend reinvested at its ex-date's close.

        None without a recent close at either end, or across one of the `breaks`.
        """
        first, last = self.place(start), self.place(end)
        if first is None or last is None or last < first or any(start < day <= end for day in self.breaks):
            return None
        return self.wealth.values[last] / self.wealth.values[first] - 1

    @cached_property
    def wealth(self) -> Series:
        """What the first day's one share had grown to at each close, with dividends reinvested."""
        shares, values = 1.0, []
        for close, dividend, split in zip(self.closes, self.dividends, self.splits, strict=True):
            shares *= split * (1 + dividend / close)
            values.append(shares * close)
        return Series(self.days, tuple(values))

    @cached_property
    def breaks(self) -> tuple[date, ...]:
        """The days on which a holding moves as only a change of unit or a missed split would move it."""
        return tuple(breaks_in(self.wealth))


def closes_only(ticker: str, currency: str, closes: Series) -> Bars:
    count = len(closes.days)
    blank, none_paid, unsplit = (None,) * count, (0.0,) * count, (1.0,) * count
    return Bars(ticker, currency, closes.days, blank, closes.values, none_paid, unsplit, False, (CLOSES_ONLY,))


def snapshot_bars(snapshot: Snapshot) -> Bars | None:
    """Its closes, all on the split basis of its own date. None if it has no price."""
    if (market := snapshot.market) is None:
        return None
    return closes_only(snapshot.company.ticker, market.currency, Series(market.history.dates, market.history.closes))


def snapshot_index(snapshot: Snapshot) -> Bars | None:
    """The market's closes that it holds, which are in its own quote's currency."""
    if (market := snapshot.market) is None or (history := market.history).index is None:
        return None
    return closes_only(history.index, market.currency, Series(history.dates, history.index_closes))
