"""Each peer's EV/sales as it would be with the company's growth, margin and capital, and how well the peer matches.

Peers come from the sector if the industry gives fewer than four, and the company's own price plays no part. A US
company outside the index also draws on others outside it, by SIC code. The rules leave out a peer above 75 times EBIT.

The slopes are in `analysis/tables/multiples.toml`, fitted on trailing figures each March from 2016. A note uses the
last fit before its date. An older note takes the plain multiple of profit, and says so. A step whose figure is missing
is not taken, but a peer needs a margin. Return on capital is margin × turnover, so it enters through the last two:

- Trailing growth, unless it was bought, held to 0..40%, with a shift of 1.
- The normalised margin, before stock pay where both report it, held to 0..100%, with a shift of 0.05.
- Sales / assets less goodwill and intangibles, held to 0.2..3. At one margin, more assets have had a higher multiple.

Where analysts cover both companies, the multiple is on the next twelve months' sales, and growth is next fiscal year's.

A match is (1 − d²)², where d² = trade² + market² + cycle² + Σ (ln step / ln 3)². The distances and the constants of the
weight are round figures, and are not fitted. A peer that the user names has neither of the first two.

- trade: 0 in the industry, 0.5 in a related one and 0.85 in the sector. For a cyclical, 1 outside its industry.
- market: 0.8 between a US share and a foreign listing or a depositary receipt.
- cycle: for a cyclical, ln(margin / mid-cycle margin) / ln 1.5, so peers count for nothing at a peak or a trough.

The quartiles lie 0.67 match-weighted standard deviations from the mean of the logs. With fewer than three peers, the
industry's multiple is shown with no weight, and only in the 15 months after its date.
"""

from datetime import date
from typing import NamedTuple

from delphi.analysis.accounts import acquired
from delphi.analysis.basis import bought_growth, pro_forma
from delphi.analysis.yardsticks import table
from delphi.dates import QUARTER_DAYS
from delphi.evidence.ledger import Ledger
from delphi.evidence.snapshot import Company, Peer, Relation, Snapshot
from engines.arithmetic import growth, ratio, total
from engines.forecast import next_twelve_months_growth
from engines.peer_adjustment import adjusted_multiple, log_distance, multiple_adjustment, peer_match


class Trait(NamedTuple):
    """A multiple goes with a power of (figure + `shift`). Of `figures`, the first that both companies have is used."""

    figures: tuple[str, ...]
    floor: float
    ceiling: float
    shift: float
    why_shifted: str = ""


TRAITS = {
    "growth": Trait(("later_growth", "revenue_growth"), 0.0, 0.4, 1.0, "A rate of growth counts as one plus the rate."),
    "margin": Trait(
        ("margin_before_stock_pay", "normalised_margin"),
        0.0,
        1.0,
        0.05,
        "Sales that earn nothing yet still have a price.",
    ),
    "turnover": Trait(("tangible_turnover",), 0.2, 3.0, 0.0),
}
# A peer's match is nothing at a distance of 1. Distances add as the sides of a right angle do.
_DISTANCES = {
    "related": (0.5, "A related industry is a weaker guide than the company's own."),
    "sector": (0.85, "Sharing a sector says little about a multiple."),
    "cycle": (1.0, "Steadier trades earn higher multiples, so a cyclical is compared only with its own."),
    "market": (0.8, "US shares and others are priced in different markets."),
}
_REACH, _CYCLE_REACH = 3.0, 1.5

# The id of each of a company's figures, by its name in `TRAITS`.
Figures = dict[str, str]


def vintages() -> dict[str, dict[str, float]]:
    """The slopes that `scripts/fit_multiples.py` wrote, by the last day whose prices each fit saw."""
    fitted: dict[str, dict[str, float]] = table("multiples")["vintages"]
    return fitted


def adjust_peers(ledger: Ledger, snapshot: Snapshot) -> None:
    """The company's own price plays no part."""
    if not (peers := [peer for peer in snapshot.peers if f"peer.{peer.company.ticker}.ev_sales" in ledger]):
        return
    traits = _add_slopes(ledger, snapshot.as_of)
    ledger.assume("comps.reach", _REACH, "A multiple that must be moved by this factor is no guide to the company's.")
    if "record.cycle_margin" in ledger:
        ledger.assume("comps.cycle_reach", _CYCLE_REACH, "A multiple of a peak or a trough prices the wrong profit.")
        margins = {"figure": "ttm.normalised_margin", "usual": "record.cycle_margin"}
        ledger.compute("comps.peak_distance", log_distance, **margins, reach="comps.cycle_reach")
    own = add_figures(ledger, snapshot)
    for peer in peers:
        scope, theirs = f"peer.{peer.company.ticker}", add_figures(ledger, peer)
        if "growth" in traits and shared(own, theirs, "forward_sales"):
            forward = {"current": own["forward_sales"], "prior": theirs["forward_sales"]}
            ledger.compute(f"{scope}.forward_adjustment", growth, **forward)
        for name in traits:
            if figure := shared(own, theirs, *TRAITS[name].figures):
                rule = {part: f"comps.{name}_{part}" for part in ("slope", "shift")}
                rule |= {bound: f"comps.compared_{name}.{bound}" for bound in ("floor", "ceiling")}
                pair = {"own": own[figure], "peer": theirs[figure]}
                ledger.compute(f"{scope}.{name}_adjustment", multiple_adjustment, **pair, **rule)
        # Without the margins, one company's EV/sales says nothing about another's.
        moves = [f"{scope}.{name}_adjustment" for name in ("forward", *TRAITS)]
        moves = [move for move in moves if move in ledger or move.endswith("margin_adjustment")]
        ledger.compute(f"{scope}.adjusted_ev_sales", adjusted_multiple, multiple=f"{scope}.ev_sales", adjustments=moves)
        distances = [*_add_distances(ledger, snapshot.company, peer), *ledger.present(["comps.peak_distance"])]
        ledger.compute(f"{scope}.match", peer_match, adjustments=moves, reach="comps.reach", distances=distances)


