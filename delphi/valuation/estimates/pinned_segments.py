"""The segments' quarters, where the analyst has pinned any. Each meets its own pins, and they add up to the company.

A segment's quarter starts as the company's, on the company's own pins, × its share of that quarter.
"""

from collections.abc import Sequence
from typing import get_args

from delphi.evidence.ledger import Ledger
from delphi.evidence.parts import parts_in
from delphi.evidence.pins import REVENUE_LINES, pins_in
from delphi.evidence.statements import ProfitMeasure
from delphi.valuation.estimates import pinned, released
from delphi.valuation.estimates.pins import add_estimate, in_force, part_words, refusal
from delphi.valuation.estimates.reported import ELAPSED, last_year, period_names
from engines import pins
from engines.arithmetic import growth, product, ratio, total
from engines.quarters import AHEAD, fiscal_totals
from engines.segments import yearly_product

# The segments' revenue for the year so far is of other quarters if it is further than this from the company's.
_SAME_QUARTERS = 0.15
_YEARS = (1, 2, 3)


def add_segments(ledger: Ledger, revenue: str, income: str | None) -> str | None:
    """Writes the company's pinned revenue. Returns the id of its income, with what the segments add to `income`."""
    parts = [part for part in parts_in(ledger.facts) if f"{part}.forecast_share" in ledger]
    past = last_year(ledger, pinned.calendar_in(ledger), "revenue")
    pinned.add_revenue(ledger, company := "quarters.revenue_on_company", revenue, past, pinned.year_before(ledger))
    for part in parts:
        ledger.name_scope(_of(part), f"{part_words(ledger, part)} quarterly")
    _add_past(ledger, parts)
    for part, share in zip(parts, _add_shares(ledger, parts, past), strict=True):
        for name, whole in (("revenue.unpinned", revenue), ("revenue_on_company", company)):
            ledger.compute(_of(part, name), yearly_product, paths=[whole, share])
    _add_revenue(ledger, parts)
    for part in parts:
        first = _add_years(ledger, f"{part}.share", _of(part, "revenue"), pinned.REVENUE)
        ledger.compute(f"{part}.moved_share", pins.moved_shares, shares=f"{part}.forecast_share", first=first)
    ledger.compute("parts.moved_share", pins.path_total, add=[f"{part}.moved_share" for part in parts])
    for part in parts:
        shares = {"numerator": f"{part}.moved_share", "denominator": "parts.moved_share"}
        ledger.compute(f"{part}.forecast_share.pinned", pins.path_ratio, **shares)
    if not income or "parts.mix" not in ledger:
        return income and pinned.at_same_margins(ledger, income, revenue)
    for part in parts:
        _add_income(ledger, part)
    before, after = ([_of(part, f"operating_income{state}") for part in parts] for state in (".unpinned", ""))
    ledger.compute(rest := "quarters.unallocated_income", pins.path_total, add=[income], subtract=before)
    rest = pinned.at_same_margins(ledger, rest, revenue)
    ledger.compute(moved := "quarters.income_on_segments", pins.path_total, add=[rest, *after])
    return moved


def add_periods(ledger: Ledger) -> None:
    """`estimate.fy1.segment_2.revenue` and the like."""
    periods = period_names(pinned.calendar_in(ledger))
    for part in (part for part in parts_in(ledger.facts) if _of(part, "revenue") in ledger):
        before = {"fy1": _year_before(ledger, part)}
        for horizon, period in periods.items():
            scope = f"estimate.{horizon}.{part.replace('.', '_')}"
            ledger.name_scope(scope, f"{period}E {part_words(ledger, part)}", period)
            for line in (line for line in ("revenue", "operating_income") if _of(part, line) in ledger):
                series = {"forecast": _of(part, line), "last_year": _of(part, f"past_{line}"), "elapsed": ELAPSED}
                add_estimate(ledger, f"{scope}.{line}", fiscal_totals, horizon, **series)
            sold, earned = f"{scope}.revenue", f"{scope}.operating_income"
            if earned in ledger:
                add_estimate(ledger, f"{scope}.operating_margin", ratio, numerator=earned, denominator=sold)
            for prior in before.get(horizon, ()):
                add_estimate(ledger, f"{scope}.revenue_growth", growth, current=sold, prior=prior)
            before |= {f"fy{int(horizon[2:]) + 1}": [sold]} if horizon.startswith("fy") else {}


def _of(part: str, name: str = "") -> str:
    return f"quarters.{part.replace('.', '_')}.{name}".rstrip(".")


def _year_before(ledger: Ledger, part: str) -> list[str]:
    return ledger.present([f"{part}.revenue"]) if pinned.year_before(ledger) == ["fy.revenue"] else []


