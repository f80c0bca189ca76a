"""The steps by which a judgment of growth or of the margin moves a driver, in the order of its words.

A step takes a driver to about its 37th or 63rd percentile. A margin's step is at most a quarter of the margin. The step
in growth is zero where growth earns less than it costs. `effect.<judgment>.<word>` holds the first-pass value under
each word, for a model's prompt, `Brief.effects` and `Desk.effects`. The rules' thresholds for choosing a word are in
`delphi/agents/rules/` and in each method's own `rules`.
"""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

from delphi.analysis.judgments import GROWTH, MARGIN, MOAT, JudgedDriver, Judgment
from delphi.evidence.judgments import GrowthOutlook, MarginOutlook, Moat
from delphi.evidence.ledger import Ledger
from engines import EngineError
from engines.arithmetic import total

GROWTH_STEPS = JudgedDriver(
    "growth_steps",
    GROWTH,
    {GrowthOutlook.CYCLICAL: -2.0, GrowthOutlook.FADING: -1.0, GrowthOutlook.STEADY: 0.0, GrowthOutlook.DURABLE: 1.0},
)
MOAT_PART = JudgedDriver("moat_part", MOAT, {Moat.NONE: 0.0, Moat.NARROW: 0.4, Moat.WIDE: 1.0})
REACH = 0.75
_UNMOVED = dict.fromkeys(MarginOutlook, 0.0)


def level_drivers(judgment: Judgment = MARGIN) -> tuple[JudgedDriver, JudgedDriver]:
    """Reverting goes toward the average, and less far than a step, so it lies between compressing and expanding."""
    steps = _UNMOVED | {MarginOutlook.COMPRESSING: -1.0, MarginOutlook.EXPANDING: 1.0}
    reach = _UNMOVED | {MarginOutlook.REVERTING: REACH}
    return JudgedDriver("level_steps", judgment, steps), JudgedDriver("level_reach", judgment, reach)


def level_steps(case: str) -> dict[str, str]:
    return {"steps": f"{case}.level_steps", "reach": f"{case}.level_reach"}


def add_growth_step(ledger: Ledger, worth: Callable[[float], float]) -> None:
    """`step.growth` is `step.growth_size`, or nothing where faster growth would lower the value.

    `worth` gives the value with growth shifted, under the worst of the other judgments.
    """
    try:
        values = [worth(steps * ledger["step.growth_size"]) for steps in GROWTH_STEPS.table.values()]
    except (EngineError, KeyError):  # An input is missing or unsound, which the method goes on to report.
        values = []
    if all(slower <= faster for slower, faster in pairwise(values)):
        ledger.compute("step.growth", total, add=["step.growth_size"])
    else:
        reason = "Its growth earns about what it costs, or less, so a judgment of growth does not move the value."
        ledger.assume("step.growth", 0.0, reason)


def values_of(ledger: Ledger, ids: Mapping[str, str]) -> dict[str, Any]:
    """The fields of an engine's record, from the facts behind them."""
    return {name: ledger.facts[fact_id].value for name, fact_id in ids.items()}
