"""Book value + the present value of what it earns above its cost: for lenders, insurers and finance arms.

Their debt is raw material, and their interest an operating cost. Valuing the equity directly counts each once.

- The normal return is the median of five years' return on average equity, or ten for an insurer or a finance arm. With
  under three years it is the trailing return, held to 7%..15%. A utility's returns are held to 8%..13%.
- The starting return is the trailing one, within half of the normal. The peers' P/E is applied to it, on average book.
- Past growth is the median of five years' growth in book value, held to 2%..10%. Terminal growth is the risk-free rate,
  at most 4%.
- The return's spread is its deviation over ten years, held to 10%..30% of it (a utility's, 5%..15%). Growth's is its
  deviation / √5, held to 1..4 points. That of the excess kept is 30%, never past the whole, and none for a utility.
- A utility keeps its whole excess while 9.5% is within 3 points of its cost of equity, and otherwise 3 points / that
  gap. The 9.5% is about what US regulators allow (Regulatory Research Associates: 9.59% for gas utilities in 2018, and
  9.5% to 9.7% in February 2024), and serves for every date and country. Merchant plants earn only that return.

A company is not rated on negative book equity. Unless `return_on_equity` is set, nor is it rated if its normal return
is a loss, or if minorities exceed its own equity, as at the large alternative asset managers.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import ClassVar

import engines
from delphi.analysis.fundamentals import ALL_YEARS, RECENT_YEARS
from delphi.analysis.judgments import RETURNS
from delphi.analysis.limits import limit
from delphi.analysis.reported import earlier, yearly
from delphi.evidence.judgments import Method as Method
from delphi.evidence.judgments import Topic, View
from delphi.evidence.ledger import Ledger
from delphi.evidence.snapshot import Company, Kind, Snapshot
from delphi.valuation.equity import EquityMethod, add_judged_level, add_record, hold_near
from delphi.valuation.estimates.released import return_change
from delphi.valuation.estimates.shape import add_near_return, has_consensus_earnings
from delphi.valuation.outlooks import GROWTH_STEPS, MOAT_PART, level_drivers
from delphi.valuation.reruns import SHORT_RECORD, add_correlation, add_rate_spread
from engines import forecast, reverse_dcf, uncertainty
from engines.arithmetic import deviation, mean, product, ratio, total
from engines.dupont_ratios import return_on_average
from engines.forecast import lasting_part

OUTLOOKS = level_drivers(RETURNS)
_WITHIN_REACH = (0.08, 0.13, "Regulators allow about 9% to 11%; a parent's goodwill or debt moves that a few points.")
_ALLOWED = (
    "About what US regulators allow, and used for every date and country. Regulatory Research Associates (S&P Global) "
    "gives 9.59% as the average for gas utilities in 2018, and 9.5% to 9.7% for energy cases decided in February 2024."
)


class ResidualIncome(EquityMethod):
    name, family = "residual income", "residual_income"
    profitability = Topic.RETURN_ON_EQUITY
    topics: ClassVar[tuple[Topic, ...]] = (
        Topic.GROWTH,
        Topic.RETURN_ON_EQUITY,
        Topic.EXCESS_RETURN,
        Topic.TERMINAL_GROWTH,
        Topic.DISCOUNT_RATE,
    )
    judged = (GROWTH_STEPS, *OUTLOOKS, MOAT_PART)
    growth_step, least_kept = 0.01, 0.0
    multiple, metric = "pe", "equity.normal_earnings"
    needs = ("ttm.net_income", "balance.equity", "balance.equity.prior")
    peer_averages = ("pb", "common_return")
    outputs: ClassVar[Mapping[str, str]] = {
        "forecast.book": "base",
        "forecast.return_on_equity": "returns",
        **{f"forecast.{name}": name for name in ("earnings", "distributions", "residual_income")},
        **{f"equity.residual_{name}": f"residual_{name}" for name in ("present_value", "terminal_value", "value")},
        "equity.terminal_return": "terminal_return",
    }
    # The years whose median is the normal return, and the limits on the return's spread as a part of it.
    window: ClassVar[int] = RECENT_YEARS
    spread_limits: ClassVar[tuple[float, float]] = (0.1, 0.3)

    def suits(self, company: Company) -> bool:
        return company.kind in (Kind.BANK, Kind.INSURER)

    def drivers(self, case: str = "equity") -> dict[str, str]:
        return {
            "base": "equity.book",
            "growth": f"{case}.book_growth",
            "terminal_growth": "dcf.terminal_growth",
            "current_return": "equity.current_return",
            "target_return": f"{case}.target_return",
            "excess_kept": f"{case}.excess_kept",
            "funded": "equity.funded",
            "cost_of_equity": "dcf.cost_of_equity",
            "shares": "market.share_divisor",
            "years_since": "dcf.years_since",
            "dividends_since": "dcf.dividends_since",
        }

    def basis(self, ledger: Ledger) -> str:
        """The measure of equity that is valued, as the word that starts its ids."""
        return "common"

    def add_recorded_drivers(self, ledger: Ledger, snapshot: Snapshot) -> None:
        for scope in (f"peer.{peer.company.ticker}" for peer in snapshot.peers):
            income, equity = f"{scope}.common_income", f"{scope}.common_equity"
            ledger.compute(f"{scope}.common_return", ratio, numerator=income, denominator=equity)
        basis = self.basis(ledger)
        book, trailing = f"balance.{basis}_equity", f"ratio.{basis}_return"
        ledger.compute("equity.book", total, add=[book])
        ledger.compute("equity.book_per_share", ratio, numerator="equity.book", denominator="market.share_divisor")
        ledger.assume("equity.funded", 1.0, "Book value grows only by what the shareholders leave in or put in.")
        ledger.compute("dcf.terminal_growth", total, add=["dcf.terminal_growth.ceiling"])

        returns = yearly(ledger, f"{basis}_return", self.window)
        add_record(ledger, "return", returns)
        self.add_normal_return(ledger, "record.return" if "record.return" in ledger else trailing)
        ledger.compute("record.return_step.unbounded", forecast.typical_move, values=returns)
        limit(ledger, "record.return_step", 0.005, 0.015, "One odd year should not set the long-run return.", 0.01)
        recent = "equity.recent_return" if has_consensus_earnings(ledger, snapshot) else "equity.current_return"
        ledger.compute(f"{recent}.unbounded", total, add=[trailing, *return_change(ledger, book)])
        hold_near(ledger, recent, "equity.normal_return", reach=0.5)
        if recent != "equity.current_return":
            add_near_return(ledger, snapshot, recent)
        ledger.compute("equity.average_book", mean, values=[book, *ledger.present([f"{book}.prior"])])
        ledger.compute("equity.normal_earnings", product, factors=[_recent_return(ledger), "equity.average_book"])

        books = yearly(ledger, f"{basis}_equity", RECENT_YEARS + 1)
        ledger.compute("record.book_growth", forecast.median_growth, series=books)
        ledger.compute("equity.past_growth.unbounded", total, add=["record.book_growth"])
        reason = "Buybacks can shrink a book, and mergers swell it, at a pace that the business itself does not keep."
        limit(ledger, "equity.past_growth", 0.02, 0.1, reason, default=0.04)

    def add_normal_return(self, ledger: Ledger, earned: str) -> None:
        """`earned` is the record's median or, with no record, the trailing return."""
        if earned not in ledger or ledger[earned] <= 0:
            # Someone who sets the long-run return on a record of losses has said what is normal.
            ledger.compute("equity.normal_return", total, add=ledger.admit(["default.target_return"]) or [earned])
        elif earned == "record.return":
            ledger.compute("equity.normal_return", total, add=[earned])
        else:
            ledger.compute("equity.normal_return.unbounded", total, add=[earned])
            limit(ledger, "equity.normal_return", 0.07, 0.15, "With no record, an extreme year is not taken as normal.")

    def add_judged_drivers(self, ledger: Ledger, case: str, views: Mapping[str, View]) -> None:
        for driver in OUTLOOKS:
            driver.add(ledger, case, views)
        if f"{case}.target_return" not in ledger:
            self.add_target_return(ledger, case, f"{case}.target_return")
        self.add_excess_kept(ledger, case, views)
        self.add_judged_growth(ledger, case, views)

    def add_target_return(self, ledger: Ledger, case: str, fact_id: str) -> None:
        add_judged_level(ledger, fact_id, case, _recent_return(ledger), "equity.normal_return", "record.return_step")

    def add_excess_kept(self, ledger: Ledger, case: str, views: Mapping[str, View]) -> None:
        MOAT_PART.add(ledger, case, views)
        ledger.compute(f"{case}.moat_kept", product, factors=[f"{case}.moat_part", "base_rate.return_kept"])
        ledger.fall_back("equity.shortfall_kept", 0.75, "Capital is slow to leave a business that earns too little.")
        ledger.compute(
            f"{case}.excess_kept",
            forecast.part_kept,
            target_return=f"{case}.target_return",
            cost_of_equity="dcf.cost_of_equity",
            of_excess=f"{case}.moat_kept",
            of_shortfall="equity.shortfall_kept",
        )

    def not_rated_because(self, ledger: Ledger) -> str | None:
        if "equity.book" in ledger and ledger["equity.book"] <= 0:
            return "Its book equity is negative, so there is no return on equity to value it by."
        if "equity.normal_return" in ledger and ledger["equity.normal_return"] <= 0:
            return (
                "It has lost money in a typical recent year, so it has no return on equity to extend. "
                "Set return_on_equity to value it on your own view."
            )
        if reason := super().not_rated_because(ledger):
            return reason
        if _is_mostly_outsiders(ledger) and not ledger.facts["default.target_return"].assumption:
            return (
                "Partners and funds that it consolidates own most of its equity, so its book does not measure what "
                "its shares earn. Set return_on_equity to value it on your own view."
            )
        return None

    def add_base_case(self, ledger: Ledger, views: Mapping[str, View]) -> str | None:
        unsound = super().add_base_case(ledger, views)
        ledger.compute("equity.justified_pb", engines.multiple, value="equity.value", metric="equity.book")
        return unsound

    def add_spreads(self, ledger: Ledger) -> None:
        add_rate_spread(ledger)
        basis = self.basis(ledger)
        books = yearly(ledger, f"{basis}_equity", ALL_YEARS)
        ledger.compute("spread.growth.unbounded", uncertainty.growth_error, series=books)
        limit(ledger, "spread.growth", 0.01, 0.04, SHORT_RECORD, default=0.025)
        returns = yearly(ledger, f"{basis}_return", ALL_YEARS)
        add_correlation(ledger, "growth_return", books, margins=returns)
        ledger.compute("spread.return_record", deviation, values=returns)
        part = "spread.return_part"
        ledger.compute(f"{part}.unbounded", ratio, numerator="spread.return_record", denominator="equity.target_return")
        limit(ledger, part, *self.spread_limits, SHORT_RECORD, default=sum(self.spread_limits) / 2)
        ledger.compute("spread.return_on_equity", product, factors=[part, "equity.target_return"])
        if Topic.EXCESS_RETURN in self.topics:
            ledger.assume("spread.excess_return", 0.3, "About one grade of moat; no record can size it.")

    def add_thresholds(self, ledger: Ledger, scope: str, value: str) -> None:
        ledger.compute(
            f"{scope}.return_on_equity", reverse_dcf.implied_return, drivers=self.base_drivers(ledger), price=value
        )


