"""Finds a new quarter's figures in a release's tables, by the same quarter's figures of a year before.

A row counts only if it holds the year-earlier figure that is on file. That one match fixes the line, the unit and the
column, so nothing rests on a caption, and a restated, adjusted or other company's figure is never taken. Revenue and
net income must both match, and no other table may contradict them. EPS is diluted, and must in both years be net income
over a share count within 15% of those on file.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from delphi.dates import MONTHS, dates_written
from delphi.evidence.statements import Line
from delphi.filings.tables import Cell, Table, TableRow

_LABELS = {
    Line.REVENUE: re.compile(r"revenue|sales|turnover|^total\b|^consolidated\b"),
    Line.NET_INCOME: re.compile(
        r"\bnet\b.{0,12}\b(?:income|earnings|loss|profit)|^\(?(?:earnings|profit|loss|income)(?! tax)"
    ),
    Line.OPERATING_INCOME: re.compile(r"operating.{0,12}(?:income|profit|loss|earnings)|from operations"),
    Line.GROSS_PROFIT: re.compile(r"gross (?:profit|margin)"),
    Line.PRETAX_INCOME: re.compile(r"before.*tax|pre-?tax"),
}
_ADJUSTED = re.compile(
    r"non.?gaap|non.?ifrs|adjusted|\bcore\b|exclud|comparable|pro.?forma|underlying|managed|organic|constant|normali"
    r"|outlook|guidance|forecast|estimate|comprehensive"
)
_PER_SHARE = re.compile(r"per (?:[\w-]+ ){0,4}share|\beps\b")
_NOT_EARNINGS = re.compile(r"\bshares\b|dividend|book|cash|ffo|funds|continu|impact|effect|\bads\b|\badr\b")
_LONGER = re.compile(r"\byear\b|\b(?:six|nine|twelve)\b|\bhalf\b|\bytd\b")
_WHOLE = re.compile(r"total|revenues?$")
_SCALES = (1.0, 1e3, 1e6, 1e9)
# With fewer steps of its last digit than this, a figure could match by chance.
_FEWEST_STEPS = 100
# A quarter on file is often one rounded figure less another.
_ROUNDING = 1.5
_GROWTH = (0.2, 6.0)
# Preferred dividends, two classes of shares and a quarter's buybacks part earnings over EPS from the count on file.
_COUNT_SLACK = 1.15
_DAY = re.compile(rf"\b(?:{'|'.join(month[:3].lower() for month in MONTHS)})[a-z]*\.? ?\d\d?\b,?")
_YEAR = re.compile(r"(?<!\d)(?:19|20)(\d\d)(?!\d)|(?:(?<=fy)|(?<=q)|(?<=['’])|(?<=q\d[ -])|(?<=fy ))(\d\d)(?!\d)")
_YEAR_DAYS = range(357, 373)


class Found(NamedTuple):
    """`cell` is the new quarter's and `prior` the one that matched. Each has the scale that the match gave."""

    table: Table
    row: TableRow
    cell: Cell
    prior: Cell

    @property
    def value(self) -> float:
        return self.cell.number * self.cell.scale


class _Columns(NamedTuple):
    current: Cell
    prior: Cell
    scale: float


def quarter_lines(tables: Sequence[Table], past: Mapping[Line, Sequence[float]]) -> dict[Line, list[Found]]:
    """Every place that gives each line. `past` has each line's latest quarters, oldest first and at least four."""
    found: dict[Line, list[Found]] = {line: [] for line in _LABELS if line in past}
    for table in tables:
        if columns := _columns(table, past):
            for line, places in found.items():
                places += _matches(table, columns, line, past[line][-4])
    return found


def agreed(places: Sequence[Found], line: Line | None = None) -> Found | None:
    """The most exact of the best named, unless another of them contradicts it."""
    places = _best_named(places, line) if line else places
    best = min(places, key=lambda place: (_step(place.cell), place.row.label.lower() == "total"), default=None)
    is_agreed = best and all(abs(place.value - best.value) <= _step(place.cell) * 0.75 for place in places)
    return best if is_agreed else None


