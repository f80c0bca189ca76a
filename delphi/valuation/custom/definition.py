"""What a user writes to define a valuation method."""

import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Protocol

from delphi.analysis.judgments import GROWTH, MARGIN, MOAT
from delphi.errors import BadInput
from delphi.evidence.glossary import UNITS, is_variant
from delphi.evidence.judgments import AND_PEERS, Method, Topic
from delphi.evidence.snapshot import Company
from delphi.valuation.call import STRESSES

MOST_DRIVERS = 100
JUDGMENTS = {judgment.field: judgment for judgment in (GROWTH, MARGIN, MOAT)}
_TOPICS = [topic for topic in STRESSES if topic is not Topic.PEER_MULTIPLE]
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_LONGEST_LABEL, _LONGEST_REASON = 80, 500


@dataclass(frozen=True)
class Driver:
    """One argument of your method's `value`. It is the fact `driver.<name>` in the note. Give it one of these:

    - `fact`: the id of a figure that the desk has before any judgment, such as `ttm.dividends`, `dcf.cost_of_equity`
      or a `UserFact` of yours. Divide money by `market.share_divisor` to get a share's value in the quote's currency.
    - `value` and `reason`: an assumption, and why you make it.
    - `judgment` (growth, margin or moat) and, as `value`, a number for each word that `Desk.judge` takes for it.

    An assumption needs a `label`, which is a singular noun phrase, and a `unit`, as a `UserFact` does.

    A driver with a `spread` is stressed and simulated. That is one standard deviation: in points for a fraction or a
    rate (0.01), and as a part of the driver for any other unit (0.1 is a tenth). It may instead be the id of a fact in
    the driver's own unit, such as `spread.margin_error`. Its `topic`, by default its name, is what the debate files it
    under: growth, terminal_growth, margin, return_on_equity, excess_return, reinvestment or discount_rate. Each topic
    takes one driver.

    >>> Driver("rate", fact="dcf.cost_of_equity", spread=0.01, topic="discount_rate").spread
    0.01
    """

    name: str
    _: KW_ONLY
    fact: str | None = None
    value: float | Mapping[str, float] | None = None
    reason: str = ""
    judgment: str | None = None
    label: str = ""
    unit: str = ""
    spread: float | str = 0.0
    topic: str | None = None

    def __post_init__(self) -> None:
        name = self.name
        if (
            not (isinstance(name, str) and _NAME.fullmatch(name))
            or is_variant(name)
            or name in ("comps_weight", "peer_fit")
        ):
            raise BadInput(f"{str(name)[:40]!r} cannot name a driver. Choose another, in lower case, as in payout.")
        _require_text(f"label of {name}", self.label, _LONGEST_LABEL)
        _require_text(f"reason for {name}", self.reason, _LONGEST_REASON)
        if self.fact is None:
            self._require_an_assumption()
        elif not isinstance(self.fact, str) or self.value is not None or self.judgment or self.unit:
            raise BadInput(f"Give {name} either the id of a fact, which has its own unit, or a value.")
        if not isinstance(self.spread, str) and (not _is_number(self.spread) or self.spread < 0):
            raise BadInput(f"The spread of {name} must be a number, zero or more, such as 0.01.")
        if (self.spread or self.topic) and (self.topic or name) not in _TOPICS:
            raise BadInput(f"Give {name} a topic for its spread, out of {', '.join(_TOPICS)}.")

    def _require_an_assumption(self) -> None:
        name, value = self.name, self.value
        if self.judgment is not None:
            if self.judgment not in tuple(JUDGMENTS):
                raise BadInput(f"The judgment that moves {name} must be one of {', '.join(JUDGMENTS)}.")
            words = list(type(JUDGMENTS[self.judgment].usual))
            if not (isinstance(value, Mapping) and set(value) == set(words) and all(map(_is_number, value.values()))):
                raise BadInput(f"Give {name} a value that holds a number for each of {', '.join(words)}.")
        elif not (_is_number(value) and self.reason.strip()):
            raise BadInput(f"Give {name} a fact, a finite value with its reason, or a judgment with its values.")
        if not self.label.strip() or self.unit not in UNITS:
            raise BadInput(f"Give {name} a label, and one of these units: {', '.join(UNITS)}.")