class Insurer(ResidualIncome):
    """Bonds are marked to market and most reserves are not, so the book is taken before such unrealised amounts."""

    # Underwriting runs in cycles, and five years can all lie in a hard market.
    window = ALL_YEARS

    def suits(self, company: Company) -> bool:
        return company.kind is Kind.INSURER and not _is_health_plan(company)

    def basis(self, ledger: Ledger) -> str:
        core, common = (len(yearly(ledger, f"{basis}_return", self.window)) for basis in ("core", "common"))
        return "core" if "ratio.core_return" in ledger and core == common else "common"

    def add_recorded_drivers(self, ledger: Ledger, snapshot: Snapshot) -> None:
        years = [earlier("fy", back) for back in range(ALL_YEARS + 1)]
        for scope, suffix in (("balance", ""), ("balance", ".prior"), *((year, "") for year in years)):
            if f"{scope}.accumulated_oci{suffix}" in ledger:
                common, aoci = [f"{scope}.common_equity{suffix}"], [f"{scope}.accumulated_oci{suffix}"]
                ledger.compute(f"{scope}.core_equity{suffix}", total, add=common, subtract=aoci)
        periods = [("ratio", "ttm", "balance.core_equity", "balance.core_equity.prior")]
        periods += [(now, now, f"{now}.core_equity", f"{then}.core_equity") for now, then in pairwise(years)]
        for scope, flows, closing, opening in periods:
            if opening in ledger:
                figures = {"income": f"{flows}.common_income", "opening": opening, "closing": closing}
                ledger.compute(f"{scope}.core_return", return_on_average, **figures)
        super().add_recorded_drivers(ledger, snapshot)