def diluted_eps(tables: Sequence[Table], incomes: Sequence[Found], counts: Sequence[float]) -> Found | None:
    """In both years it must be net income over a number of shares near those on file, which `counts` are.

    A row that is called diluted comes first, and one in a table with net income before one in a table of its own.
    """
    ranked: dict[tuple[bool, bool], list[Found]] = {}
    for table in tables:
        own = next((income for income in incomes if income.table is table), None)
        # A table whose net income did not match is of other earnings.
        has_income = any(_names(row, Line.NET_INCOME) for row in table.rows)
        is_other = has_income or _ADJUSTED.search(" ".join(table.caption[-2:]).lower())
        for row in filter(_is_eps, table.rows if own or not is_other else ()):
            pairs = [(_under(row, own.cell), _under(row, own.prior))] if own else _years_apart(row)
            for cell, prior in pairs:
                if cell and prior and any(_divides(income, cell, prior, counts) for income in incomes):
                    place = Found(table, row, cell._replace(scale=1.0), prior._replace(scale=1.0))
                    ranked.setdefault(("dilut" in row.name.lower(), bool(own)), []).append(place)
    return agreed(ranked[max(ranked)]) if ranked else None


def _years_apart(row: TableRow) -> list[tuple[Cell | None, Cell | None]]:
    cells = [cell for cell in row.cells if cell.unit != "%" and not _ADJUSTED.search(cell.heading.lower())]
    return [(cell, prior) for cell in cells for prior in cells if _is_a_year_on(prior.heading, cell.heading)]


def _columns(table: Table, past: Mapping[Line, Sequence[float]]) -> _Columns | None:
    """By the headings if they name a period and its like a year on. If not, by the figures of both leading lines."""
    by_figures = []
    for line in (Line.REVENUE, Line.NET_INCOME):
        for row, prior, scale in _anchors(table, line, past[line][-4]):
            amounts = [cell for cell in row.cells if cell.unit != "%" and cell is not prior]
            later = [cell for cell in amounts if _is_a_year_on(prior.heading, cell.heading)]
            alike = [cell for cell in row.cells if cell.heading == prior.heading and cell.unit != "%"]
            if len(later) == len(alike) > 1:
                # Years alone head a quarter's columns and again the year to date's, so they pair off in order.
                paired = later[alike.index(prior)]
                later = [paired] * (not any(_equals(paired._replace(scale=scale), old) for old in past[line]))
            if len(later) == 1:
                return _Columns(later[0], prior, scale) if _is_plausible(line, later[0], prior) else None
            if line is Line.REVENUE:
                left = [cell for cell in amounts if _explains(cell, prior, amounts, past[line], scale)]
                by_figures += [_Columns(left[0], prior, scale)] if len(left) == 1 else []
    earned = past[Line.NET_INCOME][-4]
    return next((columns for columns in by_figures if any(_matches(table, columns, Line.NET_INCOME, earned))), None)


def _anchors(table: Table, line: Line, known: float) -> Iterator[tuple[TableRow, Cell, float]]:
    for row in (row for row in table.rows if _names(row, line)):
        for cell in (cell for cell in row.cells if cell.unit != "%" and not _ADJUSTED.search(cell.heading.lower())):
            for scale in _SCALES:
                scaled = cell._replace(scale=scale)
                if abs(known) >= _FEWEST_STEPS * _step(scaled) and _equals(scaled, known):
                    yield row, cell, scale


def _matches(table: Table, columns: _Columns, line: Line, known: float) -> Iterator[Found]:
    for row in (row for row in table.rows if _names(row, line)):
        cell, prior = (_under(row, column) for column in columns[:2])
        if cell and prior and _equals(prior := prior._replace(scale=columns.scale), known):
            yield Found(table, row, cell._replace(scale=columns.scale), prior)


def _best_named(places: Sequence[Found], line: Line) -> list[Found]:
    """Two rows may have been equal a year ago and differ now, as income before and after a new minority's part."""

    def rank(place: Found) -> tuple[bool, bool]:
        label = place.row.label.lower()
        is_parents = "attributable" in label and "common" not in label
        is_whole = is_parents if line is Line.NET_INCOME else bool(_WHOLE.match(label))
        return is_whole, "common" not in label and "continuing" not in label

    return [place for place in places if rank(place) == max(map(rank, places))]


def _names(row: TableRow, line: Line) -> bool:
    label = row.label.lower()
    is_minorities = re.search(r"attributable to.{0,14}(?:non-?controlling|minority)", label)
    is_other = _ADJUSTED.search(label) or _PER_SHARE.search(label) or is_minorities
    return bool(_LABELS[line].search(label)) and not is_other and not _is_adjusted_group(row)


