"""Past calls and estimates against what came after."""

import math
import statistics
from collections.abc import Sequence
from fractions import Fraction

from engines import require
from engines.errors import UndefinedValue, checked

# Two vendors' closes, or one's roundings, differ by less than this.
_NOISE = 0.005


@checked
def split_factor(quoted: float, adjusted: float) -> float:
    """A day's close as quoted then / the same close as given today: 1 within 0.5%, and a split's own ratio within 0.1%.

    Any other ratio, as after a spin-off, stands as it is.
    """
    require.positive(quoted=quoted, adjusted=adjusted)
    ratio = quoted / adjusted
    if math.isclose(ratio, 1, rel_tol=_NOISE):
        return 1.0
    size = max(ratio, 1 / ratio)
    simple = Fraction(size).limit_denominator(4 if size > 2 else 20)
    split = float(simple if ratio > 1 else 1 / simple)
    return split if math.isclose(ratio, split, rel_tol=_NOISE / 5) else ratio


@checked
def reported_eps(
    net_income: float, average_shares: float, shares: float, divisor: float, preferred: float = 0.0, periods: float = 1
) -> float:
    """(net income − a year's preferred dividends / periods in a year) / average diluted shares × shares / divisor.

    The last ratio turns an ordinary share in the accounts' currency into a listed one in the quote's, and is mostly 1.
    """
    require.finite(net_income=net_income, preferred=preferred)
    require.positive(average_shares=average_shares, shares=shares, divisor=divisor, periods=periods)
    return (net_income - preferred / periods) / average_shares * shares / divisor


@checked
def estimate_error(estimate: float, result: float) -> float:
    """(estimate − result) / |result|, which is positive where the estimate was too high.

    Undefined for a result of zero.
    """
    require.finite(estimate=estimate, result=result)
    if not result:
        raise UndefinedValue("not meaningful, as the result is zero")
    return (estimate - result) / abs(result)


@checked
def typical_miss(errors: Sequence[float]) -> float:
    """The median of |error|."""
    require.all_finite(errors=errors)
    require.count(1, errors)
    return statistics.median(map(abs, errors))


@checked
def in_range(result: float, low: float, high: float) -> float:
    """1 if low ≤ result ≤ high, and else 0."""
    require.finite(result=result, low=low, high=high)
    return float(low <= result <= high)
