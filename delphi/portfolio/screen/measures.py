"""The table of measures, and the choices that a user makes over it."""

import math
import tomllib
from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path

from delphi.errors import BadInput
from delphi.evidence.frozen import Frozen
from delphi.evidence.snapshot import Company, Kind


class Signal(StrEnum):
    VALUE = "value"
    QUALITY = "quality"
    GROWTH = "growth"
    MOMENTUM = "momentum"


class Measure(Frozen):
    """A row of `measures.toml`."""

    signal: Signal
    fact: str
    suits: tuple[str, ...]
    instead: dict[str, str] = {}
    otherwise: str | None = None
    lower_is_better: bool = False

    def facts_for(self, company: Company) -> list[str]:
        """The ids that can serve it, best first. There are none if it does not suit the company."""
        kind = "lender" if company.kind is Kind.OPERATING and company.finance_arm else company.kind
        return list(filter(None, (self.instead.get(kind, self.fact), self.otherwise))) if kind in self.suits else []


@cache
def measures() -> tuple[Measure, ...]:
    table = tomllib.loads(Path(__file__).with_name("measures.toml").read_text(encoding="utf-8"))
    return tuple(Measure(signal=signal, **row) for signal in Signal for row in table[signal])


class Criteria(Frozen):
    """How many names are kept, whom each is compared with, and what each signal weighs. The weights add up to one."""

    top: int
    within_sector: bool
    weights: dict[Signal, float]


def criteria(top: int = 10, within_sector: bool = False, weights: Mapping[str, float | str] | None = None) -> Criteria:
    """The signals weigh the same by default. Given any weights, a signal that is not named weighs nothing."""
    if type(top) is not int or top < 1:
        raise BadInput(f"The number of names to keep must be a whole number above zero, not {top!r}.")
    given = dict(_weight(*pair) for pair in weights.items()) if weights else dict.fromkeys(Signal, 1.0)
    if not 0 < (whole := sum(given.values())) < math.inf:
        raise BadInput("The weights must add up to a finite number above zero. Write them like value=2,quality=1.")
    shares = {signal: given.get(signal, 0.0) / whole for signal in Signal}
    return Criteria(top=top, within_sector=within_sector, weights=shares)


def _weight(name: str, written: float | str) -> tuple[Signal, float]:
    if (signal := str(name).strip().lower()) not in tuple(Signal):
        raise BadInput(f"{signal[:40]!r} is not a signal. Choose from {', '.join(Signal)}.")
    try:
        weight = float(str(written).removesuffix("%")) / (100 if str(written).endswith("%") else 1)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise BadInput(f"The weight of {signal} must be a number, zero or more, not {str(written)[:40]!r}.")
    return Signal(signal), weight
