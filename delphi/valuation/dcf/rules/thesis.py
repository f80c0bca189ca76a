"""The summary, the variant view, and the thesis: what drives revenue, what becomes of it, and what that is worth."""

from delphi.agents.rules import call
from delphi.agents.rules.call import (
    OWN_INPUT,
    Lever,
    Pillar,
    Trait,
    against_the_price,
    against_the_street,
    ordered,
    share,
)
from delphi.agents.rules.reader import Reader, first
from delphi.agents.rules.triggers import heavy_capex, levered
from delphi.evidence.claim import Claim
from delphi.evidence.judgments import GrowthOutlook, MarginOutlook, Role, Topic
from delphi.valuation.dcf.rules.performance import cycle_position, is_mid_cycle, lasting_margin, loses_money, on_a_path
from delphi.valuation.guidance.weights import REVENUE_PATHS

_GROWTH = Lever("reverse.growth", "forecast.compound_growth", "{reverse.growth}, against {forecast.compound_growth}")
_MARGIN = Lever("reverse.margin", "dcf.target_margin", "a {reverse.margin}, against our {dcf.target_margin}")
_OWN_GROWTH = ("dcf.growth_1", "dcf.growth_2", "dcf.growth_5", "dcf.growth_path")
_OWN_MARGIN = ("dcf.target_margin", "dcf.margin_path")


def summary(r: Reader) -> Claim | None:
    return call.summary(r, [*_situations(r), *_qualities(r)], _levers(r), "dcf.value_per_share")


def variant_view(r: Reader) -> Claim | None:
    if "consensus.target" not in r:
        other = _levers(r)[1]
        in_the_summary = _levers(r)[0].implied not in r
        return against_the_price(r, "dcf.wacc", not in_the_summary and f"At our rate, the price assumes {other.words}.")
    on_consensus = "consensus.elapsed" in r and not r.assumed("dcf.growth_1", "dcf.growth_2", "dcf.growth_path")
    return against_the_street(
        r,
        r.pick(
            cycle_position(r) > 0 and on_a_path(r) and "Our margin starts back toward mid-cycle at once.",
            heavy_capex(r)
            and r["valuation.target"] < r["consensus.target"]
            and "Our cash flows bear {dcf.investment_rate}, which an earnings multiple does not see.",
            on_consensus and _is_guided(r) and "We take near-term revenue from consensus, and move it by guidance.",
            on_consensus and "We take near-term revenue from consensus, so any edge is in margins and the later years.",
        ),
    )


def points(r: Reader) -> tuple[Claim, ...]:
    path = lasting_margin(r)
    margin_leads = r.assumed(*_OWN_MARGIN) or heavy_capex(r) or (path is not None and not is_mid_cycle(r))
    pillars = [
        Pillar(Topic.GROWTH, _revenue(r), r.assumed(*_OWN_GROWTH), _GROWTH),
        Pillar(Topic.MARGIN, path or _profit(r), margin_leads, None if r.assumed("dcf.margin_path") else _MARGIN),
    ]
    return ordered(r, pillars, _worth(r))


def _levers(r: Reader) -> tuple[Lever, Lever]:
    """The one that matters more comes first. A margin that was set year by year has no single level to solve for."""
    on_margin = share(r, Topic.MARGIN) > share(r, Topic.GROWTH) and not r.assumed("dcf.margin_path")
    return (_MARGIN, _GROWTH) if on_margin else (_GROWTH, _MARGIN)


def _situations(r: Reader) -> list[Trait]:
    """What makes today's profit or cash flow a poor guide."""
    building, spending = (
        heavy_capex(r),
        "{company} puts much of its cash back into the business, with {ratio.capex_burden}.",
    )
    return [
        Trait(
            loses_money(r),
            "A path to profit",
            "{company} makes no underlying profit on {ttm.revenue}.",
            "The price doubts a path to profit that we think is open",
            "The price already assumes the turn to profit",
            "Priced for more profit than we can see a path to",
        ),
        Trait(
            cycle_position(r) > 0,
            "Strong cyclical profits",
            "{company} is a cyclical business, and is earning well above its mid-cycle margin.",
            "Cheap even on mid-cycle profits",
            "The price looks through a strong point in the cycle",
            "Priced as if the good years will last",
        ),
        Trait(
            cycle_position(r) < 0,
            "A cyclical recovery",
            "{company} is a cyclical business, and is earning well below its mid-cycle margin.",
            "Priced as if the downturn will last",
            "The price already looks through the downturn",
            "Priced for more than a return to mid-cycle",
        ),
        Trait(
            "record.cycle_margin" in r,
            "Mid-cycle profits",
            "{company} is a cyclical business, and is earning not far from its mid-cycle margin.",
            "Priced for less than it earns through a cycle",
            "A cyclical, fairly priced on mid-cycle profits",
            "Priced for more than it earns through a cycle",
        ),
        Trait(
            r["dcf.growth_1"] >= 0.3 and r["ttm.revenue_growth"] >= 0.2,
            "Exceptional growth",
            "{company} has delivered {ttm.revenue_growth}.",
            "Exceptional growth that the price still underrates",
            "Exceptional growth, and a price that expects it",
            "Even exceptional growth does not justify the price",
        ),
        Trait(
            building and r["ratio.cash_conversion"] < 0.3,
            "A costly build-out",
            spending,
            equal_weight="Capex takes most of the cash, and the price trusts it to pay off",
            underweight="Capex takes most of the cash, and the price assumes a rich return on it",
        ),
        Trait(
            building,
            "Heavy investment",
            spending,
            "The spending is in the price; the return on it is not",
            "A heavy bill for growth, and a fair price",
            "The price has already banked the return on heavy investment",
        ),
        Trait(
            on_a_path(r) and "dcf.mature_margin" in r,
            "A margin story",
            "{company} earns far less on its sales than we think it can.",
            "The price gives little credit for better margins",
            "Better margins are already in the price",
            "The price needs more than the margin gains that we allow",
        ),
        Trait(
            r["ttm.revenue_growth"] < -0.01 and not r["q.revenue_growth"] > 0,
            "A turnaround",
            "At {company}, {change:ttm.revenue} in a year.",
            "Sales are falling, but the price assumes worse",
            "Falling sales, and a price that allows for them",
            "Priced for a recovery that has not arrived",
        ),
    ]