def add_figures(ledger: Ledger, company: Snapshot | Peer) -> Figures:
    """What companies are compared on. Growth that was bought is left out."""
    flows, balance = (f"peer.{company.company.ticker}",) * 2 if isinstance(company, Peer) else ("ttm", "balance")
    revenue, earned = pro_forma(ledger, f"{flows}.revenue"), f"{flows}.income_before_stock_pay"
    ledger.compute(earned, total, add=[f"{flows}.normalised_income", f"{flows}.stock_pay"])
    ledger.compute(f"{flows}.margin_before_stock_pay", ratio, numerator=earned, denominator=f"{flows}.revenue")
    assets = f"{balance}.tangible_assets"
    ledger.compute(assets, total, add=[f"{balance}.assets"], subtract=acquired(ledger, balance))
    ledger.compute(f"{flows}.tangible_turnover", ratio, numerator=revenue, denominator=assets)
    ids = {name: f"{flows}.{name}" for trait in TRAITS.values() for name in trait.figures}
    if "ttm.revenue_growth" in bought_growth(company):
        del ids["revenue_growth"]
    ids |= _add_forward_figures(ledger, company, flows)
    return {name: fact_id for name, fact_id in ids.items() if fact_id in ledger}


def shared(own: Figures, theirs: Figures, *names: str) -> str | None:
    return next((name for name in names if name in own and name in theirs), None)


def _add_forward_figures(ledger: Ledger, company: Snapshot | Peer, flows: str) -> Figures:
    """By analysts' estimates: the next twelve months' sales for each unit of trailing sales, and growth after that."""
    if isinstance(company, Snapshot):
        current, following, elapsed, later = (
            f"consensus.{name}" for name in ("revenue_current", "revenue_next", "elapsed", "growth_next")
        )
    elif company.expected:
        current, following, elapsed, later = (
            f"{flows}.{name}" for name in ("current_revenue", "later_revenue", "elapsed_part", "later_growth")
        )
        quarters = min(round((company.ttm.end - company.expected.after).days / QUARTER_DAYS), 4)
        ledger.assume(elapsed, quarters / 4, "The quarters reported since its last fiscal year ended.")
        ledger.compute(later, growth, current=following, prior=current)
    else:
        return {}
    years = {"current_year": current, "next_year": following, "elapsed": elapsed}
    revenue, pace, sales = pro_forma(ledger, f"{flows}.revenue"), f"{flows}.forward_growth", f"{flows}.forward_sales"
    ledger.compute(pace, next_twelve_months_growth, revenue=revenue, **years)
    if pace not in ledger:
        return {}
    ledger.constant("one", 1.0)
    ledger.compute(sales, total, add=["constant.one", pace])
    return {"forward_sales": sales, "later_growth": later}


def _add_slopes(ledger: Ledger, as_of: date) -> dict[str, Trait]:
    """From the last fit before the note's date. Returns the traits that there is a slope for."""
    if day := max((day for day in vintages() if day < as_of.isoformat()), default=None):
        traits, slopes = TRAITS, vintages()[day]
        reason = f"Fitted on pairs of large US companies of like trade, at their prices up to {day}."
    else:
        reason = "No fit is older than this note, so the peers' multiple of profit is used with no adjustment."
        traits, slopes = {"margin": TRAITS["margin"]._replace(shift=0.0, why_shifted=reason)}, {"margin": 1.0}
    for name, trait in traits.items():
        ledger.assume(f"comps.{name}_slope", slopes[name], reason)
        ledger.assume(f"comps.{name}_shift", trait.shift, trait.why_shifted or "None is needed.")
        for bound, level in (("floor", trait.floor), ("ceiling", trait.ceiling)):
            ledger.assume(f"comps.compared_{name}.{bound}", level, "The slope was fitted within these limits.")
    return traits


def _add_distances(ledger: Ledger, company: Company, peer: Peer) -> list[str]:
    """A peer that the user chose is taken to be of the company's trade and market."""
    names = {Relation.RELATED: ["related"], Relation.SECTOR: ["sector"]}.get(peer.relation, [])
    if names and "record.cycle_margin" in ledger:
        names = ["cycle"]
    markets = _is_us_share(ledger, company, "market"), _is_us_share(ledger, peer.company, f"peer.{peer.company.ticker}")
    if markets[0] != markets[1] and peer.relation is not Relation.CHOSEN:
        names.append("market")
    for name in names:
        ledger.fall_back(f"comps.{name}_distance", *_DISTANCES[name])
    return [f"comps.{name}_distance" for name in names]


def _is_us_share(ledger: Ledger, company: Company, scope: str) -> bool:
    """One with its head office abroad counts too, if it files with the SEC and lists its own shares in dollars."""
    is_direct = set(ledger.currencies(scope)) == {"USD"} and f"{scope}.shares_per_receipt" not in ledger
    return company.domicile in (None, "US") or (is_direct and company.cik is not None)
