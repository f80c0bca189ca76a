"""When a company published its results, and from that, when the next are due. Notes and coverage share the rule."""

from collections.abc import Sequence
from datetime import date, timedelta
from enum import StrEnum
from typing import NamedTuple

from delphi.evidence.profile import NextResults
from delphi.evidence.snapshot import Snapshot
from delphi.sources.yahoo.profile import PROVIDER as YAHOO

# Companies keep to a day of the week.
YEAR = timedelta(weeks=52)
# A report follows its release within this time.
RELEASE_LEAD = timedelta(days=60)
# Results that come this much sooner than a year before are still the same quarter's.
_EARLY = timedelta(days=20)
# Results come out within this time of their period's end.
_FILING_LAG = timedelta(days=125)


class AnnouncementKind(StrEnum):
    REPORT = "report"
    RELEASE = "release"
    COMMENT = "comment"  # a call or a notice, which may hold guidance
    EVENT = "event"


class Announcement(NamedTuple):
    """`known_on` is the first close after it. `published` is None where the source does not date it.

    A report may have its `period_end`, and an event has its `matters` in words.
    """

    known_on: date
    published: date | None
    kind: AnnouncementKind
    form: str
    period_end: date | None = None
    matters: tuple[str, ...] = ()


def announcements_in(snapshot: Snapshot) -> tuple[Announcement, ...]:
    """Its reports and its release. An older period may be dated by the report that last repeated it."""
    statements, found = snapshot.statements, {}
    for period in (*statements.years[-1:], *statements.quarters[-4:]):
        if source := min((figure.source for figure in period.lines.values()), key=lambda s: s.known_on, default=None):
            # A fourth quarter is the year less nine months, and those are filed again a year later.
            dated = ((reading.end, reading.filed) for reading in source.readings if reading.filed)
            _, filed = max(dated, default=(period.end, source.known_on))
            published = None if source.provider == YAHOO else filed
            found[period.end] = Announcement(source.known_on, published, AnnouncementKind.REPORT, "report", period.end)
    entries = [found[end] for end in sorted(found)]
    if release := snapshot.release:
        known_on = max(figure.source.known_on for figure in release.quarter.lines.values())
        entries.append(Announcement(known_on, release.published, AnnouncementKind.RELEASE, "earnings release"))
    return tuple(entries)


def last_years_results(announcements: Sequence[Announcement]) -> date | None:
    """The day of the first of the past results that has not yet come round again.

    None where only yearly reports are dated, as the company will have published others in between.
    """
    releases, reports = (
        [entry.published for entry in announcements if entry.kind is kind and entry.published]
        for kind in (AnnouncementKind.RELEASE, AnnouncementKind.REPORT)
    )
    # The last release before a report is its own. An earlier one is a preview, or of deliveries.
    days = [
        max((day for day in releases if timedelta(0) <= filed - day <= RELEASE_LEAD), default=filed)
        for filed in reports
    ]
    latest = max((*releases, *reports), default=date.min)
    if sum(latest - day < YEAR - _EARLY for day in reports) < 2:
        return None
    return min((day for day in days if day + YEAR - _EARLY > latest), default=None)


def next_results(snapshot: Snapshot) -> NextResults | None:
    """For a note and its preview: the day that coverage expects, with the period that it is inferred from."""
    if not (day := snapshot.last_years_results or last_years_results(announcements_in(snapshot))):
        return None
    periods = (*snapshot.statements.years, *snapshot.statements.quarters)
    ended = [period.label for period in periods if timedelta(0) < day - period.end < _FILING_LAG]
    return NextResults(expected_by=day + YEAR, last_period=ended[-1], last_filed=day) if ended else None
