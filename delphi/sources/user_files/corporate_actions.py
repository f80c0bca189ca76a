"""What becomes of a spin-off, takeover or issue of shares found on file, once the user gives figures of their own.

Pro forma revenue is dropped when the user changes the trailing revenue. If it was over 5% from the reported, there is
no rating until they give the whole twelve months. A count that was matched to the balance sheet is dropped when they
give a count or a balance sheet.
"""

from collections.abc import Iterator
from typing import NamedTuple

from delphi.evidence.fact import Figure
from delphi.evidence.snapshot import Basis, Gap, Kind, Snapshot, withheld
from delphi.evidence.statements import Line, Period, Shares, Statements
from delphi.sources.assembly.spans import Span
from delphi.sources.assembly.statements import assemble
from delphi.sources.basis.finding import BALANCE, SHARES, STATEMENTS, rescaled
from delphi.sources.user_files.corrections import BookPeriods, Books, open_books
from delphi.sources.user_files.statement_file import file_gap
from delphi.sources.user_files.vocabulary import in_words

# Pro forma revenue further than this from the reported can move a rating.
_MATERIAL = 0.05


class _Supplied(NamedTuple):
    """Whether the file gives the twelve months and the balance sheet anew, and whether it settles the count."""

    year: bool
    balance: bool
    shares: bool


def set_aside_old_year(base: Snapshot, books: Books) -> list[Gap]:
    """Beside the user's twelve months of the business as it now stands, other lines on file are another company's."""
    own, filed = _alone(base, books).ttm, base.statements.ttm
    if not own or not filed or own.end != filed.end or not _had_event(base):
        return []
    span = Span(own.end, 12)
    if Line.REVENUE not in books.changed.get(span, ()) or not own.lines.keys() >= {*_needed(base.company.kind)[0]}:
        return []
    books.recast = span
    books.lines[span] = {line: figure for line, figure in books.lines[span].items() if line in own.lines}
    reason = (
        f"{books.file} gives the twelve months to {own.end} for the business as it now stands, "
        "so the lines on file that it does not give are left out of them."
    )
    return [file_gap(reason)]


def rebased(base: Snapshot, statements: Statements, shares: Shares, books: Books) -> tuple[Basis, list[Gap]]:
    """The restated figures that still hold, and the gaps on file less those that the user's file answers."""
    year_lines, balance_lines = _needed(base.company.kind)
    # A file of counts alone may confirm the one on file. A whole sheet only repeats it.
    reports = books.reports.values()
    confirms = not any(report.lines for report in reports) and any("outstanding" in r.figures for r in reports)
    is_recounted = shares.outstanding != base.shares.outstanding
    own = _alone(base, books)
    supplied = _Supplied(
        year=_is_new(own.ttm, statements.ttm, base.statements.ttm, year_lines),
        balance=_is_new(_balance_given(books, statements), statements.balance, base.statements.balance, balance_lines),
        shares=is_recounted or confirms,
    )
    basis, gaps = base.basis, list(_unanswered(base, supplied, books.file))
    before, now = base.statements.ttm, statements.ttm
    if basis.revenue and before and now and _moved(now, before, (Line.REVENUE,)):
        uplift = basis.revenue.value / before.lines[Line.REVENUE].value - 1
        basis, gaps = basis.model_copy(update={"revenue": None}), _without(gaps, STATEMENTS)
        if not supplied.year and abs(uplift) > _MATERIAL:
            reason = (
                f"The revenue on file was restated by {uplift:+.0%} for a business bought or sold, and {books.file} "
                f"changes a part of it. There is no rating until it gives pro forma {_named(year_lines)} for the "
                f"whole twelve months to {now.end}."
            )
            gaps.append(withheld(STATEMENTS, reason))
    if basis.shares:
        is_later = bool(statements.balance and Span(statements.balance.end) not in books.on_file)
        matched = _matched_count(base, shares, supplied._replace(balance=supplied.balance or is_later))
        basis, gaps = basis.model_copy(update={"shares": matched}), gaps if matched else _without(gaps, BALANCE)
    # The years on file are of the company before the event, so growth across it is not like for like.
    has_prior_year = _is_new(own.prior_ttm, statements.prior_ttm, None, (Line.REVENUE,))
    if supplied.year and _had_event(base) and now and not has_prior_year:
        basis = basis.model_copy(update={"bought_by": now.end})
    return basis, gaps


