"""Twelve quarters whose sums are the valuation's first three years, from revenue down to a share."""

from collections.abc import Sequence

from delphi.analysis.basis import matched_shares
from delphi.analysis.gate import mismatch, stale_statements, unusable_price
from delphi.analysis.limits import limit
from delphi.analysis.quotes import home_cap
from delphi.errors import BadInput
from delphi.evidence.formulas import Argument, Engine
from delphi.evidence.ledger import Ledger
from delphi.evidence.pins import IN_FORCE, unpinned
from delphi.evidence.snapshot import Snapshot
from delphi.valuation.equity import EquityMethod
from delphi.valuation.estimates import released, reported
from delphi.valuation.estimates.periods import add_periods
from delphi.valuation.estimates.reported import Calendar, calendar_of, quarter_ids
from delphi.valuation.estimates.shape import margin_shape, revenue_shape, stock_pay
from delphi.valuation.guidance.record import add_guidance_gaps
from delphi.valuation.methods import method_for
from delphi.valuation.protocol import BaseMethod
from engines import estimates, quarters
from engines.arithmetic import product, ratio, total
from engines.quarters import income_at_margins, scaled_to_years, seasonal_margins, yearly_margins
from engines.residual_income_model import equity_value

REVENUE, INCOME, COMMON = "quarters.revenue", "quarters.adjusted_operating_income", "quarters.common_income"
_EARNINGS = ("net_income", "adjusted_net_income", "eps", "adjusted_eps", "shares")
_REGULAR = "estimate.regular_dividends"
_CASH = ("free_cash_flow", "dividends", "buybacks")


def add_estimates(ledger: Ledger, snapshot: Snapshot) -> None:
    """Where the valuation has no years, as under a user's method or with no rating, the shape stands as it is."""
    unsound = mismatch(snapshot, ledger) or stale_statements(snapshot)
    if unsound or not (calendar := calendar_of(ledger, snapshot.statements)):
        return ledger.miss("estimate.fy1.revenue", "the statements on file are no base for an estimate")
    shape = revenue_shape(ledger, snapshot, calendar)
    revenue = add_quarters(ledger, calendar, method_for(snapshot.company), shape, financing_of(ledger, snapshot))
    add_periods(ledger, calendar, revenue)
    return add_guidance_gaps(ledger) if snapshot.guidance else None


def add_quarters(ledger: Ledger, calendar: Calendar, method: BaseMethod, shape: str, financing: dict[str, str]) -> str:
    """Returns the id of their revenue."""
    if IN_FORCE in ledger:
        from delphi.valuation.estimates import pinned

        shape = pinned.add_quarters(ledger)
        if "quarters.shares" in ledger:  # The equity side's value rests on them.
            return REVENUE if REVENUE in ledger else shape
    revenue = add_revenue(ledger, calendar, shape)
    if add_income(ledger, calendar, shape, revenue):
        charges = reported.unreported_charges(ledger)
        ledger.compute("quarters.operating_income", estimates.reported_income, adjusted=INCOME, charges=charges)
    if not isinstance(method, EquityMethod):
        _add_firm(ledger, calendar, revenue, financing)
    elif method.family == "affo":
        _add_trust(ledger, method, revenue, financing)
    else:
        _add_equity(ledger, calendar, method, revenue, financing)
    return revenue


