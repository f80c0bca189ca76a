"""A call as the journal keeps it, with what became of it and what a person made of it."""

import json
from collections.abc import Iterable
from datetime import date, timedelta
from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AwareDatetime, Field, model_validator

from delphi.evidence.claim import Claim, claims_in
from delphi.evidence.debate import Rating
from delphi.evidence.estimates import PeriodEstimate, estimates_in
from delphi.evidence.frozen import Frozen
from delphi.evidence.note import NoteData
from delphi.evidence.references import Evidence
from delphi.hashing import checksum_of

MAX_COMMENT = 4000
_SIGNS = {"bullish": 1, "neutral": 0, "bearish": -1}
# A track record asks each call for its month and its holding, and a panel's calls all share them.
_REMEMBERED = 8192
BACKDATED_AFTER = timedelta(days=7)
# A label is also a column of the journal, and PostgreSQL's text holds no NUL.
Label = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$", max_length=500)]
Count = Annotated[int, Field(ge=0)]


class Direction(StrEnum):
    """Whether the share is expected to beat the index, to match it or to trail it."""

    BULLISH = "bullish"
    NEUTRAL = "neutral"
    BEARISH = "bearish"

    @property
    def sign(self) -> int:
        return _SIGNS[self]

    def is_right(self, excess: float) -> bool:
        """Whether a return over the index bears it out. A neutral call takes no side, so leave it out of a hit rate."""
        return self.sign * excess > 0


class CallKind(StrEnum):
    NOTE = "note"
    DEBATE = "debate"
    OPINION = "opinion"


# A month is four weeks, the least time between two first Fridays. So each monthly run can score the last one's calls,
# and no two runs' returns overlap.
DAYS_TO_MATURE = {CallKind.NOTE: 365, CallKind.DEBATE: 28, CallKind.OPINION: 28}
_WORDS: dict[CallKind, dict[Direction, str]] = {
    CallKind.NOTE: dict(zip(Direction, (Rating.OVERWEIGHT, Rating.EQUAL_WEIGHT, Rating.UNDERWEIGHT), strict=True)),
    CallKind.DEBATE: dict(zip(Direction, ("BUY", "HOLD", "SELL"), strict=True)),
    CallKind.OPINION: {side: side for side in Direction},
}


class Citations(Frozen):
    """Of the `claims` that stood, the `sourced` ones rest on a passage or a source's figure. `struck` ones fell."""

    claims: Count = 0
    sourced: Count = 0
    struck: Count = 0

    @classmethod
    def of(cls, claims: Iterable[Claim], evidence: Evidence, struck: int = 0) -> Self:
        sourced = [any(map(evidence.reaches_a_source, claim.citations)) for claim in claims]
        return cls(claims=len(sourced), sourced=sum(sourced), struck=struck)

    @model_validator(mode="after")
    def _sourced_claims_are_claims(self) -> Self:
        if self.sourced > self.claims:
            raise ValueError("more claims are sourced than were made")
        return self


class Side(Frozen):
    """One side of a debate. Each claim has its `reading`, so that it can be read with no ledger."""

    case: tuple[Claim, ...] = ()
    answers: tuple[Claim, ...] = ()


class Transcript(Frozen):
    """What was said in a debate, and how it ended. `margin` runs from −10 for the Bear to +10 for the Bull."""

    margin: float = Field(ge=-10, le=10)
    decisive_factor: str
    bull: Side = Side()
    bear: Side = Side()
    bull_weight: float = Field(default=0.5, ge=0, le=1)
    warnings: tuple[str, ...] = ()


class ScreenPick(Frozen):
    """Where the screen put a name, and its final `composite` of that score and the debate."""

    rank: int = Field(ge=1)
    score: float
    composite: float


class Holding(NamedTuple):
    """A share held from one date to another. Calls that imply the same holding share one outcome."""

    ticker: str
    as_of: date
    matures_on: date


