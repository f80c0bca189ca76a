"""Puts an old note's figures on a new note's share basis."""

import math
import statistics
from datetime import date
from typing import NamedTuple

from delphi.evidence.fact import Facts
from delphi.evidence.update import Move
from delphi.sources.prices.splits import split_behind

_SERIES = ("market.weekly_closes", "market.daily_closes")
# Two vendors' closes, or one's roundings, differ by less than this.
_NOISE = 0.005
_LIKE_A_SPLIT = 1.4


class SplitBasis(NamedTuple):
    """`split` is new shares for each old one. Unless `is_known`, figures a share may not be comparable."""

    split: float = 1.0
    is_known: bool = True
    remark: str | None = None


def share_basis(old: Facts, new: Facts) -> SplitBasis:
    """Each note holds past closes on its own day's basis, so a day that both hold shows any split between them."""
    before, after = closes(old), closes(new)
    ratios = [before[day] / after[day] for day in before.keys() & after.keys() if min(before[day], after[day]) > 0]
    if not ratios:
        return _by_share_count(old, new)
    ratio = statistics.median(ratios)
    if math.isclose(ratio, 1, rel_tol=_NOISE):
        return SplitBasis()
    if (simple := split_behind(ratio)) is None:
        return SplitBasis(
            remark=f"Past prices have since been divided by {ratio:.3f}, as after a spin-off. The old note's figures "
            "are shown as they were, and may be of a different business."
        )
    words = f"{simple.numerator}-for-{simple.denominator}"
    return SplitBasis(float(simple), remark=f"The old note's figures a share are restated for a {words} split.")


def rebased(facts: Facts, split: float) -> Facts:
    factors = {"shares": split, "share": 1 / split}
    return {
        fact_id: fact.model_copy(update={"value": fact.value * factor})
        if isinstance(fact.value, float) and (factor := factors.get(fact.unit.rpartition("/")[2]))
        else fact
        for fact_id, fact in facts.items()
    }


def closes(facts: Facts) -> dict[date, float]:
    series = (facts[fact_id] for fact_id in _SERIES if fact_id in facts)
    return {day: close for fact in series for day, close in zip(fact.dates or (), fact.numbers, strict=False)}


def move(fact_id: str, old: Facts, new: Facts) -> Move:
    """For a figure that at least one of the notes holds."""
    fact = new.get(fact_id) or old[fact_id]
    before, after = (side[fact_id].number if fact_id in side else None for side in (old, new))
    return Move(fact=fact_id, label=fact.label, unit=fact.unit, old=before, new=after)


def _by_share_count(old: Facts, new: Facts) -> SplitBasis:
    counts = [side["market.shares"].number for side in (old, new) if "market.shares" in side]
    if len(counts) < 2 or max(counts) < _LIKE_A_SPLIT * min(counts):
        return SplitBasis()
    return SplitBasis(
        is_known=False,
        remark=f"The share count is {counts[1] / counts[0]:.2f} times the old one, and the notes share no price "
        "history to tell a split by. Any split shows below as a change in the share count.",
    )
