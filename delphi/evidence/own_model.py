"""An analyst's own assumptions as read from a model file, and what they are worth."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import Field

from delphi.evidence.fact import Fact
from delphi.evidence.frozen import Frozen
from delphi.evidence.model_keys import HEADING, Approach, Key, key_name, keys_of
from delphi.evidence.own_call import CellEdit
from delphi.evidence.pins import Pin


class Anchor(NamedTuple):
    level: float
    key: str


class Convergence(NamedTuple):
    """A margin that reaches `target` in `year`. `first` and `second` are those years', where the file gives them."""

    first: float | Literal["base"] | None
    target: float
    year: float
    second: float | None = None


Anchors = Mapping[int, Anchor]


class OwnPin(NamedTuple):
    """An estimate as the file gives it, in whole units. The `part` of its pin is a segment's name."""

    pin: Pin
    value: float
    key: str


@dataclass(frozen=True)
class OwnModel:
    """`values` and `paths` are by key, with amounts in whole units. `settings` are those of `delphi note --set`.

    `segments` holds the name, if any, of each segment that the file numbers, and `tables` the file as it was given.
    """

    file: str
    method: Approach
    name: str | None
    ticker: str | None
    as_of: date | None
    currency: str | None
    quote_currency: str | None
    scale: str | None
    mid_year: float | None
    values: Mapping[str, float | tuple[float, ...]]
    paths: Mapping[str, Anchors | Convergence]
    settings: Mapping[str, float | str]
    segments: Mapping[int, str | None]
    tables: Mapping[str, object]
    pins: tuple[OwnPin, ...] = ()

    @cached_property
    def keys(self) -> Mapping[str, Key]:
        return keys_of(self.method, self.segments)

    @property
    def has_figures(self) -> bool:
        """Whether it holds more than its heading and the analyst's call."""
        return any(key_name(name) not in (*HEADING, "call") for name in self.tables)

    def place(self, key: str) -> str:
        return f"{self.file} as {key}"


class ModelValue(Frozen):
    """A model file's value, with every figure behind it. `currency` is the unit of `value_per_share`.

    A workbook's is its intrinsic value, before any blend with peers, and `edits` are the figures changed in it.
    """

    schema_version: Literal[1] = 1
    name: str
    ticker: str | None
    as_of: date | None
    method: Approach | str
    currency: str
    scale: str
    value_per_share: float
    warnings: tuple[str, ...]
    edits: tuple[CellEdit, ...] = Field(default=(), exclude_if=lambda edits: not edits)
    facts: dict[str, Fact]
