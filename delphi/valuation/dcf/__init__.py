"""An operating company: its free cash flow to the firm, discounted, beside its peers' adjusted multiples."""

from collections.abc import Mapping, Sequence

import engines
from delphi.analysis import fundamentals
from delphi.analysis.cost_of_capital import add_discount_rates
from delphi.analysis.fundamentals import RECENT_YEARS
from delphi.analysis.reported import yearly
from delphi.evidence.judgments import Method as Method
from delphi.evidence.judgments import Topic, View
from delphi.evidence.ledger import Ledger
from delphi.evidence.pins import IN_FORCE, unpinned
from delphi.evidence.snapshot import Company, Kind, Snapshot
from delphi.valuation import segments
from delphi.valuation.dcf.drivers import (
    JUDGED,
    add_judged_drivers,
    add_recorded_drivers,
    add_spreads,
    add_tax_rate,
    drivers,
)
from delphi.valuation.multiples import add_comps, add_industry_multiple
from delphi.valuation.peer_adjustment import adjust_peers
from delphi.valuation.protocol import BaseMethod, first_missing
from delphi.valuation.reruns import Axis, Reruns, rate_axes
from delphi.valuation.roll import add_roll, add_roll_step
from engines.arithmetic import lowest, total
from engines.sensitivity import operating_grid, rate_grid

_FORECAST = (
    "revenue",
    "growth",
    "margin",
    "tax_rate",
    "nopat",
    "reinvestment",
    "cash_flow",
    "discount_rate",
    "present_value",
    "compound_growth",
)
_TOTALS = (
    "terminal_cash_flow",
    "terminal_value",
    "terminal_present_value",
    "enterprise_value",
    "equity_value",
    "terminal_share",
    "value_per_share",
    "implied_exit_multiple",
)
# Past a loss as large as revenue, the business that would earn the margin has yet to be built.
DEEPEST_LOSS = -1.0
COLLAPSED = 0.6
_OWN_VIEW = "Set a target margin to value it on your own view."


class FirmCashFlow(BaseMethod):
    name, family = "DCF", "dcf"
    judged = JUDGED
    drivers_type = engines.Drivers
    terminal_rate = "dcf.terminal_wacc"

    def suits(self, company: Company) -> bool:
        return company.kind is Kind.OPERATING

    def add_inputs(self, ledger: Ledger, snapshot: Snapshot) -> None:
        add_tax_rate(ledger, snapshot)
        fundamentals.add_cash_flow_build(ledger)
        add_discount_rates(ledger, snapshot)
        add_roll(ledger, snapshot)
        if "dcf.wacc" in ledger:
            # Someone who sets the cost of capital has set aside the cost of equity behind ours.
            is_set = "dcf.wacc" in ledger and ledger.facts["dcf.wacc"].assumption
            ledger.compute("dcf.roll_rate", total, add=["dcf.wacc" if is_set else "dcf.cost_of_equity"])
        add_recorded_drivers(ledger, snapshot)
        add_judged_drivers(ledger, "default", {})
        adjust_peers(ledger, snapshot)
        add_industry_multiple(ledger, snapshot)

    def not_rated_because(self, ledger: Ledger) -> str | None:
        return why_no_dcf(ledger)

    def add_default_case(self, ledger: Ledger) -> None:
        neutral = drivers(ledger, "default")
        ledger.compute("default.value_per_share", engines.value, "value_per_share", drivers=neutral)
        ledger.compute("default.implied_growth", engines.implied_growth, drivers=neutral, price="market.price")

    def add_comps(self, ledger: Ledger, tickers: Sequence[str]) -> None:
        add_comps(ledger, tickers)

    def add_base_case(self, ledger: Ledger, views: Mapping[str, View]) -> str | None:
        add_judged_drivers(ledger, "dcf", views)
        if IN_FORCE in ledger:
            from delphi.valuation.estimates.pinned import add_firm_drivers

            add_firm_drivers(ledger, drivers(ledger))
        base = drivers(ledger)
        _add_dcf(ledger, base)
        if self.intrinsic not in ledger:
            return f"The DCF has no result: {ledger.absent[self.intrinsic]}."
        if ledger[self.intrinsic] <= 0 or ledger["dcf.target_margin"] <= 0:
            return "The cash flows leave nothing for the shares, which are then an option that a DCF cannot price."
        segments.add_forecast(ledger, base)
        self.add_thresholds(ledger, "reverse", "market.price")
        ledger.compute("reverse.discount_rate", engines.implied_discount_rate, drivers=base, price="market.price")
        if "dcf.discount_path" not in ledger:
            rates = ["reverse.discount_rate", "dcf.terminal_wacc"]
            ledger.compute("reverse.terminal_rate", total, add=rates, subtract=["dcf.wacc"])
        return None

    def add_spreads(self, ledger: Ledger) -> None:
        add_spreads(ledger)

    def reruns(self, ledger: Ledger) -> Reruns:
        correlations = {name: f"correlation.{name}" for name in vars(engines.Correlations())}
        operations = {
            "margin_shocks": Axis("margin", "spread.margin", "dcf.target_margin"),
            "growth_shocks": Axis("growth", "spread.growth"),
        }
        return Reruns(
            drivers=drivers(ledger),
            shocks={Topic(name): name for name in vars(engines.Shocks())},
            swing=engines.swing,
            scenarios=(engines.scenarios, {"growth_spread": "spread.growth", "margin_spread": "spread.margin"}),
            simulate=(engines.simulate, {"correlations": correlations}),
            grids={"grid.rates": (rate_grid, rate_axes("dcf.wacc")), "grid.operations": (operating_grid, operations)},
        )

    def add_thresholds(self, ledger: Ledger, scope: str, value: str) -> None:
        ledger.compute(f"{scope}.margin", engines.implied_margin, drivers=drivers(ledger), price=value)
        ledger.compute(f"{scope}.growth", engines.implied_growth, drivers=drivers(ledger), price=value)


