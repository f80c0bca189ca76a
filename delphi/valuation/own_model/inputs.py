"""A model file's figures as facts, under the ids that a note uses, with its yearly paths.

A driver in the desk's own shape is given as the desk's own figures, so that a note marks only the one that changed.
Any other becomes a ten-year path, and those figures are read off it.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from delphi.analysis.quotes import add_share_divisor
from delphi.errors import BadInput
from delphi.evidence.figures import MINOR_UNIT, major
from delphi.evidence.formulas import Engine
from delphi.evidence.ledger import Ledger, Overrides
from delphi.evidence.model_keys import MIDPOINT, OPTIONAL_TABLES, PAST_LINES, YEARS
from delphi.evidence.own_model import Anchors, Convergence, OwnModel
from delphi.evidence.pins import unpinned
from delphi.valuation.estimates.reported import Calendar
from engines.arithmetic import product, ratio, total
from engines.black_scholes import employee_options
from engines.cash_flow import capitalised_leases, capitalised_research
from engines.forecast import anchored_path, converging_path
from engines.segments import summed_drivers

INCOME = "ttm.normalised_income"
OPTIONS = "options.claim"
GROWTH, MARGIN = "forecast.growth", "forecast.margin"
BASE_MARGIN = "ttm.normalised_margin"


class ModelInputs:
    def __init__(self, model: OwnModel, reporting: str, quote: str, pins: Overrides | None = None) -> None:
        self.model = model
        self.ledger = Ledger(reporting, quote, pins)
        self.keys: dict[str, str] = {}

    def give(self, fact_id: str, value: float | tuple[float, ...], key: str) -> None:
        """A driver of the company moves by as much as its segments' have since the file was written."""
        name, fact_id = fact_id.removeprefix("dcf."), unpinned(self.ledger, fact_id)
        now, written = f"parts.now.{name}", f"parts.written.{name}"
        if self.ledger.get(now, 0.0) != self.ledger.get(written, 0.0):
            self.give(f"dcf.whole_{name}", value, key)
            del self.keys[f"dcf.whole_{name}"]
            self.ledger.compute(fact_id, total, add=[f"dcf.whole_{name}", now], subtract=[written])
            return self.credit(fact_id, f"{key} with [segments]")
        self.ledger.assume(fact_id, value, f"Set in {self.model.place(key)}.", "override")
        self.keys[fact_id] = key
        return None

    def compute(self, fact_id: str, key: str, engine: Engine, output: str, /, **arguments: str) -> None:
        self.ledger.compute(fact_id := unpinned(self.ledger, fact_id), engine, output, **arguments)
        self.credit(fact_id, key)

    def credit(self, fact_id: str, key: str) -> None:
        """For a figure computed from a key, which must then have a result."""
        if fact_id not in self.ledger:
            raise self.refusal(f"{key} cannot be used: {self.ledger.absent[fact_id]}.")
        self.keys[fact_id] = key

    def refusal(self, message: str) -> BadInput:
        return BadInput(f"{self.model.file}: {message}")


def lacking(model: OwnModel) -> list[str]:
    """The keys without which the file cannot be valued alone."""
    whole = {name for name, path in model.paths.items() if is_whole(name, path)}
    return [
        name
        for name, key in model.keys.items()
        if key.needed and name.partition(".")[0] not in OPTIONAL_TABLES and name not in {*model.values, *whole}
    ]


def calendar_of(model: OwnModel) -> Calendar | None:
    """Only a file with `[record]` has one."""
    year, elapsed = (model.values.get(f"record.{name}") for name in ("fiscal_year", "quarters_reported"))
    if not isinstance(year, float) or not isinstance(elapsed, float):
        return None
    has_quarters = any(isinstance(past := model.values.get(name), tuple) and past[1:] for name in PAST_LINES)
    quarters: Any = (None,) * 4 * has_quarters  # only their number is read
    return Calendar(int(year), int(elapsed), 0, quarters)


