"""Adds up the rows that make one balance, such as debt, counting each amount once beside any subtotal of it.

Leases inside a subtotal are taken out, as from Yahoo's total debt. A row that says "of which" adds nothing.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from delphi.evidence.fact import Figure
from delphi.evidence.statements import Line
from delphi.sources.user_files.row_labels import CURRENT, NONCURRENT, figure_name
from delphi.sources.user_files.row_meanings import BOTH_TERMS, holds_leases, term_in
from delphi.sources.user_files.signs import CellFigure
from delphi.sources.user_files.vocabulary import all_of

MAX_PARTS = 60
# The parts of a total are rounded one by one.
_ROUNDING = 0.003
_GENERAL = all_of("general")
_MATURING = re.compile(r"(?<!net of )(?<!less )(?<!excluding )(?<!including )\bcurrent (portion|maturities|instal)")

# Parts at their face value stand a little above a total that is net of discounts.
_ABOVE_TOTAL = 1.05
_MEMO = re.compile(r"^(of which|thereof|including|o w)\b")
_CONVERTIBLE = re.compile(r"\b(convertibles?|exchangeable)\b")


class BalanceRow(NamedTuple):
    entry: CellFigure
    figure: Figure
    term: str | None

    @property
    def words(self) -> str:
        return self.entry.sense.words

    @property
    def value(self) -> float:
        return self.figure.value

    @property
    def is_total(self) -> bool:
        return bool(re.search(r"^(total|gross)\b|\btotal$", self.words) or BOTH_TERMS.search(self.words))

    @property
    def is_maturing(self) -> bool:
        """The part of long-term debt that falls due within the year."""
        return bool(_MATURING.search(self.words.removeprefix("less "))) and " and " not in self.words

    @property
    def is_general(self) -> bool:
        return set(self.words.partition(" includes ")[0].split()) <= _GENERAL and not self.is_maturing

    @property
    def is_straight(self) -> bool:
        """FactSet gives the debt that does not convert below the debt that holds it."""
        return "nonconvertible" in self.words

    @property
    def is_wide(self) -> bool:
        """Named for more than one kind of amount, as Yahoo's "Current Debt" and "Debt and lease obligations" are."""
        return self.is_total or " and " in self.words or self.words in ("current debt", "debt due within a year")


def _alike(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_ROUNDING)


def distinct(rows: Sequence[tuple[CellFigure, Figure]]) -> list[BalanceRow]:
    """One part for each row. A section tells two rows of one name apart; another table only repeats them."""
    if len(rows) > MAX_PARTS:
        raise rows[-1][0].label.refusal(f"over {MAX_PARTS} rows make one line. Keep only their total.")
    sections: dict[str, set[str | None]] = {}
    for entry, _ in rows:
        sections.setdefault(entry.sense.words, set()).add(entry.sense.place.term)
    parts: dict[tuple[str, str | None], list[BalanceRow]] = {}
    for entry, figure in rows:
        words, term = entry.sense.words, entry.sense.place.term
        if len(sections[words] - {None}) < 2:
            term = term_in(words) or (None if BalanceRow(entry, figure, None).is_total else term)
        twins = parts.setdefault((words, term), [])
        if all(twin.entry.order[0] == entry.order[0] and twin.entry.label != entry.label for twin in twins):
            twins.append(BalanceRow(entry, figure, term))
        elif not any(math.isclose(twin.value, figure.value) for twin in twins):
            raise entry.contradiction(twins[0].entry)
    return _in_order(part for twins in parts.values() for part in twins)


def without_subtotals(parts: list[BalanceRow], leases: Sequence[BalanceRow] = ()) -> list[BalanceRow]:
    """Drops each row that is the sum of others, or of others and some of the `leases`."""
    later = sum(part.term == NONCURRENT and part.is_general for part in parts)
    kept: list[BalanceRow] = []
    for part in sorted(parts, key=lambda p: (p.value, p.is_total, p.is_wide, p.is_general, p.term is None)):
        # Beside "Long-term debt, net of current portion", a plain "Long-term debt" includes that portion.
        holds_maturing = part.term == NONCURRENT and (part.is_total or later > 1)
        within = [row for row in kept if _may_share_term(part, row) or (holds_maturing and row.is_maturing)]
        if not _is_sum(part, _in_order(row for row in within if row.value), leases):
            kept.append(part)
    return _in_order(kept)


