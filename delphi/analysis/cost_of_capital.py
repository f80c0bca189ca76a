"""The cost of capital, today and in the long run: beta two ways, the premiums, and the cost of debt from its rating.

The tables are Aswath Damodaran's, of January 2026 unless stated. A default says so when its table is later than the
note: the industry betas before 2022, and the rating, country and margin tables before 2026.

- The equity premium is his implied US premium at the last year-end.
- The country premium follows the head office's sovereign rating, less the default spread where the risk-free rate is
  that government's own yield. The US and an unrated country have none.
- The regression beta is of three years' weekly returns, shrunk a third of the way to 1. The industry's is its unlevered
  beta, averaged over the Januaries known, × (1 + (1 − tax) × debt / market value).
- Beta is their mean, or the one on file, or 1. It is held to 0.6..2, or 0.9..2 outside the US. A bank, an insurer or a
  company with a finance arm takes the regression beta, held to 1..1.5.
- Three years' mean profit / interest gives a credit rating no worse than B−, on the small-company scale under $2bn of
  revenue. Its spread is scaled by the day's investment-grade or high-yield spread against the table's day. With no
  interest on file, the investment-grade spread serves.
- WACC is no less than the cost of equity at a beta of a half. The terminal WACC has a beta of 1, and 15% debt at a
  one-point spread.
- WACC takes today's cost of debt and the statutory tax rate, since old coupons are not the cost of new debt.

The price enters only through the weights and the relevering. So the value of a heavy borrower whose cost of equity is
held for ever, as a REIT's or a utility's is, falls with a collapse in its price.
"""

import statistics

import engines
from delphi.analysis.limits import limit
from delphi.analysis.quotes import home_cap
from delphi.analysis.yardsticks import CreditGrade, country_of, credit, grades, industry_of, published, table
from delphi.evidence.ledger import Ledger
from delphi.evidence.snapshot import Company, Kind, Snapshot
from engines.arithmetic import highest, lowest, mean, ratio, total
from engines.capm_wacc import relevered_beta, spread_today, wacc_at_debt_share

# Their risk-free rates are the US and German yields. Any other currency's is its own government's.
_DEFAULT_FREE = ("USD", "EUR")
# A wider spread mostly pays for default, and is not a return that lenders expect.
WORST_RATING = "B-"
LAST_INVESTMENT_GRADE = "BBB"
# The table's small company is worth under $5bn. Revenue stands in, so that the share price stays out of the rating.
SMALL_REVENUE = 2e9
# ICE BofA's option-adjusted spreads on 5 January 2026, the date of the table of ratings, from FRED.
_INDEX_THEN = {"macro.credit_spread": 0.0079, "macro.high_yield_spread": 0.0281}


def add_cost_of_equity(ledger: Ledger, snapshot: Snapshot) -> None:
    """For any kind of company: its own, and the one that it would have at a beta of one."""
    _market_premium(ledger, snapshot)
    _country_premium(ledger, snapshot)
    _debt(ledger)
    add_beta(ledger, snapshot)
    ledger.compute("dcf.cost_of_equity", engines.capm, beta="market.beta", **_market(ledger))
    ledger.compute("dcf.terminal_cost_of_equity", total, add=list(_market(ledger).values()))


def add_discount_rates(ledger: Ledger, snapshot: Snapshot) -> None:
    add_cost_of_equity(ledger, snapshot)
    add_cost_of_debt(ledger, snapshot)
    ledger.compute(
        "dcf.wacc.unbounded",
        engines.wacc,
        equity=home_cap(ledger),
        debt="dcf.debt",
        cost_of_equity="dcf.cost_of_equity",
        cost_of_debt="dcf.cost_of_debt",
        tax_rate="dcf.terminal_tax_rate",
    )
    ledger.assume("dcf.least_beta", 0.5, "Heavy debt at an investment-grade rate can make a business look too safe.")
    ledger.compute("dcf.wacc.floor", engines.capm, beta="dcf.least_beta", **_market(ledger))
    ledger.compute("dcf.wacc", highest, values=["dcf.wacc.unbounded", "dcf.wacc.floor"])
    # Someone who sets the cost of capital means it for all years, unless they set the terminal one too.
    if "dcf.wacc" in ledger and ledger.facts["dcf.wacc"].assumption:
        ledger.compute("dcf.terminal_wacc", total, add=["dcf.wacc"])
    else:
        _mature_wacc(ledger)


