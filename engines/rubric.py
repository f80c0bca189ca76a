"""A record of calls marked out of 100. A coin toss that claims no more, and sources every claim, earns 50."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from engines._student import critical_t
from engines.checked import checked
from engines.errors import UndefinedValue, require_between, require_finite, require_one_of
from engines.skill import Interval, hit_rate

POINTS = {"accuracy": 50, "calibration": 20, "bias": 15, "citations": 15}
BANDS = 5


@dataclass(frozen=True)
class Marked:
    """A call for (+1) or against (−1) a share, or neither (0), and the share's return over the index.

    `confidence` runs from 0, a coin toss, to 1. `sourced` of its `claims`, struck ones included, rest on a source.
    """

    period: float
    direction: int
    confidence: float
    excess: float
    claims: float
    sourced: float


@dataclass(frozen=True)
class Band:
    """Calls of like confidence: the mean chance of being right that they `stated`, and how often they were."""

    calls: int
    periods: int
    stated: float
    right: Interval


@dataclass(frozen=True)
class Rubric:
    """The points of each part and their total, then the measures behind them."""

    points: dict[str, float]
    total: Interval
    calibration_error: float
    lean: float
    sourced: float
    brier: float


@checked
def reliability(calls: Sequence[Marked]) -> tuple[Band, ...]:
    """The calls that took a side, in five equal bands of stated chance: (1 + confidence) / 2."""
    _check(calls)
    return tuple(
        Band(len(band), len({one.period for one in band}), fmean(map(_chance, band)), _hit_rate(band))
        for band in _bands(calls)
    )


@checked
def rubric(calls: Sequence[Marked]) -> Rubric:
    """50 × (2 × hit rate − 1) + 20 × (1 − 2 × calibration error) + 15 × (1 − |lean|) + 15 × the share sourced.

    No part falls below zero. Calibration error is the mean gap, over calls, between their band's stated chance and its
    hit rate. Lean is the share of calls that were bullish less the share of those stocks that beat the index. Neutral
    calls count only for citations. The total's interval is the jackknife's, leaving out one period at a time,
    widened to what the hit rate's own interval allows: a few periods can agree by luck. Undefined where no call took
    a side or made a claim.
    """
    _check(calls)
    points, error, lean, sourced = _marks(calls)
    brier = fmean((_chance(one) - _is_right(one)) ** 2 for one in calls if one.direction)
    return Rubric(points, _total(points, calls), error, lean, sourced, brier)


def _marks(calls: Sequence[Marked]) -> tuple[dict[str, float], float, float, float]:
    sided, claims = [one for one in calls if one.direction], math.fsum(one.claims for one in calls)
    if not sided or not claims:
        raise UndefinedValue("no call made a claim" if sided else "no call took a side")
    error = math.fsum(abs(math.fsum(_chance(one) - _is_right(one) for one in band)) for band in _bands(sided))
    error /= len(sided)
    lean = fmean((one.direction > 0) - (one.excess > 0) for one in sided)
    sourced = math.fsum(one.sourced for one in calls) / claims
    earned = (2 * fmean(map(_is_right, sided)) - 1, 1 - 2 * error, 1 - abs(lean), sourced)
    points = {part: most * max(share, 0.0) for (part, most), share in zip(POINTS.items(), earned, strict=True)}
    return points, error, lean, sourced


def _total(points: dict[str, float], calls: Sequence[Marked]) -> Interval:
    total, hits = math.fsum(points.values()), _hit_rate(calls)
    if hits.low is None or hits.high is None:
        return Interval(total)
    periods = sorted({one.period for one in calls})
    try:
        totals = [math.fsum(_marks([one for one in calls if one.period != out])[0].values()) for out in periods]
    except UndefinedValue:  # one period holds every claim
        return Interval(total)
    count, mean = len(totals), fmean(totals)
    reach = critical_t(count - 1) * math.sqrt((count - 1) / count * math.fsum((one - mean) ** 2 for one in totals))
    down, up = (POINTS["accuracy"] * max(2 * rate - 1, 0.0) - points["accuracy"] for rate in (hits.low, hits.high))
    return Interval(total, max(total + min(down, -reach), 0.0), min(total + max(up, reach), 100.0))


def _bands(calls: Sequence[Marked]) -> list[list[Marked]]:
    bands = defaultdict(list)
    for one in calls:
        if one.direction:
            bands[min(int(one.confidence * BANDS), BANDS - 1)].append(one)
    return [bands[place] for place in sorted(bands)]


def _hit_rate(calls: Sequence[Marked]) -> Interval:
    periods = defaultdict(list)
    for one in calls:
        if one.direction:
            periods[one.period].append(_is_right(one))
    return hit_rate([sum(hits) for hits in periods.values()], [len(hits) for hits in periods.values()])


def _chance(call: Marked) -> float:
    return (1 + call.confidence) / 2


def _is_right(call: Marked) -> bool:
    return call.direction * call.excess > 0


def _check(calls: Sequence[Marked]) -> None:
    for call in calls:
        require_finite(**vars(call))
        require_one_of((-1, 0, 1), direction=call.direction)
        require_between(0, 1, confidence=call.confidence)
        require_between(0, call.claims, sourced=call.sourced)
