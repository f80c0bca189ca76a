"""The drivers of the DCF: those that follow from the record, and those that follow from a judgment.

- Today's reinvestment is capex, finance leases and net spending on assets leased to customers, less depreciation, plus
  the working capital that year one's growth needs and any guided change in capex. It is held to 0..100% of revenue.
  Later reinvestment is for the revenue added `reinvestment_lag` years on.
- Operating capital is equity and net debt, less associates, businesses held for sale, goodwill and intangibles. The
  return on new capital is held to 60%.
- Lost revenue releases capital at the lesser of 1 / sales-to-capital and after-tax margin / the discount rate. That is
  no more than its profit was worth, and nothing at a loss.
- Tax is on operating income less `tax_losses` brought forward. No yearly cap on their use is modelled, and those left
  after year ten lapse.
- A year-by-year path replaces the built one, and every shock applies on top of it. A path's last margin lasts.
- After a takeover of 15% of assets or more, the last quarter's growth counts only up to the usual growth for 400 days,
  and the last year's for 700. With no consensus, a `growth_1` that the user sets carries into year 2.
- An exit at the lower of 18 times and the peers' EV/EBIT is shown beside the terminal value, with no weight.
"""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from functools import partial

from delphi.analysis.basis import pro_forma
from delphi.analysis.claims import net_claims, spare_assets
from delphi.analysis.fundamentals import ALL_YEARS
from delphi.analysis.limits import limit
from delphi.analysis.reported import yearly
from delphi.analysis.taxes import add_own_tax_rate, limit_tax_rate
from delphi.analysis.yardsticks import grades
from delphi.evidence.judgments import View
from delphi.evidence.ledger import Ledger
from delphi.evidence.pins import pinned_drivers, unpinned
from delphi.evidence.snapshot import Snapshot
from delphi.valuation.dcf.forecast import add_growth, add_lasting_margin
from delphi.valuation.estimates.reported import calendar_of
from delphi.valuation.estimates.shape import add_near_margins, revenue_shape
from delphi.valuation.guidance.weights import guided_investment, guided_tax_rate, guides
from delphi.valuation.outlooks import GROWTH_STEPS, MOAT_PART, add_growth_step, level_drivers, level_steps, values_of
from delphi.valuation.reruns import SHORT_RECORD, add_correlation, add_rate_spread
from delphi.valuation.segments import add_driver
from engines import Drivers, forecast, uncertainty, value
from engines.arithmetic import lowest, product, ratio, total
from engines.base_rates import error_spread, stepped
from engines.forecast import cash_runway, losses_carried, new_part

JUDGED = (GROWTH_STEPS, *level_drivers(), MOAT_PART)

# Only pins give year three its own.
OPTIONAL_DRIVERS = [field.name for field in fields(Drivers) if field.default is not MISSING and field.name[-2:] != "_3"]
# The least years of cash for each rating. Interest cover cannot rank companies that have no profit to cover it with.
_RUNWAYS = ((3, "BB", "three years or more"), (1, "B", "one to three years"), (0, "CCC", "less than a year"))
_DEFAULT_RATES = "ten-year default rate, from Aswath Damodaran's table"


def add_tax_rate(ledger: Ledger, snapshot: Snapshot) -> None:
    if guides(ledger, "tax_rate"):
        add_own_tax_rate(ledger, own := "guidance.own_tax_rate")
        ledger.compute("dcf.tax_rate.unbounded", total, add=[guided_tax_rate(ledger, own)])
    else:
        add_own_tax_rate(ledger, "dcf.tax_rate.unbounded")
    limit_tax_rate(ledger, snapshot)


def add_recorded_drivers(ledger: Ledger, snapshot: Snapshot) -> None:
    if "ttm.normalised_margin" in ledger:
        add_lasting_margin(ledger, snapshot)
        if ledger["ttm.normalised_margin"] <= 0 or "dcf.mature_margin" in ledger:
            add_tax_losses(ledger)
        if ledger["ttm.normalised_margin"] <= 0:
            add_failure(ledger)
    add_failure_proceeds(ledger)
    add_growth(ledger, snapshot)
    add_near_margins(ledger, snapshot)
    _add_errors(ledger)

    capital = "balance.invested_capital"
    revenue = "record.cycle_revenue" if "record.cycle_revenue" in ledger else pro_forma(ledger, "ttm.revenue")
    ledger.compute("dcf.sales_to_capital.unbounded", ratio, numerator=revenue, denominator=capital)
    runs_on_no_capital = capital in ledger and ledger[capital] <= 0
    reason = "Growth always needs some capital, and book capital can overstate what it needs."
    limit(ledger, "dcf.sales_to_capital", 0.4, 4.0, reason, default=4.0 if runs_on_no_capital else 1.5)
    calendar = calendar_of(ledger, snapshot.statements) if guides(ledger, "capex") else None
    rate = "guidance.own_investment_rate" if calendar else "dcf.investment_rate.unbounded"
    ledger.compute(rate, ratio, numerator=_reinvestment(ledger), denominator="ttm.revenue")
    if calendar:
        guided = guided_investment(ledger, calendar, revenue_shape(ledger, snapshot, calendar), rate)
        ledger.compute("dcf.investment_rate.unbounded", total, add=[guided])
    limit(ledger, "dcf.investment_rate", 0.0, 1.0, "Neither disinvestment nor spending above revenue lasts.")


