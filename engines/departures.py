"""How far a forecast stands from what is usual, and how often such an outcome has come."""

import math
from collections.abc import Sequence

from engines import require
from engines.errors import UndefinedValue, checked


@checked
def in_year(series: Sequence[float], year: float) -> float:
    """The figure of that year, the first being year 1."""
    require.all_finite(series=series)
    require.one_of(range(1, len(series) + 1), year=year)
    return series[int(year) - 1]


@checked
def compounded_rate(rates: Sequence[float], years: float) -> float:
    """(Π (1 + rate)) ^ (1 / years) − 1, over the first `years` of the rates.

    >>> round(compounded_rate(rates=[0.44, 0.0, 0.9], years=2), 2)
    0.2
    """
    require.all_finite(rates=rates)
    require.one_of(range(1, len(rates) + 1), years=years)
    require.meaningful(a_year_of_revenue=1 + min(rates))
    return math.expm1(math.fsum(map(math.log1p, rates[: int(years)])) / years)


@checked
def five_years(first: float, second: float, fifth: float) -> tuple[float, ...]:
    """Five yearly figures, with years three and four on a straight line."""
    require.finite(first=first, second=second, fifth=fifth)
    return first, second, (2 * second + fifth) / 3, (second + 2 * fifth) / 3, fifth


@checked
def log_gap(growth: float, usual: float, years: float) -> float:
    """years × ln((1 + growth) / (1 + usual)): how far apart two yearly rates leave revenue."""
    require.finite(growth=growth, usual=usual)
    require.positive(years=years)
    require.meaningful(the_revenue=1 + growth, the_usual_revenue=1 + usual)
    return years * (math.log1p(growth) - math.log1p(usual))


@checked
def rarity(gap: float, typical: Sequence[float], low: Sequence[float], high: Sequence[float], year: float) -> float:
    """0.5 / (1 + (|gap| / typical) ^ k): the part of outcomes that missed a forecast by as much, on the same side.

    Each series of errors starts with a quarter's, and goes on by year. The curve passes through what was measured: a
    quarter of outcomes lie beyond the typical error, and k puts a tenth beyond `low` or `high`.
    >>> round(rarity(gap=0.2, typical=[0, 0.1], low=[0, -0.3], high=[0, 0.2], year=1), 2)
    0.1
    """
    require.finite(gap=gap)
    require.all_finite(typical=typical, low=low, high=high)
    require.one_of(range(1, min(map(len, (typical, low, high)))), year=year)
    quartile, tenth = typical[int(year)], high[int(year)] if gap > 0 else -low[int(year)]
    if not 0 < quartile < tenth:
        raise UndefinedValue("the past errors do not widen from the typical one to the worst tenth")
    return 0.5 / (1 + math.pow(abs(gap) / quartile, math.log(4) / math.log(tenth / quartile)))


@checked
def times_reached(level: float, usual: float, record: Sequence[float]) -> float:
    """How many of the record are at the level or beyond it, going from the usual figure.

    >>> times_reached(level=0.3, usual=0.1, record=[0.1, 0.3, 0.4, -0.5])
    2.0
    """
    require.finite(level=level, usual=usual)
    require.all_finite(record=record)
    return float(sum(past >= level if level >= usual else past <= level for past in record))


@checked
def cases(record: Sequence[float]) -> float:
    """How many figures there are."""
    require.all_finite(record=record)
    return float(len(record))
