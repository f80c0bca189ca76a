"""What agents hand back. No type here has a numeric field."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from delphi.evidence.claim import Claim
from delphi.evidence.frozen import Frozen
from delphi.hashing import checksum_of


class Role(StrEnum):
    """The desk's own four analysts."""

    FUNDAMENTALS = "Fundamentals"
    VALUATION = "Valuation"
    SENTIMENT = "Sentiment"
    MACRO = "Macro"


# One of the four, or the name of an analyst that the user added.
AnalystName = Annotated[Role | str, Field(union_mode="left_to_right")]
DIRECTOR, ADVERSARY = "Director", "Adversary"
DESK_ROLES = (DIRECTOR, *Role, ADVERSARY)


class Stance(StrEnum):
    BULLISH = "bullish"
    NEUTRAL = "neutral"
    BEARISH = "bearish"
    ABSTAIN = "abstain"


class GrowthOutlook(StrEnum):
    CYCLICAL = "cyclical"
    FADING = "fading"
    STEADY = "steady"
    DURABLE = "durable"


class MarginOutlook(StrEnum):
    COMPRESSING = "compressing"
    REVERTING = "reverting"
    STABLE = "stable"
    EXPANDING = "expanding"


class Moat(StrEnum):
    NONE = "none"
    NARROW = "narrow"
    WIDE = "wide"


class PeerFit(StrEnum):
    POOR = "poor"
    LOOSE = "loose"
    CLOSE = "close"


class Severity(StrEnum):
    MINOR = "minor"
    MATERIAL = "material"
    SEVERE = "severe"


class Verdict(StrEnum):
    REFUTED = "refuted"
    MITIGATED = "mitigated"
    STANDING = "standing"


AND_PEERS = " and peer multiple"


class Method(StrEnum):
    """Of a Director's choice only `with_peers`, or `NONE`, counts: the desk then puts in its own method's name."""

    DCF_AND_PEERS = "DCF and peer multiple"
    DCF = "DCF"
    RESIDUAL_INCOME_AND_PEERS = "residual income and peer multiple"
    RESIDUAL_INCOME = "residual income"
    REGULATED_RETURN_AND_PEERS = "regulated return and peer multiple"
    REGULATED_RETURN = "regulated return"
    AFFO_AND_PEERS = "discounted AFFO and peer multiple"
    AFFO = "discounted AFFO"
    NONE = "none"

    @property
    def with_peers(self) -> bool:
        return self.endswith(AND_PEERS)


class Topic(StrEnum):
    """What an objection or a risk is about. The first eight are the stresses that code can rerun."""

    GROWTH = "growth"
    MARGIN = "margin"
    RETURN_ON_EQUITY = "return_on_equity"
    REINVESTMENT = "reinvestment"
    EXCESS_RETURN = "excess_return"
    TERMINAL_GROWTH = "terminal_growth"
    DISCOUNT_RATE = "discount_rate"
    PEER_MULTIPLE = "peer_multiple"

    UNEXPLAINED_PRICE = "unexplained_price"
    UNTESTED = "untested"

    TERMINAL_VALUE = "terminal_value"
    GROWTH_DURATION = "growth_duration"
    SHRINKING_REVENUE = "shrinking_revenue"
    MARGIN_COMPRESSION = "margin_compression"
    PEAK_MARGIN = "peak_margin"
    CAPEX = "capex"
    LEVERAGE = "leverage"
    WORKING_CAPITAL = "working_capital"
    EARNINGS_QUALITY = "earnings_quality"
    STOCK_PAY = "stock_pay"
    ACQUISITIONS = "acquisitions"
    CONCENTRATION = "concentration"
    METHOD_GAP = "method_gap"
    CASH_CONVERSION = "cash_conversion"
    WIDE_GAP = "wide_gap"
    LEASES = "leases"
    PRICE_TREND = "price_trend"
    MOMENTUM = "momentum"
    CONSENSUS = "consensus"
    FRANCHISE = "franchise"
    UNPROVEN_MARGIN = "unproven_margin"
    FUNDING = "funding"
    CYCLE = "cycle"
    PEAK_RETURNS = "peak_returns"
    RECOVERY = "recovery"
    CREDIT_COSTS = "credit_costs"
    PAYOUT = "payout"
    DILUTION = "dilution"
    FILING_RISK = "filing_risk"

    OWN_TARGET = "own.target"
    OWN_ASSUMPTION = "own.assumption"
    OWN_GUIDANCE = "own.guidance"
    OWN_CONSENSUS = "own.consensus"
    OWN_GROWTH = "own.growth"
    OWN_MARGIN = "own.margin"
    OWN_RECORD = "own.record"

    @property
    def is_on_own_view(self) -> bool:
        """Whether it is against an analyst's own view, which only they can defend."""
        return self.startswith("own.")

    @property
    def may_be_argued(self) -> bool:
        """Whether an agent or a person may file it. Only code files the others."""
        return self not in (Topic.UNEXPLAINED_PRICE, Topic.UNTESTED) and not self.is_on_own_view


