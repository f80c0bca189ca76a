"""An objection's scenario as a rerun: a sourced figure and two words become a value a share.

It needs only the ledger, so the audit builds it again from a note's own facts.

Its value is ours × the rerun's intrinsic value / the intrinsic value. The shift builds as the margin moves to its
target, and investment is left as it was. For a bank, an insurer or a utility it moves the return on equity, by the part
of pre-tax income at stake. A scenario that points the way of the rating costs no conviction.

The rules name one scenario against the rating, always as unlikely: half of a customer that brings a tenth of revenue,
or a quarter of the richest or the dominant part. Against an underweight, the fastest part gains half.
"""

import engines
from delphi.evidence.fact import Facts, ancestry
from delphi.evidence.judgments import Likelihood, Scenario, ScenarioDriver, ScenarioSize, Topic
from delphi.evidence.ledger import Ledger
from delphi.evidence.method import MethodRecord
from engines.arithmetic import blend, highest, product, ratio, total

SIZES = {ScenarioSize.TENTH: 0.1, ScenarioSize.QUARTER: 0.25, ScenarioSize.HALF: 0.5, ScenarioSize.ALL: 1.0}
CHANCES = {Likelihood.REMOTE: 0.05, Likelihood.UNLIKELY: 0.15, Likelihood.POSSIBLE: 0.35, Likelihood.LIKELY: 0.6}
REVENUE = "ttm.revenue"
SCALES = ("scenario.scale.", "scenario.unmoved", "scenario.worthless")
# The driver that carries a lasting change in profit, by the method's family.
_PROFITABILITY = {
    "dcf": (Topic.MARGIN, "dcf.target_margin"),
    "affo": (Topic.MARGIN, "equity.target_margin"),
    "residual_income": (Topic.RETURN_ON_EQUITY, "equity.target_return"),
}
_FROM_TABLES = ("table.", "measure.")
_OTHERS = ("peer.", "comps.", "consensus.", "market.", "macro.")
# Last fiscal year's revenue can be above the trailing year's.
_MOST_OF_REVENUE = 1.5


def is_amount(facts: Facts, fact_id: str) -> bool:
    """A reported amount in the accounts' currency, or a reported share of revenue."""
    if not _is_reported(facts, fact_id) or REVENUE not in facts:
        return False
    is_share = fact_id.endswith((".share", ".weight")) or fact_id.startswith(_FROM_TABLES)
    return facts[fact_id].unit == facts[REVENUE].unit or (is_share and _is_fraction(facts, fact_id))


def is_margin(facts: Facts, fact_id: str) -> bool:
    is_named = fact_id.endswith("margin") or fact_id.startswith(_FROM_TABLES)
    return is_named and _is_reported(facts, fact_id) and _is_fraction(facts, fact_id)


def margin_of(facts: Facts, scenario: Scenario) -> str | None:
    """The one that it names, or else its segment's own. None stands for the company's."""
    scope = scenario.figure.rpartition(".")[0]
    own = f"{scope}.{'gross_margin' if scope.startswith('table.') else 'profit_margin'}"
    return None if scenario.driver is not ScenarioDriver.REVENUE else scenario.margin or (own if own in facts else None)


def refusal(facts: Facts, scenario: Scenario) -> str | None:
    """Why it cannot be rerun, if it cannot."""
    if not is_amount(facts, scenario.figure):
        return "its figure must be a reported amount above zero in the accounts' currency, or a share of revenue"
    if (margin := margin_of(facts, scenario)) and not is_margin(facts, margin):
        return "its margin must be a reported one, above zero"
    if scenario.driver is ScenarioDriver.REVENUE and facts[scenario.figure].number > (
        _MOST_OF_REVENUE * facts[REVENUE].number
    ):
        return "its figure is more than a year's revenue"
    return None


