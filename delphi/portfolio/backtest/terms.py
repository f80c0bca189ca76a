"""What a backtest is asked to do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from delphi.errors import BadInput
from delphi.portfolio.risk import require_share

Frequency = Literal["daily", "weekly", "monthly"]

MOST_COST = 0.1
_MOST_CASH = 1e15
_PERIODS: dict[str, Callable[[date], object]] = {
    "daily": lambda day: day,
    "weekly": lambda day: day.isocalendar()[:2],
    "monthly": lambda day: (day.year, day.month),
}


@dataclass(frozen=True, kw_only=True)
class Terms:
    """`cash` is in dollars, the costs are shares of the value traded, and `delisting_loss` is one of the last close.

    `analyst` is the one who is compared with the panel, and `cutoff` the last day of the model's training data.
    """

    frequency: Frequency
    cash: float
    commission: float
    slippage: float
    delisting_loss: float
    analyst: str
    cutoff: date | None
    seed: int

    def __post_init__(self) -> None:
        if self.frequency not in tuple(_PERIODS):
            raise BadInput(f"{self.frequency!r} is not a frequency. Choose from {', '.join(_PERIODS)}.")
        if not isinstance(self.cash, int | float) or not 1 <= self.cash <= _MOST_CASH:
            raise BadInput(f"--cash must be from 1 to {_MOST_CASH:,.0f} dollars, not {self.cash!r}.")
        require_share("commission", self.commission, MOST_COST)
        require_share("slippage", self.slippage, MOST_COST)
        require_share("delisting_loss", self.delisting_loss)
        if type(self.seed) is not int or not 0 <= self.seed < 2**32:
            raise BadInput(f"--seed must be a whole number from 0 to {2**32 - 1}, not {self.seed!r}.")

    def decision_days(self, sessions: Sequence[date]) -> list[date]:
        """The first session of each period, since nobody can tell its last from the prices so far.

        The very last session has no open after it.
        """
        firsts: dict[object, date] = {}
        for day in sessions[:-1]:
            firsts.setdefault(_PERIODS[self.frequency](day), day)
        return list(firsts.values())
