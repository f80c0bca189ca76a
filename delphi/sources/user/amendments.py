"""Tells the reader what the user's statements changed or lack, and drops what they put out of date."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from delphi.evidence.snapshot import Gap, Snapshot, statements_gap
from delphi.evidence.statements import Breakdown, Line, Period, Statements
from delphi.sources.user.accounts import listed
from delphi.sources.user.corrections import Books, Change
from delphi.sources.user.spans import Span, periods_of
from delphi.sources.user.vocabulary import in_words

STALE_AFTER = timedelta(days=200)
_BREAKDOWNS = ("segments", "products", "geography")
_BREAKDOWN_TOLERANCE = 0.03
# Words of another source's gap about the statements, and the line whose arrival closes it.
_CLOSED_BY = {
    "borrowings": Line.DEBT,
    "balance sheet is on file": Line.ASSETS,
    "Revenue is not": Line.REVENUE,
    "Capital spending is": Line.CAPEX,
    "no operating income": Line.OPERATING_INCOME,
}


def change_gaps(books: Books, statements: Statements, base: Statements) -> Iterator[Gap]:
    labels = {span: period.label for span, period in reversed(periods_of(statements))}

    def name(span: Span) -> str:
        return (
            labels.get(span, f"{span.months} months to {span.end}") if span.months else f"balance sheet of {span.end}"
        )

    def amount(value: float) -> str:
        return f"{value / 1e6:,.3f}".rstrip("0").rstrip(".") + "m" if abs(value) >= 1e6 else f"{value:,.0f}"

    def wording(change: Change) -> str:
        before = f"from {amount(change.old.value)} to" if change.old else "of"
        return f"{in_words(change.line)} {before} {amount(change.new.value)} ({name(change.span)})"

    on_file = [change for change in reversed(books.changes) if change.span in books.on_file]
    replaced, added = [one for one in on_file if one.old], [one for one in on_file if not one.old]
    periods = sorted(books.changed.keys() - books.on_file, reverse=True)
    sentences = (
        replaced and f"{books.file} changes {listed(replaced, wording)}, in {base.currency}.",
        books.carried and f"The changes carry into: {listed(sorted(books.carried, reverse=True), name)}.",
        added and f"{books.file} adds {listed(added, wording)}, in {base.currency}.",
        periods and f"{books.file} adds these periods: {listed(periods, name)}.",
    )
    yield from (Gap(topic="files", reason=sentence) for sentence in sentences if sentence)


def coverage_gaps(books: Books, statements: Statements, base: Statements | None, as_of: date) -> Iterator[Gap]:
    """What the latest periods lack, where the user's file decides which those are."""
    ttm, balance = statements.ttm, statements.balance
    for latest, noun, is_flow in ((ttm, "twelve months", True), (balance, "balance sheet", False)):
        spans = sorted(span for span in books.lines if bool(span.months) == is_flow)
        if latest is None:
            if not base:
                yield statements_gap(f"{books.file} gives no whole {noun}.")
            continue
        if spans[-1].end > latest.end and spans[-1] not in books.on_file:
            yield statements_gap(
                f"The figures to {spans[-1].end} are too few for a whole {noun}, so those to {latest.end} are used."
            )
        if Span(latest.end, 12 * is_flow) not in books.on_file:
            earlier = [span for span in spans if span.end < latest.end and span.months == 12 * is_flow]
            yield from _lost_lines(latest, [line for span in earlier[-1:] for line in books.lines[span]], noun)
    if ttm and Span(ttm.end, 12) not in books.on_file and as_of - ttm.end > STALE_AFTER:
        yield statements_gap(f"The latest twelve months on file ended on {ttm.end}, so the statements are old.")
    if balance and Span(balance.end) not in books.on_file and Line.DEBT not in balance.lines:
        yield statements_gap("No borrowings were found in the latest balance sheet.")


def outdated(base: Snapshot, statements: Statements, books: Books) -> tuple[dict[str, Any], list[Gap]]:
    """The parts of the snapshot to replace because they rest on figures that changed, and the gaps that then hold."""
    moved = bool(statements.ttm and Span(statements.ttm.end, 12) not in books.on_file)
    latest = [period for period in (statements.ttm, statements.balance) if period]
    supplied = {line for one in latest for line, figure in one.lines.items() if figure.source.provider == books.file}
    closed = [words for words, line in _CLOSED_BY.items() if line in supplied] + ["statements are old"] * moved
    gaps = [gap for gap in base.gaps if gap.topic != "statements" or not any(words in gap.reason for words in closed)]
    parts: dict[str, Any] = {}
    if base.consensus and [year.end for year in statements.years[-1:]] != [y.end for y in base.statements.years[-1:]]:
        parts["consensus"] = None
        gaps.append(
            Gap(topic="consensus", reason=f"The estimates on file are from before the last year in {books.file}.")
        )
    for name in _BREAKDOWNS:
        breakdown: Breakdown | None = getattr(base, name)
        if breakdown and (revenue := books.changed.get(Span(breakdown.end, 12), {}).get(Line.REVENUE)):
            rest = sum(part.revenue.value for part in breakdown.slices) - revenue.value
            fits = abs(rest) <= _BREAKDOWN_TOLERANCE * abs(revenue.value)
            parts[name] = breakdown.model_copy(update={"total": revenue}) if fits else None
    if any(parts.get(name, True) is None for name in _BREAKDOWNS):
        gaps.append(
            Gap(topic="files", reason="The split of revenue is left out, as it does not add up to the new total.")
        )
    return parts, gaps


def _lost_lines(latest: Period, earlier: list[Line], noun: str) -> Iterator[Gap]:
    if lost := [in_words(line) for line in Line if line in earlier and line not in latest.lines]:
        reason = f"These lines are known for an earlier date but not for the {noun} to {latest.end}: {listed(lost)}."
        yield statements_gap(reason, warning=bool({Line.DEBT, Line.CASH} & {*earlier} - latest.lines.keys()))
