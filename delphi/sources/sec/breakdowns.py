"""Revenue by segment, product and region, which only a filing's own XBRL holds."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from delphi.evidence.source import Figure
from delphi.evidence.statements import Breakdown, Slice
from delphi.sources.sec.factbook import Filing, Term, figure, span_of
from delphi.sources.sec.fiscal import FiscalYear
from delphi.sources.sec.members import member_name
from delphi.sources.sec.partition import partition
from delphi.sources.sec.recipes import recipes
from delphi.sources.sec.supplement import entry_of
from delphi.sources.sec.xbrl import Tagged

SEGMENT, PRODUCT, REGION = "StatementBusinessSegmentsAxis", "ProductOrServiceAxis", "StatementGeographicalAxis"

_IFRS_AXES = {"SegmentsAxis": SEGMENT, "ProductsAndServicesAxis": PRODUCT, "GeographicalAreasAxis": REGION}
# This member says only that a figure is a segment's, before eliminations.
_BEFORE_ELIMINATIONS = "OperatingSegmentsMember"
# Five product lines say what a company sells; splitting them further only buries the largest.
_ENOUGH_PRODUCTS = 5
_YEAR = timedelta(days=365)
_WEEK_DRIFT = timedelta(days=10)

Members = dict[str, Tagged]


class Report(NamedTuple):
    """A filing's XBRL, and the part of a fiscal year that the filing reports."""

    filing: Filing
    year: FiscalYear
    quarter: int
    facts: Sequence[Tagged]


def build_breakdown(report: Report, axis: str, currency: str, revenue: float, basis: str | None) -> Breakdown | None:
    """`revenue` is the period's total as first reported, which tells the total from its parts."""
    end = report.year.ends[report.quarter]
    alone = [formula.parts[0] for formula in recipes()["revenue"].formulas if len(formula.parts) == 1]
    tags = [part.name for part in alone if part.is_tag]
    facts = [
        fact
        for fact in report.facts
        if fact.tag in tags and fact.unit == currency and fact.value > 0
        if (span := span_of(fact.start, fact.end)) and span.quarters == report.quarter
    ]
    now = [fact for fact in facts if fact.end == end]
    before = [fact for fact in facts if abs(end - _YEAR - fact.end) <= _WEEK_DRIFT]
    whole = min((f for f in now if not f.dimensions), key=lambda f: abs(f.value - revenue), default=None)
    if whole is None:
        return None
    prior_whole = next((f.value for f in before if not f.dimensions and f.tag == whole.tag), None)
    for tag in dict.fromkeys([whole.tag, *tags]):
        if not any(fact.tag == tag and fact.dimensions for fact in now):
            continue
        for members, priors in zip(_views(now, tag, axis), _views(before, tag, axis), strict=True):
            names = list(members)
            amounts = [(members[name].value, priors[name].value if name in priors else None) for name in names]
            enough = _ENOUGH_PRODUCTS if axis == PRODUCT else None
            if chosen := [names[at] for at in partition(amounts, (whole.value, prior_whole), enough)]:
                return Breakdown(
                    period=report.year.label if report.quarter == 4 else f"{3 * report.quarter} months to {end}",
                    start=report.year.start,
                    end=end,
                    basis=basis,
                    total=_figure(whole, report.filing),
                    slices=tuple(_slice(name, members[name], priors.get(name), report.filing) for name in chosen),
                )
    return None


def _views(facts: Sequence[Tagged], tag: str, axis: str) -> list[Members]:
    """The ways in which filers lay out one axis, plainest first."""
    plain: dict[tuple[tuple[str, str], ...], Tagged] = {}
    gross: dict[tuple[tuple[str, str], ...], Tagged] = {}
    for fact in facts:
        kept = [(_IFRS_AXES.get(a, a), m) for a, m in fact.dimensions if not m.endswith(f":{_BEFORE_ELIMINATIONS}")]
        if fact.tag == tag:
            (plain if len(kept) == len(fact.dimensions) else gross)[tuple(sorted(kept))] = fact
    views = []
    for cells in (plain, gross | plain):
        views.append({key[0][1]: fact for key, fact in cells.items() if [a for a, _ in key] == [axis]})
    return [*views, _products_within_segments(gross | plain)] if axis == PRODUCT else views


def _products_within_segments(cells: dict[tuple[tuple[str, str], ...], Tagged]) -> Members:
    """Each segment's products, and the segment itself where it is not split."""
    nested = [(key[0][1], key[1][1], fact) for key, fact in cells.items() if [a for a, _ in key] == [PRODUCT, SEGMENT]]
    products = {product: fact for product, _, fact in nested}
    if not nested or len(products) < len(nested):
        return {}
    split = {segment for _, segment, _ in nested}
    segments = {key[0][1]: fact for key, fact in cells.items() if [a for a, _ in key] == [SEGMENT]}
    return products | {segment: fact for segment, fact in segments.items() if segment not in split}


def _slice(member: str, fact: Tagged, prior: Tagged | None, filing: Filing) -> Slice:
    return Slice(
        name=member_name(member),
        member=member,
        revenue=_figure(fact, filing),
        prior_revenue=_figure(prior, filing) if prior else None,
    )


def _figure(fact: Tagged, filing: Filing) -> Figure:
    return figure((Term(entry_of(fact, filing)),), ", ".join(member for _, member in fact.dimensions) or None)
