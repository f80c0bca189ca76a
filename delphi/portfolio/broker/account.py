"""The parts of Alpaca's replies that a plan needs."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from pydantic import AwareDatetime, BaseModel, ConfigDict

from delphi.sources.trading_days import NEW_YORK

# An order that ended short of its aim. Any status not named here may still fill.
_LAPSED = ("canceled", "expired", "rejected")
_ENDED = (*_LAPSED, "filled", "replaced")
_ENDED_FOR_THE_DAY = ("done_for_day", "calculated")


def symbol_of(ticker: str) -> str:
    """Alpaca writes a class of shares with a dot: BRK-B is BRK.B."""
    return ticker.replace("-", ".")


class Reply(BaseModel):
    """Alpaca writes numbers as text, and adds fields from time to time."""

    model_config = ConfigDict(frozen=True, extra="ignore", allow_inf_nan=False, defer_build=True)


class Clock(Reply):
    timestamp: AwareDatetime
    is_open: bool
    next_open: AwareDatetime
    next_close: AwareDatetime

    @property
    def today(self) -> date:
        return self.timestamp.astimezone(NEW_YORK).date()

    @property
    def session(self) -> date:
        """The day on which an order sent now would trade."""
        return self.next_close.astimezone(NEW_YORK).date()


class Balance(Reply):
    cash: float
    equity: float
    trading_blocked: bool = False
    account_blocked: bool = False
    trade_suspended_by_user: bool = False

    @property
    def is_blocked(self) -> bool:
        return self.trading_blocked or self.account_blocked or self.trade_suspended_by_user


class Position(Reply):
    """A short position's `qty` and `market_value` are negative."""

    symbol: str
    qty: float
    market_value: float | None = None

    @property
    def price(self) -> float | None:
        """Of one unit as held, which for an option is a whole contract."""
        return abs(self.market_value / self.qty) if self.market_value and self.qty else None


class Order(Reply):
    """It is for `qty` shares or for `notional` dollars. An order with several legs has no symbol or side."""

    client_order_id: str
    status: str
    symbol: str | None = None
    side: str | None = None
    type: str | None = None
    time_in_force: str | None = None
    qty: float | None = None
    notional: float | None = None
    limit_price: float | None = None
    filled_qty: float | None = None

    @property
    def has_lapsed(self) -> bool:
        return self.status in _LAPSED

    @property
    def is_working(self) -> bool:
        return self.status not in _ENDED and not (self.status in _ENDED_FOR_THE_DAY and self.time_in_force == "day")

    def shares_left(self, price: float) -> float:
        whole = self.qty if self.qty is not None else (self.notional or 0.0) / price
        return max(whole - (self.filled_qty or 0.0), 0.0)


class Outlook(NamedTuple):
    """The account once its working orders fill: shares and a price by symbol, the cash that no buy has claimed, and
    what the sells have yet to raise. `unpriced` symbols could not be counted.
    """

    holdings: dict[str, tuple[float, float]]
    free_cash: float
    due: float
    unpriced: list[str]


@dataclass(frozen=True)
class Account:
    """One consistent reading. `orders` are all the working ones, and the latest of the rest."""

    clock: Clock
    balance: Balance
    positions: dict[str, Position]
    orders: tuple[Order, ...]

    def working(self, side: str) -> Iterator[Order]:
        return (order for order in self.orders if order.is_working and order.side == side)

    def free_shares(self, symbol: str, price: float) -> float:
        """Those held that no working order is selling already."""
        held = self.positions[symbol].qty if symbol in self.positions else 0.0
        return held - math.fsum(one.shares_left(price) for one in self.working("sell") if one.symbol == symbol)

    def outlook(self, closes: Mapping[str, float]) -> Outlook:
        """Every working buy is taken as filled, and every market sell. A resting sell, such as a stop, may never fill.

        `closes` prices the symbols for which Alpaca gives no price.
        """
        prices = {**closes, **{name: one.price for name, one in self.positions.items() if one.price}}
        shares = {name: one.qty for name, one in self.positions.items()}
        amounts = {"buy": 0.0, "sell": 0.0}
        for side, sign in (("buy", 1), ("sell", -1)):
            for order in (one for one in self.working(side) if side == "buy" or one.type == "market"):
                symbol = order.symbol or ""
                price = order.limit_price or prices.get(symbol)
                left = order.shares_left(prices.setdefault(symbol, price)) if price else 0.0
                shares[symbol] = shares.get(symbol, 0.0) + sign * left
                amounts[side] += left * price if price else order.notional or 0.0
        held = {name: (count, prices[name]) for name, count in shares.items() if count and name in prices}
        return Outlook(held, self.balance.cash - amounts["buy"], amounts["sell"], sorted(shares.keys() - prices.keys()))
