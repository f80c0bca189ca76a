"""A note's conditions against later facts: the levels that would change the desk's rating, and the analyst's own."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from delphi.analysis.update.basis import closes, move, rebased, share_basis
from delphi.evidence.fact import Fact, Facts
from delphi.evidence.note import NoteData
from delphi.evidence.own_call import OwnCondition
from delphi.evidence.update import CheckedCondition, Trigger
from engines.arithmetic import ratio

_PRICE = "market.price"
# A part of the business is renumbered from one filing to the next, so it is found by its label.
NUMBERED = re.compile(r"(?:segment|product|geography|business)\.\d+\.\w+")
_PAST_PERIOD = re.compile(r"(?:q|fy)(?:-\d+)?")
_MARGINS = {"gross_margin": "gross_profit", "operating_margin": "operating_income", "net_margin": "net_income"}


class Watched(NamedTuple):
    """A figure as it stands. It is the fact in `ids`, or the ratio of the two."""

    fact: Fact
    ids: tuple[str, ...]


def triggers(old: NoteData, new: Facts) -> Iterator[Trigger]:
    """The levels at which the old note's value would have earned another rating."""
    basis = share_basis(old.facts, new)
    before = rebased(old.facts, basis.split)
    for condition in old.synthesis.conditions:
        moved, level = move(condition.fact, before, new), before[condition.threshold].number
        sign = 1 if level > before[condition.fact].number else -1
        comparable = basis.is_known or condition.fact != _PRICE
        yield Trigger(
            change=condition.threshold.partition(".")[0],
            watched=moved,
            side="above" if sign > 0 else "below",
            threshold=level,
            met=sign * (moved.new - level) >= 0 if comparable and moved.new is not None else None,
            touched=_first_close(new, old.as_of, sign, level) if comparable and condition.fact == _PRICE else None,
        )


def own_conditions(old: NoteData, new: Facts) -> Iterator[CheckedCondition]:
    """The analyst's conditions in `old`, on the facts of a later note or snapshot, and on their share basis."""
    if old.call is None:
        return
    basis = share_basis(old.facts, new)
    before = rebased(old.facts, basis.split)
    for condition in old.call.conditions:
        if not (condition.fact and condition.threshold):
            yield CheckedCondition(text=condition.text.reading, why="it is in words alone, for a person to judge")
            continue
        threshold, found = before[condition.threshold], watched(condition, new)
        outcome: dict[str, object]
        if found is None:
            outcome = {"why": f"{condition.period} is not reported yet" if condition.period else "it is not on file"}
        elif found.fact.unit != threshold.unit or (threshold.unit.endswith("share") and not basis.is_known):
            outcome = {"why": "the figure may now be on another basis"}
        else:
            level, sign = found.fact.number, 1 if condition.side == "above" else -1
            touched = _first_close(new, old.as_of, sign, threshold.number) if condition.fact == _PRICE else None
            met = is_met(condition, level, threshold.number)
            outcome = {"level": level, "period": found.fact.period, "met": met, "touched": touched}
        stated = {"text": condition.text.reading, "label": condition.label, "side": condition.side}
        outcome["was_met"] = condition.met
        limit = {"unit": threshold.unit, "threshold": threshold.number, "period": condition.period}
        yield CheckedCondition.model_validate(stated | limit | outcome)


def is_met(condition: OwnCondition, level: float, threshold: float) -> bool:
    return level > threshold if condition.side == "above" else level < threshold


def watched(condition: OwnCondition, facts: Facts) -> Watched | None:
    """The figure that it watches, for its period or else the latest. None if that is not among the facts."""
    ids = [condition.fact or ""]
    scope, _, line = ids[0].partition(".")
    if NUMBERED.fullmatch(ids[0]):
        ids = [key for key, fact in facts.items() if fact.label == condition.label and NUMBERED.fullmatch(key)]
    elif condition.period and _PAST_PERIOD.fullmatch(scope):
        scopes = dict.fromkeys(key.partition(".")[0] for key in facts)
        ids = [f"{past}.{line}" for past in scopes if _PAST_PERIOD.fullmatch(past)]
    if scope == "q" and "release.revenue" in facts:
        # On the day of the results, the latest quarter is only in the release.
        ids.insert(0, f"release.{line}")
    found = filter(None, (_figure(fact_id, facts) for fact_id in ids))
    return next((figure for figure in found if condition.period in (None, figure.fact.period)), None)


def _figure(fact_id: str, facts: Facts) -> Watched | None:
    """A note holds no margins for a quarter, so one is worked out from its lines."""
    if fact_id in facts:
        return Watched(facts[fact_id], (fact_id,)) if isinstance(facts[fact_id].value, float) else None
    scope, _, line = fact_id.rpartition(".")
    ids = (f"{scope}.{_MARGINS.get(line)}", f"{scope}.revenue")
    profit, revenue = map(facts.get, ids)
    if profit is None or revenue is None or revenue.number <= 0:
        return None
    label = revenue.label.removesuffix("revenue") + line.replace("_", " ")
    margin = {"value": ratio(profit.number, revenue.number), "unit": "fraction", "label": label}
    return Watched(revenue.model_copy(update=margin), ids)


def _first_close(facts: Facts, after: date, sign: int, level: float) -> date | None:
    since = (day for day, close in closes(facts).items() if day > after and sign * (close - level) >= 0)
    return min(since, default=None)