def why_no_dcf(ledger: Ledger) -> str | None:
    reported = ("ttm.revenue", "ttm.operating_income", "market.shares", "balance.net_debt")
    if reason := first_missing(ledger, [*reported, *drivers(ledger, "default").values()]):
        return reason
    if ledger.facts["default.target_margin"].assumption or unpinned(ledger, "dcf.margin_path") in ledger:
        return None
    if ledger["ttm.normalised_margin"] < DEEPEST_LOSS:
        return f"Its operating loss exceeds its revenue, so its value rests on sales that it does not have. {_OWN_VIEW}"
    if ledger["ttm.normalised_margin"] <= 0 and _has_collapsed(ledger):
        return (
            "It makes a loss on far less revenue than it had, so its value rests on a recovery that the filings "
            "cannot date. Set growth and a target margin to value it on your own view."
        )
    if ledger["default.target_margin"] <= 0:
        before = " before gains on disposals" if ledger["ttm.operating_income"] > 0 else ""
        return (
            f"It makes an operating loss{before}, and neither its record nor its growth beside its peers points to a "
            f"lasting profit. {_OWN_VIEW}"
        )
    return None


def _add_dcf(ledger: Ledger, base: dict[str, str]) -> None:
    losses = ("tax_losses",) if "dcf.tax_losses" in ledger else ()
    failure = ("going_concern_value", "failure_loss") if "dcf.failure_probability" in ledger else ()
    for name in (*_FORECAST, *losses):
        ledger.compute(f"forecast.{name}", engines.value, name, drivers=base)
    for name in (*_TOTALS, *failure):
        ledger.compute(f"dcf.{name}", engines.value, name, drivers=base)
    ledger.compute("dcf.forecast_present_value", total, add="forecast.present_value")
    add_roll_step(ledger, "dcf.equity_value", "dcf.roll_rate")

    ledger.assume("dcf.mature_multiple", 18.0, "A mature business; the exit multiple is this or the peers', if lower.")
    ledger.compute("dcf.exit_multiple", lowest, values=ledger.present(["dcf.mature_multiple", "comps.ev_ebit"]))
    for name, output in (("exit_value", "value_per_share"), ("exit_growth", "implied_growth")):
        ledger.compute(f"dcf.{name}", engines.exit_value, output, drivers=base, multiple="dcf.exit_multiple")


def _has_collapsed(ledger: Ledger) -> bool:
    """Analysts' estimates do date a recovery, and a cyclical's troughs are already in its margin."""
    best = max((ledger[fact_id] for fact_id in yearly(ledger, "revenue", RECENT_YEARS)), default=0.0)
    return ledger["ttm.revenue"] < COLLAPSED * best and not ledger.present(["consensus.elapsed", "record.cycle_margin"])
