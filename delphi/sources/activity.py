"""What a company has announced and how its shares have traded, read without its statements or its documents' text."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from delphi.evidence.snapshot import Snapshot
from delphi.filings.document import DocumentKind
from delphi.sources.announcements import YEAR, Announcement, AnnouncementKind, announcements_in, last_years_results
from delphi.sources.prices.bars import Bars
from delphi.sources.raw_store import RawStore
from delphi.sources.sec.facts import CompanyFacts, SecFiling
from delphi.sources.sec.filed_record import ciks_of, succession_of

# A registrant with a longer history than this needs no predecessor's, and looking for one reads all its facts.
_YOUNG = timedelta(days=3 * 365)

_KINDS = {
    DocumentKind.RELEASE: AnnouncementKind.RELEASE,
    DocumentKind.CALL: AnnouncementKind.COMMENT,
    DocumentKind.NOTICE: AnnouncementKind.COMMENT,
}


class Activity(NamedTuple):
    """All that was public by `as_of`, oldest first. `ciks` are the company's own and any predecessor's.

    Without `lists_events`, the filing list is absent or lacks the last report, so an 8-K may not show.
    """

    as_of: date
    ciks: frozenset[int]
    announcements: tuple[Announcement, ...]
    bars: Bars | None
    last_years_results: date | None
    lists_events: bool = False
    caveats: tuple[str, ...] = ()

    def next_results(self) -> date | None:
        """An estimate, and not the company's word."""
        return self.last_years_results + YEAR if self.last_years_results else None


def filer_activity(
    store: RawStore, ticker: str, cik: int, as_of: date, bars: Bars | None, *, facts: CompanyFacts | None = None
) -> Activity:
    """A caller that holds the company's `facts` gives them, so that they are not read again."""
    from delphi.sources.company_documents import saved_documents

    ciks = {cik: facts.filings() if facts else store.filings(cik)}
    is_young = all(as_of - filing.filed < _YOUNG for filing in ciks[cik])
    may_have_moved = is_young or len(ciks_of(store, ticker, cik)) > 1
    if may_have_moved and (succession := succession_of(store, ticker, cik, as_of)):
        ciks = {filer: store.filings(filer) for filer in (succession.predecessor, succession.successor)}
    found = [entry for filer, filings in ciks.items() for entry in _filed(store, filer, filings)]
    for document in saved_documents(store, ticker, cik):
        if kind := _KINDS.get(document.kind):
            found.append(Announcement(document.known_on, document.published, kind, document.form))
    # An 8-K under Item 2.02 that the folder holds as a notice gives no results.
    notices = {entry.published for entry in found if entry.form == "notice of results"}
    found = [entry for entry in found if not (entry.kind is AnnouncementKind.RELEASE and entry.published in notices)]
    known = {
        (entry.published, entry.kind, entry.form, entry.matters): entry for entry in found if entry.known_on <= as_of
    }
    ordered = tuple(sorted(known.values(), key=lambda entry: entry.known_on))
    listed_days = {listed.filing.filed for filer in ciks for listed in store.reports(filer)}
    reports = [entry for entry in ordered if entry.kind is AnnouncementKind.REPORT]
    is_current = any(entry.published in listed_days for entry in reports[-1:])
    return Activity(as_of, frozenset(ciks), ordered, bars, last_years_results(ordered), lists_events=is_current)


def snapshot_activity(snapshot: Snapshot, bars: Bars | None) -> Activity:
    """For a source with no list of filings."""
    company, entries = snapshot.company, announcements_in(snapshot)
    ciks = frozenset(filter(None, (company.cik, company.predecessor.cik if company.predecessor else None)))
    return Activity(snapshot.as_of, ciks, entries, bars, snapshot.last_years_results or last_years_results(entries))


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
