"""Adds the user's own documents to a snapshot, dated as well as they can be.

One that shows no date counts on the user's word. A whole submission to EDGAR is dated by its header, and gives no
figure if another company filed it. A release or a call is known by its words.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from delphi.dates import dates_written
from delphi.errors import BadInput
from delphi.evidence.passage import OWN_FORM, Passage
from delphi.evidence.snapshot import Company, Gap, Snapshot
from delphi.filings.blocks import TextBlock
from delphi.filings.document import CompanyDocument, DocumentKind
from delphi.filings.reading import document_passages, kind_shown, read_file
from delphi.filings.submission import Submission
from delphi.sources.company_documents import with_findings
from delphi.sources.trading_days import NEW_YORK, first_close_after, next_trading_day

MAX_DOCUMENTS = 20
TOPIC = "documents"
# Characters. A transcript, a release and a report's cover all give their date or their period by here.
_OPENING = 600
_NAMED_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_](\d\d)[-_](\d\d)(?!\d)")
# EDGAR's own names, such as nvda-20240128.htm, give a period's end: a day before which it cannot have been written.
_FIGURES = re.compile(r"(?<!\d)((?:19|20)\d\d) ?(\d\d) ?(\d\d)(?!\d)")
_DOCUMENTS = (".htm", ".html", ".xhtml", ".pdf", ".txt", ".md", ".vtt", ".srt", ".gz", ".docx", ".doc", ".rtf")
_SNAPSHOTS = (".json", ".json.gz")
_PATH = re.compile(r"^[./]|[/\\].{3}")


def names_a_document(subject: str) -> bool:
    """A ticker may hold a slash, as BRK/B does, and may be the name of a folder that happens to be here."""
    name = subject.lower()
    # Unlike Path's method, this does not raise on a name that is too long.
    is_path = os.path.isfile(subject) or bool(_PATH.search(name)) or name.endswith(_DOCUMENTS)  # noqa: PTH113
    return is_path and not name.endswith(_SNAPSHOTS)


def with_documents(snapshot: Snapshot, paths: Sequence[Path], encoding: str | None = None) -> Snapshot:
    """A date in a file's name is the day it was published. With none, it counts unless it shows a later one."""
    if len(paths) > MAX_DOCUMENTS:
        raise BadInput(f"{len(paths)} documents are more than the limit of {MAX_DOCUMENTS}. Give fewer.")
    as_of, passages, gaps = snapshot.as_of, list(snapshot.passages), list(snapshot.gaps)
    earlier = {passage.id.partition("-")[0] for passage in passages if passage.form == OWN_FORM}
    number = len(earlier) + 1
    documents = []
    for path in dict.fromkeys(paths):
        blocks, submission = read_file(path, encoding)
        published = (submission and submission.filed) or published_by_name(path)
        known_on = next_trading_day(published) if published else as_of
        if submission and submission.accepted and published:
            known_on = max(published, first_close_after(submission.accepted.replace(tzinfo=NEW_YORK)))
        kind = _kind(path, blocks, submission, snapshot.company)
        found = document_passages(blocks, path.name, known_on, number, kind)
        shown = published if submission and published else _earliest_possible(path, found)
        if max(known_on, published or shown) > as_of:
            remedy = "" if published else " If it is older, put its date in its name, as in call-2024-02-21.txt."
            late = f"is dated {published or shown} and does not count by {as_of}, so it is left out"
            gaps.append(Gap(topic=TOPIC, reason=f"Your document {path.name} {late}.{remedy}", warning=True))
            continue
        by = "header" if submission and submission.filed else "name"
        dating = f"is dated {published} by its {by}" if published else f"is taken on your word to be public by {as_of}"
        if shown > as_of:
            dating += f", but its text shows {shown}. If that is its date, this note has read what was not yet known"
        if submission and _is_of_another(submission, snapshot.company):
            dating += ". Another company filed it, so no figure is taken from it"
        gaps.append(Gap(topic=TOPIC, reason=f"Your document {path.name} {dating}.", warning=shown > as_of))
        passages += found
        number += 1
        # An undated one is as old as the date that it shows, so that last year's guidance does not pass for today's.
        day = published or (shown if date.min < shown <= as_of else as_of)
        documents.append(CompanyDocument(kind, day, known_on, OWN_FORM, path.name, blocks.copy))
    snapshot = snapshot.model_copy(update={"passages": tuple(passages), "gaps": tuple(gaps)})
    return with_findings(snapshot, sorted(documents, key=lambda document: document.published))


def _kind(path: Path, blocks: list[TextBlock], submission: Submission | None, company: Company) -> DocumentKind:
    if submission and _is_of_another(submission, company):
        return DocumentKind.OTHER
    if submission and submission.is_of_results:
        return DocumentKind.RELEASE
    shown, words = kind_shown(blocks), set(re.findall("[a-z]+", path.name.lower()))
    if shown is DocumentKind.OTHER and words & {"release", "transcript"}:
        return DocumentKind.RELEASE if "release" in words else DocumentKind.CALL
    is_prose = not any(block.is_table for block in blocks)
    return DocumentKind.CALL if shown is DocumentKind.RELEASE and is_prose and words & {"call", "transcript"} else shown


def _is_of_another(submission: Submission, company: Company) -> bool:
    ciks = {company.cik, company.predecessor and company.predecessor.cik}
    return bool(company.cik and submission.ciks) and ciks.isdisjoint(submission.ciks)


def _earliest_possible(path: Path, passages: Sequence[Passage]) -> date:
    """The latest date in its name or opening lines, or that its first pages speak "as of", as a cover does."""
    text = " ".join(passage.text for passage in passages[:4])
    name = _FIGURES.sub(r" \1-\2-\3 ", re.sub(r"[-_.]", " ", path.name))
    clues = [name, text[:_OPENING], *re.findall(r"(?i)\bas of (.{0,25})", text)]
    return max((day for clue in clues for day in dates_written(clue)), default=date.min)


def published_by_name(path: Path) -> date | None:
    """A name like 10-K-2024-12-31.htm gives the end of a period, which is weeks before its report."""
    match = _NAMED_DATE.search(path.name)
    if match and not re.search(r"(?i)10-?[kq]|20-?f", path.name):
        with suppress(ValueError):
            return date(*map(int, match.groups()))
    return None
