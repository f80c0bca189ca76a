"""The manager's orders as the broker will get them, each with the id that makes sending it twice harmless."""

import math
from enum import StrEnum
from itertools import count
from typing import Literal, Self

from delphi.evidence.frozen import Frozen
from delphi.portfolio.broker.account import Account, Order, symbol_of

# A buy pays at most this much over the close that sized it, so that a gap cannot carry a position far past its limit.
MOST_OVER_CLOSE = 0.02


class Outcome(StrEnum):
    """`held` was not sent, `rejected` was refused or has lapsed, and `unknown` may have arrived."""

    PLANNED = "planned"
    HELD = "held"
    PLACED = "placed"
    REJECTED = "rejected"
    UNKNOWN = "unknown"


class Ticket(Frozen):
    """A day order: a buy at a `limit`, or a sell at the market. `price` is the close that sized it.

    `status` and `filled` are the broker's, as last seen. `detail` says why it was held, cut or rejected.
    """

    ticker: str
    symbol: str
    side: Literal["buy", "sell"]
    shares: float
    price: float
    limit: float | None
    client_order_id: str
    outcome: Outcome = Outcome.PLANNED
    status: str | None = None
    filled: float | None = None
    detail: str | None = None

    @property
    def has_failed(self) -> bool:
        return self.outcome in (Outcome.REJECTED, Outcome.UNKNOWN)

    def ended(self, outcome: Outcome, detail: str) -> Self:
        return self.model_copy(update={"outcome": outcome, "detail": detail})

    def cut_to(self, shares: float, why: str) -> Self:
        if shares >= self.shares:
            return self
        if shares <= 0:
            return self.ended(Outcome.HELD, why)
        return self.model_copy(update={"shares": float(shares), "detail": f"cut from {self.shares:g}: {why}"})

    def seen_as(self, order: Order) -> Self:
        """The broker's record is the truth: another run may have placed this id, for another quantity."""
        seen = {"shares": order.qty or self.shares, "status": order.status, "filled": order.filled_qty}
        side = {"side": order.side} if order.side in ("buy", "sell") else {}
        outcome = Outcome.REJECTED if order.has_lapsed else Outcome.PLACED
        return self.model_copy(update=seen | side | {"outcome": outcome})


def ticket(account: Account, ticker: str, side: Literal["buy", "sell"], shares: float, close: float) -> Ticket:
    """A symbol gets one order a session, and another only when the last has been cancelled, rejected or has expired.

    The id holds no side, size or price. So a run that cannot yet see an earlier run's order arrives at the same id,
    whatever it has planned, and Alpaca refuses the second.
    """
    symbol, known = symbol_of(ticker), {order.client_order_id: order for order in account.orders}
    ids = (f"delphi-{account.clock.session:%Y%m%d}-{symbol}-{number}" for number in count(1))
    chosen = next(one for one in ids if one not in known or not known[one].has_lapsed)
    limit = _in_ticks(close * (1 + MOST_OVER_CLOSE)) if side == "buy" else None
    planned = Ticket(
        ticker=ticker, symbol=symbol, side=side, shares=shares, price=close, limit=limit, client_order_id=chosen
    )
    if chosen in known:
        return planned.ended(Outcome.HELD, f"this session has its order already ({known[chosen].status})")
    if side == "sell":
        return planned.cut_to(account.free_shares(symbol, close), "open orders are buying or selling the rest")
    return planned


def _in_ticks(price: float) -> float:
    """Alpaca takes cents from a dollar up, and hundredths of a cent below."""
    ticks = 100 if price >= 1 else 10_000
    return math.floor(round(price * ticks, 6)) / ticks