class Plan(Frozen):
    """The Director's brief to the desk. `peers` are tickers out of those on file."""

    method: Annotated[Method | str, Field(union_mode="left_to_right")]
    peers: tuple[str, ...] = ()
    questions: tuple[Claim, ...] = ()

    @property
    def with_peers(self) -> bool:
        return self.method.endswith(AND_PEERS)


class UserJudgment(Frozen):
    """Marks a `field` of a view as set by a person, with the reason that they gave, if any."""

    field: str
    reason: str = ""


class View(Frozen):
    """A specialist's stance. Fundamentals owns growth, margin and moat; Valuation owns the fit of the peers.

    Where book value is valued, `growth` is the book's and `margin` is the outlook for the return on equity.

    >>> claim = Claim(text="The {change:ttm.revenue}.", citations=["ttm.revenue"])
    >>> print(View(role="Fundamentals", stance="bullish", claims=[claim], growth="durable").growth)
    durable
    """

    role: AnalystName
    stance: Stance
    claims: tuple[Claim, ...] = ()
    growth: GrowthOutlook | None = None
    margin: MarginOutlook | None = None
    moat: Moat | None = None
    peer_fit: PeerFit | None = None
    by_user: tuple[UserJudgment, ...] = Field(default=(), exclude_if=lambda judgments: not judgments)


class ScenarioDriver(StrEnum):
    """Revenue and profit move for good, and a charge is paid once."""

    REVENUE = "revenue"
    PROFIT = "profit"
    CHARGE = "charge"


class ScenarioSize(StrEnum):
    TENTH = "tenth"
    QUARTER = "quarter"
    HALF = "half"
    ALL = "all"


class Likelihood(StrEnum):
    REMOTE = "remote"
    UNLIKELY = "unlikely"
    POSSIBLE = "possible"
    LIKELY = "likely"


LONGEST_ID = 200


class Scenario(Frozen):
    """The company loses a part of a reported `figure` or, if `favourable`, gains as much. Code makes the rerun.

    `figure` is the id of a year's amount, or of a share of revenue. Revenue goes at the reported `margin` with that id,
    or else at its segment's own, or else at the company's.

    >>> Scenario(figure="business.2.revenue", size="half", likelihood="unlikely").rerun.endswith(".low")
    True
    """

    driver: ScenarioDriver = ScenarioDriver.REVENUE
    figure: str = Field(max_length=LONGEST_ID)
    margin: str | None = Field(default=None, max_length=LONGEST_ID)
    size: ScenarioSize
    likelihood: Likelihood = Likelihood.UNLIKELY
    favourable: bool = False

    @property
    def scope(self) -> str:
        """Of its facts. It follows from the scenario alone, so whoever names one can refer to its rerun."""
        return f"scenario.s{checksum_of(list(vars(self).values()))[-8:]}"

    @property
    def rerun(self) -> str:
        """The id of its value a share."""
        return f"{self.scope}.{'high' if self.favourable else 'low'}"


class Argument(Frozen):
    """The Adversary's case for a stress that code filed, or an objection of its own.

    One of its own weighs by the rerun of its `scenario`, and without one by its `severity`.
    """

    topic: Topic
    claim: Claim
    severity: Severity = Severity.MINOR
    scenario: Scenario | None = None


class Rebuttal(Frozen):
    """An analyst's answer to the objection with this id. Only a rerun, a figure or a quotation in it wins anything.

    `scenario` is a rerun of its own.
    """

    objection: str
    claim: Claim
    scenario: Scenario | None = None


class Answer(Frozen):
    """The most that the Adversary will concede to a rebuttal. Code may allow less."""

    objection: str
    concedes: Verdict
    claim: Claim | None = None


class Risk(Frozen):
    """With `upside`, the risk is that the company does better than we assume."""

    topic: Topic
    severity: Severity
    upside: bool = False
    claim: Claim | None = None


# The figure that each kind of threshold is a level of.
_WATCHED = {
    "price": "market.price",
    "margin": "dcf.target_margin",
    "growth": "forecast.compound_growth",
    "return_on_equity": "equity.target_return",
    "affo_margin": "equity.target_margin",
    "rent_growth": "equity.rent_growth",
}


def watched_in(fact_ids: Iterable[str]) -> dict[str, str]:
    """With the drivers of the user's method."""
    return _WATCHED | {fact_id.replace(".", "_"): fact_id for fact_id in fact_ids if fact_id.startswith("driver.")}


class Condition(Frozen):
    """The call changes if one fact crosses another. Both are fact ids."""

    fact: str
    threshold: str


class Synthesis(Frozen):
    """The Director's account of the call. The `variant_view` says where the desk differs from the market."""

    summary: Claim | None = None
    thesis: tuple[Claim, ...] = ()
    variant_view: Claim | None = None
    risks: tuple[Risk, ...] = ()
    conditions: tuple[Condition, ...] = ()