def _in_order(parts: Iterable[BalanceRow]) -> list[BalanceRow]:
    return sorted(parts, key=lambda part: part.entry.order)


def _may_share_term(whole: BalanceRow, part: BalanceRow) -> bool:
    return None in (whole.term, part.term) or whole.term == part.term


def _is_sum(whole: BalanceRow, within: list[BalanceRow], leases: Sequence[BalanceRow]) -> bool:
    if not whole.is_general and not whole.is_wide:
        return any(part.words == whole.words and part.value == whole.value and part.term for part in within)
    leased = set(_lease_amounts([lease for lease in leases if _may_share_term(whole, lease)]))
    for run in _runs(whole, within):
        if len(run) > 1 or _may_restate(whole, run[0]):
            rest = whole.value - total_of(run)
            is_split = whole.is_total or holds_leases(whole.words) or any(p.is_general or p.is_straight for p in run)
            if any(abs(rest - amount) <= _ROUNDING * whole.value for amount in (0.0, *(leased if is_split else ()))):
                return True
    return False


def _may_restate(whole: BalanceRow, part: BalanceRow) -> bool:
    """Whether one row can be another over again, and not a second amount of the same size."""
    if whole.is_total or part.is_straight:
        return True
    if whole.term is None:
        return whole.entry.name != Line.DEBT and part.is_general
    return (whole.term == part.term or whole.words == "current debt") and (whole.is_wide or part.is_general)


def _runs(whole: BalanceRow, parts: list[BalanceRow]) -> Iterator[list[BalanceRow]]:
    """All of the parts, or those next above the row, or those next below it."""
    at = sum(part.entry.order < whole.entry.order for part in parts)
    yield from [parts] if parts else ()
    yield from (parts[start:at] for start in range(at))
    yield from (parts[at : end + 1] for end in range(at, len(parts)))


def _lease_amounts(leases: list[BalanceRow]) -> Iterator[float]:
    """What the leases come to, together and kind by kind."""
    for name in {lease.entry.name for lease in leases}:
        yield math.fsum(lease.value for lease in leases if lease.entry.name == name)
    yield from accumulate(lease.value for lease in leases)


Terms = list[tuple[int, BalanceRow]]


class Debt(NamedTuple):
    """The rows to add and take away for each line. A `doubt` is a row that may or may not be in another, and why."""

    lines: dict[Line, Terms]
    doubt: tuple[BalanceRow, str] | None = None
    remark: str | None = None


def add_up_debt(
    rows: list[BalanceRow], leases: list[BalanceRow], due: BalanceRow | None, *, total_holds_leases: bool
) -> Debt:
    """`due` is the row that the template names for the part of debt that falls due within a year."""
    memos = [row for row in rows if _MEMO.match(row.words)]
    rows = [row for row in rows if row not in memos]
    convertibles = without_subtotals([row for row in (*rows, *memos) if _is_convertible(row)])
    if due and rows and not any(_is_whole(row) or _is_bare(row) for row in rows):
        rows = [*rows, due]
    parts = _under_their_totals(without_subtotals(rows, leases))
    totals = [row for row in parts if _is_whole(row)] or _bare_total(parts)
    rest = [row for row in parts if row not in totals]
    counted = totals[:1] or rest
    debt = _less_leases(counted, leases)
    if total_holds_leases and totals and not rest and total_of(leases) <= totals[0].value:
        debt = [(1, totals[0]), *((-1, lease) for lease in without_subtotals(leases))]
    lines = {
        Line.DEBT: debt,
        Line.CURRENT_DEBT: _less_leases([row for row in rest if row.term == CURRENT], leases),
        Line.CONVERTIBLE_DEBT: [(1, row) for row in convertibles],
    }
    remark = None
    if totals and rest and not _alike(total_of(rest), totals[0].value):
        cells = ", ".join(row.entry.cell.place for row in rest)
        remark = f"total debt is read from {totals[0].entry.cell.place}, though {cells} would give another figure"
    elif mixed := next((row for row in counted if holds_leases(row.words) and not _leases_in(row, leases)), None):
        remark = f"{mixed.entry.label.quoted} counts as debt in full, as no row gives the leases in it"
    return Debt(lines, _doubt(totals, rest), remark)


