"""Coverage as it is stored: each note in a folder, with what has happened since it was written."""

from datetime import date
from enum import StrEnum
from typing import Literal

from delphi.evidence.debate import Rating
from delphi.evidence.frozen import Frozen


class AlertKind(StrEnum):
    """The most urgent first."""

    CONDITION = "condition"
    RESULTS = "results"
    TRIGGER = "trigger"
    GUIDANCE = "guidance"
    EVENT = "event"
    TARGET = "target"
    REMINDER = "reminder"
    DAMAGED = "damaged"
    UNAVAILABLE = "unavailable"
    UNCHECKED = "unchecked"
    STALE = "stale"
    NOT_REFRESHED = "not_refreshed"

    @property
    def rank(self) -> int:
        return list(AlertKind).index(self)


class Alert(Frozen):
    """`day` is when it happened. The `text` stays the same from one run to the next, until something changes.

    With `outdates`, the note needs a refresh.
    """

    kind: AlertKind
    text: str
    day: date | None = None
    outdates: bool = False


class RefreshedNote(Frozen):
    """The note that took the old one's place. `earlier` and `update` are paths inside the folder."""

    rating: Rating
    value: float | None
    target: float | None
    earlier: str | None
    update: str | None


class CoveredCompany(Frozen):
    """The note in `file`, of `note_as_of`, as it stands on `as_of`. Whatever is not known is None.

    `rating`, `value` and `target` are the note's, and the last two are on the split basis of today's `price`.
    `rating_now` is what the note's value and edges give at that price or, once `refreshed`, what the new note's give.
    So where the rating `is_analysts`, which only they can change, `rating_now` is their model's.
    `next_results` is always an estimate. Without `events_checked`, the source has no current list of the 8-Ks.
    """

    ticker: str
    name: str | None = None
    file: str
    page: str | None = None
    note_as_of: date | None = None
    as_of: date | None = None
    rating: Rating | None = None
    is_analysts: bool = False
    rating_now: Rating | None = None
    currency: str | None = None
    price: float | None = None
    price_change: float | None = None
    value: float | None = None
    target: float | None = None
    next_results: date | None = None
    next_results_is_estimate: bool = True
    events_checked: bool = False
    alerts: tuple[Alert, ...] = ()
    refreshed: RefreshedNote | None = None

    @property
    def needs_refresh(self) -> bool:
        return self.refreshed is None and any(alert.outdates for alert in self.alerts)

    @property
    def urgency(self) -> tuple[object, ...]:
        """By its first alert, then its second, and so on. Quiet names follow, in the order in which they report."""
        ranks = sorted({alert.kind.rank for alert in self.alerts})
        return (*ranks, len(AlertKind)), self.next_results or date.max, self.ticker, self.file

    def with_alerts(self, *alerts: Alert, **changes: object) -> "CoveredCompany":
        ordered = sorted(dict.fromkeys((*self.alerts, *alerts)), key=lambda alert: alert.kind.rank)
        return self.model_copy(update={"alerts": tuple(ordered), **changes})


class CoverageData(Frozen):
    """`as_of` is the latest day on which a company was checked. `remarks` are about the folder as a whole."""

    schema_version: Literal[1] = 1
    kind: Literal["coverage"] = "coverage"
    as_of: date | None
    companies: tuple[CoveredCompany, ...]
    remarks: tuple[str, ...] = ()

    def to_document(self) -> dict[str, object]:
        return self.model_dump(mode="json")
