"""What earlier notes on a company said, as a later note stores it. The figures are facts under each note's `scope`."""

from datetime import date
from typing import Literal

from delphi.evidence.debate import Rating
from delphi.evidence.fact import Fact
from delphi.evidence.frozen import Frozen
from delphi.evidence.snapshot import Gap

# The first word of every such fact's id.
EARLIER = "earlier."
# The periods whose estimates are kept: the first quarter and the first fiscal year that had no result yet.
SPANS = ("quarter", "year")

Author = Literal["analyst", "desk"]


class PastCall(Frozen):
    """`name` is the analyst's, where the note gave it."""

    by: Author
    rating: Rating
    name: str | None = None


class PastNote(Frozen):
    """The first of the `calls` is the one that the note published. `priced_on` is the day of its close."""

    as_of: date
    checksum: str
    priced_on: date
    calls: tuple[PastCall, ...]

    @property
    def scope(self) -> str:
        return f"{EARLIER}{self.as_of}"


class History(Frozen):
    """The `notes`, oldest first, and the dates of those that were read and `passed_over` for want of room."""

    notes: tuple[PastNote, ...] = ()
    passed_over: tuple[date, ...] = ()


class EarlierNotes(Frozen):
    """A history on its way into a note. `facts` are as each note wrote them, and `gaps` name the notes left out."""

    history: History = History()
    facts: dict[str, Fact] = {}
    gaps: tuple[Gap, ...] = ()