def _is_adjusted_group(row: TableRow) -> bool:
    return bool(_ADJUSTED.match(row.group.lower())) and not re.search(r"(?<!non.)\bgaap", row.label.lower())


def _is_eps(row: TableRow) -> bool:
    name, label = row.name.lower(), row.label.lower()
    is_basic = "basic" in label and "dilut" not in label if re.search("basic|dilut", label) else "basic" in name
    own = label if _PER_SHARE.search(label) else name
    is_other = _NOT_EARNINGS.search(own) or _ADJUSTED.search(own) or _is_adjusted_group(row)
    return bool(_PER_SHARE.search(name) or label.startswith("dilut")) and not is_basic and not is_other


def _under(row: TableRow, column: Cell) -> Cell | None:
    cells = (cell for cell in row.cells if (cell.column, cell.heading) == (column.column, column.heading))
    return next((cell for cell in cells if cell.unit != "%"), None)


def _is_a_year_on(earlier: str, later: str) -> bool:
    """Whether two headings are the same but for a year."""
    earlier, later = earlier.lower(), later.lower()
    years = [_years(earlier), _years(later)]
    rests = {"".join(_YEAR.sub("", _DAY.sub("", heading)).split()) for heading in (earlier, later)}
    if len(rests) > 1 or not years[0] or len(years[0]) != len(years[1]):
        return False
    if days := list(zip(dates_written(earlier), dates_written(later), strict=False)):
        return all((second - first).days in _YEAR_DAYS for first, second in days)
    return all(second == first + 1 for first, second in zip(*years, strict=True))


def _years(heading: str) -> list[int]:
    """The last two digits of each."""
    return [int(match[1] or match[2]) for match in _YEAR.finditer(heading.lower())]


def _explains(cell: Cell, prior: Cell, amounts: Sequence[Cell], past: Sequence[float], scale: float) -> bool:
    """Whether, with this as the new quarter's revenue, every other figure in the row is a known quarter or a sum."""

    def is_a_sum(amount: Cell, quarters: Sequence[float], *others: float) -> bool:
        sums = (sum(quarters[start : start + count]) for count in (1, 2, 3, 4) for start in range(len(quarters)))
        slack = 2 * _step(amount._replace(scale=scale))
        return any(abs(amount.number * scale - known) <= slack for known in (*sums, *others))

    if not _is_plausible(Line.REVENUE, cell, prior) or is_a_sum(cell, past) or _LONGER.search(cell.heading.lower()):
        return False
    now, then = _years(cell.heading), _years(prior.heading)
    if now and then and max(now) != max(then) + 1:
        return False
    quarters, change = [*past, cell.number * scale], (cell.number - prior.number) * scale
    return all(is_a_sum(other, quarters, change) for other in amounts if other.number > _GROWTH[0] * prior.number)


def _is_plausible(line: Line, cell: Cell, prior: Cell) -> bool:
    return line is not Line.REVENUE or _GROWTH[0] < cell.number / prior.number < _GROWTH[1]


def _divides(income: Found, eps: Cell, prior_eps: Cell, counts: Sequence[float]) -> bool:
    """The income may be the parent's, or what its table leaves for the common shares."""
    commons = [row for row in income.table.rows if _names(row, Line.NET_INCOME) and "common" in row.label.lower()]

    def fits(column: Cell, per_share: Cell) -> bool:
        amounts = filter(None, (_under(row, column) for row in (income.row, *commons)))
        for earned in (amount.number * column.scale for amount in amounts):
            low, high = sorted([earned / min(counts) * _COUNT_SLACK, earned / max(counts) / _COUNT_SLACK])
            if low - 0.01 <= per_share.number <= high + 0.01:
                return bool(re.search(r"\.\d\d", per_share.text))
        return False

    return bool(counts) and fits(income.cell, eps) and fits(income.prior, prior_eps)


def _equals(cell: Cell, known: float) -> bool:
    return abs(cell.number * cell.scale - known) <= _ROUNDING * _step(cell)


def _step(cell: Cell) -> float:
    """The worth of its last digit."""
    decimals = re.search(r"\.(\d+)", cell.text)
    return cell.scale / 10 ** len(decimals[1]) if decimals else cell.scale