def filled_sheet(model: OwnModel, reporting: str, quote: str, pins: Overrides | None = None) -> ModelInputs:
    """As much as the file gives, and what follows from it."""
    sheet = ModelInputs(model, reporting, quote, pins)
    ledger = sheet.ledger
    restates = "research.life" in model.values or "leases.expense" in model.values
    for number, title in model.segments.items():
        ledger.name_scope(f"segment.{number}", title or f"segment {number}")
    record = {name: value for name, value in model.values.items() if name.startswith("record.")}
    for name, value in record.items():
        sheet.give(model.keys[name].fact_id, value, name)
    if pins:
        from delphi.valuation.estimates.pins import add_pins

        add_pins(ledger, pins, calendar_of(model))
    for name, value in (entry for entry in model.values.items() if entry[0] not in record):
        fact_id = model.keys[name].fact_id
        sheet.give("ttm.operating_income" if restates and fact_id == INCOME else fact_id, value, name)
    if model.mid_year is not None:
        sheet.give("dcf.mid_year", model.mid_year, "timing")
    if restates:
        _restate_income(sheet)
    if quote != major(quote):
        ledger.assume("market.minor_unit", MINOR_UNIT, f"The shares are quoted in hundredths of {major(quote)}.")
    add_share_divisor(ledger)
    if BASE_MARGIN not in ledger:
        ledger.compute(BASE_MARGIN, ratio, numerator=INCOME, denominator="ttm.revenue")
    _add_segment_sums(sheet)
    add_paths(sheet)
    if "options.count" in ledger:
        _value_options(sheet)
    return sheet


class YearlyDriver(NamedTuple):
    """`quoted` gives the year behind each of the desk's figures. `terminal` is the key that the path fades to."""

    quoted: Mapping[str, int]
    terminal: str | None = None


DRIVERS = {
    GROWTH: YearlyDriver({"dcf.growth_1": 1, "dcf.growth_2": 2, "dcf.growth_5": 5}, "terminal.growth"),
    MARGIN: YearlyDriver({"dcf.target_margin": YEARS}),
    "forecast.tax_rate": YearlyDriver({"dcf.tax_rate": 1}, "terminal.tax_rate"),
    "forecast.wacc": YearlyDriver({"dcf.wacc": 1}, "terminal.wacc"),
    "forecast.sales_to_capital": YearlyDriver({"dcf.sales_to_capital": YEARS}),
}


def is_whole(name: str, path: Anchors | Convergence) -> bool:
    """A margin starts from the base year's. Other drivers need their first year, and growth its fifth or a later."""
    if name == MARGIN or isinstance(path, Convergence):
        return True
    return 1 in path and (name != GROWTH or max(path) >= MIDPOINT)


def add_paths(sheet: ModelInputs) -> None:
    for name, path in sheet.model.paths.items():
        if isinstance(path, Convergence):
            _converging_margin(sheet, path)
        elif name == MARGIN and len(path) == 1:
            ((year, anchor),) = path.items()
            sheet.give("dcf.target_margin", *anchor)
            sheet.give("dcf.margin_year", year, anchor.key)
        elif is_whole(name, path):
            _anchored(sheet, name, path)
        elif name == GROWTH and _has_desks_shape(sheet, name, path):
            for year, anchor in path.items():
                sheet.give(f"dcf.growth_{year}", *anchor)
        else:
            raise sheet.refusal(f"{name} needs {'year_5 or a later year' if 1 in path else 'year_1'} too. Add it.")


def add_terminal_return(sheet: ModelInputs) -> None:
    """With none given, new investment earns its cost, and growth after year ten adds no value."""
    if "dcf.terminal_return" not in sheet.ledger:
        sheet.ledger.compute("dcf.terminal_return", total, add=["dcf.terminal_wacc"])
        sheet.credit("dcf.terminal_return", sheet.keys["dcf.terminal_wacc"])


