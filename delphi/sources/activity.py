"""What a company has announced and how its shares have traded, read without its statements or its documents' text."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from enum import StrEnum
from typing import NamedTuple

from delphi.evidence.snapshot import Snapshot
from delphi.filings.document import DocumentKind
from delphi.sources.companies.identity import CompanyIdentity
from delphi.sources.prices.bars import Bars
from delphi.sources.raw_store import RawStore
from delphi.sources.sec.facts import SecFiling
from delphi.sources.sec.filed_record import ciks_of, succession_of
from delphi.sources.yahoo.profile import PROVIDER as YAHOO

# Companies keep to a day of the week.
_YEAR = timedelta(weeks=52)
# A report follows its release within this time.
RELEASE_LEAD = timedelta(days=60)
# A registrant with a longer history than this needs no predecessor's, and looking for one reads all its facts.
_YOUNG = timedelta(days=3 * 365)
# Results that come this much sooner than a year before are still the same quarter's.
_EARLY = timedelta(days=20)


class AnnouncementKind(StrEnum):
    REPORT = "report"
    RELEASE = "release"
    COMMENT = "comment"  # a call or a notice, which may hold guidance
    EVENT = "event"


_KINDS = {
    DocumentKind.RELEASE: AnnouncementKind.RELEASE,
    DocumentKind.CALL: AnnouncementKind.COMMENT,
    DocumentKind.NOTICE: AnnouncementKind.COMMENT,
}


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


class Activity(NamedTuple):
    """All that was public by `as_of`, oldest first. `ciks` are the company's own and any predecessor's.

    Without `lists_events`, the filing list is absent or lacks the last report, so an 8-K may not show.
    """

    as_of: date
    ciks: frozenset[int]
    announcements: tuple[Announcement, ...]
    bars: Bars | None
    lists_events: bool = False
    caveats: tuple[str, ...] = ()

    def next_results(self) -> date | None:
        """An estimate: 52 weeks after the first of the past results that has not yet come round again.

        None where only yearly reports are dated, as the company will have published others in between.
        """
        releases, reports = (
            [entry.published for entry in self.announcements if entry.kind is kind and entry.published]
            for kind in (AnnouncementKind.RELEASE, AnnouncementKind.REPORT)
        )
        # The last release before a report is its own. An earlier one is a preview, or of deliveries.
        days = [
            max((day for day in releases if timedelta(0) <= filed - day <= RELEASE_LEAD), default=filed)
            for filed in reports
        ]
        latest = max((*releases, *reports), default=date.min)
        if sum(latest - day < _YEAR - _EARLY for day in reports) < 2:
            return None
        return min((day + _YEAR for day in days if day + _YEAR - _EARLY > latest), default=None)


def filer_activity(store: RawStore, identity: CompanyIdentity, as_of: date, bars: Bars | None) -> Activity:
    from delphi.sources.company_documents import saved_documents

    ciks = {identity.cik: store.filings(identity.cik)}
    is_young = all(as_of - filing.filed < _YOUNG for filing in ciks[identity.cik])
    may_have_moved = is_young or len(ciks_of(store, identity.ticker, identity.cik)) > 1
    if may_have_moved and (succession := succession_of(store, identity.ticker, identity.cik, as_of)):
        ciks = {cik: store.filings(cik) for cik in (succession.predecessor, succession.successor)}
    found = [entry for cik, filings in ciks.items() for entry in _filed(store, cik, filings)]
    for document in saved_documents(store, identity.ticker, identity.cik):
        if kind := _KINDS.get(document.kind):
            found.append(Announcement(document.known_on, document.published, kind, document.form))
    # An 8-K under Item 2.02 that the folder holds as a notice gives no results.
    notices = {entry.published for entry in found if entry.form == "notice of results"}
    found = [entry for entry in found if not (entry.kind is AnnouncementKind.RELEASE and entry.published in notices)]
    known = {
        (entry.published, entry.kind, entry.form, entry.matters): entry for entry in found if entry.known_on <= as_of
    }
    ordered = tuple(sorted(known.values(), key=lambda entry: entry.known_on))
    listed_days = {listed.filing.filed for cik in ciks for listed in store.reports(cik)}
    reports = [entry for entry in ordered if entry.kind is AnnouncementKind.REPORT]
    is_current = any(entry.published in listed_days for entry in reports[-1:])
    return Activity(as_of, frozenset(ciks), ordered, bars, lists_events=is_current)


def snapshot_activity(snapshot: Snapshot, bars: Bars | None) -> Activity:
    """For a source with no list of filings. An older period may be dated by the report that last repeated it."""
    statements, company, found = snapshot.statements, snapshot.company, {}
    for period in (*statements.years[-1:], *statements.quarters[-4:]):
        if source := min((figure.source for figure in period.lines.values()), key=lambda s: s.known_on, default=None):
            filed = max((reading.filed for reading in source.readings if reading.filed), default=source.known_on)
            published = None if source.provider == YAHOO else filed
            found[period.end] = Announcement(source.known_on, published, AnnouncementKind.REPORT, "report", period.end)
    entries = [found[end] for end in sorted(found)]
    if release := snapshot.release:
        known_on = max(figure.source.known_on for figure in release.quarter.lines.values())
        entries.append(Announcement(known_on, release.published, AnnouncementKind.RELEASE, "earnings release"))
    ciks = frozenset(filter(None, (company.cik, company.predecessor.cik if company.predecessor else None)))
    return Activity(snapshot.as_of, ciks, tuple(entries), bars)


def _filed(store: RawStore, cik: int, filings: Sequence[SecFiling]) -> Iterator[Announcement]:
    """The company facts and the filing list are saved apart, so either may name a report that the other lacks."""
    yield from (_report(filing, None) for filing in filings)
    yield from (_report(listed.filing, listed.period_end) for listed in store.reports(cik))
    for filing in (listed.filing for listed in store.results(cik)):
        # Only its text tells whether a 6-K holds results.
        kind, form = (
            (AnnouncementKind.RELEASE, "earnings release")
            if filing.form == "8-K"
            else (AnnouncementKind.COMMENT, "6-K")
        )
        yield Announcement(filing.known_on, filing.filed, kind, form)
    for filing, matters in store.events(cik):
        yield Announcement(filing.known_on, filing.filed, AnnouncementKind.EVENT, filing.form, matters=matters)


def _report(filing: SecFiling, period_end: date | None) -> Announcement:
    if filing.form.endswith("/A"):
        return Announcement(
            filing.known_on, filing.filed, AnnouncementKind.EVENT, filing.form, matters=("an amended report",)
        )
    return Announcement(filing.known_on, filing.filed, AnnouncementKind.REPORT, filing.form, period_end)
