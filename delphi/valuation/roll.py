"""From the balance sheet's date to the note's: the shares earn their cost, and lose the dividends paid since.

Every rerun is rolled too, and a shock to the discount rate moves this rate with it. A `wacc` that the user sets stands
in for the cost of equity. With no ex-dates on file, the trailing year's dividends are taken to run on evenly.
"""

from delphi.evidence.ledger import Ledger
from delphi.evidence.snapshot import Snapshot
from engines.arithmetic import product, ratio, total

YEARS, DIVIDENDS = "dcf.years_since", "dcf.dividends_since"
_YEAR_DAYS = 365.25


def add_roll(ledger: Ledger, snapshot: Snapshot) -> None:
    if (balance := snapshot.statements.balance) is None:
        return
    days = (snapshot.as_of - balance.end).days
    ledger.assume(YEARS, days / _YEAR_DAYS, f"The {days} days from the balance sheet of {balance.end} to the note.")
    if "market.dividends_since" in ledger:
        ledger.compute(DIVIDENDS, total, add=["market.dividends_since"])
    else:  # With no ex-dates on file, last year's dividends are taken to run on evenly.
        ledger.compute("dcf.dividends_accrued", product, factors=["ttm.dividends", YEARS])
        ledger.compute(DIVIDENDS, ratio, numerator="dcf.dividends_accrued", denominator="market.share_divisor")
        ledger.fall_back(DIVIDENDS, 0.0, "No dividend is on file, in the price record or in the accounts.")


def add_roll_step(ledger: Ledger, equity: str, rate: str) -> None:
    """The lines of the bridge between the equity's value and today's value of a share."""
    if ledger.get(YEARS, 0.0) or ledger.get(DIVIDENDS, 0.0):
        ledger.compute("dcf.opening_value", ratio, numerator=equity, denominator="market.share_divisor")
        ledger.compute("dcf.return_since", product, factors=["dcf.opening_value", rate, YEARS])