def _qualities(r: Reader) -> list[Trait]:
    return [
        *call.rerated(r, "ev_ebit"),
        Trait(
            r["dcf.growth_1"] >= 0.1 and r["ttm.revenue_growth"] >= 0.1,
            "Strong growth",
            "{company} has delivered {ttm.revenue_growth}.",
            "Growth that the price does not fully credit",
            "Strong growth, fairly priced",
            "Strong growth, but the price asks for more",
        ),
        Trait(
            r["ratio.return_on_capital"] >= 0.2,
            "A fine business",
            "{company} needs very little capital to earn its profits."
            if r["ratio.return_on_capital"] >= 1
            else "{company} earns a {ratio.return_on_capital}.",
            "High returns at an undemanding price",
            "High returns at a fair price",
            "A fine business at a demanding price",
        ),
        Trait(
            levered(r),
            "A leveraged business",
            "{company} carries {ratio.leverage}.",
            "Cheap, for those who can bear the debt",
            "A fair price for a leveraged business",
            "Too high a price for a leveraged business",
        ),
        Trait(
            0 <= r["dcf.growth_1"] < 0.04,
            "Slow growth",
            "{company} is a mature business, with {ttm.revenue}.",
            "Slow growth, but the price expects less still",
            "Slow growth, priced as such",
            "A growth price for a slow-growing business",
        ),
        Trait(
            True,
            "The shares trade",
            "{company} has {ttm.revenue} and a {market.cap}.",
            "Priced for less than our forecast delivers",
            "The price is close to what the business supports",
            "The price asks for more than our forecast delivers",
        ),
    ]


def _revenue(r: Reader) -> Claim | None:
    now, usual = r["ttm.revenue_growth"], r["record.growth"]
    past = r.pick(
        _largest_line(r),
        (abs(now - usual) >= 0.03 or now * usual < 0) and "{ttm.revenue_growth} compares with {record.growth}.",
        "The record shows {record.growth}.",
        "In a year, {change:ttm.revenue}.",
    )
    if r.assumed("dcf.growth_path"):
        forecast = "Across ten years, revenue compounds at {forecast.compound_growth}."
        return r.write("We set growth year by year", past, forecast, OWN_INPUT)
    whose = OWN_INPUT if r.assumed("dcf.growth_5") else "The first years rest on the analyst's own input."
    return r.write(_pace(r), past, _bright_spot(r), _forecast(r), r.assumed(*_OWN_GROWTH) and whose)


def _pace(r: Reader) -> str:
    view = r.view(Role.FUNDAMENTALS)
    outlook = view.growth if view and not r.assumed(*_OWN_GROWTH) else None
    now, ahead, later = r["ttm.revenue_growth"], r["dcf.growth_1"], r["dcf.growth_5"]
    pace = (ahead + r["dcf.growth_2"] + later) / 3
    return first(
        [
            (outlook is GrowthOutlook.CYCLICAL, "Revenue is cyclical, so we do not extend today's trend"),
            (now < 0.02 and ahead > 0.05, "A rebound is forecast, but not yet reported"),
            (ahead < -0.01, "Revenue has further to fall" if now < 0 else "We assume that revenue falls"),
            (outlook is GrowthOutlook.FADING and ahead >= 0.2, "Growth is rapid, but we expect it to fade quickly"),
            (outlook is GrowthOutlook.FADING, "We do not expect this pace of growth to last"),
            (outlook is GrowthOutlook.DURABLE, "Growth looks durable"),
            (ahead >= 0.12 and later < ahead - 0.01, "Growth is strong, and should fade gradually"),
            (pace >= 0.12, "We expect years of strong growth"),
            (pace >= 0.06, "Growth should outpace the economy"),
            (pace >= 0.035, "Growth should roughly track the economy"),
            (now < 0, "We expect revenue to stabilise"),
        ],
        "There is little growth to pay for",
    )


