"""The laws that the engines' valuations obey, as checks to run on any other. They need the `hypothesis` extra.

Every check takes the same two things first. `valuation` is a function of one frozen dataclass or dict, and returns
the value of a share, or a result with a `value_per_share`. `inputs` is a Hypothesis strategy of those. A check returns
nothing if the law holds on `examples` draws, and raises `LawBroken` with the simplest counterexample if not. The draws
are the same on every run.

A valuation refuses by raising an `EngineError`, and such inputs are passed over. Any other exception breaks the law.

A check tries 100 `examples` by default, and values within 1e-9 count as equal. A list of fields moves together. `step`
is 0.01 by default, so give a larger one for an amount of money. If every draw is refused, the check raises
`InvalidInput`.

>>> from dataclasses import dataclass
>>> from hypothesis import strategies as st
>>> @dataclass(frozen=True)
... class Annuity:
...     payment: float
...     rate: float
>>> annuities = st.builds(Annuity, payment=st.floats(1, 100), rate=st.floats(0.01, 0.2))
>>> check_falls_with(lambda annuity: annuity.payment / annuity.rate, annuities, "rate")
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, is_dataclass, replace
from numbers import Real
from operator import add, mul
from typing import Any, TypeVar

from engines import require, strategies  # noqa: F401  # first, as `strategies` says how to install Hypothesis
from engines.errors import EngineError, InvalidInput

# isort: split
from hypothesis import HealthCheck, Phase, find, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample

__all__ = [
    "LawBroken",
    "check_falls_with",
    "check_finite_or_refused",
    "check_ignores",
    "check_inverse_to_shares",
    "check_repeatable",
    "check_rises_with",
    "check_scales_with_money",
]

Inputs = TypeVar("Inputs")
ValuationFunction = Callable[[Inputs], object]
# One field's name, or several that move together.
Names = str | Iterable[str]

EXAMPLES = 100
# Values within this share of each other, or this near to each other, differ by rounding.
TOLERANCE = 1e-9
_FACTORS = st.sampled_from([2.0, 1000.0, 0.01]) | st.floats(1e-3, 1e6)
_SEARCH = settings(
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate, Phase.shrink],
    suppress_health_check=list(HealthCheck),
)


class LawBroken(AssertionError):
    """The message gives the law, the inputs that break it and the values found. `inputs` holds those inputs."""

    inputs: Any = None


def check_rises_with(
    valuation: ValuationFunction[Inputs],
    inputs: st.SearchStrategy[Inputs],
    driver: Names,
    *,
    step: float = 0.01,
    strictly: bool = True,
    examples: int = EXAMPLES,
) -> None:
    """Value rises when from a tenth of `step` to the whole of it is added to the `driver`, in the driver's own unit.

    Without `strictly` it may also stay as it is, as a value with a floor does.

    >>> from engines import value
    >>> check_rises_with(value, strategies.drivers, "target_margin", examples=20)
    """
    holds = (lambda old, new, _: new > old) if strictly else (lambda old, new, _: new > old or _close(old, new))
    _check_move(valuation, inputs, driver, "Value rises with {}", _steps(step), add, holds, examples)


def check_falls_with(
    valuation: ValuationFunction[Inputs],
    inputs: st.SearchStrategy[Inputs],
    driver: Names,
    *,
    step: float = 0.01,
    strictly: bool = True,
    examples: int = EXAMPLES,
) -> None:
    """Value falls as the `driver`, such as the discount rate, rises. The options are those of `check_rises_with`.

    >>> from engines import equity_value
    >>> check_falls_with(equity_value, strategies.equity_drivers(funded=0), "cost_of_equity", examples=20)
    """
    holds = (lambda old, new, _: new < old) if strictly else (lambda old, new, _: new < old or _close(old, new))
    _check_move(valuation, inputs, driver, "Value falls with {}", _steps(step), add, holds, examples)


def check_ignores(
    valuation: ValuationFunction[Inputs],
    inputs: st.SearchStrategy[Inputs],
    driver: Names,
    *,
    step: float = 0.01,
    examples: int = EXAMPLES,
) -> None:
    """Value stays as it is when up to `step` is added to the `driver`, such as the share's own price.

    >>> from engines import value
    >>> check_ignores(value, strategies.drivers(failure_probability=0), "failure_proceeds", examples=20)
    """
    law = "Value does not depend on {}"
    _check_move(valuation, inputs, driver, law, _steps(step), add, lambda old, new, _: _close(old, new), examples)


def check_scales_with_money(
    valuation: ValuationFunction[Inputs], inputs: st.SearchStrategy[Inputs], money: Names, *, examples: int = EXAMPLES
) -> None:
    """With all the fields that hold `money` multiplied by a factor, as in another currency, so is the value.

    >>> from engines import value
    >>> check_scales_with_money(value, strategies.drivers, ["revenue", "net_debt"], examples=20)
    """
    law = "Value scales with the unit of {}"
    _check_move(valuation, inputs, money, law, _FACTORS, mul, lambda old, new, by: _close(old, new / by), examples)


def check_inverse_to_shares(
    valuation: ValuationFunction[Inputs],
    inputs: st.SearchStrategy[Inputs],
    shares: Names = "shares",
    *,
    examples: int = EXAMPLES,
) -> None:
    """With the count of `shares` multiplied by a factor, as in a split, the value of a share is divided by it.

    >>> from engines import value
    >>> check_inverse_to_shares(value, strategies.drivers, examples=20)
    """
    law = "The value of a share is inverse to {}"
    _check_move(valuation, inputs, shares, law, _FACTORS, mul, lambda old, new, by: _close(old, new * by), examples)


def check_finite_or_refused(
    valuation: ValuationFunction[Inputs], inputs: st.SearchStrategy[Inputs], *, examples: int = EXAMPLES
) -> None:
    """The valuation gives a finite number or raises an `EngineError`: never NaN, infinity or another exception.

    >>> from engines import value
    >>> check_finite_or_refused(value, strategies.drivers(revenue=st.floats(1, 1e308)), examples=20)
    """
    _search("Value is finite or refused", inputs, st.none(), lambda case, _: _value(valuation, case), examples)


def check_repeatable(
    valuation: ValuationFunction[Inputs], inputs: st.SearchStrategy[Inputs], *, examples: int = EXAMPLES
) -> None:
    """The same inputs give exactly the same value twice, which an audit needs.

    >>> from engines import value
    >>> check_repeatable(value, strategies.drivers, examples=20)
    """

    def trial(case: Inputs, _: None) -> None:
        if (first := _value(valuation, case)) != (second := _value(valuation, case)):
            raise LawBroken(f"The value is {first!r}, and then {second!r}.")

    _search("Value is repeatable", inputs, st.none(), trial, examples)


def _check_move(
    valuation: ValuationFunction[Any],
    inputs: st.SearchStrategy[Any],
    moved: Names,
    law: str,
    sizes: st.SearchStrategy[float],
    move: Callable[[float, float], float],
    holds: Callable[[float, float, float], bool],
    examples: int,
) -> None:
    """`holds` takes the value before and after the fields are moved, and the size of the move."""
    names = [moved] if isinstance(moved, str) else list(moved)
    if not names:
        raise InvalidInput("name at least one field to move")

    def trial(case: Any, size: float) -> None:
        held = _read(case, names)
        changes = {name: _each(old, lambda number: move(number, size)) for name, old in held.items()}
        if changes == held:
            raise _PassedOver("the fields did not move: they were None, zero, or too large for the step")
        try:
            changed = case | changes if isinstance(case, dict) else replace(case, **changes)
        except ValueError as error:
            raise _PassedOver(str(error)) from error
        before = _value(valuation, case)
        moves = ", ".join(f"{name} from {held[name]!r} to {new!r}" for name, new in changes.items())
        try:
            after = _value(valuation, changed)
        except LawBroken as broken:
            raise LawBroken(f"Move {moves}. {broken}") from broken.__cause__
        if not holds(before, after, size):
            raise LawBroken(f"Moving {moves} takes the value from {before!r} to {after!r}.")

    _search(law.format(" and ".join(names)), inputs, sizes, trial, examples)


class _PassedOver(Exception):
    """These inputs say nothing of the law, for the reason given."""


def _search(
    law: str,
    inputs: st.SearchStrategy[Any],
    sizes: st.SearchStrategy[Any],
    trial: Callable[[Any, Any], object],
    examples: int,
) -> None:
    require.between(1, math.inf, examples=examples)
    if not isinstance(inputs, st.SearchStrategy):
        raise InvalidInput(f"inputs must be a Hypothesis strategy, such as `builds(MyInputs, ...)`, not {inputs!r}")
    failures: list[tuple[Any, LawBroken]] = []
    tried, reason = False, "the strategy gave none"

    def breaks(drawn: tuple[Any, Any]) -> bool:
        nonlocal tried, reason
        try:
            trial(*drawn)
        except _PassedOver as passed:
            reason = str(passed)
        except LawBroken as broken:
            failures.append((drawn[0], broken))
            return True
        else:
            tried = True
        return False

    options = settings(_SEARCH, max_examples=int(examples))
    try:
        find(st.tuples(inputs, sizes), breaks, settings=options)
    except NoSuchExample:
        pass
    except Flaky:  # a valuation that is not repeatable may not break the law a second time
        if not failures:
            raise
    if failures:
        case, broken = failures[-1]  # Hypothesis runs the simplest one last
        error = LawBroken(f"{law}: not for {case!r}. {broken}")
        error.inputs = case
        raise error from broken.__cause__
    if not tried:
        raise InvalidInput(f"{law}: no inputs could test this. Of the last, {reason}.")


def _value(valuation: ValuationFunction[Any], case: Any) -> float:
    try:
        result = valuation(case)
    except EngineError as error:
        raise _PassedOver(f"the valuation refused: {error}") from error
    except Exception as error:
        raise LawBroken(f"The valuation raised {error!r}. To refuse, raise engines.UndefinedValue.") from error
    number = getattr(result, "value_per_share", result)
    if not isinstance(number, Real) or not math.isfinite(number):
        raise LawBroken(f"The valuation gave {number!r}, which is not a finite number.")
    return float(number)


def _read(case: Any, names: Sequence[str]) -> dict[str, Any]:
    if not (is_dataclass(case) or isinstance(case, dict)):
        raise InvalidInput(f"inputs must draw dicts or instances of a dataclass, not {case!r}")
    known = case if isinstance(case, dict) else {field.name: getattr(case, field.name) for field in fields(case)}
    if unknown := [name for name in names if name not in known]:
        raise InvalidInput(f"{type(case).__name__} has no {', '.join(unknown)}. It has {', '.join(known)}.")
    return {name: known[name] for name in names}


def _each(field: Any, change: Callable[[float], float]) -> Any:
    """A field may hold a number, a list or tuple of them, or None."""
    if isinstance(field, list | tuple):
        return (list if isinstance(field, list) else tuple)(_each(entry, change) for entry in field)
    if field is not None and not isinstance(field, Real):
        raise InvalidInput(f"a law can move a number, or a list or tuple of them, not {field!r}")
    return None if field is None else change(float(field))


def _steps(step: float) -> st.SearchStrategy[float]:
    require.positive(step=step)
    return st.just(float(step)) | st.floats(step / 10, step)


def _close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
