"""Strength and the quality of earnings: Piotroski, Altman, Beneish, accruals, and normalised earnings.

`engines.altman` and `engines.beneish` give the formulas and the thresholds. A manufacturer, known by its industry's
name, takes Z, or Z′ with no market value, and any other company Z″. Financial firms, companies with a finance arm,
REITs and utilities get neither that score nor Beneish's.

Beneish's M is missing if one index is. Its depreciation leaves out amortisation where both years give it, its leverage
is (current liabilities + long-term debt) / assets, and its accruals are on closing assets. The note's own accruals are
on average assets. Piotroski's F uses total debt, and having none passes. A share count that did not rise stands for no
issue, since nearly every company issues some shares to staff.
"""

import re
from typing import NamedTuple

from delphi.analysis.accounts import continuing_income
from delphi.analysis.basis import pro_forma
from delphi.analysis.quotes import home_cap
from delphi.evidence.formulas import Engine
from delphi.evidence.ledger import Ledger
from delphi.evidence.snapshot import Company, Kind
from engines import altman, beneish, multiple, piotroski
from engines.arithmetic import ratio, total
from engines.cash_flow import tax_on_items
from engines.dupont_ratios import accruals

BENEISH_LIMIT = -1.78
# Words of the GICS sub-industries and SIC titles that make things, and of those that only sell or service them.
_MAKES = re.compile(
    r"aerospace|aircraft|apparel|apparatus|auto|beverage|biotech|brewers|chemical|components|conglomerate|computers"
    r"|construction materials|containers|distillers|electronics|equipment|footwear|furnishings|gases|hardware"
    r"|household|instruments|life sciences|machinery|manufactur|motor|packaged|paper|pharma|products|refining"
    r"|semiconductor|steel|aluminum|supplies|tires|tobacco",
    re.IGNORECASE,
)
_ONLY_SELLS = re.compile(r"retail|wholesale|distribut|^services|dealers|oil & gas equipment", re.IGNORECASE)
_INSURES = ("Managed Health Care",)


class _Variant(NamedTuple):
    engine: Engine
    name: str
    distress: float
    safe: float


_LISTED = _Variant(altman.altman_z, "Altman's original Z, for listed manufacturers", 1.81, 2.99)
_PRIVATE = _Variant(altman.altman_z_private, "Altman's Z′, for manufacturers with no market value", 1.23, 2.9)
_GENERAL = _Variant(altman.altman_z_general, "Altman's Z″, for companies not known to be manufacturers", 1.1, 2.6)


def add_piotroski(ledger: Ledger) -> None:
    def accounts(suffix: str, opening_assets: str) -> dict[str, str]:
        return {
            **{line: f"ttm.{line}{suffix}" for line in ("revenue", "gross_profit")},
            "net_income": continuing_income(ledger, suffix),
            **{line: f"balance.{line}{suffix}" for line in ("assets", "debt", "current_assets", "current_liabilities")},
            "opening_assets": opening_assets,
            "shares": f"market.diluted_average{suffix}",
        }

    ledger.compute(
        "score.piotroski",
        piotroski.piotroski_f,
        "score",
        year=accounts("", "balance.assets.prior"),
        prior=accounts(".prior", "opening.assets"),
        operating_cash_flow="ttm.operating_cash_flow",
    )


def add_warning_scores(ledger: Ledger, company: Company) -> None:
    """Of distress and of doubtful earnings, for the kinds of company on which they were fitted."""
    financial = company.finance_arm or company.sector == "Financials" or company.industry in _INSURES
    if company.kind is not Kind.OPERATING or financial:
        for fact_id in ("score.altman", "score.beneish"):
            ledger.miss(fact_id, "it does not apply to lenders, insurers, other financial firms, REITs or utilities")
    else:
        _altman(ledger, company.industry or "")
        _beneish(ledger)
    if not company.kind.is_financial:
        add_accruals(ledger)


def add_accruals(ledger: Ledger) -> None:
    _accruals(ledger, "ratio.accruals", "average.assets")


def add_profit_bridge(ledger: Ledger) -> None:
    """The items bear tax at the statutory rate, except impairments and acquired research, seldom deductible."""
    reported, normalised = "ttm.common_income", "ttm.normalised_earnings"
    deductible = ledger.present(["ttm.amortisation", "ttm.large_restructuring"])
    charges = [*deductible, *ledger.present(["ttm.impairment", "ttm.large_acquired_research", "ttm.unusual_tax"])]
    gains = ledger.present(["ttm.disposal_gain", "ttm.securities_gain"])
    tax = []
    if gains or deductible:
        items = {"deductible": deductible, "taxable": gains}
        ledger.compute("ttm.tax_on_items", tax_on_items, tax_rate="dcf.terminal_tax_rate", **items)
        tax = ["ttm.tax_on_items"]
    ledger.compute(normalised, total, add=[reported, *charges], subtract=[*gains, *tax])
    for name, earnings in (("eps", reported), ("normalised_eps", normalised)):
        ledger.compute(f"ttm.{name}", ratio, numerator=earnings, denominator="market.share_divisor")
    ledger.compute("market.normalised_pe", multiple, value=home_cap(ledger), metric=pro_forma(ledger, normalised))


