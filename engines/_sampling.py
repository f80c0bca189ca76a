"""Seeded, correlated normal draws through any vectorised value function, a block at a time on every core.

Each block has a random stream of its own, named by the seed and the block's number, so neither the number of threads
nor their order changes a draw.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines._summary import Floats, Simulation, summarise
from engines._variance import variance_shares
from engines.errors import InvalidInput, require_between, require_positive

MAX_DRAWS = 10_000_000
# Each thread holds about 8 MB, and past this many they mostly wait for the interpreter.
MAX_THREADS = 8
# Part of what a seed means: changing it changes the draws that saved notes hold.
BLOCK = 32_000

Pairs = Mapping[tuple[str, str], float]


class Outcome(NamedTuple):
    """Value a share in each draw of a block, and whether the draw had a driver held at a limit."""

    values: Floats
    held: NDArray[np.bool_] | bool = False


def sample(
    worth: Callable[[dict[str, Floats]], Outcome],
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
    _check(spreads, price, draws, seed, threads)
    loadings = [
        [spread * weight for weight in row]
        for spread, row in zip(spreads.values(), cholesky(list(spreads), correlations or {}), strict=True)
    ]
    # Once it has freed an array this large, glibc keeps a block's memory for the next instead of mapping it afresh.
    np.empty(64 * BLOCK)
    values = np.empty(int(draws))
    shares: dict[str, float] = {}

    @np.errstate(all="ignore")  # an overflow is refused below, not warned of
    def run(block: int) -> int:
        part = values[block * BLOCK : (block + 1) * BLOCK]
        stream = int(seed), block, len(spreads), len(part)
        independent = _usual_normals(*stream).copy() if draws <= BLOCK else normals(*stream)
        shocks = dict(zip(spreads, _correlate(independent, loadings), strict=True))
        outcome = worth(shocks)
        if not np.isfinite(outcome.values).all():
            raise InvalidInput("the drivers or their spreads are so large that some values overflow")
        np.maximum(outcome.values, 0.0, out=part)
        if block == 0:
            shares.update(variance_shares(shocks, part))
        return int(np.count_nonzero(np.broadcast_to(outcome.held, part.shape)))

    with _workers(1 if draws <= BLOCK else threads) as each:
        held = sum(each(run, range(math.ceil(draws / BLOCK))))
        middle = len(values) // 2
        ordered = np.partition(values, middle)
        list(each(np.ndarray.sort, (ordered[:middle], ordered[middle:])))
    return summarise(values, ordered, price, held, shares)


def normals(seed: int, block: int, drivers: int, draws: int) -> Floats:
    """numpy promises never to change SFC64's stream or RandomState's methods. It does not promise that of Generator."""
    bits = np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(block,)))
    return np.random.RandomState(bits).standard_normal((drivers, draws))


# Every note takes one block from the same seed.
_usual_normals = lru_cache(maxsize=1)(normals)


def cholesky(names: Sequence[str], correlations: Pairs) -> list[list[float]]:
    """The rows of the lower triangle L with L Lᵀ = the correlation matrix.

    Not `np.linalg.cholesky`, which rounds by processor and refuses a correlation of exactly one.
    """
    for (first, second), correlation in correlations.items():
        if first == second or not {first, second} <= set(names):
            raise InvalidInput(f"a correlation takes two drivers out of {', '.join(names)}, not {first} and {second}")
        require_between(-1, 1, **{f"{first}_{second}": correlation})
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


def _correlate(draws: Floats, loadings: list[list[float]]) -> Floats:
    """In place, from the last driver up, as each one needs the independent normals of those before it."""
    for driver, (*shared, own) in reversed(list(enumerate(loadings))):
        draws[driver] *= own
        for other, weight in enumerate(shared):
            if weight:
                draws[driver] += weight * draws[other]
    return draws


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


def _check(spreads: Mapping[str, float], price: float, draws: int, seed: int, threads: int | None) -> None:
    require_positive(price=price)
    require_between(0, math.inf, **spreads)
    require_between(1, MAX_DRAWS, draws=draws)
    require_between(0, 2**32 - 1, seed=seed)
    if draws % 1 or seed % 1:
        raise InvalidInput(f"draws and seed must be whole numbers, not {draws:g} and {seed:g}")
    if threads is not None:
        require_between(1, MAX_THREADS, threads=threads)
