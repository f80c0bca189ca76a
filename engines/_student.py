"""Student's t for whole degrees of freedom, which has a closed form and so needs no library."""

import math
from functools import cache

from engines._roots import nearest_root

COVERAGE = 0.95


@cache
def critical_t(freedom: int) -> float:
    """The t within which, either side of zero, 95% of the distribution lies."""
    angle = nearest_root(lambda angle: _coverage(angle, freedom) - COVERAGE, 0, math.pi / 2)
    assert angle is not None  # coverage runs from 0 to 1 over that range
    return math.sqrt(freedom) * math.tan(angle)


def _coverage(angle: float, freedom: int) -> float:
    """P(|T| < t), where tan(angle) = t / √freedom."""
    odd, cosine = freedom % 2, math.cos(angle)
    series, term = 0.0, cosine**odd
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    area = math.sin(angle) * series
    return 2 / math.pi * (angle + area) if odd else area
