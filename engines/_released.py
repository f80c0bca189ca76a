"""The engines as notes of format 1 used them, kept so that those notes verify.

In the DCF, shrinking released capital at book, and failure could raise a value. The simulation took plain random draws.
"""

import math
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import numpy as np

from engines import monte_carlo
from engines._dcf_kernel import Failure, Number, Year
from engines._quasi_random import Floats, correlated
from engines._sampling import (
    BLOCK,
    PERCENTILES,
    BlockWorth,
    Pairs,
    Simulation,
    check,
    loadings_of,
    simulated,
    value_per_rank,
)
from engines.drivers import Drivers, Shocks
from engines.errors import checked
from engines.residual_income_model import EquityDrivers, EquityShocks


class _Year(Year):
    def capital_for(self, added: Number) -> Number:
        return added * self.capital_intensity


class _Failure(Failure):
    def sale(self, going_concern: Number) -> Number:
        return self.proceeds * (going_concern if self.book_capital is None else self.book_capital)


class _Drivers(Drivers):
    _year, _failure = _Year, _Failure


def as_released(engine: Callable[..., object]) -> Callable[..., object]:
    """For any engine that takes `Drivers`."""

    @wraps(engine)
    def run(drivers: Drivers, **others: Any) -> object:
        return engine(_Drivers(**vars(drivers)), **others)

    return run


@checked
def _simulate(
    drivers: Drivers,
    spreads: Shocks,
    *,
    correlations: monte_carlo.Correlations = monte_carlo.INDEPENDENT,
    **terms: Any,
) -> Simulation:
    """The DCF on correlated normal draws of its drivers, with the spreads as standard deviations."""
    return plain_sample(*monte_carlo.dcf_model(drivers, correlations), vars(spreads), **terms)


@checked
def _simulate_equity(
    drivers: EquityDrivers, spreads: EquityShocks, *, correlation: float = 0.0, **terms: Any
) -> Simulation:
    """The equity valuation on normal draws of its drivers, with the spreads as standard deviations."""
    return plain_sample(*monte_carlo.equity_model(drivers, correlation), vars(spreads), **terms)


def plain_sample(
    worth: BlockWorth, pairs: Pairs, spreads: Mapping[str, float], *, price: float, draws: int = 10_000, seed: int = 0
) -> Simulation:
    check(spreads, price, draws, seed, None)
    loadings = loadings_of(spreads, pairs)

    def shocks(start: int, stop: int) -> dict[str, Floats]:
        # numpy promises never to change SFC64's stream or RandomState's methods.
        bits = np.random.SFC64(np.random.SeedSequence(int(seed), spawn_key=(start // BLOCK,)))
        independent = np.random.RandomState(bits).standard_normal((len(spreads), stop - start))
        return dict(zip(spreads, correlated(loadings, independent), strict=True))

    return simulated(worth, shocks, _plain_errors, price, int(draws), None)


def _plain_errors(values: Floats, ordered: Floats, price: float) -> dict[str, float]:
    count, above = len(values), float((values > price).mean())
    errors = {
        f"{name}_error": math.sqrt(part * (1 - part) / count) * value_per_rank(ordered, part)
        for name, part in PERCENTILES.items()
    }
    return errors | {
        "mean_error": math.sqrt(ordered.var() / max(count - 1, 1)),
        "above_price_error": math.sqrt(above * (1 - above) / count),
    }


SIMULATIONS = {"simulate": as_released(_simulate), "simulate_equity": _simulate_equity}
