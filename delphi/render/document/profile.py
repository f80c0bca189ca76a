"""The company itself: its business, its last quarter, and the dates ahead."""

from collections.abc import Iterator
from dataclasses import replace

from delphi.evidence.claim import Claim
from delphi.evidence.passage import SectionKind
from delphi.evidence.profile import Profile
from delphi.render.document.blocks import ListBlock, ListItem, joined
from delphi.render.document.claims import one_run
from delphi.render.document.writer import NoteWriter
from delphi.render.words import long_date

_UNDESCRIBED = "No text on file says what it sells. Give its annual report with --document, or use --live."
_LONGEST_HEADING = 90


def overview(writer: NoteWriter) -> ListBlock | None:
    note, points = writer.note, list(_business(writer))
    if variant := note.synthesis.variant_view:
        points.append(writer.point(variant, tag="variant view"))
    if note.plan.questions:
        points.append(ListItem("The questions that matter", one_run(joined(map(writer.prose, note.plan.questions)))))
    return ListBlock("", tuple(points), "view") if points else None


def last_quarter(writer: NoteWriter) -> ListBlock | None:
    profile = writer.note.profile or Profile()
    points = [writer.point(profile.quarter)] if profile.quarter else []
    if measures := profile.measures:
        points.append(writer.point(measures, tag=writer.period(measures.citations[0])))
    points += [_dated(writer, profile.causes)] if profile.causes else []
    return ListBlock("The latest results", tuple(points), "view") if points else None


def catalysts(writer: NoteWriter) -> ListBlock | None:
    profile, points = writer.note.profile or Profile(), []
    if due := profile.next_results:
        when = "About" if due.expected_by >= writer.note.as_of else "They were due about"
        basis = f"That is 52 weeks after its {due.last_period} results, and not a date that it has announced."
        points.append(ListItem("Next results", (f"{when} {long_date(due.expected_by)}. {basis}",), "expected"))
    points += [replace(_dated(writer, event), title=_heading(writer, event)) for event in profile.events]
    return ListBlock("Catalysts", tuple(points), "view") if points else None


def _business(writer: NoteWriter) -> Iterator[ListItem]:
    """A note of format 1 has no profile, and shows its digest."""
    if profile := writer.note.profile:
        yield writer.point(profile.business) if profile.business else ListItem("What it does", (_UNDESCRIBED,))
        yield from [writer.point(profile.profit)] if profile.profit else ()
        return
    for passage_id, passage in writer.note.passages.items():
        if passage.theme == "business":
            yield ListItem("The business", (passage.text, " ", writer.citation(passage_id)))


def _dated(writer: NoteWriter, claim: Claim) -> ListItem:
    known_on = max(writer.note.passages[passage_id].known_on for passage_id in claim.citations)
    return writer.point(claim, tag=f"as of {long_date(known_on)}")


def _heading(writer: NoteWriter, event: Claim) -> str:
    """The document's own, which says what a trial or a deal is about. A call has only its speaker."""
    passage = writer.note.passages[event.citations[0]]
    is_telling = passage.kind is not SectionKind.CALL and 0 < len(passage.title) <= _LONGEST_HEADING
    return f"Under “{passage.title}”" if is_telling else "In its own words"
