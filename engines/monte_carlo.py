"""The DCF and the equity valuation over seeded quasi-random draws of their drivers.

The shocks are normal and last for the whole forecast. Each draw is weighted for failure as the point value is, so the
range is of value today and not of outcomes.

The standard error of a percentile p of n draws is √(e² + 1 / n²) / density, where e is the replicates' error for the
share of draws under it. The density is read from the draws within 1.96 × √(p (1 − p) / n) of that rank. The draws are
not independent, so take errors from the result and not from its `values`.

A driver's share of the variance is what it adds to the R² of a straight-line fit of value on the shocks, averaged over
every order of entry. The rest, 1 − R², is curvature and interaction. A saved simulation verifies for as long as numpy
keeps its promise to freeze `SFC64`, and `RandomState` for format 1.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from engines import require
from engines._quasi_random import Floats
from engines._sampling import BlockValues, BlockWorth, Pairs, Simulation, sample
from engines.drivers import Drivers, Shocks, base_paths, share_value
from engines.errors import EngineError, checked
from engines.residual_income_model import EquityDrivers, EquityShocks, Projection, equity_value
from engines.sensitivity import Worth, held

MIN_SPREAD = 0.01


@dataclass(frozen=True, kw_only=True)
class Correlations:
    """How the shocks to margin and to reinvestment move with the shock to growth.

    The two are linked only through growth, so their own correlation is the product, and any values from −1 to 1 make
    a valid matrix.
    >>> Correlations(growth_margin=0.3).growth_reinvestment
    0.0
    """

    growth_margin: float = 0.0
    growth_reinvestment: float = 0.0


INDEPENDENT = Correlations()


@checked
def simulate(
    drivers: Drivers,
    spreads: Shocks,
    *,
    price: float,
    draws: int = 10_000,
    seed: int = 0,
    correlations: Correlations = INDEPENDENT,
    threads: int | None = None,
) -> Simulation:
    """The DCF on correlated normal draws of its drivers, with the spreads as standard deviations.

    No draw is dropped. One that wipes out the equity counts as zero. One that leaves the feasible range is held at its
    edge: growth at −100%, margin at 100%, the discount rate at 1%, and terminal growth a point under the discount rate
    (each of the last two no further than the base case). Each draw is weighted for failure as the point value is. It
    uses every core unless given `threads`, which never changes the result. `price` is a share's. The draws are
    quasi-random, and so not independent: take errors from the result, not from its `values`.
    >>> from engines.examples import STEADY
    >>> round(simulate(STEADY, Shocks(margin=0.01), price=100, draws=10_000, seed=1).p95)  # 100 + 1.645 × 2.78
    105
    """
    worth, pairs = dcf_model(drivers, correlations)
    return sample(worth, vars(spreads), price=price, draws=draws, seed=seed, correlations=pairs, threads=threads)


def dcf_model(drivers: Drivers, correlations: Correlations) -> tuple[BlockWorth, Pairs]:
    require.between(-1, 1, **vars(correlations))
    pairs = {
        ("growth", "margin"): correlations.growth_margin,
        ("growth", "reinvestment"): correlations.growth_reinvestment,
        ("margin", "reinvestment"): correlations.growth_margin * correlations.growth_reinvestment,
    }

    def worth(drawn: dict[str, Floats]) -> BlockValues:
        feasible = _feasible(drivers, drawn)
        is_held = np.logical_or.reduce([feasible[name] != drawn[name] for name in feasible])
        return BlockValues(share_value(drivers, Shocks(**drawn | feasible)), is_held)

    return worth, pairs


def _feasible(drivers: Drivers, drawn: dict[str, Floats]) -> dict[str, Floats]:
    base = base_paths(drivers)
    collapse = -1 - min(*base.growth, drivers.terminal_growth)
    all_profit = min((1 - margin) / part for margin, part in zip(base.margin, base.reached, strict=True) if part)
    rate = np.maximum(drawn["discount_rate"], min(MIN_SPREAD - min(*base.discount_rate, drivers.terminal_wacc), 0.0))
    headroom = max(drivers.terminal_wacc - drivers.terminal_growth - MIN_SPREAD, 0.0)
    return {
        "growth": np.maximum(drawn["growth"], collapse),
        "margin": np.minimum(drawn["margin"], all_profit),
        "discount_rate": rate,
        "terminal_growth": np.minimum(np.maximum(drawn["terminal_growth"], collapse), rate + headroom),
    }


@checked
def simulate_equity(
    drivers: EquityDrivers,
    spreads: EquityShocks,
    *,
    price: float,
    draws: int = 10_000,
    seed: int = 0,
    correlation: float = 0.0,
) -> Simulation:
    """The equity valuation on normal draws of its drivers, with the spreads as standard deviations.

    `correlation` is that of growth with the return. The other drivers are independent.

    No draw is dropped. One that leaves nothing for the shares counts as zero. One that leaves the feasible range is
    held at its edge: growth at −100%, the cost of equity at 1%, and terminal growth a point under the cost of equity
    (each of the last two no further than the base case).
    >>> from engines.examples import STEADY_BANK
    >>> round(simulate_equity(STEADY_BANK, EquityShocks(target_return=0.01), price=20).above_price, 1)
    0.5
    """
    worth, pairs = equity_model(drivers, correlation)
    return sample(worth, vars(spreads), price=price, draws=draws, seed=seed, correlations=pairs)


def equity_model(drivers: EquityDrivers, correlation: float) -> tuple[BlockWorth, Pairs]:
    require.between(-1, 1, correlation=correlation)
    equity_value(drivers)
    headroom = max(drivers.cost_of_equity - drivers.terminal_growth - MIN_SPREAD, 0.0)

    def worth(drawn: dict[str, Floats]) -> BlockValues:
        rate = np.maximum(drawn["discount_rate"], min(MIN_SPREAD - drivers.cost_of_equity, 0.0))
        feasible = {
            "growth": np.maximum(drawn["growth"], -1 - drivers.growth),
            "discount_rate": rate,
            "terminal_growth": np.clip(drawn["terminal_growth"], -1 - drivers.terminal_growth, rate + headroom),
        }
        is_held = np.logical_or.reduce([feasible[name] != drawn[name] for name in feasible])
        path = Projection.of(drivers, EquityShocks(**drawn | feasible))
        return BlockValues(path.value_per_share, is_held)

    return worth, {("growth", "target_return"): correlation}


def simulation_of(
    worth: Worth,
    spreads: Mapping[str, float],
    *,
    price: float,
    draws: int,
    seed: int,
    at_once: Callable[..., Floats] | None = None,
) -> Simulation:
    """For a function of floats, a draw at a time. A draw that has no value is drawn in toward the base case.

    `at_once` is the same function of arrays. Only the draws for which it has no finite value are then taken singly.
    """

    def block(drawn: dict[str, Floats]) -> BlockValues:
        size = len(next(iter(drawn.values())))
        values, parts = np.full(size, np.nan), np.ones(size)
        with suppress(EngineError), np.errstate(all="ignore"):
            values[:] = at_once(**drawn) if at_once else np.nan
        columns = {name: column.tolist() for name, column in drawn.items()}
        for draw in np.flatnonzero(~np.isfinite(values)).tolist():
            values[draw], parts[draw] = held(worth, {name: column[draw] for name, column in columns.items()})
        return BlockValues(values, parts < 1)

    return sample(block, spreads, price=price, draws=draws, seed=seed, threads=1)
