"""Reads the earlier notes on a company, newest first. Each passes on its own history, so few are opened."""

import logging
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from delphi.analysis.history import WRITTEN, past_note
from delphi.audit import audit
from delphi.desk.earlier_files import FoundNote
from delphi.errors import BadInput
from delphi.evidence.fact import Fact
from delphi.evidence.history import EarlierNotes, History, PastNote
from delphi.evidence.note import NoteData
from delphi.evidence.snapshot import Company, Gap, Snapshot
from delphi.files import read_model

MOST_KEPT = 16
MOST_OPENED = 40
# A little under the three years of closes that a snapshot holds.
REACH = timedelta(days=1085)
_OLDER_QUARTER = ".result.q-"

log = logging.getLogger(__name__)


def read_history(found: Iterable[FoundNote], snapshot: Snapshot) -> EarlierNotes:
    """`found` come newest first. Of those of one date, the first that is sound counts."""
    since, opened = snapshot.as_of - REACH, 0
    kept, facts = dict[date, PastNote](), dict[str, Fact]()
    passed_over, faults = set[date](), dict[date, str]()
    for day, place in found:
        if day < since or day in kept or day in passed_over or (opened := opened + 1) > MOST_OPENED:
            continue
        try:
            note = place if isinstance(place, NoteData) else read_model(place, NoteData, "note")
        except BadInput:
            faults[day] = "its file is damaged, or is from a later Delphi"
            continue
        if note.status == "vetoed" or note.as_of > snapshot.as_of or not _is_same_listing(note, snapshot):
            log.info("The note of %s is vetoed or on another company, and is left out of the history.", day)
        elif "market.price" not in note.facts or not audit(note).passed:
            faults[day] = "it fails its audit, as when it is changed after it was written"
        else:
            passed_over.update(note.history.passed_over if note.history else ())
            for past, figures in _held_in(note):
                if since <= past.as_of < snapshot.as_of and past.as_of not in kept:
                    kept[past.as_of] = past
                    facts |= figures
    notes = _thinned([kept[day] for day in sorted(kept)], facts)
    dropped = {day for day in (*passed_over, *kept) if day >= since} - {past.as_of for past in notes}
    gaps = tuple(
        Gap(topic="History", reason=f"The note of {day} is left out: {fault}.")
        for day, fault in sorted(faults.items())
        if day not in kept and day not in dropped
    )
    for gap in gaps:
        log.warning("%s: %s", snapshot.company.ticker, gap.reason)
    return EarlierNotes(
        history=History(notes=notes, passed_over=sorted(dropped)),
        facts=dict(_needed(notes, facts)),
        gaps=gaps,
    )


def _held_in(note: NoteData) -> Iterator[tuple[PastNote, dict[str, Fact]]]:
    """A what-if, at a price that was set by hand, passes on its history and is no part of it."""
    if note.facts["market.price"].source:
        yield past_note(note)
    for past in note.history.notes if note.history else ():
        yield past, _under(past, note.facts)


def _under(past: PastNote, facts: dict[str, Fact]) -> dict[str, Fact]:
    scope = past.scope
    return {key: fact for key, fact in facts.items() if fact.source and key.startswith(scope)}


def _needed(notes: Iterable[PastNote], facts: dict[str, Fact]) -> Iterator[tuple[str, Fact]]:
    """Of the quarters before a note's last, only those that an estimate is still waiting for."""
    waiting = set[str | None]()
    for past in notes:
        for key, fact in _under(past, facts).items():
            if _OLDER_QUARTER not in key or fact.period in waiting:
                yield key, fact
            (waiting.discard if ".result." in key else waiting.add)(fact.period)


def _is_same_listing(note: NoteData, snapshot: Snapshot) -> bool:
    is_quoted_alike = (note.ticker, note.currency) == (snapshot.company.ticker, snapshot.quote_currency)
    return is_quoted_alike and _is_same_company(note.company, snapshot.company)


def _is_same_company(then: Company, now: Company) -> bool:
    """A ticker can pass from one company to another."""
    if then.cik and now.cik:
        return then.cik in (now.cik, now.predecessor and now.predecessor.cik)
    return then.name.casefold() == now.name.casefold()


def _thinned(notes: list[PastNote], facts: dict[str, Fact]) -> list[PastNote]:
    """The first to go are those that only repeat the note before them, and then the oldest. The last always stays."""

    def news(past: PastNote) -> object:
        """The ratings, the analyst's target, and the periods estimated and reported."""
        figures = {key.removeprefix(past.scope): fact for key, fact in _under(past, facts).items()}
        target = figures.get(f".analyst.target{WRITTEN}")
        periods = {
            (key, fact.period) for key, fact in figures.items() if not key.startswith((".price", _OLDER_QUARTER))
        }
        return past.calls, target and target.value, periods

    told = list(map(news, notes))
    repeats = [at for at in range(1, len(notes) - 1) if told[at] == told[at - 1]][: max(len(notes) - MOST_KEPT, 0)]
    return [past for at, past in enumerate(notes) if at not in repeats][-MOST_KEPT:]
