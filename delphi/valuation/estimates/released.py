"""The quarter that an earnings release has given: it stands first in the estimates, and the later ones follow from it.

A function that takes the id of twelve quarters returns that of the same quarters after the release, or the same id if
there is no release.

The quarter has no range, `growth_q1` and `margin_q1` do not replace it, and the journal does not grade it. Guidance for
the next quarter applies to `estimate.q2.*`. Net income beyond what the operating line explains is taken to be no cash.
A release with no operating income leaves that line an estimate. How much of a surprise lasts is a judgment.
"""

from delphi.evidence.ledger import Ledger
from delphi.valuation.estimates.reported import unreported_charges
from engines.arithmetic import ratio, total
from engines.quarters import after_first_margin, after_first_revenue, before_charges

REVENUE, REVENUE_PATH, MARGIN_PATH = "release.revenue", "release.revenue_path", "release.margin_path"


def settled(ledger: Ledger) -> int:
    """How many of the estimated quarters are already known."""
    return int(REVENUE in ledger)


def is_known_to_analysts(ledger: Ledger) -> bool:
    days = [ledger.facts[fact_id].source for fact_id in ledger.present([REVENUE, "consensus.revenue_current"])]
    known = [source.known_on for source in days if source]
    return len(known) == 2 and known[0] <= known[1]


def analysts_are_current(ledger: Ledger) -> bool:
    """Those who wrote before a release have seen neither it nor its guidance."""
    return not settled(ledger) or is_known_to_analysts(ledger)


def released_revenue(ledger: Ledger, shape: str) -> str:
    if settled(ledger) and REVENUE_PATH not in ledger:
        carry = _carry(ledger, "revenue", 1.0, "A new level of revenue lasts, as far as a year's usual range goes.")
        ledger.compute(REVENUE_PATH, after_first_revenue, revenue=shape, first=REVENUE, **carry)
    return REVENUE_PATH if REVENUE_PATH in ledger else shape


def released_margins(ledger: Ledger, margins: str) -> str:
    if adjusted_income(ledger) and MARGIN_PATH not in ledger:
        first = "release.normalised_margin"
        ledger.compute(first, ratio, numerator="release.normalised_income", denominator=REVENUE)
        carry = _carry(ledger, "margin", 0.5, "Half of a quarter's news lasts, as far as a year's usual range goes.")
        ledger.compute(MARGIN_PATH, after_first_margin, margins=margins, first=first, **carry)
    return MARGIN_PATH if MARGIN_PATH in ledger else margins


def adjusted_income(ledger: Ledger) -> str | None:
    """Before the charges that every quarter bears. A release does not show which of the others are one-off."""
    if "release.operating_income" not in ledger:
        return None
    if (adjusted := "release.normalised_income") not in ledger:
        ledger.compute(adjusted, before_charges, income="release.operating_income", charges=unreported_charges(ledger))
    return adjusted


def common_income(ledger: Ledger) -> str:
    preferred = ledger.present(["ttm.preferred_dividends"])
    if preferred:
        ledger.compute("release.preferred", ratio, numerator=preferred[0], denominator=ledger.constant("four", 4.0))
    ledger.compute(
        "release.common_income", total, add=["release.net_income"], subtract=["release.preferred"] * len(preferred)
    )
    return "release.common_income"


def earnings(ledger: Ledger) -> dict[str, str]:
    """The arguments that put the release's net income and EPS first in the statements."""
    given = {"first_income": "release.net_income", "first_eps": "release.eps"}
    return {name: fact_id for name, fact_id in given.items() if fact_id in ledger}


def return_change(ledger: Ledger, book: str) -> list[str]:
    """What the trailing return on equity gains as the new quarter replaces that of a year before, if there is one."""
    if not settled(ledger):
        return []
    ledger.compute("release.income_change", total, add=["release.net_income"], subtract=["q-3.net_income"])
    ledger.compute("release.return_change", ratio, numerator="release.income_change", denominator=book)
    return ledger.present(["release.return_change"])


def _carry(ledger: Ledger, line: str, part: float, reason: str) -> dict[str, str]:
    if is_known_to_analysts(ledger) or f"range.{line}_low" not in ledger:
        return {}
    ledger.assume(carry := f"release.{line}_carry", part, reason)
    return {"carry": carry, "lows": f"range.{line}_low", "highs": f"range.{line}_high"}