def _add_segment_sums(sheet: ModelInputs) -> None:
    """What the segments add up to now, and what they did as written, where the file says."""
    ledger, values, numbers = sheet.ledger, sheet.model.values, sheet.model.segments
    if not any(f"segments.{number}.as_written" in values for number in numbers):
        return
    has_margins = any(f"segments.{number}.margin" in values for number in numbers)
    drivers = ("growth_1", "growth_2", "target_margin")[: 2 + has_margins]
    needed = ("share", *drivers, *["margin"] * has_margins, "as_written")
    wanted = (
        "segments.persistence",
        *(f"segments.{at}.{name}" for at in range(1, max(numbers) + 1) for name in needed),
    )
    if missing := [name for name in wanted if name not in values]:
        raise sheet.refusal(f"[segments] also needs {', '.join(missing)}. Add what is lacking, or remove the tables.")
    if not math.isclose(whole := sum(ledger[f"segment.{number}.weight"] for number in numbers), 1, abs_tol=1e-3):
        raise sheet.refusal(f"the segments' shares add up to {whole:.1%}. Correct them to add up to 100%.")
    for number in numbers:
        written = ledger.facts[f"segment.{number}.as_written"].numbers
        if len(written) != len(drivers):
            raise sheet.refusal(f"segments.{number}.as_written must list {', '.join(drivers)}.")
        for name, rate in zip(drivers, written, strict=True):
            sheet.give(f"parts.written.{number}.{name}", rate, f"segments.{number}.as_written")
    for case, scope in (("now", "segment"), ("written", "parts.written")):
        lists = {"shares": "segment.{}.weight", **({"margins": "segment.{}.base_margin"} if has_margins else {})}
        lists |= dict(
            zip(("growths_1", "growths_2", "targets"), (f"{scope}.{{}}.{name}" for name in drivers), strict=False)
        )
        arguments = {parameter: list(map(pattern.format, numbers)) for parameter, pattern in lists.items()}
        for name in ("growth_1", "growth_2", "margin_1", "margin_2", "target_margin"):
            ledger.compute(f"parts.{case}.{name}", summed_drivers, name, persistence="parts.persistence", **arguments)
            sheet.credit(f"parts.{case}.{name}", "[segments]")


def _restate_income(sheet: ModelInputs) -> None:
    ledger = sheet.ledger
    if "research_plan.life" in ledger:
        spending = {name: f"research_plan.{name}" for name in ("current", "past", "life")}
        for output in ("asset", "amortisation", "adjustment"):
            ledger.compute(f"research_plan.{output}", capitalised_research, output, **spending)
        sheet.credit("research_plan.adjustment", "[research]")
    if "lease_plan.expense" in ledger:
        terms = {name: f"lease_plan.{name}" for name in ("expense", "commitments", "beyond", "cost_of_debt")}
        debt = sheet.model.keys["bridge.operating_leases"].fact_id
        ledger.compute(debt, capitalised_leases, "debt", **terms)
        ledger.compute("lease_plan.adjustment", capitalised_leases, "adjustment", **terms)
        sheet.credit(debt, "[leases]")
    parts = ledger.present(["ttm.operating_income", "research_plan.adjustment", "lease_plan.adjustment"])
    ledger.compute(INCOME, total, add=parts)
    sheet.credit(INCOME, "base.operating_income, restated")


def _value_options(sheet: ModelInputs) -> None:
    ledger = sheet.ledger
    if "market.price" not in ledger:
        raise sheet.refusal("[options] are valued at the share price. Add price under [shares].")
    terms = {name: f"options.{name}" for name in ("count", "strike", "years", "volatility", "risk_free")}
    shares = "market.listed_diluted" if "market.listed_diluted" in ledger else "market.diluted_shares"
    conversions = ledger.present(["market.minor_unit", "market.exchange_rate"])
    as_quoted = "options.quoted_claim" if conversions else OPTIONS
    ledger.compute(as_quoted, employee_options, price="market.price", shares=shares, **terms)
    if conversions:
        ledger.compute(OPTIONS, product, factors=[as_quoted, *conversions])
    sheet.credit(OPTIONS, "[options]")


