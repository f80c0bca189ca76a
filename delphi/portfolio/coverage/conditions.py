"""A note's conditions on anything but the price: the analyst's own, and the desk's levels for its drivers."""

from collections.abc import Iterator

from delphi.analysis.update.conditions import own_conditions, triggers
from delphi.evidence.fact import Facts
from delphi.evidence.figures import write
from delphi.evidence.note import NoteData
from delphi.portfolio.coverage.prices import PRICE
from delphi.portfolio.coverage.result import Alert, AlertKind

# These move with no word from the company.
_DAILY = ("market.", "macro.", "consensus.")


def watches_the_market(note: NoteData) -> bool:
    """Whether a condition needs today's figures even when there is no news."""
    watched = (condition.fact or "" for condition in (note.call.conditions if note.call else ()))
    return any(fact_id != PRICE and fact_id.startswith(_DAILY) for fact_id in watched)


def own_condition_alerts(note: NoteData, facts: Facts, has_results: bool) -> Iterator[Alert]:
    """Those that are met. With new results, also those that only the analyst, or a new note, can judge."""
    for condition, checked in zip(note.call.conditions if note.call else (), own_conditions(note, facts), strict=True):
        if condition.fact == PRICE:
            continue
        if checked.met and checked.level is not None and checked.threshold is not None and checked.unit:
            level, threshold = (write(amount, checked.unit, False) for amount in (checked.level, checked.threshold))
            # A figure that moves daily is left out, or the alert would be new each day.
            is_daily = (condition.fact or "").startswith(_DAILY)
            found = "" if is_daily else f"{level}{f' for {checked.period}' if checked.period else ''}, "
            text = f"Your condition is met: {checked.label} is {found}{checked.side} {threshold}."
            yield Alert(kind=AlertKind.CONDITION, text=f"{text} You wrote: “{checked.text}”")
        elif has_results and checked.met is None and not condition.period:
            lead = f"Your condition was not checked, as {checked.why}" if condition.fact else "For you to judge"
            yield Alert(kind=AlertKind.REMINDER, text=f"{lead}: “{checked.text}”")


def desk_condition_alerts(old: NoteData, new: NoteData) -> Iterator[Alert]:
    """The desk's levels are for its own assumptions, which only a new note has."""
    for trigger in triggers(old, new.facts):
        if trigger.met and (moved := trigger.watched).fact != PRICE and moved.new is not None:
            level, threshold = (write(amount, moved.unit, False) for amount in (moved.new, trigger.threshold))
            change = "an upgrade" if trigger.change == "upgrade" else "a downgrade"
            change += " of your model's rating" * bool(old.call and old.call.rating)
            text = f"The note's condition for {change} is met: {moved.label} is {level}, {trigger.side} {threshold}."
            yield Alert(kind=AlertKind.CONDITION, text=text)
