"""The Director's plan, and the views and judgments of the Fundamentals and Valuation analysts."""

from delphi.agents.rules import multiples, triggers
from delphi.agents.rules.multiples import ENOUGH_PEERS
from delphi.agents.rules.reader import Reader, first, said, stance
from delphi.agents.rules.triggers import heavy_capex, margin_fell, margin_near_peak
from delphi.evidence.claim import Claim
from delphi.evidence.judgments import GrowthOutlook, MarginOutlook, Method, Moat, PeerFit, Plan, Role, Stance, View
from delphi.evidence.pins import unpinned
from delphi.valuation.dcf.rules import performance
from delphi.valuation.dcf.rules.performance import DISTORTION, balance_sheet, earnings_quality, loses_money, survival

# Past this, a multiple prices profit that has not arrived, and says nothing about another company's.
MEANINGFUL_MULTIPLE = 75
# Their revenue follows commodity prices, so neither a boom nor a slump says much about year five.
_PRICE_TAKERS = ("Energy", "Materials")
# Sums of the peers' matches, of which a perfect one is 1.
NO_MATCH, CLOSE_MATCH = 0.15, 2.5


def plan(r: Reader) -> Plan:
    peers = tuple(peer.ticker for peer in r.brief.peers if r[f"peer.{peer.ticker}.ev_ebit"] <= MEANINGFUL_MULTIPLE)
    if r.brief.not_rated_reason:
        return Plan(method=Method.NONE, peers=peers)
    questions = said(
        r.say("Growth", "How long can {ttm.revenue_growth} last?") if r["ttm.revenue_growth"] > 0.1 else None,
        r.say("Growth", "What would revive sales, after {ttm.revenue_growth}?")
        if r["ttm.revenue_growth"] < 0.02
        else None,
        r.say("Margin", "Is the {ttm.normalised_margin} a peak?") if margin_near_peak(r) else None,
        r.say("Margin", "The {change:ratio.operating_margin}; where does it settle?") if margin_fell(r) else None,
        r.say("Margin", "What turns a {ttm.normalised_margin} into a profit?") if loses_money(r) else None,
        r.say("Funding", "Is {dcf.runway} enough?"),
        r.say("Cycle", "Is the {record.cycle_margin} a fair guide to the next cycle?"),
        r.say("Investment", "What return will {ttm.capex} earn?") if heavy_capex(r) else None,
        r.say("Price", "What must be true to justify an {market.ev_ebit}?")
        or r.say("Price", "What must be true to justify an {market.ev_sales}?"),
    )
    method = Method.DCF_AND_PEERS if len(peers) >= ENOUGH_PEERS else Method.DCF
    return Plan(method=method, peers=peers, questions=questions)


def fundamentals(r: Reader) -> View:
    claims = said(
        performance.growth(r),
        performance.margins(r),
        performance.cash(r),
        survival(r) or performance.returns(r),
        balance_sheet(r),
        earnings_quality(r),
    )
    if "ttm.revenue_growth" not in r:
        return View(role=Role.FUNDAMENTALS, stance=Stance.ABSTAIN, claims=claims)
    growth, margin_move = r["ttm.revenue_growth"], r.change("ttm.normalised_margin")
    returns, conversion = r["ratio.return_on_capital"], r["ratio.cash_conversion"]
    return View(
        role=Role.FUNDAMENTALS,
        stance=stance(
            [growth >= 0.08, margin_move >= 0.005, returns >= 0.15, conversion >= 0.75],
            [growth < 0.02, margin_move <= -0.01, returns < 0.08, conversion < 0.4, triggers.levered(r)],
        ),
        claims=claims,
        growth=None if r.brief.not_rated_reason else growth_outlook(r),
        margin=None if r.brief.not_rated_reason else margin_outlook(r),
        moat=None if r.brief.not_rated_reason else moat(r),
    )


def growth_outlook(r: Reader) -> GrowthOutlook:
    if r.brief.sector in _PRICE_TAKERS or "record.cycle_revenue" in r:
        return GrowthOutlook.CYCLICAL
    year_one, year_two = (r[unpinned(r, f"dcf.growth_{year}")] for year in (1, 2))
    record = r["record.growth"]
    # With no estimates, year two is the trend already, and a drop to it says nothing of the years after.
    halves = "consensus.elapsed" in r and year_one > 0.1 and year_two < year_one / 2
    if halves or (year_two > 0.08 and year_two > 2 * record):
        return GrowthOutlook.FADING
    if record >= 0.1 and r["q.revenue_growth"] >= record and 0.85 * year_one <= year_two <= 0.2:
        return GrowthOutlook.DURABLE
    return GrowthOutlook.STEADY