class ValuationMethod(Protocol):
    """A way to value a share, for `research(method=...)`. `examples/add_a_method.py` has a whole one.

    - `name`: as it should read in a sentence, such as "dividend discount".
    - `drivers`: up to 100 `Driver`s, at least one of them with a spread; or `drivers(company, figures)`, which gives
      them for a company that the method suits. `overrides={"driver.<name>": ...}` sets one.
    - `suits(company, figures)`: whether to use it. `figures` are the numbers of `delphi.facts`, by id. If it does not
      suit, the built-in method stands, and the note says so.
    - `value(**drivers)`: a pure function of floats that gives the value of a share. Where there is none, it raises
      `engines.UndefinedValue`. The note stores the first paragraph of its docstring as the formula. It may give a dict
      of parts that add up to the value, keyed by label or by a segment's scope, and the note then lists them.
    - `takes_arrays`, which may be left out: True lets the simulation pass its draws as numpy arrays, all at once.
    - `blend_peers`, which may be left out: False gives the peers' multiple no weight.

    Your own exceptions pass through. The company is not rated if `value` has no result within one spread of the base
    case. A simulated draw with no value is moved toward the base case, and counted in `simulation.held`.

    The simulation draws the drivers independently, and calls `value` for each draw, in the valuation and again in the
    audit. With `takes_arrays`, give NaN for a draw with no value.

    `diff` shows which drivers moved, and does not split the change among them. The workbook holds the value and the
    reruns as numbers, without the grid. Read back, it needs `method=` again: `delphi.value` gives only the published
    intrinsic value, with a warning.

    >>> import delphi
    >>> class EarningsPower:
    ...     name = "earnings power"
    ...     drivers = [
    ...         Driver("earnings", fact="ttm.normalised_earnings", spread=0.1, topic="margin"),
    ...         Driver("discount_rate", fact="dcf.cost_of_equity", spread=0.01),
    ...         Driver("shares", fact="market.share_divisor"),
    ...     ]
    ...     def suits(self, company, figures):
    ...         return figures.get("ttm.normalised_earnings", 0) > 0
    ...     def value(self, earnings, discount_rate, shares):
    ...         return earnings / discount_rate / shares
    >>> delphi.research("MSFT", method=EarningsPower()).method.name
    'earnings power'
    """

    @property
    def name(self) -> str: ...

    @property
    def drivers(self) -> Sequence[Driver] | Callable[[Company, Mapping[str, float]], Sequence[Driver]]: ...

    @property
    def value(self) -> Callable[..., float | Mapping[str, float]]: ...

    def suits(self, company: Company, figures: Mapping[str, float], /) -> bool: ...


def require_a_method(method: ValuationMethod) -> None:
    if isinstance(method, type):
        raise BadInput(f"Give an object as the method, not its class: method={method.__name__}().")
    for part in ("name", "drivers", "suits", "value"):
        if not hasattr(method, part) or (part in ("suits", "value") and not callable(getattr(method, part))):
            raise BadInput(f"The method has no usable {part}. See help(delphi.ValuationMethod).")
    name = method.name
    _require_text("name of a method", name, _LONGEST_LABEL)
    if not name.strip() or name.endswith(AND_PEERS) or name.strip().lower() in map(str.lower, Method):
        raise BadInput(f"A method of yours cannot be named {name!r}. Give it a name of its own.")
    if not callable(method.drivers):
        _require_drivers(method, method.drivers)


def drivers_for(method: ValuationMethod, company: Company, figures: Mapping[str, float]) -> tuple[Driver, ...]:
    drivers = method.drivers(company, figures) if callable(method.drivers) else method.drivers
    _require_drivers(method, drivers)
    return tuple(drivers)


def require_a_label(method: ValuationMethod, key: object) -> None:
    _require_text(f"label of a part of {method.name}", key, _LONGEST_LABEL)


def _require_drivers(method: ValuationMethod, drivers: Sequence[Driver]) -> None:
    name = method.name
    is_list = isinstance(drivers, list | tuple) and all(isinstance(driver, Driver) for driver in drivers)
    if not is_list or len(drivers) > MOST_DRIVERS:
        raise BadInput(f"Give the drivers of {name} as a list of at most {MOST_DRIVERS} delphi.Driver.")
    names = [driver.name for driver in drivers]
    topics = [driver.topic or driver.name for driver in drivers if driver.spread]
    for kind, given in (("name", names), ("topic", topics)):
        if repeated := [entry for entry in given if given.count(entry) > 1]:
            raise BadInput(f"Two drivers of {name} have the {kind} {repeated[0]}. Give each its own.")
    if not topics:
        raise BadInput(f"No driver of {name} has a spread, so its value cannot be stressed. Give at least one.")
    try:
        inspect.signature(method.value).bind(**dict.fromkeys(names))
    except TypeError as error:
        raise BadInput(f"The value of {name} must take each driver by name: {', '.join(names)} ({error}).") from None


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _require_text(what: str, text: object, longest: int) -> None:
    if not isinstance(text, str) or len(text) > longest or not text.isprintable() or set(text) & set("{}"):
        raise BadInput(f"Give the {what} as one line of at most {longest} characters, with no braces.")
