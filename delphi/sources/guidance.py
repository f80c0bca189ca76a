"""Adds a company's guidance to its snapshot: placed in its fiscal calendar, and marked raised, cut or lapsed."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from delphi.evidence.fact import Source
from delphi.evidence.guidance import PER_SHARE, Guidance, quarter_on
from delphi.evidence.snapshot import Snapshot
from delphi.evidence.statements import Period
from delphi.files.store import remembered
from delphi.filings.document import REPORTS, CompanyDocument, DocumentKind
from delphi.filings.guidance import agrees, document_guidance, withdraws
from delphi.grouping import grouped

# Guidance as old as this was for the oldest quarter that a snapshot holds.
_RECORD = timedelta(days=800)
# A call or a report this soon after a release only repeats it.
_SAME_OCCASION = timedelta(days=10)


def with_guidance(snapshot: Snapshot, documents: Sequence[CompanyDocument]) -> Snapshot:
    """Guidance lapses when its period is reported, when it is withdrawn, or when new results do not repeat it."""
    statements = snapshot.statements
    if not statements.years or not statements.ttm:
        return snapshot
    year, reported = statements.years[-1], statements.ttm.end
    items, since = list(snapshot.guidance), reported
    for document in sorted(documents, key=lambda found: (found.published, found.kind is not DocumentKind.RELEASE)):
        if document.published <= (reported if document.kind in REPORTS else snapshot.as_of - _RECORD):
            continue
        source = Source(provider=document.form, known_on=document.known_on, detail=document.title)
        given = remembered(document_guidance, document.blocks, source)
        items += filter(None, (_placed(item, year) for item in given))
        if document.kind is DocumentKind.RELEASE:
            since = max(since, document.known_on - timedelta(days=4))
        if document.kind not in REPORTS and document.published > since and withdraws(document.blocks):
            since = document.known_on - timedelta(days=1)
    items.sort(key=lambda item: item.source.known_on)
    kept = []
    for same in grouped(items, lambda item: item.subject).values():
        *earlier, latest = _revisions(same, year)
        is_live = latest.in_force and same[-1].source.known_on > since
        is_live &= not (latest.metric in PER_SHARE and _has_split(snapshot))
        kept += [item.model_copy(update={"in_force": False}) for item in earlier]
        kept.append(latest.model_copy(update={"in_force": is_live}))
    useful = [item for item in kept if item.in_force or not item.segment]
    return snapshot.model_copy(update={"guidance": tuple(sorted(useful, key=lambda item: item.source.known_on))})


def _placed(item: Guidance, year: Period) -> Guidance | None:
    """With its period in full, which must be the one in progress when it was given, or the next."""
    now = quarter_on(item.source.known_on, year)
    quarters = [(at // 4, at % 4 + 1) for at in (now, now + 1)]
    for fiscal_year, quarter in quarters if item.horizon == "quarter" else [(now // 4, None), (now // 4 + 1, None)]:
        if item.fiscal_year in (None, fiscal_year) and item.quarter in (None, quarter):
            return item.model_copy(update={"fiscal_year": fiscal_year, "quarter": quarter})
    return None


def _revisions(same: Sequence[Guidance], year: Period) -> Iterator[Guidance]:
    """The guidance for one subject, oldest first, without what was only repeated on the same results."""
    yield (last := same[0])
    for item in same[1:]:
        day, before = item.source.known_on, last.source.known_on
        is_same = agrees(item, last)
        if day - before <= _SAME_OCCASION or (is_same and quarter_on(day, year) == quarter_on(before, year)):
            continue
        move = round(item.midpoint - last.midpoint, 8)
        # Figures a share that differ so much may stand on either side of a split.
        is_comparable = item.metric not in PER_SHARE or abs(move) < 0.3 * abs(last.midpoint)
        change = "raised" if move > 0 else "cut" if move < 0 else "kept"
        yield (last := item.model_copy(update={"change": change if is_comparable else None}))


def _has_split(snapshot: Snapshot) -> bool:
    """Whether the share count has been restated since it was last reported."""
    count = snapshot.shares.outstanding
    return bool(count and any(reading.weight != 1 for reading in count.source.readings))