class FinanceArm(ResidualIncome):
    """A manufacturer that lends to its customers. Its equity is valued directly, so the arm's debt counts once.

    Vehicles and machinery are cyclical, so the normal return is taken over a whole cycle.
    """

    measured_as = "residual income with a finance arm"
    window = ALL_YEARS

    def suits(self, company: Company) -> bool:
        return company.finance_arm and not _is_health_plan(company)


class RegulatedReturn(ResidualIncome):
    """A utility: the return that regulators allow, earned on an equity base that grows with the rate base.

    Filings do not tag the allowed return, so the earned one stands in for it.
    """

    name = "regulated return"
    topics = (Topic.GROWTH, Topic.RETURN_ON_EQUITY, Topic.TERMINAL_GROWTH, Topic.DISCOUNT_RATE)
    spread_limits = (0.05, 0.15)
    least_kept = 1.0

    def suits(self, company: Company) -> bool:
        return company.kind is Kind.UTILITY

    def add_normal_return(self, ledger: Ledger, earned: str) -> None:
        ledger.compute("equity.normal_return.unbounded", total, add=[earned])
        limit(ledger, "equity.normal_return", *_WITHIN_REACH)
        ledger.assume("equity.allowed_return", 0.095, _ALLOWED)
        ledger.compute("equity.allowed_gap", total, add=["equity.allowed_return"], subtract=["dcf.cost_of_equity"])
        ledger.assume("equity.lasting_gap", 0.03, "Allowed returns lag bond yields; rate cases take a wider gap back.")

    def add_target_return(self, ledger: Ledger, case: str, fact_id: str) -> None:
        super().add_target_return(ledger, case, f"{fact_id}.unbounded")
        limit(ledger, fact_id, *_WITHIN_REACH)

    def add_excess_kept(self, ledger: Ledger, case: str, views: Mapping[str, View]) -> None:
        """Regulators set the return, so no competitor wears it away."""
        ledger.compute(f"{case}.excess_kept", lasting_part, gap="equity.allowed_gap", most="equity.lasting_gap")


def _recent_return(ledger: Ledger) -> str:
    """Analysts move the first years' return, and not the lasting one or the earnings that peers' multiple takes."""
    is_set = "equity.current_return" in ledger and ledger.facts["equity.current_return"].is_override
    return "equity.recent_return" if "equity.recent_return" in ledger and not is_set else "equity.current_return"


def _is_health_plan(company: Company) -> bool:
    """It reprices every year and holds short bonds, so an insurer's cycle and core equity do not apply."""
    return company.kind is Kind.INSURER and company.industry == "Managed Health Care"


def _is_mostly_outsiders(ledger: Ledger) -> bool:
    return "balance.minorities" in ledger and ledger["balance.minorities"] > ledger["balance.equity"]
