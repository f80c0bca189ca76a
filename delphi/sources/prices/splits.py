"""Splits, and the spin-offs that Yahoo books as splits."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from delphi.sources.replies import Malformed, day
from delphi.sources.series import Series
from delphi.sources.tables import decimal
from engines.history import split_factor

# Smaller whole percentages cannot be told from spin-offs: GE's 1.04 and Zimmer Biomet's 1.03 were those.
_STOCK_DIVIDENDS = (1.05, 1.1, 1.15, 1.2, 1.4, 1.6, 1.8)
# Of the ratios that round to the same digits, the roundest was meant: 0.0067 is 1 for 150, not for 149.
_STEPS = (50, 10, 5, 1, 1 / 2, 1 / 3)
# A day's trading cannot be told from a split smaller than this, nor from one that explains less of the day's move.
_LEAST_VISIBLE, _EXPLAINS = math.log(1.19), 0.65


class StockSplit(NamedTuple):
    """`ratio` new shares for each old one, from the opening of `day`."""

    day: date
    ratio: float

    @property
    def is_spin_off(self) -> bool:
        """A real split is a ratio of small whole numbers; a spin-off's ratio comes from two market prices."""
        size = max(self.ratio, 1 / self.ratio)
        simple = math.isclose(size, Fraction(size).limit_denominator(4), rel_tol=2e-4)
        return not simple and self.ratio not in _STOCK_DIVIDENDS


def split_behind(ratio: float) -> Fraction | None:
    """The split by which past closes have been divided by `ratio`. None if no split gives it, as after a spin-off."""
    split = StockSplit(date.min, split_factor(ratio, 1.0))
    return None if split.is_spin_off else Fraction(split.ratio).limit_denominator()


def parse_split(written: str, cell: str) -> StockSplit:
    ratio = decimal(cell, "the ratio")
    if ratio is None or not 1e-4 <= ratio <= 1e4:
        raise Malformed(f"the ratio is {cell!r}, which is not a number of new shares for each old one")
    return StockSplit(day(written, "the date"), _unrounded(ratio, cell))


def price_factor(splits: Iterable[StockSplit], as_of: date) -> float:
    """What puts a close or a dividend, adjusted for every split in the table, back on the basis of `as_of`."""
    return math.prod((split.ratio for split in splits if split.day > as_of), start=1.0)


def left_in(closes: Series, splits: Iterable[StockSplit]) -> list[StockSplit]:
    """The splits for which the closes were not adjusted, and which therefore show as a jump."""

    def shows(split: StockSplit) -> bool:
        place, size = bisect_left(closes.days, split.day), math.log(split.ratio)
        if not 0 < place < len(closes.days) or abs(size) < _LEAST_VISIBLE:
            return False
        return abs(math.log(closes.values[place - 1] / closes.values[place]) / size - 1) < 1 - _EXPLAINS

    return list(filter(shows, splits))


def adjusted_already(closes: Series, splits: Sequence[StockSplit]) -> list[StockSplit]:
    """The splits for which closes that should be as quoted were adjusted: those that would show, and do not.

    One that is too small to show goes with the others, since a series is adjusted for all its splits or for none.
    """
    within = [split for split in splits if closes.days and closes.days[0] < split.day <= closes.days[-1]]
    visible = [split for split in within if abs(math.log(split.ratio)) >= _LEAST_VISIBLE]
    shown = left_in(closes, visible)
    return [split for split in visible if split not in shown] if shown or not visible else within


def adjusted_for(prices: Series, splits: Sequence[StockSplit]) -> Series:
    """With those before each split put on the basis that follows it."""
    if not splits:
        return prices
    return Series(prices.days, tuple(price / price_factor(splits, when) for when, price in zip(*prices, strict=True)))


def share_factor(splits: Iterable[StockSplit], counted: date, as_of: date) -> float | None:
    """What a share of `counted` had become by `as_of`.

    None after a spin-off booked together with a reverse split: the ratio then hides what happened to the count.
    """
    between = [split for split in splits if counted < split.day <= as_of]
    if any(split.is_spin_off and split.ratio < 1 for split in between):
        return None
    return math.prod((split.ratio for split in between if not split.is_spin_off), start=1.0)


def _unrounded(ratio: float, cell: str) -> float:
    """The simple ratio that gives the digits written, when rounded or cut short. One digit says too little."""
    _, digits, exponent = Decimal(cell).as_tuple()
    size, unit = max(ratio, 1 / ratio), 10.0 ** int(exponent)
    if len(digits) < 2 or int(exponent) > -2 or math.isclose(size, round(size * 4) / 4):
        return ratio
    sizes = (round(size / step) * step for step in _STEPS)
    ratios = (near if ratio > 1 else 1 / near for near in sizes if near > 1)
    return next((meant for meant in ratios if -unit / 2 <= meant - ratio < 0.99 * unit), ratio)
