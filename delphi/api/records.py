"""The journal's record, for a committee, which never opens one itself."""

from collections.abc import Iterable
from datetime import date

from delphi.evidence.calls import Call
from delphi.evidence.record import TrackRecord
from delphi.sources.feed import Place


def record_of(journal: Place | None, as_of: date, mind: str) -> TrackRecord | None:
    """What was known on that day of the calls that this mind made."""
    if journal is None:
        return None
    from delphi.journal.store import Journal

    with Journal(journal) as opened:
        return opened.track_record(as_of, mind)


def add_to(journal: Place | None, calls: Iterable[Call]) -> None:
    if journal is not None:
        from delphi.journal.store import Journal

        with Journal(journal) as opened:
            opened.record(calls)
