"""How much daily returns vary, which of them move together, and what a bad day loses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engines.checked import checked
from engines.errors import InvalidInput, require_all_finite, require_between, require_count

TRADING_DAYS = 252


@dataclass(frozen=True)
class Cluster:
    """The places of its members, and the mean correlation of their pairs, which is 1 for a name alone."""

    members: tuple[int, ...]
    correlation: float


@dataclass(frozen=True)
class Tail:
    """Losses, as positive shares of value."""

    value_at_risk: float
    expected_shortfall: float


@checked
def annual_volatility(returns: Sequence[float]) -> float:
    """The sample standard deviation of daily returns × √252."""
    require_all_finite(returns=returns)
    require_count(2, returns)
    centre = math.fsum(returns) / len(returns)
    return math.sqrt(math.fsum((one - centre) ** 2 for one in returns) / (len(returns) - 1) * TRADING_DAYS)


@checked
def correlation_clusters(returns: Sequence[Sequence[float]], threshold: float) -> tuple[Cluster, ...]:
    """Joins the two groups whose pairs have the highest mean correlation, for as long as that reaches the threshold.

    `returns` has a row for each name, on the same days. This is average linkage: unlike single linkage, one name that
    resembles two others cannot chain them together. A name that never moves is correlated with none.
    """
    require_between(-1, 1, threshold=threshold)
    for row in returns:
        require_all_finite(returns=row)
        require_count(2, row)
    if len({len(row) for row in returns}) > 1:
        raise InvalidInput("returns must cover the same days for every name")
    if not returns:
        return ()
    pairs = _correlations(returns)
    groups, links = {place: [place] for place in range(len(returns))}, pairs.copy()
    np.fill_diagonal(links, -np.inf)
    while links.max() >= threshold:
        kept, joined = sorted(divmod(int(links.argmax()), len(links)))
        ours, theirs = len(groups[kept]), len(groups[joined])
        links[kept] = links[:, kept] = (ours * links[kept] + theirs * links[joined]) / (ours + theirs)
        links[joined] = links[:, joined] = -np.inf
        groups[kept] += groups.pop(joined)
    return tuple(Cluster(tuple(sorted(members)), _mean_pair(pairs, members)) for members in groups.values())


@checked
def tail_loss(returns: Sequence[float], confidence: float) -> Tail:
    """Value at risk is the loss at the (1 − confidence) quantile of returns; shortfall, the mean from there down.

    The quantile is interpolated. Undefined with too few returns for one to lie in the tail.
    """
    require_all_finite(returns=returns)
    require_between(0.5, 0.9999, confidence=confidence)
    require_count(round(1 / (1 - confidence)), returns)
    ordered = sorted(map(float, returns))
    whole, part = divmod(round((len(ordered) - 1) * (1 - confidence), 9), 1)
    last = int(whole)
    quantile = ordered[last] + part * (ordered[last + 1] - ordered[last])
    return Tail(0.0 - quantile, 0.0 - math.fsum(ordered[: last + 1]) / (last + 1))


@checked
def weighted_returns(returns: Sequence[Sequence[float]], weights: Sequence[float]) -> tuple[float, ...]:
    """What today's weights would have returned on each past day. `returns` has a row for each name."""
    require_all_finite(weights=weights)
    for row in returns:
        require_all_finite(returns=row)
    if len(weights) != len(returns) or len({len(row) for row in returns}) > 1:
        raise InvalidInput("weights must be one for each row of returns, and the rows of one length")
    days = zip(*returns, strict=True)
    return tuple(sum(float(weight) * one for weight, one in zip(weights, day, strict=True)) for day in days)


def _correlations(returns: Sequence[Sequence[float]]) -> np.ndarray:
    """Rounded, since the last digits of a matrix product vary with the processor."""
    rows = np.array(returns, dtype=float)
    with np.errstate(all="ignore"):
        centred = rows - rows.mean(axis=1, keepdims=True)
        unit = centred / np.sqrt((centred * centred).sum(axis=1, keepdims=True))
        unit[~np.isfinite(unit).all(axis=1) | (np.ptp(rows, axis=1) == 0)] = 0.0
        pairs: np.ndarray = np.clip(unit @ unit.T, -1, 1).round(9)
    return pairs


def _mean_pair(pairs: np.ndarray, members: Sequence[int]) -> float:
    found = [float(pairs[one, other]) for one in members for other in members if one < other]
    return math.fsum(found) / len(found) if found else 1.0
