"""A REIT: its funds from operations after upkeep (AFFO), discounted, beside its peers' FFO multiple.

New buildings are taken to cost what they are worth, so the value is that of today's portfolio.

- The base is trailing revenue, grown a year at the base rate held to −5%..8%. With no quarters on file it takes the
  last year's growth, or 2% where that was bought. A development pipeline counts at cost.
- The normal margin is the median of five years' FFO margin, less `upkeep`, whose 15% is a round figure. The starting
  margin is the trailing one, within a quarter of the normal, and the peers' P/FFO is applied to it. No excess fades.
- Past growth is three years' growth in revenue less that in assets, held to 2%..6%, or 2% where assets grew over 10% a
  year. Terminal growth is the risk-free rate, at most 2%.
- The margin's spread is its deviation over five years, held to 5%..25% of it. Growth's is its deviation / √5, held to
  1..2.5 points.

A REIT is not rated if its trailing FFO is missing or, unless `affo_margin` is set, negative.
"""

from collections.abc import Mapping
from typing import ClassVar

from delphi.analysis.basis import bought_growth, pro_forma
from delphi.analysis.fundamentals import ALL_YEARS, RECENT_YEARS
from delphi.analysis.limits import limit
from delphi.analysis.quotes import home_cap
from delphi.analysis.reported import earlier, yearly
from delphi.evidence.judgments import Method as Method
from delphi.evidence.judgments import Topic, View
from delphi.evidence.ledger import Ledger
from delphi.evidence.snapshot import Company, Kind, Snapshot
from delphi.valuation.equity import EquityMethod, add_judged_level, add_record, hold_near
from delphi.valuation.outlooks import GROWTH_STEPS, level_drivers
from delphi.valuation.reruns import SHORT_RECORD, add_correlation, add_rate_spread
from engines import forecast, reverse_dcf, uncertainty
from engines.arithmetic import compound_growth, deviation, product, ratio, total

# Past this yearly growth in assets, the rents of buildings bought in mid-year swamp those of the rest.
_MOSTLY_BOUGHT = 0.1
_UPKEEP = (
    "Filings do not tag recurring capex and leasing costs. This round figure is our own, from no published series: "
    "it is too high for net leases, and too low for offices and hotels. Set upkeep from the trust's supplement."
)


class DiscountedAffo(EquityMethod):
    name, family, measured_as = "discounted AFFO", "affo", "AFFO"
    profitability = Topic.MARGIN
    topics = (Topic.GROWTH, Topic.MARGIN, Topic.TERMINAL_GROWTH, Topic.DISCOUNT_RATE)
    judged = (GROWTH_STEPS, *level_drivers())
    growth_step = 0.005
    multiple, metric = "p_ffo", "equity.normal_ffo"
    needs = ("ttm.revenue", "ttm.net_income", "ttm.depreciation")
    peer_averages = ("ffo_margin", "revenue_growth")
    outputs: ClassVar[Mapping[str, str]] = {
        "forecast.revenue": "base",
        "forecast.affo_margin": "returns",
        "forecast.affo": "earnings",
    }

    def suits(self, company: Company) -> bool:
        return company.kind is Kind.REIT

    def drivers(self, case: str = "equity") -> dict[str, str]:
        return {
            "base": "equity.revenue",
            "growth": f"{case}.rent_growth",
            "terminal_growth": "dcf.terminal_growth",
            "current_return": "equity.current_margin",
            "target_return": _target(case),
            "excess_kept": "equity.margin_kept",
            "funded": "equity.funded",
            "cost_of_equity": "dcf.cost_of_equity",
            "shares": "market.share_divisor",
            "years_since": "dcf.years_since",
            "dividends_since": "dcf.dividends_since",
        }

    def add_recorded_drivers(self, ledger: Ledger, snapshot: Snapshot) -> None:
        peers = [f"peer.{peer.company.ticker}" for peer in snapshot.peers]
        for scope in ("ttm", *(earlier("fy", back) for back in range(ALL_YEARS)), *peers):
            if f"{scope}.ffo" in ledger:
                ledger.compute(f"{scope}.ffo_margin", ratio, numerator=f"{scope}.ffo", denominator=f"{scope}.revenue")
        ledger.assume("equity.upkeep", 0.15, _UPKEEP)
        ledger.compute("ttm.affo", forecast.after_upkeep, ffo="ttm.ffo", upkeep="equity.upkeep")
        ledger.compute(
            "market.affo_yield", ratio, numerator=pro_forma(ledger, "ttm.affo"), denominator=home_cap(ledger)
        )
        margins = yearly(ledger, "ffo_margin", RECENT_YEARS)
        add_record(ledger, "ffo_margin", margins)
        _add_margins(ledger)
        _add_leverage(ledger)
        ledger.compute("record.ffo_step.unbounded", forecast.typical_move, values=margins)
        limit(ledger, "record.ffo_step", 0.005, 0.02, "One odd year should not set the long-run margin.", 0.01)

        ledger.assume("equity.funded", 0.0, "Rents on today's buildings rise without new equity.")
        ledger.assume("equity.margin_kept", 1.0, "The margin of year five is held from then on.")
        ledger.compute("dcf.terminal_growth", total, add=["dcf.terminal_growth.floor"])
        bought = "Faster growth is bought with new shares or debt, and a fall is mostly buildings sold."
        if "base_rate.growth_q1" in ledger:  # the last quarter shows what the buildings now owned bring in
            ledger.compute("equity.first_growth.unbounded", total, add=["base_rate.growth_1"])
        elif "ttm.revenue_growth" in bought_growth(snapshot):
            ledger.miss("equity.first_growth.unbounded", "its last year's growth was bought")
        else:
            ledger.compute("equity.first_growth.unbounded", total, add=["ttm.revenue_growth"])
        limit(ledger, "equity.first_growth", -0.05, 0.08, bought, default=0.02)
        revenue = pro_forma(ledger, "ttm.revenue")
        ledger.compute("equity.revenue", forecast.grown, value=revenue, growth="equity.first_growth")
        _add_own_growth(ledger)

    def add_judged_drivers(self, ledger: Ledger, case: str, views: Mapping[str, View]) -> None:
        for driver in level_drivers():
            driver.add(ledger, case, views)
        add_judged_level(
            ledger, _target(case), case, "equity.current_margin", "equity.normal_margin", "record.ffo_step"
        )
        self.add_judged_growth(ledger, case, views)

    def not_rated_because(self, ledger: Ledger) -> str | None:
        target = ledger.facts.get(_target("default"))
        if "ttm.ffo" in ledger and ledger["ttm.ffo"] <= 0 and not (target and target.assumption):
            return "Its funds from operations are negative. Set affo_margin to value it on your own view."
        return super().not_rated_because(ledger)

    def add_spreads(self, ledger: Ledger) -> None:
        add_rate_spread(ledger)
        revenues = yearly(ledger, "revenue", ALL_YEARS)
        ledger.compute("spread.growth.unbounded", uncertainty.growth_error, series=revenues)
        limit(ledger, "spread.growth", 0.01, 0.025, "Much of the swing in revenue is buying and selling.", 0.02)
        ledger.compute("spread.margin_record", deviation, values=yearly(ledger, "ffo_margin", RECENT_YEARS))
        part = "spread.margin_part"
        ledger.compute(f"{part}.unbounded", ratio, numerator="spread.margin_record", denominator="record.ffo_margin")
        limit(ledger, part, 0.05, 0.25, SHORT_RECORD, default=0.15)
        ledger.compute("spread.margin", product, factors=[part, "equity.target_margin"])
        add_correlation(ledger, "growth_return", revenues, margins=yearly(ledger, "ffo_margin", ALL_YEARS))

    def add_thresholds(self, ledger: Ledger, scope: str, value: str) -> None:
        ledger.compute(
            f"{scope}.affo_margin", reverse_dcf.implied_return, drivers=self.base_drivers(ledger), price=value
        )
        ledger.compute(
            f"{scope}.rent_growth", reverse_dcf.implied_base_growth, drivers=self.base_drivers(ledger), price=value
        )


