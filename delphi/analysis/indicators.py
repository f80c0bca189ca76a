"""What the past year's closes say of the shares, and the index's of the market. A note holds none of these."""

from delphi.evidence.formulas import Engine
from delphi.evidence.ledger import Ledger
from engines import indicators
from engines.arithmetic import growth, total

_WINDOWS = {
    "wilder": (14, "Wilder's period for the relative strength index."),
    "month": (21, "Trading days in a month."),
    "short": (50, "The customary short moving average."),
    "quarter": (63, "Trading days in a quarter."),
    "long": (200, "The customary long moving average."),
    "momentum": (245, "Twelve months less a week, so that any market's year of closes holds it."),
    "index": (40, "The weeks in the customary long moving average."),
}
_OF_CLOSES: dict[str, tuple[Engine, dict[str, str]]] = {
    "short_gap": (indicators.gap_to_average, {"window": "short"}),
    "long_gap": (indicators.gap_to_average, {"window": "long"}),
    "crossover": (indicators.gap_to_average, {"window": "long", "recent": "short"}),
    "quarter_return": (indicators.past_return, {"window": "quarter"}),
    "momentum": (indicators.past_return, {"window": "momentum", "skip": "month"}),
    "strength": (indicators.relative_strength_index, {"window": "wilder"}),
    "month_move": (indicators.standardised_move, {"window": "month"}),
    "volatility": (indicators.price_volatility, {}),
    "skew": (indicators.return_skew, {}),
    "drawdown": (indicators.deepest_fall, {}),
}


def add_indicators(ledger: Ledger) -> None:
    for name, (length, reason) in _WINDOWS.items():
        ledger.assume(f"window.{name}", float(length), reason)
    for name, (engine, windows) in _OF_CLOSES.items():
        lengths = {parameter: f"window.{window}" for parameter, window in windows.items()}
        ledger.compute(f"trend.{name}", engine, closes="market.daily_closes", **lengths)
    # Without a year of closes, the highest on file is not the year's.
    if "trend.momentum" in ledger:
        ledger.compute("trend.from_high", growth, current="market.last_close", prior="market.high")
    else:
        ledger.miss("trend.from_high", "it needs a year of daily closes")
    ledger.compute("trend.lead", total, add=["market.return"], subtract=["market.index_return"])
    ledger.compute("trend.index_gap", indicators.gap_to_average, closes="market.weekly_index", window="window.index")
