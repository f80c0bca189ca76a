"""A note in a terminal: its summary, facts and lineage, its cost and its verification."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from delphi.audit.recheck import Verification
from delphi.evidence.claim import Support, claims_in
from delphi.evidence.fact import Fact, Facts, Reading
from delphi.evidence.figures import write, written
from delphi.evidence.formulas import wording
from delphi.evidence.glossary import term
from delphi.evidence.guidance import Guidance
from delphi.evidence.note import NoteData
from delphi.evidence.report import ReportData
from delphi.evidence.snapshot import Snapshot
from delphi.evidence.usage import Usage
from delphi.render.authorship import byline, is_by_rules, text_key
from delphi.render.document.blocks import plain
from delphi.render.document.claims import sorted_claim
from delphi.render.document.estimates import QUARTERS, YEARS, past_error
from delphi.render.document.front import front
from delphi.render.document.writer import NoteWriter
from delphi.render.tables import wrapped
from delphi.render.words import sentence_case
from delphi.text import printable

if TYPE_CHECKING:
    from delphi.render.document.own_call import OwnFront

_CALL = {"market.price": "price", "valuation.value_per_share": "value", "valuation.target": "target"}
_ESTIMATED = (
    "revenue {@.revenue}",
    " ({@.revenue.low} to {@.revenue.high})",
    ", EPS {@.eps}",
    ", FFO {@.ffo_per_share}",
    ", adjusted {@.adjusted_eps} against consensus {@.consensus_eps}",
)
_ROOM = 100
_MOST_FINDINGS = 20
_TABLE_SCOPES = ("market", "fy", "ttm", "balance", "ratio", "score", "consensus")


def summary(note: NoteData) -> str:
    """The first screen, in brief."""
    name = f"{note.company.name} ({note.ticker}), {note.as_of}{', bundled fixture' if note.origin == 'fixture' else ''}"
    if note.status == "vetoed":
        return printable(f"{name}: vetoed by the audit")
    first = front(writer := NoteWriter(note))
    figures = [f"{word} {written(note.facts[fact_id])}" for fact_id, word in _CALL.items() if fact_id in note.facts]
    if first.conviction:
        figures.append(f"conviction {first.conviction.rounded.text}/100")
    lines = [", ".join(figures), note.not_rated_because or first.headline]
    if first.own:
        lines += _own_call(first.own)
    lines += _labelled("Estimates", list(_estimates(writer)))
    lines += _labelled("Past error", textwrap.wrap(plain(past_error(writer)), _ROOM) if first.estimates else [])
    lines += _labelled("Thesis", [point.title or plain(point.text) for point in first.thesis])
    if first.priced_in:
        rows = first.priced_in.rows
        lines += _labelled("Priced in", [f"{row.label} {', against our '.join(map(plain, row.cells))}" for row in rows])
    if first.doubt:
        lines += _labelled("Doubt", [f"{first.doubt.title} ({first.doubt.tag})"])
    if first.conditions:
        for column, change in enumerate(first.conditions.columns[1:], 1):
            levels = [
                f"{_lowered(row.label)} {plain(row.cells[column])}"
                for row in first.conditions.rows
                if row.cells[column]
            ]
            lines += _labelled(change, [sentence_case(", or ".join(levels)) + ", for the model" * bool(first.own)])
    lines += [f"Warning: {plain(warning)}" for warning in first.warnings]
    lines.append((text_key if is_by_rules(note.usage, note) else byline)(note.usage, note))
    return "\n  ".join(map(printable, filter(None, [f"{name}: {note.rating}", *lines])))


def _own_call(own: "OwnFront") -> Iterator[str]:
    yield own.whose
    paragraphs = (textwrap.shorten(plain(paragraph), 3 * _ROOM, placeholder="…") for paragraph in own.thesis)
    yield from _labelled("Thesis", [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, _ROOM)])
    for column, name in enumerate(own.beside.columns[1:], 1):
        rated, target = (plain(row.cells[column]) for row in own.beside.rows[:2])
        yield from _labelled(name, [f"{rated}, target {target}"])
    rows = own.scenarios.rows if own.scenarios else ()
    yield from _labelled(
        "Scenarios", [f"{row.label} {' '.join(map(plain, filter(None, row.cells[:2])))}" for row in rows]
    )
    yield from _labelled("Wrong if", [plain(point.text) for point in own.conditions.points] if own.conditions else [])


def _estimates(writer: NoteWriter) -> Iterator[str]:
    for scope in (QUARTERS[0], *YEARS):
        if writer.has(revenue := f"{scope}.revenue"):
            figures = (writer.say(wording.replace("@", scope)) for wording in _ESTIMATED)
            yield f"{writer.period(revenue):<11}{''.join(map(plain, figures))}"


def _labelled(label: str, lines: list[str]) -> list[str]:
    return [f"{'' if index else label:<11}{line}" for index, line in enumerate(lines)]


def _lowered(label: str) -> str:
    return label if label[1:2].isupper() else label[:1].lower() + label[1:]


def fact_table(snapshot: Snapshot, facts: Facts) -> str:
    rows = [
        f"{fact_id:<34}{written(fact):>12}  {fact.label}"
        for scope in _TABLE_SCOPES
        for fact_id, fact in facts.items()
        if fact_id.startswith(f"{scope}.") and fact_id.count(".") == 1 and isinstance(fact.value, float)
    ]
    origin = " (bundled fixture)" if snapshot.origin == "fixture" else ""
    heading = f"{snapshot.company.name} ({snapshot.company.ticker}) as of {snapshot.as_of}{origin}"
    warnings = [f"Warning: {gap.reason}" for gap in snapshot.gaps if gap.warning]
    return "\n".join([heading, *warnings, *rows, "Add --json for earlier periods and each figure's lineage."])


def lineage(facts: Facts, fact_id: str) -> str:
    """An indented tree. A fact that several others use is opened only the first time."""
    lines: list[str] = []
    opened: set[str] = set()
    waiting = [(fact_id, 0)]
    while waiting:
        current, depth = waiting.pop()
        indent, fact = "  " * depth, facts.get(current)
        if fact is None or current in opened:
            lines.append(f"{indent}{current} " + (f"= {written(fact)} (see above)" if fact else "is not in the note"))
            continue
        opened.add(current)
        lines.append(f"{indent}{current} = {written(fact)}  {fact.label}{f', {fact.period}' if fact.period else ''}")
        lines += [f"{indent}  | {line}" for line in origin(fact)]
        waiting += [(needed, depth + 1) for needed in reversed(fact.inputs or ())]
    return "\n".join(lines)


def origin(fact: Fact) -> Iterator[str]:
    """Where one fact comes from, a line at a time."""
    if fact.formula:
        part = f" ({fact.formula.output})" if fact.formula.output else ""
        yield f"{fact.formula.name}{part}: {wording(fact.formula)}"
    elif fact.assumption:
        yield f"{fact.assumption.kind}: {fact.assumption.reason}"
    elif source := fact.source:
        yield f"source: {source.provider}, known on {source.known_on}. {source.detail or ''}".rstrip()
        yield from map(_reading, source.readings)


def _reading(reading: Reading) -> str:
    weight = {1.0: "+", -1.0: "−"}.get(reading.weight, f"{reading.weight:+,.12g} ×")
    period = f"{reading.start} to {reading.end}" if reading.start else reading.end
    filing = f", {reading.form} {reading.accession} filed {reading.filed}" if reading.accession else ""
    return f"{weight} {reading.value:,.15g}  {reading.tag}, {period}{filing}"


def estimate_text(usage: Usage) -> str:
    if not usage.calls:
        return "no model is used, so it is free."
    cost = "its price is not known (give --price)" if usage.cost is None else f"about ${usage.cost:.3f}"
    return (
        f"{usage.calls} calls to {usage.mind}, about {usage.input_tokens:,} tokens in and "
        f"{usage.output_tokens:,} out; {cost}. Re-asks and a model's own reasoning are extra."
    )


def verification_text(ticker: str, saved: ReportData, report: Verification) -> str:
    if not report.passed:
        found = [f"  {finding}" for finding in report.findings[:_MOST_FINDINGS]]
        rest = [f"  and {more} more; add --json for all"] if (more := len(report.findings) - len(found)) else []
        return "\n".join([f"{ticker} fails its audit:", *found, *rest])
    lines = [
        f"{ticker} passes: {report.recomputed} figures recompute, and {report.claims} claims pass the checks by code."
    ]
    kinds, unchecked = _words(saved)
    lines += wrapped(kinds)
    if report.against:
        count = report.sourced if report.matched == report.sourced else f"{report.matched} of {report.sourced}"
        defaults = f", and {report.defaults} assumptions are the desk's own" if report.defaults else ""
        lines.append(f"  {count} sourced figures match {report.against}{defaults}.")
    doubts = (*unchecked, *report.unchecked)
    return "\n".join([*lines, *wrapped(*(f"Not checked: {sentence}" for sentence in doubts))])


def _words(saved: ReportData) -> tuple[str, list[str]]:
    """The count of each kind of sentence, and what a pass leaves unchecked."""
    claims = [claim for _, claim in claims_in(saved)]
    if not claims:
        return "", []
    kinds = Counter(part.support for claim in claims for part in sorted_claim(claim, saved.usage.mind).sentences)
    counts = (
        f"Sentences: {kinds[Support.EVIDENCE]} of evidence, {kinds[Support.CHECKED]} of checked paraphrase and "
        f"{kinds[Support.OPINION]} of opinion."
    )
    if not any(claim.sentences for claim in claims):
        return counts, ["Its words. It is of format 1, whose words were never checked against their sources."]
    unchecked = ["Opinion, and titles."]
    if kinds[Support.CHECKED]:
        counts += " The source of each checked sentence is in its passage."
        unchecked.append("The Auditor's verdicts, which were read from the file.")
    return counts, unchecked


def guidance_list(items: Sequence[Guidance]) -> str:
    """Each item on a line, with its own words below it."""
    lines = []
    for item in items:
        kind = term(f"guidance.{item.metric}", None)
        money = {"€": "EUR", "£": "GBP"}.get(item.currency or "$", "USD")
        unit = {"money": money, "per_share": f"{money}/share"}.get(kind.unit, kind.unit)
        bound = "at least " if item.high is None else "up to " if item.low is None else ""
        figures = " to ".join(dict.fromkeys(write(end, unit, estimate=False) for end in item.ends))
        basis = item.adjustment or ("adjusted" if item.basis == "adjusted" else None)
        name = " ".join(filter(None, [item.period, item.segment, basis, kind.label]))
        lines.append(f"{name}: {bound}{figures}" + (f" ({item.change})" if item.change else ""))
        lines.append("  " + ": ".join(filter(None, [item.source.detail, item.text])))
    return "\n".join(lines) or "No guidance with a figure was found."