def _converging_margin(sheet: ModelInputs, margin: Convergence) -> None:
    sheet.give("dcf.target_margin", margin.target, f"{MARGIN}.target")
    sheet.give("dcf.margin_year", margin.year, f"{MARGIN}.target_year")
    if isinstance(margin.first, float) and margin.second is not None:
        sheet.give("dcf.margin_1", margin.first, f"{MARGIN}.year_1")
        sheet.give("dcf.margin_2", margin.second, f"{MARGIN}.year_2")
    if margin.first is None or margin.second is not None:
        return
    first = BASE_MARGIN if margin.first == "base" else "anchors.first_margin"
    if margin.first != "base":
        sheet.give(first, margin.first, f"{MARGIN}.year_1")
    ends = {"first": first, "target": "dcf.target_margin", "year": "dcf.margin_year"}
    sheet.compute("dcf.margin_path", MARGIN, converging_path, "values", **ends)


def _anchored(sheet: ModelInputs, name: str, anchors: Anchors) -> None:
    ledger, driver, path_id = sheet.ledger, DRIVERS[name], sheet.model.keys[name].fact_id
    end = _end(sheet, name, anchors)
    is_usual, is_flat = _has_desks_shape(sheet, name, anchors), len({anchor.level for anchor in anchors.values()}) == 1
    stated = {year: anchors[min(anchors)] for year in driver.quoted.values()} if is_usual and is_flat else anchors
    scope = f"anchors.{name.partition('.')[2]}"
    line = {"years": f"{scope}.anchor_years", "levels": f"{scope}.anchor_levels", **end}
    if name == MARGIN and 1 not in anchors:
        line["start"] = BASE_MARGIN
    if not is_usual or not set(driver.quoted.values()) <= set(stated):
        ledger.name_scope(scope, name.partition(".")[2].replace("_", " "))
        sheet.give(line["years"], tuple(anchors), name)
        sheet.give(line["levels"], tuple(anchor.level for anchor in anchors.values()), name)
    if not is_usual:
        sheet.compute(path_id, name, anchored_path, "values", **line)
    for fact_id, year in driver.quoted.items():
        if year in stated:
            sheet.give(fact_id, *anchors.get(year, stated[year]))
        else:
            sheet.compute(fact_id, name, anchored_path, f"year_{year}", **line)


def _end(sheet: ModelInputs, name: str, anchors: Anchors) -> dict[str, str]:
    """The terminal figure that the path fades to. A tax or discount rate with none keeps its last level for ever."""
    terminal = DRIVERS[name].terminal
    if terminal is None:
        return {}
    fact_id, last = sheet.model.keys[terminal].fact_id, anchors[max(anchors)]
    if fact_id not in sheet.ledger and name != GROWTH:
        sheet.give(fact_id, *last)
    if fact_id not in sheet.ledger and YEARS not in anchors and not _has_desks_shape(sheet, name, anchors):
        raise sheet.refusal(f"{name} fades to {terminal} after year {max(anchors)}. Add it, or give year_{YEARS}.")
    return {"end": fact_id} if fact_id in sheet.ledger else {}


def _has_desks_shape(sheet: ModelInputs, name: str, anchors: Anchors) -> bool:
    if name == GROWTH:
        return set(anchors) <= {1, 2, MIDPOINT}
    levels, terminal = {anchor.level for anchor in anchors.values()}, DRIVERS[name].terminal
    if name == MARGIN or len(levels) > 1:
        return False
    if terminal is None or max(anchors) == MIDPOINT:
        return True
    return levels == {sheet.ledger[sheet.model.keys[terminal].fact_id]}
