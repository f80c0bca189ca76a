"""A model file's segments and quarters, on the code that gives a note's."""

from delphi.evidence.ledger import Overrides
from delphi.evidence.model_keys import PAST_LINES
from delphi.evidence.own_model import OwnModel
from delphi.evidence.parts import parts_in
from delphi.evidence.pins import IN_FORCE
from delphi.valuation import segments
from delphi.valuation.estimates.periods import add_periods
from delphi.valuation.estimates.reported import quarter_ids
from delphi.valuation.estimates.shape import REVENUE_SHAPE
from delphi.valuation.estimates.statements import add_quarters
from delphi.valuation.own_model.inputs import ModelInputs, calendar_of
from delphi.valuation.protocol import BaseMethod

_LINES = (
    *("operating_income", "adjusted_operating_income", "other_items"),
    *("net_income", "eps", "adjusted_eps", "ffo_per_share"),
)


def pins_of(model: OwnModel) -> Overrides | None:
    """None that a file with no `[record]` could use."""
    if not model.pins or not calendar_of(model):
        return None
    from delphi.valuation.own_model.pins import pin_overrides

    written = (number for number in model.segments if f"segments.{number}.as_written" in model.values)
    return pin_overrides(model, {f"segment.{number}": model.segments[number] or "" for number in written})


def add_record(sheet: ModelInputs) -> None:
    """The past quarters and the segments' shares, which pins need before the value does."""
    ledger, values = sheet.ledger, sheet.model.values
    if "parts.now.growth_1" in ledger:
        segments.add_shares(ledger, parts_in(ledger.facts))
    for name, line in PAST_LINES.items():
        past = ledger.facts[f"quarters.reported.{line}"].numbers if name in values else ()
        ids = [f"ttm.{line}"] if len(past) == 1 else quarter_ids(line, len(past))
        for fact_id, amount in zip(ids, past, strict=True):
            if fact_id not in ledger:
                sheet.give(fact_id, amount, name)
    if IN_FORCE in ledger:
        from delphi.valuation.estimates.pinned import add_basis

        add_basis(ledger, REVENUE_SHAPE, {})


def add_estimates(sheet: ModelInputs, method: BaseMethod) -> None:
    """Only a file with `[record]` has the calendar and the seasons that they need."""
    ledger, values = sheet.ledger, sheet.model.values
    if not (calendar := calendar_of(sheet.model)):
        return
    financing = {name: f"estimate.{name}" for name in ("dividends", "market_value") if f"record.{name}" in values}
    revenue = add_quarters(ledger, calendar, method, REVENUE_SHAPE, financing | {"shares": "market.diluted_shares"})
    add_periods(ledger, calendar, revenue, _LINES)
    sheet.credit("estimate.fy1.eps", "[record]")
