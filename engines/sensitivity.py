"""The DCF rerun under other assumptions. A share is worth no less than zero in any of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from engines._grid import Grid, cells
from engines.checked import checked
from engines.drivers import Drivers, Shocks, value
from engines.errors import InvalidInput, require_all_finite, require_between, require_finite

MAX_STEPS = 51


@dataclass(frozen=True)
class Swing:
    """Value a share with a shock taken each way."""

    low: float
    high: float


@dataclass(frozen=True)
class Scenarios:
    bear: float
    base: float
    bull: float


@checked
def swing(drivers: Drivers, shocks: Shocks, scale: float = 1.0) -> Swing:
    """The DCF rerun with ± scale × the shock."""
    require_finite(scale=scale, **vars(shocks))
    return Swing(*sorted(_share_value(drivers, shocks.scaled(sign * scale)) for sign in (-1, 1)))


@checked
def tornado(drivers: Drivers, spreads: Shocks) -> Mapping[str, Swing]:
    """Each driver's swing with the others held still, widest first."""
    require_finite(**vars(spreads))
    swings = {name: swing(drivers, Shocks(**{name: size})) for name, size in vars(spreads).items() if size}
    return dict(sorted(swings.items(), key=lambda item: item[1].low - item[1].high))


@checked
def scenarios(drivers: Drivers, growth_spread: float, margin_spread: float) -> Scenarios:
    """The DCF rerun with growth and margin both one spread worse (bear) and both one spread better (bull).

    Where growth earns less than it costs, more of it is the worse case.
    """
    require_finite(growth_spread=growth_spread, margin_spread=margin_spread)

    def either_growth(margin: float) -> list[float]:
        return [_share_value(drivers, Shocks(growth=sign * growth_spread, margin=margin)) for sign in (-1, 1)]

    bear, bull = min(either_growth(-abs(margin_spread))), max(either_growth(abs(margin_spread)))
    return Scenarios(bear, _share_value(drivers, Shocks()), bull)


@checked
def grid(
    drivers: Drivers, rows: str, row_shocks: Sequence[float], columns: str, column_shocks: Sequence[float]
) -> Grid:
    """Value a share for each pair of shocks to two fields of `Shocks`. None where the pair has no value.

    An axis takes 51 steps at most.
    """
    names = vars(Shocks())
    if rows == columns or rows not in names or columns not in names:
        raise InvalidInput(f"a grid takes two different drivers out of {', '.join(names)}, not {rows} and {columns}")
    require_between(0, MAX_STEPS, rows=len(row_shocks), columns=len(column_shocks))
    require_all_finite(row_shocks=row_shocks, column_shocks=column_shocks)
    return cells(lambda moves: _share_value(drivers, Shocks(**moves)), rows, row_shocks, columns, column_shocks)


@checked
def rate_grid(drivers: Drivers, rate_shocks: Sequence[float], growth_shocks: Sequence[float]) -> Grid:
    """The DCF rerun for each discount rate (rows) and terminal growth (columns)."""
    require_all_finite(rate_shocks=rate_shocks, growth_shocks=growth_shocks)
    return grid(drivers, "discount_rate", rate_shocks, "terminal_growth", growth_shocks)


@checked
def operating_grid(drivers: Drivers, margin_shocks: Sequence[float], growth_shocks: Sequence[float]) -> Grid:
    """The DCF rerun for each target margin (rows) and shift in growth (columns)."""
    require_all_finite(margin_shocks=margin_shocks, growth_shocks=growth_shocks)
    return grid(drivers, "margin", margin_shocks, "growth", growth_shocks)


@checked
def ladder(step: float, centre: float = 0.0) -> tuple[float, ...]:
    """centre − 2 steps to centre + 2 steps: the axis of a grid."""
    require_finite(step=step, centre=centre)
    return tuple(centre + step * rung for rung in range(-2, 3))


# A note asks for about a hundred reruns, and for each of them more than once.
@lru_cache(maxsize=256)
def _share_value(drivers: Drivers, shocks: Shocks) -> float:
    return max(value(drivers, shocks).value_per_share, 0.0)
