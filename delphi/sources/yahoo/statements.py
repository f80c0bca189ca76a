"""Years, quarters, the trailing year and balance sheets from Yahoo's tables.

Yahoo does not say when a figure was published and overwrites it when restated, so each counts from the day it was read.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from delphi.evidence.snapshot import Gap, statements_gap
from delphi.evidence.source import Figure, Reading, Source
from delphi.evidence.statements import YEAR_END_LINES, Line, Period, Statements
from delphi.sources.rulebooks import rulebook
from delphi.sources.yahoo.profile import PROVIDER, Profile, Statement, Table

_TERM = re.compile(r"(?:^|(?<= ))([+-] )?([A-Z][A-Za-z ]*?)(\?)?(?= [+-] |$)")
_YEAR, _QUARTER = 12, 3
_DRIFT = timedelta(days=12)
# A company that reports by halves has published its next statements by then.
_STALE_AFTER = timedelta(days=270)
_IDENTITY_TOLERANCE = 0.02
_MARGIN_LINES = (Line.REVENUE, Line.OPERATING_INCOME, Line.NET_INCOME)
_NOT_OF_FINANCIALS = (Line.COST_OF_REVENUE, Line.GROSS_PROFIT, Line.OPERATING_INCOME)
_ONLY_OF_FINANCIALS = (Line.NET_INTEREST_INCOME, Line.INSURANCE_CLAIMS)
_PER_SHARE_ROWS = frozenset({"Basic Average Shares", "Diluted Average Shares", "Basic EPS", "Diluted EPS"})
_STAND_IN = "The quarters lack this line, so the last fiscal year's stands in."

Lines = dict[Line, Figure]


class _Piece(NamedTuple):
    """A column of a table, and its sign in a sum. A balance has no months."""

    rows: dict[str, float]
    end: date
    months: int = 0
    sign: float = 1.0


def build_statements(profile: Profile, currency: str, *, financial: bool) -> Statements | None:
    """None without a fiscal year's revenue or profit."""
    reader = _Reader(profile, _NOT_OF_FINANCIALS if financial else _ONLY_OF_FINANCIALS)
    years = [year for end in profile.income.years if (year := reader.year(end))]
    if not years:
        return None
    quarters = [quarter for end in _true_quarters(profile.income.quarters) if (quarter := reader.quarter(end))]
    later = (reader.trailing(quarter.end, years[-1]) for quarter in reversed(quarters) if quarter.end > years[-1].end)
    ttm = next(filter(None, later), None) or _as_trailing(years[-1])
    prior_year = next((year for year in years if _is_before(year.end, ttm.end, _YEAR)), None)
    prior_end = _before(profile.income.quarters, ttm.end, _YEAR)
    balances = reader.balances()
    latest = max(balances, default=None)

    def balance(years_back: int) -> Period | None:
        end = _before(balances, latest, years_back * _YEAR) if latest else None
        return balances[end] if end else None

    return Statements(
        currency=currency,
        years=tuple(years),
        quarters=tuple(quarters),
        ttm=ttm,
        prior_ttm=_as_trailing(prior_year) if prior_year else prior_end and reader.trailing(prior_end, None),
        balance=balance(0),
        prior_balance=balance(1),
        opening_balance=balance(2),
        year_ends=tuple(balances[year.end].only(YEAR_END_LINES) for year in years if year.end in balances),
    )


def statement_gaps(statements: Statements, as_of: date) -> Iterator[Gap]:
    ttm, balance = statements.ttm or statements.years[-1], statements.balance
    yield statements_gap(
        "The statements are Yahoo Finance's digest of the accounts, and may include later restatements."
    )
    if as_of - ttm.end > _STALE_AFTER:
        yield statements_gap(
            f"The latest twelve months on file ended on {ttm.end}, so the statements are old.", warning=True
        )
    operating, cash_flow = ttm.lines.get(Line.OPERATING_INCOME), ttm.lines.get(Line.OPERATING_CASH_FLOW)
    if operating and operating.source.readings[0].tag != rulebook("yahoo")["income"]["operating_income"][0]:
        yield statements_gap("Operating income is Yahoo Finance's measure, which leaves out special charges.")
    if cash_flow and cash_flow.source.detail == _STAND_IN:
        yield statements_gap("Quarterly cash flows are not on file, so those of the last fiscal year stand in.")
    if balance is None:
        yield statements_gap("No balance sheet is on file.")
        return
    if as_of - balance.end > _STALE_AFTER >= as_of - ttm.end:
        yield statements_gap(
            f"The latest balance sheet on file is of {balance.end}, so cash and debt are old.", warning=True
        )
    if Line.DEBT not in balance.lines:
        yield statements_gap("No borrowings were found in the latest balance sheet.")
    if {Line.ASSETS, Line.LIABILITIES, Line.EQUITY} <= balance.lines.keys():
        claims = (Line.LIABILITIES, Line.EQUITY, Line.MINORITIES)
        total = sum(figure.value for line, figure in balance.lines.items() if line in claims)
        if abs(total / balance.lines[Line.ASSETS].value - 1) > _IDENTITY_TOLERANCE:
            yield statements_gap(
                "Liabilities and equity do not add up to the assets on the latest balance sheet.", warning=True
            )


