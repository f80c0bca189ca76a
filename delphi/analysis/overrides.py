"""The assumptions that a user may set, and the range in which each makes sense."""

import difflib
import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from delphi.errors import BadInput
from delphi.evidence.parts import OF_A_SEGMENT


class Overridable(NamedTuple):
    fact_ids: tuple[str, ...]
    low: float
    high: float
    is_rate: bool = True
    is_whole: bool = False


def _in_both_cases(name: str, method: str = "dcf") -> tuple[str, ...]:
    return f"{method}.{name}", f"default.{name}"


OVERRIDABLE = {
    "price": Overridable(("market.price",), 0.0001, 1e7, is_rate=False),
    "pace": Overridable(("valuation.pace",), 0.1, 1.0),
    "wacc": Overridable(("dcf.wacc",), 0.01, 0.5),
    "terminal_wacc": Overridable(("dcf.terminal_wacc",), 0.01, 0.5),
    "terminal_growth": Overridable(("dcf.terminal_growth",), -0.1, 0.1),
    "risk_free": Overridable(("macro.risk_free",), 0.0, 0.2),
    "premium": Overridable(("market.premium",), 0.01, 0.2),
    "beta": Overridable(("market.beta",), 0.1, 5.0, is_rate=False),
    "tax_rate": Overridable(("dcf.tax_rate",), 0.0, 0.7),
    "terminal_tax_rate": Overridable(("dcf.terminal_tax_rate",), 0.0, 0.7),
    "growth_q1": Overridable(("estimate.growth_q1",), -0.95, 5.0),
    "margin_q1": Overridable(("estimate.margin_q1",), -5.0, 0.95),
    "growth_1": Overridable(("dcf.growth_1",), -0.8, 2.0),
    "growth_2": Overridable(("dcf.growth_2",), -0.8, 2.0),
    "growth_5": Overridable(_in_both_cases("growth_5"), -0.5, 1.0),
    "margin_1": Overridable(("dcf.margin_1",), -5.0, 0.9),
    "margin_2": Overridable(("dcf.margin_2",), -5.0, 0.9),
    "target_margin": Overridable(_in_both_cases("target_margin"), 0.005, 0.9),
    "sales_to_capital": Overridable(("dcf.sales_to_capital",), 0.05, 50.0, is_rate=False),
    "investment_rate": Overridable(("dcf.investment_rate",), 0.0, 5.0),
    "terminal_return": Overridable(_in_both_cases("terminal_return"), 0.01, 1.0),
    "exit_multiple": Overridable(("dcf.exit_multiple",), 1.0, 100.0, is_rate=False),
    "comps_weight": Overridable(_in_both_cases("comps_weight"), 0.0, 1.0),
    "margin_year": Overridable(("dcf.margin_year",), 1, 10, is_rate=False, is_whole=True),
    "tax_losses": Overridable(("dcf.tax_losses",), 0.0, 1e16, is_rate=False),
    "failure_probability": Overridable(("dcf.failure_probability",), 0.0, 1.0),
    "failure_proceeds": Overridable(("dcf.failure_proceeds",), 0.0, 1.0),
    "excess_kept": Overridable((*_in_both_cases("excess_kept"), "equity.excess_kept"), 0.0, 1.0),
    "cost_of_equity": Overridable(("dcf.cost_of_equity",), 0.02, 0.4),
    "return_on_equity": Overridable(_in_both_cases("target_return", "equity"), 0.005, 1.0),
    "book_growth": Overridable(_in_both_cases("book_growth", "equity"), -0.2, 0.4),
    "rent_growth": Overridable(_in_both_cases("rent_growth", "equity"), -0.2, 0.3),
    "affo_margin": Overridable(("equity.target_margin", "default.affo_margin"), 0.01, 1.0),
    "upkeep": Overridable(("equity.upkeep",), 0.0, 0.8),
    "capitalise_research": Overridable(("option.research_life",), 0, 9, is_rate=False, is_whole=True),
    "capitalise_leases": Overridable(("option.leases",), 0, 1, is_rate=False, is_whole=True),
}
# A segment's assumptions and the drivers of the user's method go by the id of the fact itself.
OF_A_METHOD = re.compile(r"driver\.[a-z][a-z0-9_]{0,39}")
_SEGMENT_RANGES = {"growth_1": (-0.95, 5.0), "growth_2": (-0.95, 5.0), "target_margin": (-20.0, 1.0)}


def overridable(name: str) -> Overridable:
    if name in OVERRIDABLE:
        return OVERRIDABLE[name]
    if of_a_segment := OF_A_SEGMENT.fullmatch(str(name)):
        return Overridable((name,), *_SEGMENT_RANGES[of_a_segment[1]])
    if OF_A_METHOD.fullmatch(str(name)):
        return Overridable((name,), -1e18, 1e18)
    close = difflib.get_close_matches(str(name).lower(), OVERRIDABLE, n=1)
    remedy = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(OVERRIDABLE)}."
    if str(name).lower().startswith(("segment", "business")):
        remedy = "Name a segment by its number in the note, as in segment.2.growth_1, growth_2 or target_margin."
    raise BadInput(f"{name!r} is not an assumption that can be set. {remedy}")


def by_fact_id(overrides: Mapping[str, float | str]) -> dict[str, float]:
    """Checked values under the ids of the facts that they replace. A rate may be written `0.09` or `9%`."""
    return {
        fact_id: value for name, value in checked_overrides(overrides).items() for fact_id in overridable(name).fact_ids
    }


def checked_overrides(overrides: Mapping[str, float | str]) -> dict[str, float]:
    return {str(name): _checked(name, given) for name, given in overrides.items()}


def _checked(name: str, given: float | str) -> float:
    allowed, text = overridable(name), str(given).strip()
    try:
        value = float(text[:-1]) / 100 if allowed.is_rate and text.endswith("%") else float(text)
    except ValueError:
        value = math.nan
    if allowed.is_whole and not (value.is_integer() and allowed.low <= value <= allowed.high):
        raise BadInput(f"{name} must be a whole number from {allowed.low:g} to {allowed.high:g}, not {text!r}.")
    if not allowed.low <= value <= allowed.high:
        example = (
            "Write a rate as a fraction or a percentage: 0.09 or 9%." if allowed.is_rate else "Write it like 12.5."
        )
        raise BadInput(f"{name} must be a number from {allowed.low:g} to {allowed.high:g}, not {text!r}. {example}")
    return value
