"""Seeded, correlated normal draws through any vectorised value function, a block at a time on every core.

A draw depends on the seed, its place and the number of draws, so neither the threads nor their order changes it.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines import require
from engines._quasi_random import MAX_DRIVERS, REPLICATES, Floats, aligned, correlated, normals
from engines.arithmetic import percentile
from engines.errors import InvalidInput

PERCENTILES = {"p5": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}
_BINS = 40
_TAIL = 0.005
_Z = 1.96

Matrix = list[list[float]]
# A driver with less than this part of its variance left is a copy of those already in the fit.
_COLLINEAR = 1e-10

MAX_DRAWS = 10_000_000
# Each thread holds about 8 MB, and past this many they mostly wait for the interpreter.
MAX_THREADS = 8
# A multiple of the replicates. Saved notes hold variance shares of one block, so it must not change.
BLOCK = 32_000

Pairs = Mapping[tuple[str, str], float]


@dataclass(frozen=True, kw_only=True)
class Simulation:
    """Value a share over all draws.

    Each `*_error` is a standard error: how far the figure moves from seed to seed, not how wrong the model may be. It
    is measured on 16 independent replicates, so it is itself good to about a fifth.
    `above_price` is the chance of upside, `wiped_out` the share of draws worth zero, and `held` the share in which a
    driver was held at its limit. `variance_shares`, by driver, and `unexplained` (curvature and interaction) add up to
    one; they are measured on the first 32,000 draws. The histogram spans the 0.5th to the 99.5th percentile, and
    `bin_shares` are shares of all draws.
    """

    mean: float
    p5: float
    p25: float
    median: float
    p75: float
    p95: float
    above_price: float
    mean_error: float
    p5_error: float
    p25_error: float
    median_error: float
    p75_error: float
    p95_error: float
    above_price_error: float
    wiped_out: float
    held: float
    variance_shares: Mapping[str, float]
    unexplained: float
    bin_edges: tuple[float, ...]
    bin_shares: tuple[float, ...]
    values: Floats = field(repr=False, compare=False)


class BlockValues(NamedTuple):
    """Value a share in each draw of a block, and whether the draw had a driver held at a limit."""

    values: Floats
    held: NDArray[np.bool_] | bool = False


BlockWorth = Callable[[dict[str, Floats]], BlockValues]


def sample(
    worth: BlockWorth,
    spreads: Mapping[str, float],
    *,
    price: float,
    draws: int,
    seed: int,
    correlations: Pairs | None = None,
    threads: int | None = None,
) -> Simulation:
    """`worth` on normal shocks with the spreads as standard deviations. Pairs not listed are uncorrelated.

    Threads call `worth`, so it must change nothing, its shocks included. A value below zero counts as zero.
    """
    check(spreads, price, draws, seed, threads)
    with np.errstate(all="ignore"):  # an overflow is refused later, not warned of
        loadings = aligned(
            loadings_of(spreads, correlations or {}),
            lambda shocks: worth(dict(zip(spreads, shocks, strict=True))).values,
        )

    def shocks(start: int, stop: int) -> dict[str, Floats]:
        independent = normals(int(seed), len(spreads), int(draws), start, stop)
        return dict(zip(spreads, correlated(loadings, independent), strict=True))

    return simulated(worth, shocks, _replicate_errors, price, int(draws), threads)


def simulated(
    worth: BlockWorth,
    shocks_between: Callable[[int, int], dict[str, Floats]],
    errors_of: Callable[[Floats, Floats, float], dict[str, float]],
    price: float,
    draws: int,
    threads: int | None,
) -> Simulation:
    """`errors_of` takes the values, a sorted copy and the price, and gives each `*_error`."""
    # Once it has freed an array this large, glibc keeps a block's memory for the next instead of mapping it afresh.
    np.empty(64 * BLOCK)
    values = np.empty(draws)
    shares: dict[str, float] = {}

    @np.errstate(all="ignore")  # an overflow is refused below, not warned of
    def run(start: int) -> int:
        part = values[start : start + BLOCK]
        shocks = shocks_between(start, start + len(part))
        outcome = worth(shocks)
        if not np.isfinite(outcome.values).all():
            raise InvalidInput("the drivers or their spreads are so large that some values overflow")
        np.maximum(outcome.values, 0.0, out=part)
        if start == 0:
            shares.update(_variance_shares(shocks, part))
        return int(np.count_nonzero(np.broadcast_to(outcome.held, part.shape)))

    with _workers(1 if draws <= BLOCK else threads) as each:
        held = sum(each(run, range(0, draws, BLOCK)))
        middle = len(values) // 2
        ordered = np.partition(values, middle)
        list(each(np.ndarray.sort, (ordered[:middle], ordered[middle:])))
    with np.errstate(all="ignore"):  # an overflow is refused by `checked`
        return _summarise(values, ordered, price, held, shares, errors_of(values, ordered, price))


def loadings_of(spreads: Mapping[str, float], correlations: Pairs) -> Floats:
    """Each shock's weights on independent normals, a row a driver."""
    loadings = np.zeros((len(spreads), len(spreads)))
    for row, spread, weights in zip(loadings, spreads.values(), cholesky(list(spreads), correlations), strict=True):
        row[: len(weights)] = [spread * weight for weight in weights]
    return loadings