def _is_convertible(row: BalanceRow) -> bool:
    return bool(_CONVERTIBLE.search(row.words)) and " and " not in row.words


def _is_whole(row: BalanceRow) -> bool:
    return row.is_total and row.term is None and row.is_general and not _is_all_long_term(row)


def _is_all_long_term(row: BalanceRow) -> bool:
    return "including" in row.words and bool(BOTH_TERMS.search(row.words)) and not row.words.startswith("total debt")


def _is_bare(row: BalanceRow) -> bool:
    """A plain "Debt" or "Borrowings" outside any list of liabilities."""
    return row.is_general and not row.is_total and row.term is None and not row.entry.sense.place.side


def _bare_total(parts: list[BalanceRow]) -> list[BalanceRow]:
    """Beside a row of long-term debt that it could hold, a bare row is the whole."""
    later = [row for row in parts if row.term == NONCURRENT and row.is_general]
    others = total_of([row for row in parts if row.term])
    return [row for row in parts if _is_bare(row) and later and row.value >= others]


def _under_their_totals(parts: list[BalanceRow]) -> list[BalanceRow]:
    """A total of one term stands for the rows of that term, even where they do not add up to it."""
    covered = []
    for total in parts:
        if _is_all_long_term(total):
            covered += [row for row in parts if row is not total and (row.is_maturing or row.term == NONCURRENT)]
        elif total.term and total.is_general and (total.is_total or total.words == "current debt"):
            within = [row for row in parts if row is not total and row.term == total.term and not row.is_total]
            covered += within if total_of(within) <= total.value * _ABOVE_TOTAL and total.is_total else []
    return [row for row in parts if row not in covered]


def _less_leases(rows: list[BalanceRow], leases: list[BalanceRow]) -> Terms:
    taken = dict.fromkeys(lease for row in rows for lease in _leases_in(row, leases))
    return [*((1, row) for row in rows), *((-1, lease) for lease in taken)]


def _leases_in(row: BalanceRow, leases: list[BalanceRow]) -> list[BalanceRow]:
    own = [lease for lease in leases if row.term in (None, lease.term)]
    if holds_leases(row.words):
        is_finance = "financ" in row.words.partition(" and ")[2]
        own = [lease for lease in own if not is_finance or lease.entry.name != Line.OPERATING_LEASES]
        return own if total_of(own) <= row.value or _alike(total_of(own), row.value) else []
    # The services count leases in their total, which is all that a company without borrowings has in it.
    are_unnamed = all(lease.entry.name == "leases" for lease in own)
    return own if _is_whole(row) and are_unnamed and _alike(total_of(own), row.value) else []


def _doubt(totals: list[BalanceRow], rest: list[BalanceRow]) -> tuple[BalanceRow, str] | None:
    if len(totals) > 1 and not _alike(totals[0].value, totals[1].value):
        raise totals[1].entry.contradiction(totals[0].entry)
    if totals:
        # A note on debt may list it twice, by kind and by maturity.
        is_over = total_of(rest) > totals[0].value * _ABOVE_TOTAL and not _alike(total_of(rest), 2 * totals[0].value)
        return (totals[0], "is less than the other rows of debt add up to") if is_over else None
    for at, row in enumerate(rest):
        if twin := next((other for other in rest[:at] if (other.words, other.term) == (row.words, row.term)), None):
            return row, f"may repeat the row at {twin.entry.label.place} or add to it"
        others = [other for other in rest if other is not row]
        could_hold = row.value >= total_of(others) > 0 and not all(other.is_maturing for other in others)
        if could_hold and _is_bare(row) and figure_name(row.entry.label):
            return row, "may or may not include the other rows of debt"
    return None


def total_of(rows: Sequence[BalanceRow]) -> float:
    return math.fsum(row.value for row in rows)