def add_judged_drivers(ledger: Ledger, case: str, views: Mapping[str, View]) -> None:
    """A case is `default` (no views yet) or `dcf`. Each judgment counts only from the role that owns it."""
    for driver in JUDGED:
        driver.add(ledger, case, views)

    average = "record.margin" if _reverts_to_its_record(ledger) else "dcf.expected_margin"
    margin = {"level": "dcf.expected_margin", "usual": average, "step": "step.margin", **level_steps(case)}
    add_driver(ledger, f"{case}.target_margin", stepped, **margin)
    ledger.compute(f"{case}.excess_kept", product, factors=[f"{case}.moat_part", "base_rate.return_kept"])
    ledger.compute(
        f"{case}.new_return.unbounded",
        forecast.return_on_new_capital,
        margin=f"{case}.target_margin",
        tax_rate="dcf.terminal_tax_rate",
        sales_to_capital="dcf.sales_to_capital",
    )
    limit(
        ledger, f"{case}.new_return", -1.0, 0.6, "Book capital leaves out research and brands, so it flatters returns."
    )
    ledger.compute(
        f"{case}.terminal_return",
        forecast.terminal_return,
        return_on_capital=f"{case}.new_return",
        cost_of_capital="dcf.terminal_wacc",
        kept=f"{case}.excess_kept",
    )
    if case == "default":
        add_growth_step(ledger, partial(_worst_value, ledger))
    growth = {"level": "dcf.expected_growth", "step": "step.growth", "steps": f"{case}.growth_steps"}
    ledger.compute(f"{case}.growth_5", stepped, **growth)


def drivers(ledger: Ledger, case: str = "dcf") -> dict[str, str]:
    """The fact behind each field of `engines.Drivers`."""
    shared = ("growth_1", "growth_2", "terminal_growth", "tax_rate", "terminal_tax_rate", "sales_to_capital")
    return {
        "revenue": pro_forma(ledger, "ttm.revenue"),
        "margin": _base_margin(ledger),
        **{name: unpinned(ledger, f"dcf.{name}") for name in (*shared, "wacc", "terminal_wacc")},
        **{name: f"{case}.{name}" for name in ("growth_5", "target_margin", "terminal_return")},
        **{name: unpinned(ledger, f"dcf.{name}") for name in OPTIONAL_DRIVERS if _applies(ledger, name)},
        "net_debt": net_claims(ledger),
        "shares": "market.share_divisor",
        **(pinned_drivers(ledger) if case == "dcf" else {}),
    }


def add_tax_losses(ledger: Ledger) -> None:
    """The most direct evidence on file. With none, only the losses that we forecast are carried forward."""
    if "balance.tax_loss_asset" in ledger and ledger["balance.tax_loss_asset"] >= 0:
        ledger.compute("dcf.tax_losses", ratio, numerator="balance.tax_loss_asset", denominator="dcf.terminal_tax_rate")
    elif "balance.tax_losses" in ledger and ledger["balance.tax_losses"] >= 0:
        ledger.compute("dcf.tax_losses", total, add=["balance.tax_losses"])
    else:
        ledger.compute("dcf.tax_losses", losses_carried, incomes=yearly(ledger, "pretax_income", ALL_YEARS))
    ledger.fall_back("dcf.tax_losses", 0.0, "No past tax losses are on file, so only forecast ones are carried.")


def add_failure(ledger: Ledger) -> None:
    ledger.compute("dcf.runway", cash_runway, cash=spare_assets(ledger, "balance"), cash_flow="ttm.free_cash_flow")
    rating, because = _standing(ledger)
    reason = f"{because}, so it is taken as {rating}: this is that rating's {_DEFAULT_RATES}."
    ledger.assume("dcf.failure_probability", grades()[rating].default_rate, reason)


def add_failure_proceeds(ledger: Ledger) -> None:
    """For any chance of failure, ours or the user's."""
    if ledger.admit(["dcf.failure_probability"]):
        reason = "A sale in distress is taken to fetch half the going-concern value."
        ledger.fall_back("dcf.failure_proceeds", 0.5, reason)


def add_spreads(ledger: Ledger) -> None:
    """About one standard deviation of each driver, so that the stresses are about equally likely."""
    revenues = yearly(ledger, "revenue", ALL_YEARS)
    ledger.compute("spread.growth", total, add=["spread.growth_error"])
    ledger.assume("spread.margin_part", 0.35, "Normal draws of a wider spread would often turn a profit into a loss.")
    ledger.compute("spread.margin_most", product, factors=["spread.margin_part", "dcf.target_margin"])
    ledger.compute("spread.margin", lowest, values=["spread.margin_error", "spread.margin_most"])

    capex = yearly(ledger, "capex_intensity", ALL_YEARS)
    ledger.compute("spread.reinvestment.unbounded", uncertainty.relative_deviation, values=capex)
    limit(ledger, "spread.reinvestment", 0.1, 0.35, SHORT_RECORD, default=0.25)

    ledger.assume("spread.excess_return", 0.5, "No record can size a return ten years out.")
    add_rate_spread(ledger)
    add_correlation(ledger, "growth_margin", revenues, margins=yearly(ledger, "normalised_margin", ALL_YEARS))
    add_correlation(ledger, "growth_reinvestment", revenues, intensities=capex)