def cholesky(names: Sequence[str], correlations: Pairs) -> list[list[float]]:
    """The rows of the lower triangle L with L Lᵀ = the correlation matrix.

    Not `np.linalg.cholesky`, which rounds by processor and refuses a correlation of exactly one.
    """
    for (first, second), correlation in correlations.items():
        if first == second or not {first, second} <= set(names):
            raise InvalidInput(f"a correlation takes two drivers out of {', '.join(names)}, not {first} and {second}")
        require.between(-1, 1, **{f"{first}_{second}": correlation})
    rows: list[list[float]] = []
    for name in names:
        row: list[float] = []
        for other, above in zip(names, rows, strict=False):
            correlation = correlations.get((name, other), correlations.get((other, name), 0.0))
            left = correlation - math.fsum(a * b for a, b in zip(row, above, strict=False))
            row.append(left / max(above[-1], 1e-8))
        own = 1 - math.fsum(weight * weight for weight in row)
        if own < -1e-9:
            raise InvalidInput(f"the correlations of {name} contradict the others: no set of drivers can have them all")
        rows.append([*row, math.sqrt(max(own, 0.0))])
    return rows


@contextmanager
def _workers(threads: int | None) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` over that many threads, or one a core. numpy releases the interpreter's lock while it works."""
    if threads == 1:
        yield map
        return
    from concurrent.futures import ThreadPoolExecutor
    from multiprocessing import cpu_count

    with ThreadPoolExecutor(int(threads or min(cpu_count(), MAX_THREADS))) as pool:
        yield pool.map


def check(spreads: Mapping[str, float], price: float, draws: int, seed: int, threads: int | None) -> None:
    require.positive(price=price)
    require.between(0, math.inf, **spreads)
    require.between(1, MAX_DRIVERS, drivers=len(spreads))
    require.between(1, MAX_DRAWS, draws=draws)
    require.between(0, 2**32 - 1, seed=seed)
    if draws % 1 or seed % 1:
        raise InvalidInput(f"draws and seed must be whole numbers, not {draws:g} and {seed:g}")
    if threads is not None:
        require.between(1, MAX_THREADS, threads=threads)


def _summarise(
    values: Floats,
    ordered: Floats,
    price: float,
    held: int,
    variance_shares: Mapping[str, float],
    errors: Mapping[str, float],
) -> Simulation:
    count = len(values)
    worthless, up_to_price = ordered.searchsorted([0.0, price], "right").tolist()
    edges = np.maximum.accumulate(np.linspace(percentile(ordered, _TAIL), percentile(ordered, 1 - _TAIL), _BINS + 1))
    counts = np.diff([*ordered.searchsorted(edges[:-1]), ordered.searchsorted(edges[-1], "right")])
    return Simulation(
        mean=float(ordered.mean()),
        **{name: percentile(ordered, part) for name, part in PERCENTILES.items()},
        **errors,
        above_price=(count - up_to_price) / count,
        wiped_out=worthless / count,
        held=held / count,
        variance_shares=variance_shares,
        unexplained=max(1 - math.fsum(variance_shares.values()), 0.0),
        bin_edges=tuple(edges.tolist()),
        bin_shares=tuple((counts / count).tolist()),
        values=values,
    )


def _replicate_errors(values: Floats, ordered: Floats, price: float) -> dict[str, float]:
    """The scatter of the replicates' means, and of their shares of draws up to each percentile and up to the price."""
    levels = [*(percentile(ordered, part) for part in PERCENTILES.values()), price]
    figures = []
    for first in range(min(REPLICATES, len(values))):
        replicate = np.sort(values[first::REPLICATES])
        figures.append([replicate.mean(), *replicate.searchsorted(levels, "right") / len(replicate)])
    mean, *ranks, above_price = (np.std(figures, axis=0) / math.sqrt(max(len(figures) - 1, 1))).tolist()
    # Replicates may agree to the draw, yet a percentile still falls anywhere between two draws.
    gap = 1 / len(values)
    return {"mean_error": mean, "above_price_error": above_price} | {
        f"{name}_error": math.hypot(rank, gap) * value_per_rank(ordered, part)
        for (name, part), rank in zip(PERCENTILES.items(), ranks, strict=True)
    }


def value_per_rank(ordered: Floats, part: float) -> float:
    """1 / the density at a percentile p, read off the ranks within 1.96 × √(p (1 − p) / n) of it."""
    reach = _Z * math.sqrt(part * (1 - part) / len(ordered))
    low, high = max(part - reach, 0.0), min(part + reach, 1.0)
    return (percentile(ordered, high) - percentile(ordered, low)) / (high - low)


def _variance_shares(shocks: Mapping[str, Floats], values: Floats) -> dict[str, float]:
    shares = dict.fromkeys(shocks, 0.0)
    outcome = _standardised(values)
    moving = {name: column for name in shocks if (column := _standardised(shocks[name])) is not None}
    if outcome is None:
        return shares
    explained = dict(_fits(_correlations([*moving.values(), outcome]), 0, 0))
    count = len(moving)
    for place, name in enumerate(moving):
        shares[name] = math.fsum(
            max(explained[others | 1 << place] - r_squared, 0.0) / (count * math.comb(count - 1, others.bit_count()))
            for others, r_squared in explained.items()
            if not others >> place & 1
        )
    return shares


def _standardised(column: Floats) -> Floats | None:
    """Centred and of unit length; None for a constant."""
    reach = np.ptp(column)
    if reach == 0:
        return None
    centred: Floats = (column - column.mean()) / reach
    centred /= math.sqrt((centred * centred).sum())
    return centred


def _correlations(columns: list[Floats]) -> Matrix:
    """Not `np.corrcoef`, whose sums run in an order that depends on the processor."""
    matrix = [[1.0] * len(columns) for _ in columns]
    for i, column in enumerate(columns):
        for j, other in enumerate(columns[:i]):
            matrix[i][j] = matrix[j][i] = float((column * other).sum())
    return matrix


def _fits(left: Matrix, fitted: int, place: int) -> Iterator[tuple[int, float]]:
    """R² for every set of drivers, a set being the bits of an integer.

    `left` is the covariance, among the drivers from `place` on and the value, that the `fitted` drivers leave.
    """
    if len(left) == 1:
        yield fitted, 1 - left[0][0]
        return
    (own, *links), *rows = left
    rest = [row[1:] for row in rows]
    yield from _fits(rest, fitted, place + 1)
    if own > _COLLINEAR:
        rest = [
            [entry - link * other / own for entry, other in zip(row, links, strict=True)]
            for row, link in zip(rest, links, strict=True)
        ]
    yield from _fits(rest, fitted | 1 << place, place + 1)