@dataclass(frozen=True)
class _Reader:
    profile: Profile
    unwanted: Sequence[Line]

    def year(self, end: date) -> Period | None:
        lines = self._column(end, _YEAR)
        return _flows(f"FY{(end - _DRIFT).year}", end, _YEAR, lines)

    def quarter(self, end: date) -> Period | None:
        return _flows(f"3 months to {end}", end, _QUARTER, self._column(end, _QUARTER))

    def trailing(self, end: date, last_year: Period | None) -> Period | None:
        """With `last_year`, only if the margins can be had. Its cash flows stand in for those the quarters lack."""
        lines: Lines = {}
        for section, statement in self._sections():
            for pieces in _trailing_pieces(statement, end):
                lines = self._lines(section, pieces) | lines
        if last_year:
            if any(line in last_year.lines and line not in lines for line in _MARGIN_LINES):
                return None
            for line, figure in last_year.lines.items():
                if line not in lines and (line in rulebook("yahoo")["cash_flow"] or line is Line.INTEREST_EXPENSE):
                    lines[line] = Figure(
                        value=figure.value, source=figure.source.model_copy(update={"detail": _STAND_IN})
                    )
        return _flows(f"12 months to {end}", end, _YEAR, lines)

    def balances(self) -> dict[date, Period]:
        """A column that holds only a stray row or two is no balance sheet."""
        columns = self.profile.balance.quarters | self.profile.balance.years
        sheets = {end: self._lines("balance", [_Piece(rows, end)]) for end, rows in columns.items()}
        whole = {end: lines for end, lines in sheets.items() if Line.ASSETS in lines and Line.EQUITY in lines}
        return {end: Period(label=str(end), end=end, lines=lines) for end, lines in whole.items()}

    def _sections(self) -> tuple[tuple[str, Statement], ...]:
        return ("income", self.profile.income), ("cash_flow", self.profile.cash_flow)

    def _column(self, end: date, months: int) -> Lines:
        lines: Lines = {}
        for section, statement in self._sections():
            table = statement.years if months == _YEAR else statement.quarters
            lines |= self._lines(section, [_Piece(table.get(end, {}), end, months)])
        return lines

    def _lines(self, section: str, pieces: Sequence[_Piece]) -> Lines:
        """One recipe must serve for every piece, so that a sum never mixes two definitions."""
        lines = {}
        for name, recipes in rulebook("yahoo")[section].items():
            for recipe in recipes if name not in self.unwanted else ():
                if all(parts := [_readings(recipe, piece) for piece in pieces]):
                    readings = tuple(reading for part in parts for reading in part)
                    source = Source(provider=PROVIDER, known_on=self.profile.read_on, readings=readings)
                    lines[Line(name)] = Figure(value=source.total(), source=source)
                    break
        return lines


def _readings(recipe: str, piece: _Piece) -> list[Reading]:
    """Empty if a row that the recipe needs is absent."""
    readings = []
    start = _start(piece.end, piece.months) if piece.months else None
    for sign, row, optional in _TERM.findall(recipe):
        if row in piece.rows:
            weight = -piece.sign if sign == "- " else piece.sign
            readings.append(Reading(tag=row, value=piece.rows[row], weight=weight, start=start, end=piece.end))
        elif not optional:
            return []
    return readings


def _trailing_pieces(statement: Statement, end: date) -> Iterator[list[_Piece]]:
    """The last fiscal year plus the quarters since, less the same ones a year before; then four quarters in a row."""
    quarters = {day: statement.quarters[day] for day in _true_quarters(statement.quarters)}

    def run(first: int, count: int, sign: float) -> list[_Piece]:
        ends = (_before(quarters, end, back * _QUARTER) for back in range(first, first + count))
        return [_Piece(quarters[day], day, _QUARTER, sign) for day in ends if day]

    for count in (1, 2, 3):
        year = _before(statement.years, end, count * _QUARTER)
        if year and len(pieces := run(0, count, 1.0) + run(4, count, -1.0)) == 2 * count:
            yield [_Piece(statement.years[year], year, _YEAR), *pieces]
    if len(pieces := run(0, 4, 1.0)) == 4:
        yield pieces


def _true_quarters(table: Table) -> list[date]:
    """Yahoo lists half-years among the quarters, so a column counts only beside one that is three months away."""
    ends = [end for end, rows in table.items() if rows.keys() - _PER_SHARE_ROWS]
    return [end for end in ends if _before(ends, end, _QUARTER) or _before(ends, end, -_QUARTER)]


def _flows(label: str, end: date, months: int, lines: Lines) -> Period | None:
    if Line.REVENUE not in lines and Line.NET_INCOME not in lines:
        return None
    return Period(label=label, start=_start(end, months), end=end, lines=lines)


def _as_trailing(year: Period) -> Period:
    return year.model_copy(update={"label": f"12 months to {year.end}"})


def _start(end: date, months: int) -> date:
    """Yahoo rounds every period to whole months."""
    after = end + _DRIFT
    year, month = divmod(after.year * 12 + after.month - 1 - months, 12)
    return date(year, month + 1, 1)


def _is_before(earlier: date, later: date, months: int) -> bool:
    return abs(later - earlier - timedelta(days=months * 365.25 / 12)) <= _DRIFT


def _before(ends: Iterable[date], later: date, months: int) -> date | None:
    return next((end for end in ends if _is_before(end, later, months)), None)
