"""What the price assumes: the one driver that, moved alone, makes the DCF equal the price."""

from functools import lru_cache

from engines._paths import HORIZON, plan, share_value
from engines._roots import nearest_root, out_of_reach
from engines.arithmetic import growth
from engines.checked import checked
from engines.drivers import Drivers, Shocks, value
from engines.errors import require_positive


@checked
def implied_growth(drivers: Drivers, price: float) -> float:
    """The ten-year compound revenue growth at which the DCF equals the price.

    The whole growth path shifts, by up to 100 points a year. Undefined when no shift gets there, as happens when
    growth earns less than it costs.
    """
    slowest = min(plan(drivers).growth)
    shift = _solve(drivers, price, "growth", low=min(-0.9 - slowest, 0.0), high=1.0)
    return growth(value(drivers, Shocks(growth=shift)).revenue[-1], drivers.revenue, HORIZON)


@checked
def implied_margin(drivers: Drivers, price: float) -> float:
    """The operating margin in the long run at which the DCF equals the price. Undefined outside 0 to 100%."""
    margin = plan(drivers).margin[-1]
    implied = margin + _solve(drivers, price, "margin", low=min(-margin, 0.0), high=1 - margin)
    if implied < 0:
        raise out_of_reach("margin")
    return implied


@checked
def implied_discount_rate(drivers: Drivers, price: float) -> float:
    """The first year's discount rate at which the DCF equals the price, all years' rates moving together."""
    rates = plan(drivers).discount_rate
    room = min(*rates, drivers.terminal_wacc, drivers.terminal_wacc - drivers.terminal_growth)
    return rates[0] + _solve(drivers, price, "discount_rate", low=-0.999 * room, high=1.0)


@lru_cache(maxsize=16)
def _solve(drivers: Drivers, price: float, driver: str, low: float, high: float) -> float:
    require_positive(price=price)

    def gap(shift: float) -> float:
        worth: float = share_value(drivers, Shocks(**{driver: shift}))
        return worth - price

    shift = 0.0 if abs(gap(0.0)) <= 1e-12 * price else nearest_root(gap, low, high)
    if shift is None:
        raise out_of_reach(driver)
    return shift
