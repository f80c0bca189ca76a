"""What a note expects of a company's next results, and what in them would move the call."""

from datetime import date
from typing import Literal

from delphi.evidence.claim import Claim
from delphi.evidence.debate import Rating
from delphi.evidence.frozen import Frozen
from delphi.evidence.own_text import OwnText
from delphi.evidence.report import Document
from delphi.evidence.update import Byline, CheckedCondition, Comparison, Move, Trigger


class Surprise(Frozen):
    """A result at one end of its range, with the period's `eps` at that `level`, and what a share is then worth.

    `rating` is the one that this value would earn at today's price.
    """

    line: Literal["revenue", "operating_margin"]
    side: Literal["beat", "miss"]
    level: float
    unit: str
    eps: float | None
    value_change: float | None
    value: float | None
    rating: Rating | None


class ComingCondition(CheckedCondition):
    """One of the analyst's conditions that the next results can settle, with the figure that is `expected` of them."""

    expected: float | None = None


class PreviewData(Document):
    """`period` is the next to be reported, and `expected_by` is inferred from last year's results, not announced.

    `expected` has the period's lines and then its year's. `record` has past quarters' revenue against guidance, and
    `levels` the desk's conditions for changing the rating.
    """

    schema_version: Literal[1] = 1
    kind: Literal["preview"] = "preview"
    ticker: str
    name: str
    currency: str
    as_of: date
    rating: Rating
    period: str | None
    expected_by: date | None
    headline: str = ""
    summary: tuple[str, ...] = ()
    remarks: tuple[str, ...]
    byline: Byline
    call: tuple[Move, ...]
    expected: tuple[Comparison, ...]
    segments: tuple[Comparison, ...]
    record: tuple[Comparison, ...]
    surprises: tuple[Surprise, ...]
    levels: tuple[Trigger, ...]
    thesis: tuple[Claim, ...]
    own_thesis: tuple[OwnText, ...]
    conditions: tuple[ComingCondition, ...]

    def to_document(self) -> dict[str, object]:
        return self.model_dump(mode="json")
