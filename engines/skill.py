"""Whether calls show skill, with 95% intervals. Calls of one period share a market, so periods are the sample."""

import math
import statistics
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from engines._student import critical_t
from engines.checked import checked
from engines.errors import InvalidInput, UndefinedValue, require_all_finite, require_between, require_count


@dataclass(frozen=True)
class Interval:
    """One period gives no bounds."""

    value: float
    low: float | None = None
    high: float | None = None


@checked
def hit_rate(hits: Sequence[float], calls: Sequence[float]) -> Interval:
    """Σ hits / Σ calls over periods, with Wilson's interval on the number of independent calls that they are worth.

    That number is p(1 − p) over the variance clustered by period, and at most Σ calls; where all calls agree, it is
    the number of periods. Student's t on periods − 1 stands in for the normal.
    """
    require_all_finite(hits=hits, calls=calls)
    _require_paired(hits, calls)
    for right, made in zip(hits, calls, strict=True):
        require_between(0, made, hits=right)
    periods = [(right, made) for right, made in zip(hits, calls, strict=True) if made]
    require_count(1, periods)
    count, total = len(periods), math.fsum(calls)
    rate = math.fsum(hits) / total
    if count == 1:
        return Interval(rate)
    variance = count / (count - 1) * math.fsum(((right - rate * made) / total) ** 2 for right, made in periods)
    spread = rate * (1 - rate)
    worth = spread / max(variance, spread / total) if spread else count
    pull = critical_t(count - 1) ** 2 / worth
    centre, reach = (rate + pull / 2) / (1 + pull), math.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
    return Interval(rate, max(centre - reach, 0.0), min(centre + reach, 1.0))


@checked
def rank_correlation(signals: Sequence[float], returns: Sequence[float]) -> float:
    """Spearman's: the correlation of the two series' ranks, with ties sharing their mean rank.

    Undefined for fewer than three pairs, or where either series never varies.
    """
    require_all_finite(signals=signals, returns=returns)
    _require_paired(signals, returns)
    require_count(3, signals)
    if len(set(signals)) == 1 or len(set(returns)) == 1:
        raise UndefinedValue("one of the two series never varies")
    return min(max(statistics.correlation(_ranks(signals), _ranks(returns)), -1.0), 1.0)


@checked
def mean_interval(values: Sequence[float], floor: float | None = None, ceiling: float | None = None) -> Interval:
    """The mean of one value a period ± t × its standard error (Fama and MacBeth), cut to the values' own range."""
    limits = {name: limit for name, limit in (("floor", floor), ("ceiling", ceiling)) if limit is not None}
    require_all_finite(values=values, **{name: [limit] for name, limit in limits.items()})
    require_count(1, values)
    mean = statistics.fmean(values)
    if len(values) == 1:
        return Interval(mean)
    reach = critical_t(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
    low, high = max(mean - reach, limits.get("floor", -math.inf)), min(mean + reach, limits.get("ceiling", math.inf))
    return Interval(mean, float(low), float(high))


def _ranks(values: Sequence[float]) -> list[float]:
    ordered = sorted(values)
    return [(bisect_left(ordered, value) + bisect_right(ordered, value) + 1) / 2 for value in values]


def _require_paired(first: Sequence[float], second: Sequence[float]) -> None:
    if len(first) != len(second):
        raise InvalidInput(f"the two series must pair up: they have {len(first)} and {len(second)} values")
