"""An analyst's own call, and all else that they gave a note, as the note stores it."""

from datetime import date
from typing import Literal

from pydantic import Field, JsonValue

from delphi.evidence.claim import Claim
from delphi.evidence.debate import Rating
from delphi.evidence.frozen import Frozen


class OwnScenario(Frozen):
    """A named outcome. Its facts are `probability`, `target` and `upside` under `scope`."""

    name: str
    scope: str
    text: Claim | None = None


class OwnCondition(Frozen):
    """What would prove the call wrong: `fact` on that `side` of the fact `threshold`.

    With a `period`, such as "Q2 FY2027", only that period's figure counts. One in words alone is for a person to judge.
    """

    text: Claim
    fact: str | None = None
    side: Literal["above", "below"] | None = None
    threshold: str | None = None
    period: str | None = None


class OwnCall(Frozen):
    """The analyst's view. `rating` is None where they left it to their model, whose own rating is `model_rating`.

    The desk's view, on none of the analyst's figures, is `desk_rating` and the facts under `desk.`.
    """

    analyst: str | None = None
    rating: Rating | None = None
    model_rating: Rating
    desk_rating: Rating
    thesis: tuple[Claim, ...] = ()
    scenarios: tuple[OwnScenario, ...] = ()
    conditions: tuple[OwnCondition, ...] = ()


class CellEdit(Frozen):
    """An input that was changed in the workbook of a note of `as_of`. `place` names the file and the cell."""

    fact: str
    value: float | tuple[float, ...]
    place: str
    as_of: date


class OwnInputs(Frozen):
    """What the user gave, so that a later note can be made on the same view. `model` is the model file's tables.

    `ticker`, `as_of` and `close`, the day's price, are those of the note that holds them. Where they came from an
    earlier note, `set_on` is the date of the first, and `split` the shares that one share of that day has become.
    """

    ticker: str | None = None
    as_of: date | None = None
    close: float | None = None
    set_on: date | None = None
    split: float = Field(default=1.0, gt=0)
    file: str | None = None
    model: dict[str, JsonValue] = {}
    cells: tuple[CellEdit, ...] = ()
    overrides: dict[str, float] = {}
    peers: tuple[str, ...] | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.model or self.cells or self.overrides) and self.peers is None