def add_revenue(ledger: Ledger, calendar: Calendar, shape: str, variant: str = "") -> str:
    """The id of the shape on the valuation's years. A `variant` follows each id that is read or written."""
    ids = ("forecast.revenue", "quarters.scaled_revenue", REVENUE, "estimate.growth_q1")
    years, scaled, final, growth = (fact_id + variant for fact_id in ids)
    if years in ledger:
        ledger.compute(scaled if calendar.quarters else final, scaled_to_years, shape=shape, years=years)
    revenue = ledger.present([scaled, final, shape])[0] if shape in ledger else shape
    if released.settled(ledger):
        ledger.compute(final, quarters.with_first, amounts=revenue, first=released.REVENUE, revenue=revenue)
        return final
    if not calendar.quarters:
        return revenue
    base = {"revenue": revenue, "year_before": quarter_ids("revenue")[0]}
    if growth not in ledger:  # a model file may give it
        ledger.compute(growth, quarters.first_growth, **base)
    ledger.compute(final, quarters.with_first_growth, **base, growth=growth)
    if final not in ledger and growth in ledger and ledger.facts[growth].is_override:
        raise BadInput(
            f"Next quarter's growth of {ledger[growth]:.1%} leaves no revenue for the rest of year one. Lower it, or "
            "raise the year's growth."
        )
    return final


def add_income(ledger: Ledger, calendar: Calendar, shape: str, revenue: str, variant: str = "") -> str | None:
    """As `add_revenue`, for adjusted operating income, where the company has it."""
    if "ttm.normalised_margin" not in ledger:
        return None
    ids = ("forecast.margin", "quarters.scaled_income" if calendar.quarters else INCOME, INCOME, "estimate.margin_q1")
    margins, scaled, final, margin = (fact_id + variant for fact_id in ids)
    years = {"margins": margins} if margins in ledger else {}
    ledger.compute(scaled, income_at_margins, shape=margin_shape(ledger, calendar, shape), revenue=revenue, **years)
    if first := released.adjusted_income(ledger):
        ledger.compute(final, quarters.with_first, amounts=scaled, first=first, revenue=revenue)
    elif calendar.quarters:
        base = {"income": scaled, "revenue": revenue}
        if margin not in ledger:
            ledger.compute(margin, quarters.first_margin, **base)
        ledger.compute(final, quarters.with_first_margin, **base, margin=margin)
    return final


def financing_of(ledger: Ledger, snapshot: Snapshot) -> dict[str, str]:
    """The fact behind each field of `Financing` that every kind of company has."""
    fields = {"shares": "market.diluted_shares" if "market.diluted_shares" in ledger else matched_shares(ledger)}
    if len(ledger.present(["market.special_dividends", "market.dividends"])) == 2 and _REGULAR not in ledger:
        ledger.compute(_REGULAR, product, factors=["market.dividends", "market.share_divisor"])
    for dividends in ledger.present([_REGULAR, "ttm.dividends"])[:1]:
        fields["dividends"] = dividends
    if home_cap(ledger) in ledger and not unusable_price(snapshot, ledger):
        fields["market_value"] = home_cap(ledger)
    return fields


def _add_firm(ledger: Ledger, calendar: Calendar, revenue: str, financing: dict[str, str]) -> None:
    reported.add_recurring_items(ledger, calendar)
    if "ttm.buybacks" in ledger:
        spare, paid = "estimate.spare_cash_flow", ledger.present([financing.get("dividends", "")])
        ledger.compute(spare, total, add=["ttm.free_cash_flow"], subtract=paid)
        ledger.compute("estimate.buyback_part.unbounded", ratio, numerator="ttm.buybacks", denominator=spare)
        limit(ledger, "estimate.buyback_part", 0.0, 1.0, "Buybacks on borrowed money are not carried forward.")
    optional = {
        "buyback_part": "estimate.buyback_part",
        "net_debt": "balance.net_debt",
        "interest_rate": "dcf.cost_of_debt",
    }
    financing |= stock_pay(ledger) | {name: fact_id for name, fact_id in optional.items() if fact_id in ledger}
    cash: dict[str, str | list[str]] = {}
    if "forecast.reinvestment" in ledger:
        cash["reinvestment"] = "forecast.reinvestment"
    elif "build.reinvestment" in ledger:
        cash["reinvestment"] = ["build.reinvestment"] * 3
    if cash and calendar.quarters:
        lines = {"cash_flow": "operating_cash_flow", "capex": "capex", "income": "normalised_income"}
        past = {name: quarter_ids(line) for name, line in lines.items()}
        ledger.compute("quarters.cash_season", estimates.cash_seasons, **past)
        cash |= {"seasons": "quarters.cash_season"} if "quarters.cash_season" in ledger else {}
    outputs = (*(_CASH if cash else ()), *(["net_debt"] if cash and "net_debt" in financing else ()))
    _add_statements(
        ledger, estimates.firm_statements, outputs, revenue=revenue, income=INCOME, financing=financing, **cash
    )