def _forecast(r: Reader) -> str:
    """The shape of the first five years, in as few figures as describe it."""
    one, two, five = (r[f"dcf.growth_{year}"] for year in (1, 2, 5))
    shape = first(
        [
            (
                not min(one, five) - 0.02 <= two <= max(one, five) + 0.02,
                "then {dcf.growth_2}, settling at {dcf.growth_5}",
            ),
            (five < one - 0.01, "fading to {dcf.growth_5}"),
            (five > one + 0.01, "recovering to {dcf.growth_5}" if one < 0 else "building to {dcf.growth_5}"),
        ],
        "and much the same pace to year five",
    )
    on_consensus = "consensus.elapsed" in r and not r.assumed("dcf.growth_1")
    source = f"From consensus {'and guidance ' * _is_guided(r)}we take" if on_consensus else "We model"
    return f"{source} {{dcf.growth_1}}, {shape}."


def _is_guided(r: Reader) -> bool:
    return any(path in r for path in REVENUE_PATHS)


def _lines(r: Reader) -> list[str]:
    """The lines of business of any size, largest first."""
    parts = max((r.parts("product"), r.parts("segment")), key=len)
    return [part for part in parts if f"{part}.revenue_growth" in r and r[f"{part}.share"] >= 0.1]


def _largest_line(r: Reader) -> str:
    return "".join(f"Last fiscal year, {{change:{part}.revenue}}." for part in _lines(r)[:1])


def _bright_spot(r: Reader) -> str:
    paces = {part: r[f"{part}.revenue_growth"] for part in _lines(r)}
    for part in sorted(paces, key=paces.__getitem__)[-1:]:
        if paces[part] >= max(0.05, next(iter(paces.values())) + 0.03):
            return f"The bright spot was {{{part}.revenue_growth}}."
    return ""


def _profit(r: Reader) -> Claim | None:
    now = r["ttm.normalised_margin"]
    move, lead = r["dcf.target_margin"] - now, now - r["record.margin"]
    spending = heavy_capex(r) and "Investment has first call on that profit. In a year, {change:ttm.capex}."
    if r.assumed("dcf.margin_path"):
        return r.write(
            "We set the margin year by year",
            "Our path starts from a {ttm.normalised_margin}, and is the analyst's own input, not the model's.",
            spending,
        )
    if abs(move) < min(0.005, abs(now) / 20):
        far = max(0.005, abs(now) / 10)
        title = "Margins hold, but capex takes the cash" if heavy_capex(r) else "We expect margins to hold"
        path = "We carry the {ttm.normalised_margin} through the forecast."
        near = max(("dcf.margin_1", "dcf.margin_2"), key=lambda margin: abs(r[margin] - now))
        if abs(r[near] - now) >= min(0.01, abs(now) / 10):
            title = "Margins dip, then recover" if r[near] < now else "Margins rise, then settle back"
            path = f"We go from a {{ttm.normalised_margin}} to a {{{near}}}, and end at a {{dcf.target_margin}}."
        return r.say(
            title,
            path,
            r.pick(
                r.assumed("dcf.target_margin") and OWN_INPUT,
                lead >= far and "That treats the gain on its {record.margin} as permanent.",
                lead <= -far and "That gives no credit for a return to its {record.margin}.",
                abs(lead) < far and "That is about what it has earned in recent years.",
            ),
            spending,
        )
    title, why = _reason_for_the_move(r, move)
    return r.say(title, "We move from a {ttm.normalised_margin} to a {dcf.target_margin}.", why, spending)


def _reason_for_the_move(r: Reader, move: float) -> tuple[str, str]:
    view = r.view(Role.FUNDAMENTALS)
    outlook, plain = view.margin if view else None, f"We expect margins to {'widen' if move > 0 else 'narrow'}"
    reverts = "That is part of the way back to its {record.margin}."
    return first(
        [
            (r.assumed("dcf.target_margin"), (plain, OWN_INPUT)),
            (outlook is MarginOutlook.REVERTING and move < 0, ("We do not take peak margins for granted", reverts)),
            (outlook is MarginOutlook.REVERTING, ("We already allow for margins to recover", reverts)),
            (
                outlook is MarginOutlook.COMPRESSING,
                ("Margins have further to slip", "They have narrowed year after year, and we do not call the turn."),
            ),
            (outlook is MarginOutlook.EXPANDING, ("Margins have room to widen", "That extends a run of yearly gains.")),
        ],
        (plain, ""),
    )


def _worth(r: Reader) -> Claim | None:
    return r.say(
        call.worth_title(r, "dcf.value_per_share", "DCF"),
        "We reach a {dcf.value_per_share}."
        if r.assumed("dcf.discount_path")
        else "At a {dcf.wacc}, we reach a {dcf.value_per_share}.",
        r["dcf.failure_probability"] >= 0.01 and "That is after allowing for a {dcf.failure_probability}.",
        *call.cross_checks(r),
        levered(r) and "Debt magnifies any error in that value.",
    )