def _matched_count(base: Snapshot, shares: Shares, supplied: _Supplied) -> Figure | None:
    """One from before an issue rests on the balance sheet, and one raised for a small spin-off on the twelve months."""
    matched, before, now = base.basis.shares, base.shares.outstanding, shares.outstanding
    if any(gap.topic == BALANCE for gap in base.gaps):
        return None if supplied.balance or now != before else matched
    if supplied.year or not matched or not before or not now:
        return None
    return matched if now == before else rescaled(now, matched.value / before.value, matched.source.detail or "")


def _alone(base: Snapshot, books: Books) -> Statements:
    """The user's periods without those on file."""
    return assemble(BookPeriods(base.statements.currency, open_books(books.file, books.reports, None), None))


def _had_event(base: Snapshot) -> bool:
    return any(gap.topic == STATEMENTS and gap.warning for gap in base.gaps)


def _needed(kind: Kind) -> tuple[tuple[Line, ...], tuple[Line, ...]]:
    """The lines of the twelve months and of the balance sheet on which the value rests."""
    if kind is Kind.OPERATING:
        return (Line.REVENUE, Line.OPERATING_INCOME), (Line.CASH, Line.DEBT)
    return (Line.REVENUE, Line.NET_INCOME), (Line.EQUITY,)


def _balance_given(books: Books, statements: Statements) -> Period | None:
    report = statements.balance and books.reports.get(Span(statements.balance.end))
    return statements.balance.only({*report.lines}) if statements.balance and report else None


def _is_new(given: Period | None, latest: Period | None, on_file: Period | None, lines: tuple[Line, ...]) -> bool:
    """Whether the file alone gives these lines of the latest period, and does more than repeat those on file."""
    if not given or not latest or given.end != latest.end or not given.lines.keys() >= {*lines}:
        return False
    return on_file is None or _moved(latest, on_file, lines)


def _moved(now: Period, before: Period, lines: tuple[Line, ...]) -> bool:
    return now.end != before.end or any(now.lines.get(line) != before.lines.get(line) for line in lines)


def _unanswered(base: Snapshot, supplied: _Supplied, file: str) -> Iterator[Gap]:
    """A gap is answered once the file gives all that its remedy asks for."""
    year_lines, balance_lines = _needed(base.company.kind)
    wanted = {
        f"{_named(year_lines)} for the whole of the latest twelve months": supplied.year,
        f"a balance sheet with {_named(balance_lines)} (and total assets, at a later date)": supplied.balance,
    }
    for gap in base.gaps:
        remedy = gap.reason.partition("--statements")[2]
        asks = (gap.topic == STATEMENTS or "year" in remedy, gap.topic == BALANCE or "balance sheet" in remedy)
        lacking = [words for (words, given), is_asked in zip(wanted.items(), asks, strict=True) if is_asked > given]
        if gap.topic == SHARES and gap.withholds and supplied.shares:
            continue
        if gap.topic not in (STATEMENTS, BALANCE):
            yield gap
        elif lacking and gap.withholds:
            yield withheld(gap.topic, f"{gap.reason} {file} must still give {', and '.join(lacking)}.")
        elif lacking:
            yield gap


def _without(gaps: list[Gap], topic: str) -> list[Gap]:
    return [gap for gap in gaps if gap.topic != topic or gap.withholds]


def _named(lines: tuple[Line, ...]) -> str:
    return " and ".join(in_words(line) for line in lines)