class Call(Frozen):
    """What a note, a debate or one analyst expected of a share.

    `author` is "desk", "debate" or an analyst's id, and `mind` is "rules" or a model. `confidence` runs from 0, a coin
    toss, to 1, a certainty. A call with no direction, or one that nobody could have traded, is kept and says why it is
    not scored.
    """

    schema_version: Literal[1] = 1
    kind: CallKind
    ticker: Label
    cik: int | None = None
    as_of: date = Field(lt=date(9000, 1, 1))
    author: Label
    mind: Label
    direction: Direction | None
    confidence: float | None = Field(default=None, ge=0, le=1)
    evidence_hash: Label
    citations: Citations = Citations()
    unscored_because: str | None = None
    debate: Transcript | None = None
    pick: ScreenPick | None = None
    estimates: tuple[PeriodEstimate, ...] = Field(default=(), exclude_if=lambda estimates: not estimates)

    @model_validator(mode="after")
    def _can_be_scored_or_says_why_not(self) -> Self:
        if self.unscored_because is None and None in (self.direction, self.confidence):
            raise ValueError("a call needs a direction and a confidence, or the reason why it is not scored")
        if (self.kind is CallKind.DEBATE) != (self.debate is not None):
            raise ValueError("a debate's call, and no other, holds its exchange")
        return self

    def given_origin(self, origin: str) -> Self:
        """In the user's own files or vendor a ticker is only a name, which a listed company may share."""
        if origin not in ("files", "vendor") or self.unscored_because:
            return self
        reason = f"the company is from your own {origin} alone, so it cannot be matched to a listed share"
        return self.model_copy(update={"unscored_because": reason})

    @property
    def id(self) -> str:
        """The same call has the same id anywhere: it ignores defaults, and digits that vary with the processor."""
        document = json.loads(
            self.model_dump_json(exclude_defaults=True), parse_float=lambda text: f"{float(text):.9g}"
        )
        return checksum_of(document)[:16]

    @property
    def month(self) -> str:
        return _month(self.as_of)

    @property
    def company(self) -> str:
        """What stays the same when a ticker changes, or is given to another company."""
        return company_key(self.ticker, self.cik)

    @property
    def holding(self) -> Holding:
        return holding_of(self.ticker, self.as_of, self.kind)

    @property
    def verdict(self) -> str:
        """The direction in its author's own word."""
        return "no call" if self.direction is None else str(_WORDS[self.kind][self.direction])


class HoldingReturn(Frozen):
    """Total returns of a share and of the index between two closes. It is known from `settled_on`.

    With `last_traded`, the share's prices ended on that day, and both returns run only to it. With `price_only`, the
    source had no dividends. Either makes it provisional: a full outcome from a better source takes its place.
    """

    schema_version: Literal[1] = 1
    ticker: Label
    as_of: date
    matures_on: date
    entered_on: date
    settled_on: date
    last_traded: date | None = None
    price_only: bool = False
    total_return: float = Field(ge=-1)
    index_return: float = Field(ge=-1)

    @property
    def holding(self) -> Holding:
        return Holding(self.ticker, self.as_of, self.matures_on)

    @property
    def excess(self) -> float:
        return self.total_return - self.index_return

    @property
    def shortcomings(self) -> int:
        return 2 * (self.last_traded is not None) + self.price_only


class JournalEntry(Frozen):
    """A call, and when it was really made."""

    schema_version: Literal[1] = 1
    recorded_at: AwareDatetime
    call: Call

    @property
    def is_backdated(self) -> bool:
        """Whether its author could have seen how it began to turn out."""
        return self.recorded_at.date() - self.call.as_of > BACKDATED_AFTER


class ReviewDecision(StrEnum):
    APPROVED = "approved"
    REJECTED = "rejected"
    ANNOTATED = "annotated"


class HumanReview(Frozen):
    """What a person made of a call. It changes neither the call nor its score."""

    schema_version: Literal[1] = 1
    call: Label
    decision: ReviewDecision
    comment: str = Field(default="", max_length=MAX_COMMENT)
    reviewer: Label
    reviewed_at: AwareDatetime


@lru_cache(_REMEMBERED)
def _month(day: date) -> str:
    return day.isoformat()[:7]


@lru_cache(_REMEMBERED)
def holding_of(ticker: str, day: date, kind: CallKind) -> Holding:
    return Holding(ticker, day, day + timedelta(DAYS_TO_MATURE[kind]))


def company_key(ticker: str, cik: int | None) -> str:
    return ticker if cik is None else f"CIK {cik}"


def evidence_hash(evidence: Evidence) -> str:
    """Of every passage, and every fact that is not computed from others."""
    facts = {fact_id: fact.value for fact_id, fact in evidence.facts.items() if fact.formula is None}
    return checksum_of([facts, {passage_id: passage.text for passage_id, passage in evidence.passages.items()}])


def note_call(note: NoteData) -> Call:
    """A note on the user's own assumptions is the user's call, and is scored apart from the desk's."""
    overridden = {key for key, fact in note.facts.items() if fact.is_override}
    direction = next((side for side, word in _WORDS[CallKind.NOTE].items() if word == note.rating), None)
    reason = None
    if note.status == "vetoed":
        direction, reason = None, "the audit vetoed the note"
    elif direction is None:
        reason = "the call was withheld" if note.withheld else "the note is not rated"
    elif "market.price" in overridden:
        reason = "the note is a what-if, at a price that was set by hand"
    claims = (claim for _, claim in claims_in((note.views, note.objections, note.synthesis)))
    call = Call(
        kind=CallKind.NOTE,
        ticker=note.ticker,
        cik=note.company.cik,
        as_of=note.as_of,
        author="user" if overridden or note.call else "desk",
        mind=note.usage.mind,
        direction=direction,
        confidence=note.conviction.score / 100 if note.conviction and direction else None,
        evidence_hash=evidence_hash(note.evidence),
        citations=Citations.of(claims, note.evidence, note.struck),
        unscored_because=reason,
        # A company from the user's own files or vendor may share its ticker with a listed one.
        estimates=() if note.origin in ("files", "vendor") else estimates_in(note),
    )
    return call.given_origin(note.origin)
