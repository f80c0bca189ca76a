"""What can stop the rating: an unread row that may be debt, cash or shares, and share counts in the wrong scale.

An amount under 1% of revenue stops nothing, nor does a bank's or an insurer's debt or cash. A count that is out by a
power of a thousand against earnings a share is mended, with a warning.
"""

import math
from collections.abc import Iterator
from datetime import date
from statistics import median
from typing import NamedTuple

from delphi.evidence.snapshot import Gap, Snapshot, withheld
from delphi.sources.user_files.sheets import InputCell
from delphi.sources.user_files.signs import CellFigure
from delphi.sources.user_files.vocabulary import NET_INCOMES, is_count, title

# Against revenue, a smaller amount moves no rating.
_MATERIAL = 0.01
_SAME_COUNT = 0.1
_NAMED = 5

# Below this, rounding to the cent says too little.
_SMALLEST_EPS = 0.02
# In powers of ten. Dilution and a year's issues stay within the first; depositary ratios within the second.
_NEAR, _FAR = 0.3, 1.4
_SCALES = {0: "ones", 3: "thousands", 6: "millions", 9: "billions"}
_ADD_ROW = "a Share units row that says ones, thousands or millions"


class UnreadRow(NamedTuple):
    """`kind` is an entry of the vocabulary's doubts. `size` is the largest number in the row, scaled."""

    kind: str
    label: InputCell
    size: float


def doubt_gaps(file: str, rows: list[UnreadRow], snapshot: Snapshot, has_total_debt: bool) -> Iterator[Gap]:
    """`snapshot` holds what was read, from the file or on file. A total of debt covers the rows that are below it."""
    statements, count = snapshot.statements, snapshot.shares.outstanding
    periods = filter(None, (statements.ttm, statements.balance))
    read = {str(line): figure.value for period in periods for line, figure in period.lines.items()}
    read |= {"shares": count.value} if count else {}
    # A bank or an insurer is valued on its equity, whatever its debt and cash.
    least = math.inf if snapshot.company.kind.is_financial else _MATERIAL * read.get("revenue", 0)

    def of_kind(kind: str, above: float = least) -> list[UnreadRow]:
        return [row for row in rows if row.kind == kind and row.size > above]

    debts = of_kind("maybe_debt", max(least, read["debt"]) if has_total_debt and "debt" in read else least)
    debts += [] if "debt" in read else of_kind("debt_if_none")
    debts += [] if read.keys() & {"debt", "liabilities"} else of_kind("debt_among_flows")
    cash = [row for row in of_kind("maybe_cash") if not _is_near(row.size, read.get("cash"), 0.001)]
    cash += [] if "cash" in read else of_kind("cash_if_none")
    counts = [row for row in of_kind("maybe_shares", 0) if not _is_near(row.size, read.get("shares"), _SAME_COUNT)]
    if _is_near(sum(row.size for row in counts), read.get("shares"), _SAME_COUNT):
        counts = []
    counts += [] if "shares" in read else of_kind("shares_if_none", -math.inf)
    remedies = (
        (debts, "debt", f"Add a {title('debt')} row, or rename it Short-term debt or Long-term debt"),
        (cash, "cash", f"Rename it {title('cash')} or {title('short_term_investments')}, or add it to that row"),
        (counts, "a count of shares", f"Give all classes together, in a row named {title('outstanding')}"),
    )
    for doubted, noun, remedy in remedies:
        if labels := list(dict.fromkeys(f"{row.label.quoted} at {row.label.place}" for row in doubted)):
            named = " and ".join(labels[:_NAMED]) + (f" and {len(labels) - _NAMED} more" if labels[_NAMED:] else "")
            yield withheld(
                "files",
                f"In {file}, {named} may be {noun} but could not be read, so there is no rating until that is settled. "
                f'{remedy}. If it is not {noun}, start its name with "# ".',
            )


def _is_near(size: float, figure: float | None, tolerance: float) -> bool:
    return figure is not None and abs(size - figure) <= tolerance * figure


def with_share_scale(
    figures: list[CellFigure], unscaled: set[InputCell], states_units: bool
) -> tuple[list[CellFigure], list[Gap]]:
    """`unscaled` names the rows of counts for which the file states no scale. Only earnings a share can give one."""
    implied, proof = _implied_counts(figures)
    rows: dict[InputCell, dict[date, CellFigure]] = {}
    for entry in figures:
        if is_count(entry.name) and entry.number > 0:
            rows.setdefault(entry.label, {})[entry.column.end] = entry
    factors, gaps = {}, []
    for label, counts in rows.items():
        ends = counts.keys() & implied.keys()
        pairs = [(end, end) for end in ends] or [(max(implied), max(counts))] if implied else []
        apart = median(math.log10(implied[end] / counts[day].value) for end, day in pairs) if pairs else None
        power = None if apart is None else _slipped_power(apart)
        scale = _SCALES.get(round(math.log10(counts[max(counts)].weight)) + (power or 0))
        if label in unscaled and (power is None or not scale):
            raise label.refusal(
                f"the scale of {label.quoted} is ambiguous, as shares are often not counted in the units of the money. "
                f"Add {_ADD_ROW}."
            )
        if not proof or apart is None or power == 0 or (power is None and abs(apart) < _FAR):
            continue
        counted = f"In {label.file}, {label.quoted} at {label.place}"
        shown = f"net income over {proof.quoted} at {proof.place}"
        if power and scale and states_units:
            factors[label] = 10.0**power
            reason = f"{counted} is read in {scale}, as {shown} shows. If that is wrong, check the Units row."
            gaps.append(Gap(topic="files", reason=reason, warning=label not in unscaled))
        else:
            reason = f"{counted} is far from {shown}, so there is no rating. Check the Units row, and give {_ADD_ROW}."
            gaps.append(withheld("files", reason))
    return [entry._replace(weight=entry.weight * factors.get(entry.label, 1.0)) for entry in figures], gaps


def _implied_counts(figures: list[CellFigure]) -> tuple[dict[date, float], InputCell | None]:
    profits = [entry for entry in figures if entry.name in NET_INCOMES]
    profits.sort(key=lambda entry: (NET_INCOMES.index(entry.name), -entry.sense.rank))
    earnings = {entry.column: entry.value for entry in profits}
    implied, proof = {}, None
    for entry in (entry for entry in figures if entry.name == "earnings_per_share"):
        if abs(entry.number) >= _SMALLEST_EPS and earnings.get(entry.column) and entry.column.end not in implied:
            implied[entry.column.end], proof = abs(earnings[entry.column] / entry.number), entry.label
    return implied, proof


def _slipped_power(apart: float) -> int | None:
    """The power of a thousand that a count is out by. Earnings in pence or cents imply a hundredth of the shares."""
    powers = (3 * round(gap / 3) for gap in (apart, apart + 2) if abs(gap - 3 * round(gap / 3)) < _NEAR)
    return next(powers, None)