def add_scenario(ledger: Ledger, method: MethodRecord, scenario: Scenario) -> None:
    """`scenario.rerun`, or the reason why there is none. As in the bear case, the peer value moves in step."""
    scope, value = scenario.scope, "valuation.value_per_share"
    if scenario.rerun in ledger:
        return None
    if reason := refusal(ledger.facts, scenario):
        return ledger.miss(scenario.rerun, reason)
    if f"{scope}.amount" in ledger:
        return None
    ledger.name_scope(scope, "scenario")
    for word, level in ((scenario.size, SIZES[scenario.size]), (scenario.likelihood, CHANCES[scenario.likelihood])):
        ledger.fall_back(scale_id(word), level, "From the fixed scale on which a scenario is named.")
    of_revenue = [REVENUE] * _is_fraction(ledger.facts, scenario.figure)
    ledger.compute(f"{scope}.amount", product, factors=[scale_id(scenario.size), scenario.figure, *of_revenue])
    _add_intrinsic(ledger, method, scenario)
    if f"{scope}.dcf_value" not in ledger:
        return ledger.miss(scenario.rerun, "the method has no profit to set it against, or no value under it")
    ledger.compute(f"{scope}.dcf_ratio", ratio, numerator=f"{scope}.dcf_value", denominator=method.intrinsic)
    ledger.compute(scenario.rerun, product, factors=[value, f"{scope}.dcf_ratio"])
    against = {"value": value, "price": "market.price", "band": "valuation.band"}
    ledger.compute(f"{scope}.closes", engines.stress_share, stressed=scenario.rerun, **against)
    weighed = {"start": "constant.one", "end": f"{scope}.dcf_ratio", "weight": scale_id(scenario.likelihood)}
    return ledger.compute(f"{scope}.likely_factor", blend, **weighed)


def scale_id(word: ScenarioSize | Likelihood) -> str:
    return f"scenario.scale.{word}"


def _add_intrinsic(ledger: Ledger, method: MethodRecord, scenario: Scenario) -> None:
    """A lasting change moves the long-run margin or return. Under the user's method it moves the value pro rata."""
    scope = scenario.scope
    part, move = f"{scope}.profit_part", f"{scope}.value_move"
    topic, level = _PROFITABILITY.get(method.family, (None, ""))
    if scenario.driver is ScenarioDriver.CHARGE:
        ledger.compute(move, ratio, numerator=f"{scope}.amount", denominator="market.share_divisor")
    else:
        _add_part_of_profit(ledger, scenario, level if topic is Topic.MARGIN else None)
        if topic:
            ledger.compute(f"{scope}.driver_move", product, factors=[part, level])
            _signed(ledger, f"{scope}.driver_shift", scenario, f"{scope}.driver_move")
            like = f"tornado.{topic}.{'high' if scenario.favourable else 'low'}"
            return ledger.repeat(f"{scope}.dcf_value", like, {f"spread.{topic}": f"{scope}.driver_shift"})
        ledger.compute(move, product, factors=[part, method.intrinsic])
    _signed(ledger, f"{scope}.dcf_value.unbounded", scenario, move, method.intrinsic)
    ledger.fall_back("scenario.worthless", 0.0, "A share is never worth less than nothing.")
    return ledger.compute(f"{scope}.dcf_value", highest, values=[f"{scope}.dcf_value.unbounded", "scenario.worthless"])


def _add_part_of_profit(ledger: Ledger, scenario: Scenario, long_run_margin: str | None) -> None:
    scope, margin = scenario.scope, margin_of(ledger.facts, scenario)
    part, moved, whole = f"{scope}.profit_part", f"{scope}.amount", "ttm.pretax_income"
    if margin:
        ledger.compute(moved := f"{scope}.profit_moved", product, factors=[f"{scope}.amount", margin])
    if scenario.driver is ScenarioDriver.REVENUE and not margin:
        whole = REVENUE
    elif long_run_margin:
        ledger.compute(whole := f"{scope}.whole_profit", product, factors=[REVENUE, long_run_margin])
    ledger.compute(part, ratio, numerator=moved, denominator=whole)


def _signed(ledger: Ledger, fact_id: str, scenario: Scenario, move: str, start: str = "scenario.unmoved") -> None:
    ledger.fall_back(start, 0.0, "A constant.")
    ledger.compute(
        fact_id, total, add=[start, *[move] * scenario.favourable], subtract=[move] * (not scenario.favourable)
    )


def _is_reported(facts: Facts, fact_id: str) -> bool:
    fact = facts.get(fact_id)
    if fact is None or not isinstance(fact.value, float) or fact.value <= 0 or fact_id.startswith(_OTHERS):
        return False
    return not any(facts[behind].assumption for behind in ancestry(facts, fact_id))


def _is_fraction(facts: Facts, fact_id: str) -> bool:
    return facts[fact_id].unit in ("fraction", "rate") and facts[fact_id].number <= 1