def _add_equity(
    ledger: Ledger, calendar: Calendar, method: EquityMethod, revenue: str, financing: dict[str, str]
) -> None:
    earnings, distributions = (_years(ledger, method, name) for name in ("earnings", "distributions"))
    ledger.compute(margins := "estimate.net_margins", yearly_margins, income=earnings, revenue=revenue)
    # Charges gather in the fourth quarter, and would pass for a season of net income.
    has_adjusted = calendar.quarters and "q-7.normalised_income" in ledger and "ttm.normalised_margin" in ledger
    past = reported.history(ledger, calendar, "normalised_income" if has_adjusted else "net_income")
    # The shape stays at the level of the margins that it was taken from, and is then moved to the net ones.
    level = ["ttm.normalised_margin"] if has_adjusted else margins
    ledger.compute(shape := "quarters.net_margin_shape", seasonal_margins, **past, revenue=revenue, margins=level)
    common = unpinned(ledger, COMMON)
    scaled = "quarters.scaled_common_income" if released.settled(ledger) else common
    ledger.compute(scaled, income_at_margins, shape=shape, revenue=revenue, margins=margins)
    if scaled != common:
        ledger.compute(
            common, quarters.with_first, amounts=scaled, first=released.common_income(ledger), revenue=revenue
        )
    book = {"distributions": distributions, "book": "balance.common_equity"}
    _add_statements(ledger, estimates.equity_statements, ["book_per_share"], income=common, financing=financing, **book)


def _add_trust(ledger: Ledger, method: EquityMethod, revenue: str, financing: dict[str, str]) -> None:
    """On today's buildings and today's shares, as the valuation is. No gain on a sale is forecast."""
    ledger.compute("estimate.depreciation_part", ratio, numerator="ttm.depreciation", denominator="ttm.revenue")
    arguments = {
        "revenue": revenue,
        "affo_margins": _years(ledger, method, "affo_margin"),
        "upkeep": "equity.upkeep",
        "depreciation": "estimate.depreciation_part",
        "divisor": "market.share_divisor",
    }
    if IN_FORCE in ledger:
        from delphi.valuation.estimates.pinned import added_ffo

        arguments |= added_ffo(ledger, arguments)
    for name in ("common_income", "ffo_per_share"):
        ledger.compute(f"quarters.{name}", estimates.trust_income, name, **arguments)
    _add_statements(ledger, estimates.equity_statements, (), income=COMMON, financing={"shares": financing["shares"]})


def _add_statements(ledger: Ledger, engine: Engine, outputs: Sequence[str], **arguments: Argument) -> None:
    arguments |= {"line": reported.below_the_line(ledger), **released.earnings(ledger)}
    if IN_FORCE in ledger:
        from delphi.valuation.estimates.pinned import added_earnings

        arguments |= added_earnings(ledger, engine, "book" in arguments, arguments)
    for name in (*_EARNINGS, *outputs):
        ledger.compute(f"quarters.{name}", engine, name, **arguments)


def _years(ledger: Ledger, method: EquityMethod, name: str) -> str:
    """The id of a row of the base case or, where there is none, of the case before any judgment."""
    row = f"forecast.{name}"
    for written in ledger.present([f"{row}.unpinned", row]):
        return written
    ledger.compute(
        default := f"estimate.default_{name}", equity_value, method.outputs[row], drivers=method.drivers("default")
    )
    return default
