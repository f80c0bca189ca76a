"""The Director's synthesis: the call in a line, the thesis, the variant view, the risks and the conditions.

The thesis of an Overweight or an Underweight opens on each driver that the price gets wrong in that direction. The
valuation follows, and last comes any point that tells against the call.
"""

from delphi.agents.rules.playbook import playbook_for
from delphi.agents.rules.reader import Reader, said
from delphi.agents.rules.triggers import RiskPattern
from delphi.evidence.claim import Claim
from delphi.evidence.debate import Rating
from delphi.evidence.judgments import Condition, Risk, Severity, Synthesis, Topic, watched_in

_OWN_CALL = "The analyst's own call"
_SPREAD_OF = {"affo_margin": "margin", "rent_growth": "growth"}


def synthesise(r: Reader) -> Synthesis:
    if "valuation.band" not in r:
        summary = r.say(
            _OWN_CALL if r.brief.model_rating else "The figures, without a rating",
            r.pick("On {ttm.revenue}, {company} reported {ttm.net_income}.", "{company} reported {ttm.revenue}."),
            "The shares carry a {market.cap}.",
        )
        return Synthesis(summary=summary, risks=_risks(r))
    playbook = playbook_for(r)
    summary = _beside_own_call(r) if r.brief.model_rating else playbook.summary(r)
    if r.brief.rating is Rating.NOT_RATED:
        return Synthesis(summary=summary, variant_view=playbook.variant_view(r), risks=_risks(r))
    return Synthesis(
        summary=summary,
        thesis=playbook.thesis(r),
        variant_view=playbook.variant_view(r),
        risks=_risks(r),
        conditions=_conditions(r),
    )


def _beside_own_call(r: Reader) -> Claim | None:
    """The conclusion is the analyst's to draw."""
    return r.write(_OWN_CALL, "The model puts {valuation.value_per_share} against a {market.price}.")


def _risks(r: Reader) -> tuple[Risk, ...]:
    """Risks to the business in every note, and risks to a cautious call in a cautious one."""
    cautious = r.brief.rating in (Rating.UNDERWEIGHT, Rating.EQUAL_WEIGHT)
    playbook = playbook_for(r)
    measured = [
        Risk(topic=trigger.topic, severity=trigger.severity(r), upside=trigger in playbook.upside, claim=claim)
        for trigger in (*playbook.downside, *(playbook.upside if cautious else ()))
        if (claim := _entry(r, trigger))
    ]
    disclosed = [
        Risk(
            topic=Topic.FILING_RISK,
            severity=Severity.MATERIAL if rank < 2 else Severity.MINOR,
            claim=r.say(risk.title, risk.reference),
        )
        for rank, risk in enumerate(r.disclosed_risks())
    ]
    risks = [*measured, *said(_concentration(r)), *disclosed]
    if all(risk.upside for risk in risks):
        risks += said(_largest_exposure(r))
    return tuple(sorted(risks, key=lambda risk: risk.severity is Severity.MINOR))


def _entry(r: Reader, trigger: RiskPattern) -> Claim | None:
    """An argument that the debate has made is not made again."""
    if (claim := trigger.claim(r)) is None:
        return None
    is_argued = any(objection.argument and objection.argument.title == claim.title for objection in r.brief.objections)
    return r.say(claim.title, trigger.sentences[0]) if is_argued else claim


def _concentration(r: Reader) -> Risk | None:
    parts = r.parts("product")
    if len(parts) < 3 or not r[f"{parts[0]}.share"] >= 0.5:
        return None
    claim = r.say(
        "A single business dominates revenue",
        f"With {{{parts[0]}.share}}, a setback there would be hard to offset elsewhere.",
    )
    severity = Severity.MATERIAL if r[f"{parts[0]}.share"] >= 0.75 else Severity.MINOR
    return Risk(topic=Topic.CONCENTRATION, severity=severity, claim=claim)


def _largest_exposure(r: Reader) -> Risk | None:
    """Where no pattern fires and no risk factor is on file: the driver of the business that would cost most."""
    drivers = (Topic.GROWTH, Topic.MARGIN, Topic.RETURN_ON_EQUITY)
    values = {topic: r[f"stress.{topic}.low"] for topic in drivers if f"stress.{topic}.low" in r}
    if not values:
        claim = r.say("Its equity is a small part of its assets", "It holds {balance.assets} on {balance.equity}.")
        return Risk(topic=Topic.LEVERAGE, severity=Severity.MINOR, claim=claim) if claim and _is_geared(r) else None
    topic = min(values, key=values.__getitem__)
    claim = r.say(
        playbook_for(r).stress_titles[topic][0],
        f"Of its own drivers this would cost most: an adverse {{spread.{topic}}} gives a {{stress.{topic}.low}}.",
    )
    return Risk(topic=topic, severity=Severity.MATERIAL, claim=claim)


def _is_geared(r: Reader) -> bool:
    return r["balance.assets"] > 2 * r["balance.equity"] > 0


def _conditions(r: Reader) -> tuple[Condition, ...]:
    return tuple(
        Condition(fact=fact, threshold=f"{change}.{kind}")
        for change in ("upgrade", "downgrade")
        for kind, fact in watched_in(r.brief.evidence.facts).items()
        if f"{change}.{kind}" in r and _is_within_reach(r, f"{change}.{kind}", fact, kind)
    )


def _is_within_reach(r: Reader, threshold: str, fact: str, kind: str) -> bool:
    """Any price can come to pass, but a margin or a growth rate many spreads away is no condition to watch."""
    spreads = _SPREAD_OF | {f"driver_{driver.name}": driver.topic for driver in r.brief.method.drivers}
    return kind == "price" or abs(r[threshold] - r[fact]) <= 4 * r[f"spread.{spreads.get(kind, kind)}"]
