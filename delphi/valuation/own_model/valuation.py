"""A model file valued alone, with no company data, on the engines that value a note."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import PurePath

import engines
from delphi.errors import BadInput
from delphi.evidence.figures import major
from delphi.evidence.model_keys import ASSETS, CLAIMS, ROLL, Approach
from delphi.evidence.own_model import ModelValue, OwnModel
from delphi.evidence.pins import IN_FORCE, pinned_drivers, unpinned
from delphi.valuation import segments
from delphi.valuation.affo import DiscountedAffo
from delphi.valuation.dcf import FirmCashFlow
from delphi.valuation.own_model.estimates import add_estimates, add_record, pins_of
from delphi.valuation.own_model.inputs import (
    BASE_MARGIN,
    OPTIONS,
    ModelInputs,
    add_terminal_return,
    filled_sheet,
    lacking,
)
from delphi.valuation.residual_income import ResidualIncome
from delphi.valuation.roll import add_roll_step
from delphi.valuation.stages import LEAST_SPREAD
from engines.arithmetic import growth, total
from engines.residual_income_model import equity_value

_ROWS = ("revenue", "growth", "margin", "nopat", "reinvestment", "cash_flow", "discount_rate", "present_value")
_TOTALS = ("terminal_cash_flow", "terminal_value", "terminal_present_value", "enterprise_value", "equity_value")
_EQUITY_TOTALS = ("forecast_present_value", "terminal_value", "terminal_present_value", "value", "value_per_share")
# The fact behind each field of the equity engine, and the id under which each of its outputs is shown.
_EQUITY_DRIVERS = {
    Approach.RESIDUAL_INCOME: {
        "base": "equity.book",
        "growth": "equity.book_growth",
        "current_return": "equity.current_return",
        "target_return": "equity.target_return",
        "excess_kept": "equity.excess_kept",
    },
    Approach.AFFO: {
        "base": "equity.revenue",
        "growth": "equity.rent_growth",
        "current_return": "equity.current_margin",
        "target_return": "equity.target_margin",
        "excess_kept": "equity.margin_kept",
        "funded": "equity.funded",
    },
}
_EQUITY_METHODS = {Approach.RESIDUAL_INCOME: ResidualIncome(), Approach.AFFO: DiscountedAffo()}
# The least slip of scale, pence for pounds, is a hundredfold.
_TIMES_APART = 20


def value_model(model: OwnModel) -> ModelValue:
    if missing := ["currency"] * (model.currency is None) + lacking(model):
        growth_hint = " Growth needs year_1, and year_5 or a later year." * (
            "forecast.growth" in missing and "forecast.growth" in model.paths
        )
        raise BadInput(
            f"{model.file} cannot be valued alone, as it lacks {', '.join(missing)}.{growth_hint} "
            "Add each, with 0 for cash or debt where there is none, or give the file to 'delphi note --assumptions'."
        )
    reporting = model.currency or ""
    quote = model.quote_currency or reporting
    if (major(quote) != reporting) != ("shares.exchange_rate" in model.values):
        raise BadInput(
            f"{model.file}: shares.exchange_rate is needed when quote_currency ({quote}) is another currency than the "
            f"accounts' ({reporting}), and only then. Give {reporting} for one {major(quote)}, or correct a currency."
        )
    sheet = filled_sheet(model, reporting, quote, pins_of(model))
    add_record(sheet)
    ledger = sheet.ledger
    value = _add_dcf(sheet) if model.method is Approach.DCF else _add_equity_value(sheet)
    if value not in ledger:
        raise sheet.refusal(f"its assumptions give no value: {ledger.absent[value]}.")
    add_estimates(sheet, _EQUITY_METHODS.get(model.method) or FirmCashFlow())
    ledger.compute("valuation.upside", growth, current=value, prior="market.price")
    return ModelValue(
        name=model.name or model.ticker or PurePath(model.file).stem,
        ticker=model.ticker,
        as_of=model.as_of,
        method=model.method,
        currency=quote,
        scale=model.scale,
        value_per_share=ledger[value],
        warnings=tuple(doubts(sheet, value)),
        facts=dict(ledger.facts),
    )


def doubts(sheet: ModelInputs, value_id: str) -> Iterator[str]:
    ledger = sheet.ledger
    value, growth = ledger[value_id], ledger["dcf.terminal_growth"]
    if "market.price" in ledger and not 1 / _TIMES_APART < abs(value) / ledger["market.price"] < _TIMES_APART:
        yield (
            f"The value and the price are over {_TIMES_APART} times apart. Check that every amount, and the share "
            f"count, is in {sheet.model.scale}, and that the price is in the quote's own unit."
        )
    if sheet.model.pins:
        from delphi.valuation.estimates.pins import pin_gaps

        yield from (gap.reason for gap in pin_gaps(ledger.facts))
    keys = [*sheet.model.values, *(own.key for own in sheet.model.pins)]
    for table, lacks, fact_id in (
        ("estimates", "[record]", "estimate.fy1.eps"),
        ("segments", "as_written", "parts.now.growth_1"),
    ):
        if fact_id not in ledger and any(name.startswith(table) for name in keys):
            yield f"[{table}] is read only by a note, as the file has no {lacks}. 'delphi assumptions' writes that."
    rate_id = ledger.present(["dcf.terminal_wacc", "dcf.cost_of_equity"])[0]
    if ledger[rate_id] - growth < LEAST_SPREAD - 1e-12:
        yield (
            f"terminal.growth is less than a point below {sheet.keys[rate_id]}, so a small change in either can move "
            "the value a long way. A note refuses this."
        )
    if "dcf.terminal_return" in ledger and ledger["dcf.terminal_return"] < growth:
        yield (
            "terminal.return_on_capital is below terminal.growth, so growth takes more than the whole profit for ever."
        )


def _add_dcf(sheet: ModelInputs) -> str:
    ledger = sheet.ledger
    _require_spread(sheet, "dcf.terminal_wacc")
    if ledger[BASE_MARGIN] > 1:
        raise sheet.refusal("base.operating_income is more than base.revenue. Write both in the file's scale.")
    add_terminal_return(sheet)
    ledger.fall_back("dcf.mid_year", 1.0, "Cash flows arrive through the year, and so on average at its middle.")
    ledger.fall_back("dcf.tax_losses", 0.0, "None is brought forward. Losses in the forecast are carried forward.")
    claims, assets = (ledger.present(key.fact_id for key in side.values()) for side in (CLAIMS, ASSETS))
    ledger.compute("balance.net_debt", engines.net_debt, claims=claims + ledger.present([OPTIONS]), assets=assets)
    ids = {field.name: unpinned(ledger, f"dcf.{field.name}") for field in fields(engines.Drivers)}
    drivers = {
        **{name: fact_id for name, fact_id in ids.items() if fact_id in ledger},
        "revenue": "ttm.revenue",
        "margin": BASE_MARGIN,
        "net_debt": "balance.net_debt",
        "shares": "market.share_divisor",
    }
    if IN_FORCE in ledger:
        from delphi.valuation.estimates.pinned import add_firm_drivers

        add_firm_drivers(ledger, drivers)
        drivers |= pinned_drivers(ledger)
    failure = ("going_concern_value", "failure_loss") if "dcf.failure_probability" in ledger else ()
    for name in (*_ROWS, "tax_rate", "tax_losses"):
        ledger.compute(f"forecast.{name}", engines.value, name, drivers=drivers)
    for name in (*_TOTALS, *failure, "terminal_share", "implied_exit_multiple", "value_per_share"):
        ledger.compute(f"dcf.{name}", engines.value, name, drivers=drivers)
    ledger.compute("dcf.forecast_present_value", total, add="forecast.present_value")
    add_roll_step(ledger, "dcf.equity_value", "dcf.roll_rate")
    if "parts.now.growth_1" in ledger:
        segments.add_forecast(ledger, drivers)
    return "dcf.value_per_share"


def _add_equity_value(sheet: ModelInputs) -> str:
    ledger, method = sheet.ledger, sheet.model.method
    _require_spread(sheet, "dcf.cost_of_equity")
    if method is Approach.AFFO:
        ledger.assume("equity.funded", 0.0, "Rents on today's buildings rise without new equity.")
        ledger.assume("equity.margin_kept", 1.0, "The margin of year five is held from then on.")
    drivers = _EQUITY_DRIVERS[method] | {
        "terminal_growth": "dcf.terminal_growth",
        "cost_of_equity": "dcf.cost_of_equity",
        "shares": "market.share_divisor",
        **{key.fact_id.removeprefix("dcf."): key.fact_id for key in ROLL.values() if key.fact_id in ledger},
    }
    if IN_FORCE in ledger:
        from delphi.valuation.estimates.pinned import add_equity_drivers

        add_equity_drivers(ledger, _EQUITY_METHODS[method], drivers)
        drivers |= pinned_drivers(ledger)
    outputs = {f"forecast.{name}": name for name in ("growth", "present_value")} | dict(_EQUITY_METHODS[method].outputs)
    for fact_id, output in (outputs | {f"equity.{name}": name for name in _EQUITY_TOTALS}).items():
        ledger.compute(fact_id, equity_value, output, drivers=drivers)
    add_roll_step(ledger, "equity.value", "dcf.cost_of_equity")
    return "equity.value_per_share"


def _require_spread(sheet: ModelInputs, rate_id: str) -> None:
    rate, terminal_growth = sheet.ledger[rate_id], sheet.ledger["dcf.terminal_growth"]
    if rate <= terminal_growth:
        raise sheet.refusal(
            f"{sheet.keys[rate_id]} ({rate:.2%}) must exceed terminal.growth ({terminal_growth:.2%}), or the years "
            "after the tenth have no finite value. Raise the one or lower the other."
        )