def margin_outlook(r: Reader) -> MarginOutlook:
    if "record.cycle_margin" in r or "dcf.mature_margin" in r:
        return MarginOutlook.STABLE
    if triggers.margin_near_peak(r) or triggers.margin_depressed(r):
        return MarginOutlook.REVERTING
    move = r.change("ttm.normalised_margin")
    # One bad year, or a fall that comes with falling revenue, more often reverses than goes on.
    fell_twice = r["fy.normalised_margin"] < r["fy-1.normalised_margin"] < r["fy-2.normalised_margin"] - 0.005
    if move <= -0.01 and fell_twice and r["ttm.revenue_growth"] >= 0:
        return MarginOutlook.COMPRESSING
    rose_twice = r["fy.normalised_margin"] > r["fy-1.normalised_margin"] > r["fy-2.normalised_margin"]
    # A climb back toward an earlier peak is a cycle, not a trend.
    breaks_ground = r["ttm.normalised_margin"] >= r["record.best_margin"] - 0.005
    # Investment far ahead of depreciation is a charge that has yet to reach the margin.
    if rose_twice and breaks_ground and move > 0 and not r["dcf.investment_rate"] > 0.15:
        return MarginOutlook.EXPANDING
    return MarginOutlook.STABLE


def moat(r: Reader) -> Moat:
    needs_no_capital = r["balance.all_capital"] <= 0
    if (r["ratio.return_on_capital"] >= 0.2 or needs_no_capital) and r["record.worst_margin"] >= 0.1:
        return Moat.WIDE
    # Goodwill is what was paid for past growth, and says little about what the business earns on its own.
    earns_without_goodwill = r["default.new_return"] >= 2 * r["dcf.terminal_wacc"]
    earns_its_cost = r["ratio.return_on_capital"] > r["dcf.terminal_wacc"] or needs_no_capital
    return Moat.NARROW if earns_its_cost or earns_without_goodwill else Moat.NONE


def valuation(r: Reader) -> View:
    fit = peer_fit(r) if "comps.value_per_share" in r and not r.brief.not_rated_reason else None
    past = None if _profit_is_untypical(r) else multiples.against_its_past(r, "ev_ebit")
    return multiples.valuation_view(r, fit, _peers(r, fit), past, _yield(r))


def peer_fit(r: Reader) -> PeerFit:
    """By the peers' likeness to the company and to each other, and never by the company's own price.

    Each threshold lies where the weight is already near its least or its most, so crossing it moves the value little.
    """
    if r["comps.total_match"] < NO_MATCH:
        return PeerFit.POOR
    return PeerFit.CLOSE if r["comps.total_match"] >= CLOSE_MATCH and r["comps.dispersion"] <= 1.5 else PeerFit.LOOSE


def _profit_is_untypical(r: Reader) -> bool:
    """A multiple of a peak or a trough in profit prices the wrong profit."""
    lasting = r["default.target_margin"]
    return not lasting / 1.5 <= r["ttm.normalised_margin"] <= lasting * 1.5


def _peers(r: Reader, fit: PeerFit | None) -> Claim | None:
    if "comps.total_match" not in r:
        return r.say(
            "Too few peers, so only the industry to go by",
            "The shares trade on an {market.ev_ebit}, against the {industry.ev_ebit}.",
            "The largest companies dominate that average, so we give it no weight.",
        ) or r.say("Too few peers to go by", "The shares trade on an {market.ev_sales}.")
    is_no_guide = fit is PeerFit.POOR or "comps.adjusted_ev_sales" not in r
    if is_no_guide and r["comps.peak_distance"] > 0.5:
        return r.say(
            "Today's profit is no basis for a multiple",
            "The shares trade on an {market.ev_sales}, against a {comps.ev_sales}.",
            "But a {ttm.normalised_margin} is no guide to a {record.cycle_margin}, so we give the peers no weight.",
        )
    if is_no_guide:
        return r.say(
            "No good yardstick among peers",
            r.pick("The shares trade on an {market.ev_ebit}.", "The shares trade on an {market.ev_sales}."),
            "The available peers are too unlike this business to judge that by.",
        )
    return r.say(
        multiples.relative_title(r["market.ev_sales"] / r["comps.adjusted_ev_sales"]),
        "The shares trade on an {market.ev_sales}, against the {comps.adjusted_ev_sales}.",
        "That allows for the differences in growth, margin and capital.",
        "The company has {ttm.revenue_growth}, against {comps.revenue_growth}.",
        fit is PeerFit.CLOSE and "The group is a close match, so it is a fair yardstick.",
        fit is PeerFit.LOOSE and "The group is an imperfect match, so it is only a rough guide.",
    )


def _yield(r: Reader) -> Claim | None:
    cash, bonds = r["market.cash_yield"], r["macro.risk_free"]
    title = first(
        [
            (cash >= bonds, "Today's cash flow yields more than bonds"),
            (cash <= 0, "Today's cash flow gives the price no support"),
            (cash < 0.01, "Today's cash flow gives the price almost no support"),
        ],
        "The price needs cash flow to grow",
    )
    is_distorted = abs(r["market.normalised_pe"] - r["market.pe"]) > DISTORTION * r["market.pe"]
    earnings = r.pick(
        "The shares trade on a {market.forward_pe}.",
        is_distorted and "The shares trade on a {market.pe}, or a {market.normalised_pe}.",
        "The shares trade on a {market.pe}.",
    )
    is_disputed = abs(r["vendor.pe"] - r["market.pe"]) > DISTORTION * r["market.pe"]
    check = is_disputed and "Our {market.pe} differs from the {vendor.pe}, so check which earnings each uses."
    with_yield = r.say(title, "Buyers get a {market.cash_yield}, against a {macro.risk_free}.", earnings, check)
    return with_yield or r.write("What buyers pay for earnings", earnings, check)
