"""Quasi-random normal draws: points that fill the space evenly, in independent replicates, turned to face the value.

A replicate is n points of the unit cube. Point i has i / n on the first axis and the fractional part of i × an
irrational step on each of the others (a Kronecker sequence), and the whole set is shifted at random, modulo one
(Cranley and Patterson, 1976). So each draw is normal, as a plain one is, and the replicates' scatter is the error.
Every constant here is part of what a seed means: changing one changes the draws that saved notes hold.
"""

import math
from collections.abc import Callable
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Draw k belongs to replicate k mod 16. Fewer would be more precise, but would know their own error less well.
REPLICATES = 16
_GOLDEN = (math.sqrt(5) - 1) / 2
# Each root is that of the prime under 400 which left the most even points, for runs of 16 to 1,024.
_STEPS = (_GOLDEN, *(math.sqrt(prime) % 1 for prime in (3, 89, 251, 283, 199, 17, 13, 397, 311)))
MAX_DRIVERS = 1 + len(_STEPS)

_CELLS = 4096
_TAIL_CELLS = 16
_inverse_normal = NormalDist().inv_cdf

# The 5th and 95th percentiles of the first axis.
_TAIL = 1.645
# A direction this short, against what it was measured on, may be rounding, which differs by processor.
_NEGLIGIBLE = 1e-5


def normals(seed: int, drivers: int, draws: int, start: int, stop: int) -> Floats:
    """Draws `start` to `stop` out of `draws`, a row a driver. `start` is a multiple of `REPLICATES`."""
    size = math.ceil(draws / REPLICATES)
    # The points are taken in strides, so that any run of draws covers the first axis.
    stride = next(step for step in range(round(size * _GOLDEN), size + 1) if math.gcd(step, size) == 1)
    places = np.arange(start // REPLICATES, math.ceil(stop / REPLICATES), dtype=np.int64) * stride % size
    points = np.multiply.outer([1 / size, *_STEPS][:drivers], places)
    # numpy promises never to change a bit generator's stream. It does not promise that of Generator's methods.
    shifts = np.random.SFC64(seed).random_raw((drivers, 1, REPLICATES)) / 2.0**64
    shifted = (points[:, :, None] + shifts).reshape(drivers, -1)[:, : stop - start]
    return normal_quantiles(shifted - np.floor(shifted))


def normal_quantiles(parts: Floats) -> Floats:
    """The inverse of the normal distribution on [0, 1), to 1.5e-4: from a table, and exactly in the tails.

    scipy has it, but takes longer to import than a note takes to write.
    """
    levels, rises = _quantile_table()
    places = parts * _CELLS
    cells = places.astype(np.intp)
    places -= cells
    places *= rises.take(cells)
    places += levels.take(cells)
    tails = np.flatnonzero(np.isnan(places))
    places.put(tails, [_inverse_normal(part or 2.0**-53) for part in parts.take(tails).tolist()])
    return places


@cache
def _quantile_table() -> tuple[Floats, Floats]:
    levels = np.full(_CELLS + 1, np.nan)
    inner = range(_TAIL_CELLS, _CELLS - _TAIL_CELLS + 1)
    levels[inner.start : inner.stop] = [_inverse_normal(cell / _CELLS) for cell in inner]
    return levels, np.diff(levels)


def aligned(loadings: Floats, worth: Callable[[Floats], Floats]) -> Floats:
    """The loadings of the shocks on independent normals, turned so that the evenest axes matter most.

    The first axis points up the value's slope, and the second the way that slope swings between the tails (after Imai
    and Tan, 2006). Turning changes no spread or correlation. `worth` takes shocks, a row a driver.
    """
    (slope,) = _slopes(loadings, worth, 0.0)
    loadings = _turned(loadings, slope)
    low, high = _slopes(loadings, worth, -_TAIL, _TAIL)
    return np.hstack([loadings[:, :1], _turned(loadings[:, 1:], _unit((high - low)[1:], 1.0))])


def correlated(loadings: Floats, independent: Floats) -> Floats:
    """Not `@`, which starts threads of its own."""
    shocks: Floats = np.einsum("ij,jk->ik", loadings, independent)
    return shocks


def _slopes(loadings: Floats, worth: Callable[[Floats], Floats], *places: float) -> list[Floats]:
    """The direction in which the value rises, at each of these places on the first axis."""
    axes = np.eye(len(loadings))
    probes = np.hstack([place * axes[:, :1] + side * axes for place in places for side in (1, -1)])
    values = worth(correlated(loadings, probes)).reshape(len(places), 2, -1)
    return [_unit(up - down, abs(up).max()) for up, down in values]


def _unit(vector: Floats, scale: float) -> Floats:
    length = math.hypot(*vector)
    return vector / length if _NEGLIGIBLE * scale < length < math.inf else np.zeros_like(vector)


def _turned(loadings: Floats, direction: Floats) -> Floats:
    """Householder's reflection of the first axis onto the line of a unit vector."""
    if not direction.any():
        return loadings
    mirror = direction.copy()
    mirror[0] += 1 if mirror[0] > -0.9 else -1  # either would do, but the mirror must not vanish
    turned: Floats = loadings - np.outer((loadings * mirror).sum(axis=1), mirror) * (2 / (mirror * mirror).sum())
    return turned