def _applies(ledger: Ledger, name: str) -> bool:
    """Our margins of the first two years give way to a yearly path, and to a target that is to be reached by then."""
    if not ledger.admit([fact_id := unpinned(ledger, f"dcf.{name}")]):
        return False
    if name not in ("margin_1", "margin_2"):
        return True
    is_sooner = ledger.admit(["dcf.margin_year"]) and ledger["dcf.margin_year"] <= int(name[-1])
    has_path = ledger.admit([unpinned(ledger, "dcf.margin_path")])
    return not has_path and (not is_sooner or ledger.facts[fact_id].is_override)


def _base_margin(ledger: Ledger) -> str:
    """On a pro forma base it is the trailing margin again, unless a model file gives the profit."""
    if (revenue := pro_forma(ledger, "ttm.revenue")) == "ttm.revenue":
        return "ttm.normalised_margin"
    if (margin := "ttm.pro_forma.normalised_margin") not in ledger:
        ledger.compute(margin, ratio, numerator=pro_forma(ledger, "ttm.normalised_income"), denominator=revenue)
    return margin


def _reinvestment(ledger: Ledger) -> str:
    """Last year's, but with the working capital that growth needs in place of a swing that timing or a deal made."""
    if "build.working_capital" not in ledger:
        return "build.reinvestment"
    held, owed = ledger.present(["balance.receivables", "balance.inventory"]), ledger.present(["balance.payables"])
    ledger.compute("dcf.trade_capital", total, add=held or owed, subtract=owed)
    # The rate is of year one's revenue, of which this part is new.
    ledger.compute("dcf.new_part", new_part, growth=unpinned(ledger, "dcf.growth_1"))
    ledger.compute("dcf.added_trade_capital", product, factors=["dcf.trade_capital", "dcf.new_part"])
    spent = ["build.reinvestment", "dcf.added_trade_capital"]
    ledger.compute("dcf.reinvestment", total, add=spent, subtract=["build.working_capital"])
    return "dcf.reinvestment"


def _add_errors(ledger: Ledger) -> None:
    """The spreads of growth and of the margin, from the base rates' errors in year five, and a judgment's steps."""
    ledger.assume("spread.years", 5, "A shock to growth runs whole for five years.")
    ledger.compute("spread.growth_error", error_spread, typical="range.revenue_typical", years="spread.years")
    ledger.compute("spread.margin_error", error_spread, typical="range.margin_typical")
    ledger.assume("step.part", 1 / 3, "One step takes a driver from its median to about its 37th or 63rd percentile.")
    ledger.assume("step.quarter", 0.25, "A judgment moves a margin by a quarter of itself at most.")
    ledger.compute("step.growth_size", product, factors=["step.part", "spread.growth_error"])
    ledger.compute("step.margin_error", product, factors=["step.part", "spread.margin_error"])
    if ledger.get("dcf.expected_margin", 0.0) > 0:
        ledger.compute("step.margin_room", product, factors=["step.quarter", "dcf.expected_margin"])
        ledger.compute("step.margin", lowest, values=["step.margin_error", "step.margin_room"])
    else:
        ledger.assume("step.margin", 0.0, "A judgment does not turn a lasting loss into a profit.")


def _reverts_to_its_record(ledger: Ledger) -> bool:
    """A cycle or a path already says where the margin settles, so there is no average left to revert to."""
    return "record.margin" in ledger and not ledger.present(["record.cycle_margin", "dcf.mature_margin"])


def _worst_value(ledger: Ledger, shift: float) -> float:
    """With year five's growth shifted, a compressing margin and no moat."""
    ids = drivers(ledger, "default") | {"growth_5": "dcf.expected_growth", "terminal_return": "dcf.terminal_wacc"}
    given = values_of(ledger, ids)
    given["growth_5"] += shift
    given["target_margin"] -= ledger["step.margin"]
    return value(Drivers(**given)).value_per_share


def _standing(ledger: Ledger) -> tuple[str, str]:
    if "dcf.runway" in ledger:
        rating, span = next((rating, span) for least, rating, span in _RUNWAYS if ledger["dcf.runway"] >= least)
        return rating, f"Its cash covers {span} of today's outflow"
    if "ttm.free_cash_flow" not in ledger or ledger["ttm.free_cash_flow"] < 0:
        return "B", "It makes a loss, and how long its cash lasts is not on file"
    if "balance.net_cash" in ledger:
        return "BBB", "It makes a loss, but burns no cash and holds more than it owes"
    return "BB", "It makes a loss and owes more than it holds, but burns no cash"