def _add_own_growth(ledger: Ledger) -> None:
    """Three years' growth in revenue less that in assets, so that buildings bought or sold do not count."""
    assets = [f"{earlier('fy', back)}.assets" for back in (3, 2, 1, 0)]
    ledger.compute("record.asset_growth", compound_growth, series=assets)
    if ledger.get("record.asset_growth", 0.0) > _MOSTLY_BOUGHT:
        ledger.miss("equity.past_growth.unbounded", "its growth was mostly bought, so rents are taken to follow prices")
    else:
        ledger.compute("equity.past_growth.unbounded", total, add=["record.growth"], subtract=["record.asset_growth"])
    reason = "Rents keep up with prices over time, and seldom outrun them by much."
    limit(ledger, "equity.past_growth", 0.02, 0.06, reason, default=0.02)


def _add_margins(ledger: Ledger) -> None:
    """With no record of positive FFO, the trailing year is all that there is to go by."""
    starting = "equity.starting_margin"
    if "record.ffo_margin" in ledger and ledger["record.ffo_margin"] > 0:
        usual = "record.ffo_margin"
        ledger.compute(f"{starting}.unbounded", total, add=["ttm.ffo_margin"])
        hold_near(ledger, starting, usual, reach=0.25)
    else:
        usual = "ttm.ffo_margin"
        ledger.compute(starting, total, add=[usual])
    ledger.compute("equity.normal_ffo", product, factors=[starting, pro_forma(ledger, "ttm.revenue")])
    for name, ffo in (("current", starting), ("normal", usual)):
        ledger.compute(f"equity.{name}_margin", forecast.after_upkeep, ffo=ffo, upkeep="equity.upkeep")


def _add_leverage(ledger: Ledger) -> None:
    """Built up from FFO, because many trusts report operating income after interest."""
    others = ledger.present(["ttm.preferred_dividends", "ttm.income_tax"])
    ledger.compute("ttm.ebitdare", total, add=["ttm.ffo", "ttm.interest_expense", *others])
    earned = pro_forma(ledger, "ttm.ebitdare")
    ledger.compute("ratio.property_leverage", ratio, numerator="balance.net_debt", denominator=earned)


def _target(case: str) -> str:
    return "default.affo_margin" if case == "default" else "equity.target_margin"
