"""The analyst's conditions: each threshold as a fact, and how the condition stands today."""

import difflib
import math
import re

from delphi.analysis.update.conditions import NUMBERED, is_met, watched
from delphi.errors import BadInput
from delphi.evidence.fact import Fact, Facts
from delphi.evidence.figures import written
from delphi.evidence.glossary import Term
from delphi.evidence.ledger import Ledger
from delphi.evidence.model_keys import SCALES
from delphi.evidence.own_call import OwnCondition
from delphi.evidence.own_model import OwnModel
from delphi.evidence.own_text import OwnText
from delphi.evidence.typed_figures import TypedFigure
from delphi.sources.call_table import GivenCondition
from delphi.sources.model_files import quoted
from delphi.valuation.own_call.targets import add_per_share
from engines.arithmetic import ratio

# A threshold this many times the figure, or this small a part of it, is in another unit.
_ANOTHER_UNIT = 200


def add_condition(
    ledger: Ledger, number: int, given: GivenCondition, model: OwnModel, is_carried: bool
) -> OwnCondition:
    """One that is carried on from an earlier note, and whose figure is no longer on file, is left in words."""
    scope, place, facts = f"call.condition_{number}", f"call.conditions.{number}", ledger.facts
    in_words = OwnCondition(text=OwnText(text=given.text, reading=given.text))
    if given.fact is None:
        return in_words
    if NUMBERED.fullmatch(given.fact) and given.fact in facts:
        raise BadInput(
            f"In {model.file}, {place} names a part of the business by a number, which the next filing may change. "
            f'Write fact = "{facts[given.fact].label}".'
        )
    labels = {fact.label.casefold(): key for key, fact in facts.items() if NUMBERED.fullmatch(key)}
    fact_id = labels.get(given.fact.casefold(), given.fact)
    if given.period and re.match(r"(q|fy)\.", fact_id):
        fact_id = f"{'q' if given.period.startswith('Q') else 'fy'}.{fact_id.partition('.')[2]}"
    named = {"fact": fact_id, "side": given.side, "label": facts[fact_id].label if fact_id in facts else None}
    if (latest := watched(in_words.model_copy(update=named), facts)) is None:
        if is_carried:
            return in_words
        raise BadInput(f"In {model.file}, {place}.fact is {quoted(given.fact)}, {_why_unknown(given.fact, facts)}")
    is_yearly_part = NUMBERED.fullmatch(fact_id) and str(given.period).startswith("FY")
    if given.period and not (is_yearly_part or re.match(r"(q|fy)\.", fact_id)):
        raise BadInput(
            f"In {model.file}, {place} has a period, but {given.fact} is not a result of one. "
            "Leave the period out, or watch a fact like q.revenue or fy.revenue."
        )
    label = latest.fact.label.removeprefix(f"{latest.fact.period} ").removeprefix("our ")
    label = {"q": "quarterly ", "fy": "full-year "}.get(fact_id.partition(".")[0], "") * (not given.period) + label
    unit, threshold, level = latest.fact.unit, f"{scope}.threshold", f"{scope}.level"
    value = _threshold(given, latest.fact, model, f"{place}.{given.side}", is_carried)
    ledger.add_terms(dict.fromkeys((threshold, f"{scope}.stated"), Term(f"analyst's limit on {label}", unit)))
    if unit.endswith("/share"):
        add_per_share(ledger, threshold, f"{scope}.stated", value, f"{model.file} as {place}")
    else:
        ledger.assume(threshold, value, f"Set in {model.file} as {place}.", "override")
    condition = in_words.model_copy(update=named | {"label": label, "threshold": threshold, "period": given.period})
    if (now := watched(condition, facts)) is None:
        return condition
    ledger.add_terms({level: Term(now.fact.label, unit)})
    ledger.name_scope(scope, None, now.fact.period)
    if now.ids[1:]:
        ledger.compute(level, ratio, numerator=now.ids[0], denominator=now.ids[1])
    else:
        level = now.ids[0]
    return condition.model_copy(update={"level": level, "met": is_met(condition, ledger[level], ledger[threshold])})


def _why_unknown(fact_id: str, facts: Facts) -> str:
    close = difflib.get_close_matches(fact_id, facts, n=1)
    remedy = f"Did you mean {close[0]}?" if close else "See the ids with 'delphi facts', or leave it in words alone."
    return f"which is not a single figure of this note. {remedy}"


def _threshold(given: GivenCondition, fact: Fact, model: OwnModel, place: str, is_carried: bool) -> float:
    """A bare amount is in the file's scale. Text such as "70bn" or "65%" says its own."""
    text = str(given.threshold).strip()
    is_rate, is_amount = fact.unit in ("fraction", "rate"), fact.unit == "shares" or fact.unit.isupper()
    try:
        value = float(text) * (SCALES[model.scale or "units"] if is_amount else 1)
        is_clear = math.isfinite(value) and not (is_rate and abs(value) >= 1)
    except ValueError:
        typed = TypedFigure.read(text)
        value, is_clear = typed.value if typed else 0.0, typed is not None and typed.has_unit(fact.unit)
    if is_amount and value and fact.number > 0 and not is_carried:
        is_clear = is_clear and (not text[-1].isdigit() or 1 / _ANOTHER_UNIT < abs(value) / fact.number < _ANOTHER_UNIT)
    if not is_clear:
        raise BadInput(
            f"In {model.file}, {place} is {quoted(given.threshold)}, which does not read as a level of {fact.label}. "
            f'Write it with its unit, like "{written(fact)}".'
        )
    return value