def _add_past(ledger: Ledger, parts: Sequence[str]) -> None:
    """Last year's quarters, such that those of this fiscal year add up to each segment's part of the company's."""
    calendar, since = pinned.calendar_in(ledger), [f"{part}.to_date.revenue" for part in parts]
    sold = last_year(ledger, calendar, "revenue")
    so_far = sum(map(ledger.__getitem__, sold[4 - calendar.elapsed :]))
    is_on_file = (
        ledger.present(since) == since and abs(sum(map(ledger.__getitem__, since)) - so_far) < _SAME_QUARTERS * so_far
    )
    if is_on_file:
        ledger.compute("parts.revenue_to_date", total, add=since)
    for part in parts:
        profits = ledger.present(f"{part}.to_date.{measure}" for measure in get_args(ProfitMeasure))
        lines = {"revenue": ([f"{part}.to_date.revenue"], []), "operating_income": (profits, [f"{part}.base_margin"])}
        for line, (amounts, margin) in lines.items():
            rate = _of(part, f"past_{line}_part")
            if is_on_file and amounts:
                ledger.compute(rate, ratio, numerator=amounts[0], denominator="parts.revenue_to_date")
            elif ledger.present(margin) == margin:
                ledger.compute(rate, product, factors=[f"{part}.weight", *margin])
            if rate in ledger:
                ledger.compute(_of(part, f"past_{line}"), pins.at_yearly_rates, amounts=sold, rates=[rate])


def _add_shares(ledger: Ledger, parts: Sequence[str], past: Sequence[str]) -> list[str]:
    """The ids of the segments' shares of each quarter."""
    seasonal, shares = ([_of(part, name) for part in parts] for name in ("seasonal_share", "share"))
    for part, fact_id in zip(parts, seasonal, strict=True):
        known = {"today": f"{part}.weight", "to_date": _of(part, "past_revenue_part"), "elapsed": ELAPSED}
        ledger.compute(fact_id, pins.seasonal_shares, shares=f"{part}.forecast_share", last_year=past, **known)
    ledger.compute("parts.seasonal_share", pins.path_total, add=seasonal)
    for fact_id, own in zip(shares, seasonal, strict=True):
        ledger.compute(fact_id, pins.path_ratio, numerator=own, denominator="parts.seasonal_share")
    return shares


def _add_revenue(ledger: Ledger, parts: Sequence[str]) -> None:
    calendar, own = pinned.calendar_in(ledger), [_of(part, "revenue.pinned") for part in parts]
    horizons = []
    for part, fact_id in zip(parts, own, strict=True):
        before, past = _of(part, "revenue_on_company"), _of(part, "past_revenue")
        pinned.add_revenue(ledger, fact_id, before, past, _year_before(ledger, part), part)
        horizons.append(held := {horizon for line in REVENUE_LINES for horizon in in_force(ledger, line, part)})
        kinds = (
            pins.BY_QUARTER
            if at < released.settled(ledger) or f"q{at + 1}" in held
            else pins.BY_YEAR * (f"fy{(at + calendar.elapsed) // 4 + 1}" in held)
            for at in range(AHEAD)
        )
        reason = "2 where the quarter is pinned or known, 1 where its year is pinned."
        ledger.assume(_of(part, "held"), tuple(map(float, kinds)), reason)
    ledger.compute(summed := "quarters.revenue_of_segments", pins.path_total, add=own)
    sold = last_year(ledger, calendar, "revenue")
    # Where every segment is pinned, so is the company.
    implied = {horizon: f"pin.sum_{horizon}.revenue" for horizon in sorted(set.intersection(*horizons))}
    for horizon, fact_id in implied.items():
        ledger.name_scope(fact_id.rpartition(".")[0], "pinned segments'")
        ledger.compute(fact_id, pins.period_totals, horizon, forecast=summed, last_year=sold, elapsed=ELAPSED)
    pinned.add_revenue(ledger, pinned.REVENUE, summed, sold, pinned.year_before(ledger), implied=implied)
    shared = {"parts": own, "held": [_of(part, "held") for part in parts]}
    for number, part in enumerate(parts, 1):
        fact_id = _of(part, "revenue")
        ledger.compute(fact_id, pins.shared_revenue, f".{number}", company=pinned.REVENUE, elapsed=ELAPSED, **shared)
        if fact_id not in ledger:
            raise refusal(
                ledger,
                (pin.fact for pin in pins_in(ledger.facts) if pin.line in REVENUE_LINES),
                "The pinned segments leave no revenue for the others. Lower them, or raise the company's.",
            )


def _add_income(ledger: Ledger, part: str) -> None:
    margins, sold, earned = f"{part}.forecast_margin", _of(part, "revenue"), _of(part, "operating_income")
    ledger.compute(f"{earned}.unpinned", pins.at_yearly_rates, amounts=f"{sold}.unpinned", rates=margins)
    ledger.compute(moved := _of(part, "income_on_revenue"), pins.at_yearly_rates, amounts=sold, rates=margins)
    terms = {"revenue": sold, "past_revenue": _of(part, "past_revenue"), "lasting": ledger.constant("one", 1.0)}
    fact_id, past = _of(part, "added_operating_income"), _of(part, "past_operating_income")
    added = pinned.add_income(ledger, fact_id, "operating_income", moved, past, part, **terms)
    ledger.compute(earned, pins.path_total, add=[moved, *filter(None, [added])])
    first = _add_years(ledger, f"{part}.margin", earned, sold)
    ledger.compute(f"{margins}.pinned", pins.with_first_years, path=margins, first=first)


def _add_years(ledger: Ledger, stem: str, amounts: str, bases: str) -> list[str]:
    for year in _YEARS:
        ledger.compute(f"{stem}_{year}", pins.yearly_rates, f"year_{year}", amounts=amounts, bases=bases)
    return [f"{stem}_{year}" for year in _YEARS]