def _altman(ledger: Ledger, industry: str) -> None:
    inputs = {line: f"balance.{line}" for line in ("working_capital", "retained_earnings", "assets", "liabilities")}
    if not _MAKES.search(industry) or _ONLY_SELLS.search(industry):
        variant, extra = _GENERAL, {"equity": "balance.equity"}
    elif home_cap(ledger) in ledger:
        variant, extra = _LISTED, {"revenue": "ttm.revenue", "market_cap": home_cap(ledger)}
    else:
        variant, extra = _PRIVATE, {"revenue": "ttm.revenue", "equity": "balance.equity"}
    ledger.compute("score.altman", variant.engine, operating_income="ttm.operating_income", **inputs, **extra)
    if "score.altman" in ledger:
        ledger.assume("score.altman_distress", variant.distress, f"{variant.name}, signals distress below this.")
        ledger.assume("score.altman_safe", variant.safe, f"{variant.name}, signals safety above this.")


def _beneish(ledger: Ledger) -> None:
    def index(name: str, part: str, whole: str, now: str = "", base: str = ".prior") -> None:
        ledger.compute(
            f"beneish.{name}",
            beneish.share_index,
            part=part + now,
            whole=whole + now,
            base_part=part + base,
            base_whole=whole + base,
        )

    def both_years(**ids: str) -> dict[str, str]:
        return ids | {f"prior_{name}": f"{fact_id}.prior" for name, fact_id in ids.items()}

    for suffix in ("", ".prior"):
        _owed(ledger, suffix)
    index("dsri", "balance.receivables", "ttm.revenue")
    index("gmi", "ttm.gross_profit", "ttm.revenue", now=".prior", base="")
    assets = both_years(**{line: f"balance.{line}" for line in ("current_assets", "fixed_assets", "assets")})
    ledger.compute("beneish.aqi", beneish.asset_quality_index, **assets)
    ledger.compute("beneish.sgi", ratio, numerator="ttm.revenue", denominator="ttm.revenue.prior")
    wear = both_years(depreciation=_depreciation_alone(ledger), fixed_assets="balance.fixed_assets")
    ledger.compute("beneish.depi", beneish.depreciation_index, **wear)
    index("sgai", "ttm.overheads", "ttm.revenue")
    index("lvgi", "beneish.owed", "balance.assets")
    _accruals(ledger, "beneish.tata", "balance.assets")
    indices = {name: f"beneish.{name}" for name in ("dsri", "gmi", "aqi", "sgi", "depi", "sgai", "lvgi", "tata")}
    if lacking := [fact_id for fact_id in indices.values() if fact_id not in ledger]:
        ledger.miss("score.beneish", f"it lacks the {ledger.label(lacking[0])}: {ledger.absent[lacking[0]]}")
        return
    ledger.compute("score.beneish", beneish.beneish_m, **indices)
    reason = "Above this, accounts resemble those of Beneish's (1999) manipulators. Fast growth alone can do that."
    ledger.assume("score.beneish_limit", BENEISH_LIMIT, reason)


def _owed(ledger: Ledger, suffix: str) -> None:
    debt = ledger.present([f"balance.debt{suffix}"])
    counted_twice = ledger.present([f"balance.current_debt{suffix}"]) if debt else []
    owed = [f"balance.current_liabilities{suffix}", *debt]
    ledger.compute(f"beneish.owed{suffix}", total, add=owed, subtract=counted_twice)


def _depreciation_alone(ledger: Ledger) -> str:
    """Without amortisation, where both years give it as a part of the line."""
    years = [(f"ttm.depreciation{suffix}", f"ttm.amortisation{suffix}", suffix) for suffix in ("", ".prior")]
    if not all(whole in ledger and part in ledger and ledger[part] < ledger[whole] for whole, part, _ in years):
        return "ttm.depreciation"
    for whole, part, suffix in years:
        ledger.compute(f"beneish.wear{suffix}", total, add=[whole], subtract=[part])
    return "beneish.wear"


def _accruals(ledger: Ledger, fact_id: str, assets: str) -> None:
    flows = {"net_income": continuing_income(ledger), "operating_cash_flow": "ttm.operating_cash_flow"}
    ledger.compute(fact_id, accruals, assets=assets, **flows)