def add_terminal_growth_limits(ledger: Ledger) -> None:
    ledger.assume("dcf.growth_cap", 0.04, "About the economy's long-run nominal growth.")
    ledger.assume("dcf.inflation", 0.02, "The usual target of central banks.")
    ledger.compute("dcf.terminal_growth.ceiling", lowest, values=["macro.risk_free", "dcf.growth_cap"])
    ledger.compute("dcf.terminal_growth.floor", lowest, values=["macro.risk_free", "dcf.inflation"])


def add_beta(ledger: Ledger, snapshot: Snapshot) -> None:
    """The mean of the two, whose errors are unrelated: one is a noisy sample, the other a rough likeness."""
    weekly = {"prices": "market.weekly_closes", "index": "market.weekly_index"}
    ledger.compute("market.raw_beta", engines.regression_beta, "value", **weekly)
    ledger.compute("market.beta_error", engines.regression_beta, "standard_error", **weekly)
    ledger.compute("market.regression_beta", engines.shrunk_beta, beta="market.raw_beta")
    _bottom_up(ledger, snapshot)
    if both := ledger.present(["market.regression_beta", "market.bottom_up_beta"]):
        ledger.compute("market.beta.unbounded", mean, values=both)
    else:
        ledger.miss("market.beta.unbounded", "neither its returns against an index nor its industry's beta is on file")
    if _borrows_by_trade(snapshot.company):
        reason = "This rate is held for ever, and a levered balance sheet's risk of ruin is not in weekly returns."
        limit(ledger, "market.beta", 1.0, 1.5, reason, default=1.0)
    elif snapshot.is_american:
        limit(ledger, "market.beta", 0.6, 2.0, "A beta outside this range is mostly noise.", default=1.0)
    else:
        limit(ledger, "market.beta", 0.9, 2.0, "Against the US market, a foreign share's beta is too low.", default=1.0)


def add_cost_of_debt(ledger: Ledger, snapshot: Snapshot) -> None:
    # Lenders look through one good or bad year.
    years = ledger.present(f"{scope}.normalised_income" for scope in ("ttm", "fy-1", "fy-2"))
    ledger.compute("dcf.covering_income", mean, values=years)
    interest = "ttm.interest_expense"
    if "ttm.lease_interest" in ledger:
        ledger.compute("dcf.interest", total, add=ledger.present([interest, "ttm.lease_interest"]))
        interest = "dcf.interest"
    ledger.compute("dcf.interest_cover", ratio, numerator="dcf.covering_income", denominator=interest)
    if "dcf.interest_cover" in ledger:
        _spread_from_cover(ledger, snapshot)
    else:
        ledger.fall_back(
            "macro.credit_spread", 0.01, "No credit spread is on file; this is a usual investment-grade one."
        )
        ledger.compute("dcf.default_spread", total, add=["macro.credit_spread"])
    ledger.compute("dcf.cost_of_debt", total, add=["macro.risk_free", "dcf.default_spread"])


def _mature_wacc(ledger: Ledger) -> None:
    """The market's own: a beta of one is the beta of a company that borrows as much as the market does."""
    ledger.assume("dcf.mature_debt_share", 0.15, "About the part of US non-financial companies' capital that is debt.")
    ledger.assume("dcf.mature_spread", 0.01, "A usual investment-grade spread.")
    ledger.compute("dcf.mature_cost_of_debt", total, add=["macro.risk_free", "dcf.mature_spread"])
    ledger.compute(
        "dcf.terminal_wacc",
        wacc_at_debt_share,
        debt_share="dcf.mature_debt_share",
        cost_of_equity="dcf.terminal_cost_of_equity",
        cost_of_debt="dcf.mature_cost_of_debt",
        tax_rate="dcf.terminal_tax_rate",
    )


def _market(ledger: Ledger) -> dict[str, str]:
    country = {"country_premium": "market.country_premium"} if "market.country_premium" in ledger else {}
    return {"risk_free": "macro.risk_free", "premium": "market.premium", **country}


def _market_premium(ledger: Ledger, snapshot: Snapshot) -> None:
    if not (ended := [year for year in table("premiums") if int(year) < snapshot.as_of.year]):
        return ledger.miss("market.premium", "the table of implied premiums does not reach back so far")
    premium, treasury = table("premiums")[ended[-1]]
    when = f"at the end of {ended[-1]}"
    ledger.assume("market.premium", premium, f"Aswath Damodaran's implied US premium {when}.")
    if ledger.currencies("market")[0] == "USD":
        ledger.fall_back("macro.risk_free", treasury, f"No current yield is on file, so this is the yield {when}.")
    return None


