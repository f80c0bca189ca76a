"""What stands between the value of the operations and that of the shares, for the company and its peers alike.

A claim or an asset that a filer does not report is left out of its sum, and the lineage shows what went in.

- Investments and associates are at carrying value. Associates stay inside investments where one line holds both.
- A business held for sale is its assets less its liabilities, if the trailing year has discontinued income.
- The pension deficit is of defined-benefit and retiree plans, after the terminal tax rate. A surplus is no asset.
- Preferred stock is at carrying value or, where that is only par (1% or less of what it raised), at its proceeds.
- What is owed on a convertible is a claim, and `engines.bridge.conversion_shares` keeps it from counting twice.
- A special dividend that went ex after the balance sheet is a claim, unless the share is a receipt or is quoted in
  another currency. None counts in the dividend yield or the target. A dividend is special if it is over 1% of the price
  and over 2.5 times the past year's median payment, and nothing like it was paid a year before or since. With no
  payment in the past year, it must be over 4% of the price.
"""

from delphi.analysis.accounts import restated
from delphi.analysis.basis import matched_shares
from delphi.evidence.ledger import Ledger
from engines import net_debt, nopat
from engines.arithmetic import product, total

# Interest below this share of revenue is only the fees on an undrawn credit line.
_FEES = 0.0025
# The most interest that finance leases can account for.
_LEASE_RATE = 0.12


def senior_claims(ledger: Ledger, scope: str, suffix: str = "") -> list[str]:
    lines = ("debt", "finance_leases", "preferred", "minorities", "claims")
    leases = restated(ledger, scope, "lease_debt", suffix=suffix)
    return [*ledger.admit(f"{scope}.{line}{suffix}" for line in lines), *leases]


def spare_assets(ledger: Ledger, scope: str, suffix: str = "") -> list[str]:
    investments = ledger.admit(f"{scope}.{term}_term_investments{suffix}" for term in ("short", "long"))
    return [f"{scope}.cash{suffix}", *investments]


def outside_assets(ledger: Ledger, scope: str, suffix: str = "") -> list[str]:
    """They earn no operating income, and are no cash."""
    return ledger.admit(f"{scope}.{name}{suffix}" for name in ("associates", "discontinued_assets"))


def add_discontinued_assets(ledger: Ledger, scope: str, flows: str, suffix: str = "") -> None:
    """A business held for sale counts at its book value once its profit has left operating income, and never twice."""
    held = f"{scope}.held_for_sale{suffix}"
    if ledger.get(held, 0) and ledger.get(f"{flows}.discontinued_income{suffix}", 0):
        ledger.compute(f"{scope}.discontinued_assets{suffix}", total, add=[held])


def add_net_debt(ledger: Ledger, scope: str, flows: str) -> None:
    """Missing where interest is paid but no debt can be found, since the sum would then flatter the shares."""
    add_discontinued_assets(ledger, scope, flows)
    if not ledger.admit([f"{scope}.debt"]) and _pays_real_interest(ledger, scope, flows):
        ledger.miss(f"{scope}.net_debt", "the company pays interest, but its debt is not on file")
        return
    if not senior_claims(ledger, scope):
        ledger.assume(f"{scope}.claims", 0.0, "The company reports no borrowings and no material interest.")
    ledger.compute(
        f"{scope}.net_debt", net_debt, claims=senior_claims(ledger, scope), assets=spare_assets(ledger, scope)
    )
    if f"{scope}.pension_deficit" in ledger:
        deficit = {"operating_income": f"{scope}.pension_deficit", "tax_rate": "dcf.terminal_tax_rate"}
        ledger.compute(f"{scope}.pension_claim", nopat, **deficit)
    others = ledger.admit(f"{scope}.{name}" for name in ("pension_claim", "contingent_consideration", "paid_since"))
    if (assets := outside_assets(ledger, scope)) or others:
        ledger.compute(f"{scope}.net_claims", total, add=[f"{scope}.net_debt", *others], subtract=assets)


def net_claims(ledger: Ledger, scope: str = "balance") -> str:
    """The id of all that is owed ahead of the shares, less all that is owned outside the operations."""
    return f"{scope}.net_claims" if f"{scope}.net_claims" in ledger else f"{scope}.net_debt"


def add_dividend_paid_since(ledger: Ledger) -> None:
    """A special dividend that went ex after the balance sheet is out of the price, and still in the cash."""
    if "market.special_since" in ledger:
        ledger.compute("balance.paid_since", product, factors=["market.special_since", matched_shares(ledger)])


def _pays_real_interest(ledger: Ledger, scope: str, flows: str) -> bool:
    unexplained = ledger.get(f"{flows}.interest_expense", 0) - _LEASE_RATE * ledger.get(f"{scope}.finance_leases", 0)
    return f"{flows}.revenue" in ledger and unexplained > _FEES * ledger[f"{flows}.revenue"]