def _country_premium(ledger: Ledger, snapshot: Snapshot) -> None:
    country, fact_id = country_of(snapshot.company), "market.country_premium"
    if snapshot.is_american:
        ledger.miss(fact_id, "the US premium already allows for what US companies earn abroad")
    elif country is None or country.premium is None or country.spread is None:
        ledger.miss(fact_id, "its country is unknown or has no sovereign rating, so nothing is added for it")
    else:
        in_the_yield = 0.0 if snapshot.statements.currency in _DEFAULT_FREE else country.spread
        less = ", less the default spread that is already in the government's yield" if in_the_yield else ""
        source = credit(published("countries"), snapshot.as_of)
        reason = f"For a head office in {country.name}, from its sovereign rating{less} ({source})."
        ledger.assume(fact_id, round(country.premium - in_the_yield, 4), reason)


def _debt(ledger: Ledger) -> None:
    if owed := ledger.present(["balance.debt", "balance.finance_leases", "balance.lease_debt"]):
        ledger.compute("dcf.debt", total, add=owed)
    elif "balance.net_debt" in ledger:
        ledger.assume("dcf.debt", 0.0, "The company reports no borrowings and no material interest.")
    else:
        ledger.miss("dcf.debt", "its debt is not on file")


def _borrows_by_trade(company: Company) -> bool:
    return company.kind in (Kind.BANK, Kind.INSURER) or company.finance_arm


def _bottom_up(ledger: Ledger, snapshot: Snapshot) -> None:
    company, as_of = snapshot.company, snapshot.as_of
    if _borrows_by_trade(company):
        return ledger.miss("market.bottom_up_beta", "borrowing is part of its trade, so its beta cannot be relevered")
    if (industry := industry_of(company)) is None:
        return ledger.miss("market.bottom_up_beta", "its industry is unknown, or is not in the table of betas")
    known = sorted(day for day in industry.betas if day <= as_of) or [min(industry.betas)]
    span = f", averaged over the Januaries since {known[0].year}" if len(known) > 1 else ""
    ledger.assume(
        "market.industry_beta",
        round(statistics.fmean(industry.betas[day] for day in known), 3),
        f"That of the US industry nearest to {industry.name}{span} ({credit(known[-1], as_of)}).",
    )
    return ledger.compute(
        "market.bottom_up_beta",
        relevered_beta,
        unlevered="market.industry_beta",
        debt="dcf.debt",
        equity=home_cap(ledger),
        tax_rate="dcf.terminal_tax_rate",
    )


def _spread_from_cover(ledger: Ledger, snapshot: Snapshot) -> None:
    small = snapshot.statements.currency == "USD" and "ttm.revenue" in ledger and ledger["ttm.revenue"] < SMALL_REVENUE
    earned, worst = _grade(ledger["dcf.interest_cover"], small), grades()[WORST_RATING]
    grade = min(earned, worst, key=lambda grade: grade.spread)
    rated = f"earns a {'small' if small else 'large'} company a rating of {grade.rating}"
    if grade is not earned:
        rated = f"is too thin for {grade.rating}, but a wider spread than that rating's only pays for default"
    source = credit(published("ratings"), snapshot.as_of)
    ledger.assume("dcf.rating_spread", grade.spread, f"Its interest cover {rated} ({source}).")
    index = (
        "macro.credit_spread" if grade.spread <= grades()[LAST_INVESTMENT_GRADE].spread else "macro.high_yield_spread"
    )
    if index not in ledger:
        return ledger.compute("dcf.default_spread", total, add=["dcf.rating_spread"])
    reason = f"The {ledger.label(index)} when the table of ratings was made (ICE BofA, January 2026)."
    ledger.assume("dcf.index_spread", _INDEX_THEN[index], reason)
    return ledger.compute(
        "dcf.default_spread",
        spread_today,
        table_spread="dcf.rating_spread",
        index_then="dcf.index_spread",
        index_now=index,
    )


def _grade(cover: float, small: bool) -> CreditGrade:
    return next(grade for grade in grades().values() if cover > (grade.small_cover if small else grade.large_cover))
