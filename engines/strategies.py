"""Hypothesis strategies of valid inputs to the engines. They need the `hypothesis` extra.

Each record has a strategy that can be used as it is, or called to pin fields to values or narrow them to strategies.
`arguments` draws a whole call of any public engine.

The other fields fit around one that is given: `drivers(terminal_growth=0.2)` draws a terminal WACC above 20%. Options
such as `tax_losses` keep their defaults unless they are named.

`drivers` and `equity_drivers` draw a plausible company. `shocks` and `equity_shocks` move either way, by little enough
to leave it a value. `spreads`, `equity_spreads` and `correlations` are a simulation's. `years`, `terminals`, `failures`
and `accounts` draw the records of those names.

>>> from hypothesis import given, strategies as st
>>> from engines import value
>>> @given(drivers(net_debt=0, wacc=st.floats(0.08, 0.10)))
... def test_with_no_debt_the_shareholders_own_it_all(company):
...     assert value(company).equity_value == value(company).enterprise_value
>>> test_with_no_debt_the_shareholders_own_it_all()
"""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import engines
from engines.errors import InvalidInput, UndefinedValue

try:
    from hypothesis import reject
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError(
        "engines.strategies and engines.laws need the hypothesis extra. Run pip install 'delphi-desk[hypothesis]'."
    ) from error

__all__ = [
    "accounts",
    "arguments",
    "correlations",
    "drivers",
    "equity_drivers",
    "equity_shocks",
    "equity_spreads",
    "failures",
    "shocks",
    "spreads",
    "terminals",
    "years",
]

Record = TypeVar("Record")
# A field's range may depend on the fields drawn so far. Pinned fields are drawn first, so the others fit around them.
_Known = Mapping[str, Any]
_Field = st.SearchStrategy[Any] | Callable[[_Known], st.SearchStrategy[Any]]


class RecordStrategy(st.SearchStrategy[Record], Generic[Record]):
    """A strategy of a record. Calling it with values or strategies for some fields gives a narrower one."""

    def __init__(self, kind: Callable[..., Record], fields: Mapping[str, _Field], pins: _Known | None = None) -> None:
        super().__init__()
        self._kind, self._fields, self._pins = kind, fields, dict(pins or {})
        _check_names(kind, self._pins)
        self._values = _values(fields, self._pins)

    def __call__(self, /, **pins: Any) -> "RecordStrategy[Record]":
        return RecordStrategy(self._kind, self._fields, self._pins | pins)

    def __repr__(self) -> str:
        pins = "".join(f", {name}={pin!r}" for name, pin in self._pins.items())
        return f"RecordStrategy({self._kind.__name__}{pins})"

    def do_draw(self, data: Any) -> Record:
        """What Hypothesis asks of any strategy. It has no other way to make one that can also be called."""
        try:
            return self._kind(**data.draw(self._values))
        except UndefinedValue:
            # Two narrowed fields, such as growth and the discount rate, can clash in some draws only.
            if any(isinstance(pin, st.SearchStrategy) for pin in self._pins.values()):
                reject()
            raise


def arguments(engine: Callable[..., object], /, **pins: Any) -> st.SearchStrategy[dict[str, Any]]:
    """Keyword arguments for any function that `engines` exports. `pins` are values or strategies for some of them.

    The engine takes them all as valid, though it may find no result, as for a price that no growth can reach.

    >>> from hypothesis import given
    >>> @given(arguments(engines.wacc, debt=0))
    ... def test_with_no_debt_the_wacc_is_the_cost_of_equity(given):
    ...     assert abs(engines.wacc(**given) - given["cost_of_equity"]) < 1e-12
    >>> test_with_no_debt_the_wacc_is_the_cost_of_equity()
    """
    name = getattr(engine, "__name__", repr(engine))
    if not inspect.isfunction(engine) or name not in engines.__all__ or getattr(engines, name) is not engine:
        raise InvalidInput(f"{name} is not a function that `engines` exports. For your own, use Hypothesis's `builds`.")
    _check_names(engine, pins)
    known = _PARAMETERS | _OWN_PARAMETERS.get(name, {})
    return _values({name: known[name] for name in inspect.signature(engine).parameters}, pins)


@st.composite
def _values(draw: st.DrawFn, fields: Mapping[str, _Field], pins: _Known) -> dict[str, Any]:
    known = {name: draw(pin) if isinstance(pin, st.SearchStrategy) else pin for name, pin in pins.items()}
    for name, field in fields.items():
        if name not in known:
            known[name] = draw(field if isinstance(field, st.SearchStrategy) else field(known))
    return known


def _check_names(target: Callable[..., object], pins: _Known) -> None:
    names = inspect.signature(target).parameters
    if unknown := [name for name in pins if name not in names]:
        raise InvalidInput(f"{target.__name__} has no {', '.join(unknown)}. It takes {', '.join(names)}.")


def _times(other: str, low: float, high: float) -> _Field:
    return lambda known: st.floats(low, high).map(lambda factor: known[other] * factor)


def _growth_below(rate: str) -> _Field:
    """From −2% to 4%, moved down if need be to stay two points under the discount rate."""

    def growth(known: _Known) -> st.SearchStrategy[float]:
        highest = min(0.04, known.get(rate, 1.0) - 0.02)
        return st.floats(highest - 0.06, highest)

    return growth


def _rate_above(growth: str) -> _Field:
    """From 6% to 12%, moved up if need be to stay two points over growth."""

    def rate(known: _Known) -> st.SearchStrategy[float]:
        lowest = max(0.06, (known.get(growth) or 0.0) + 0.02)
        return st.floats(lowest, lowest + 0.06)

    return rate


def _near_book(known: _Known) -> st.SearchStrategy[float]:
    """A price that some return on equity can reach."""
    return st.floats(1, 3).map(lambda times: float(times * known["drivers"].base / known["drivers"].shares))


def _list_of(entries: st.SearchStrategy[Any], paired_with: str = "", least: int = 1, most: int = 12) -> _Field:
    """As long as the list that it is paired with, if that is drawn already."""

    def lists(known: _Known) -> st.SearchStrategy[list[Any]]:
        low, high = (len(known[paired_with]),) * 2 if paired_with in known else (least, most)
        return st.lists(entries, min_size=low, max_size=high)

    return lists


def _shock_strategies(kind: Callable[..., Record], **sizes: float) -> tuple[RecordStrategy[Record], ...]:
    """Moves either way, and standard deviations."""
    signed = {name: st.floats(-size, size) for name, size in sizes.items()}
    return RecordStrategy(kind, signed), RecordStrategy(kind, {name: st.floats(0, sizes[name]) for name in sizes})


_AMOUNT = st.floats(1, 1e12)
_SIGNED_AMOUNT = st.floats(-1e12, 1e12)
_COST = st.floats(0, 1e12)
_FRACTION = st.floats(0, 1)
_TAX_RATE = st.floats(0, 0.35)
_PRICE = st.floats(1, 1000)
_MULTIPLE = st.floats(1, 60)
_SIDE = st.sampled_from([-1, 0, 1])
_CORRELATION = st.floats(-1, 1)

# Any plausible company: it may shrink, lose money today or burn cash for years. The options keep their defaults.
drivers = RecordStrategy(
    engines.Drivers,
    {
        "revenue": st.floats(100, 1e12),
        "growth_1": st.floats(-0.3, 0.8),
        "growth_2": st.floats(-0.3, 0.6),
        "growth_5": st.floats(-0.1, 0.3),
        "terminal_growth": _growth_below("terminal_wacc"),
        "margin": st.floats(-0.5, 0.7),
        "target_margin": st.floats(0.02, 0.7),
        "tax_rate": _TAX_RATE,
        "terminal_tax_rate": _TAX_RATE,
        "sales_to_capital": st.floats(0.3, 6),
        "investment_rate": st.none() | st.floats(0, 0.3),
        "wacc": st.floats(0.05, 0.16),
        "terminal_wacc": _rate_above("terminal_growth"),
        "terminal_return": _times("terminal_wacc", 1, 4),
        "net_debt": _times("revenue", -0.5, 1),
        "shares": _times("revenue", 0.01, 1),
    },
)
equity_drivers = RecordStrategy(
    engines.EquityDrivers,
    {
        "base": _AMOUNT,
        "growth": st.floats(-0.05, 0.12),
        "terminal_growth": _growth_below("cost_of_equity"),
        "current_return": st.floats(0.05, 0.4),
        "target_return": st.floats(0.06, 0.4),
        "excess_kept": _FRACTION,
        "funded": _FRACTION,
        "cost_of_equity": _rate_above("terminal_growth"),
        "shares": _times("base", 0.01, 1),
    },
)
# The shocks to terminal growth and to the discount rate cannot together close the two points between them.
_SIZES = {"growth": 0.05, "excess_return": 0.5, "terminal_growth": 0.005, "discount_rate": 0.01}
shocks, spreads = _shock_strategies(engines.Shocks, margin=0.05, reinvestment=0.3, **_SIZES)
equity_shocks, equity_spreads = _shock_strategies(engines.EquityShocks, target_return=0.05, **_SIZES)
correlations = RecordStrategy(
    engines.Correlations, {"growth_margin": _CORRELATION, "growth_reinvestment": _CORRELATION}
)
years = RecordStrategy(
    engines.Year,
    {
        "growth": st.floats(-0.3, 0.8),
        "margin": st.floats(-0.5, 0.7),
        "tax_rate": _TAX_RATE,
        "capital_intensity": st.floats(0, 3),
        "discount_rate": st.floats(0.05, 0.16),
        "investment_rate": st.floats(0, 0.3),
    },
)
terminals = RecordStrategy(
    engines.Terminal,
    {
        "growth": _growth_below("discount_rate"),
        "margin": st.floats(0.02, 0.7),
        "tax_rate": _TAX_RATE,
        "discount_rate": _rate_above("growth"),
        "return_on_capital": _times("discount_rate", 1, 4),
    },
)
failures = RecordStrategy(
    engines.Failure, {"probability": _FRACTION, "proceeds": _FRACTION, "book_capital": st.none() | _AMOUNT}
)
accounts = RecordStrategy(
    engines.Accounts,
    {
        "revenue": _AMOUNT,
        "gross_profit": _times("revenue", 0, 0.9),
        "net_income": _times("revenue", -0.5, 0.4),
        "assets": _times("revenue", 0.3, 5),
        "opening_assets": _times("assets", 0.5, 1.5),
        "debt": _times("assets", 0, 0.7),
        "current_assets": _times("assets", 0.05, 0.8),
        "current_liabilities": _times("assets", 0.05, 0.6),
        "shares": _times("revenue", 0.01, 1),
    },
)

_INDICES = "dsri gmi aqi sgi depi sgai lvgi"
_AMOUNTS = "revenue shares equity assets liabilities market_cap cost_of_revenue metric book outstanding"
_COSTS = "debt capex depreciation receivables inventory payables expense beyond current count"
_PROFITS = "operating_income net_income operating_cash_flow retained_earnings next_cash_flow"
_BALANCES = "net_debt enterprise_value working_capital working_capital_increase"
# What a parameter of this name takes, in any engine that `_OWN_PARAMETERS` does not list it for.
_PARAMETERS: dict[str, _Field] = {
    **dict.fromkeys(_AMOUNTS.split(), _AMOUNT),
    **dict.fromkeys(_COSTS.split(), _COST),
    **dict.fromkeys(f"{_PROFITS} {_BALANCES}".split(), _SIGNED_AMOUNT),
    **dict.fromkeys(_INDICES.split(), st.floats(0.5, 2)),
    **dict.fromkeys(["price", "value", "stressed", "strike"], _PRICE),
    **dict.fromkeys(["risk_free", "premium", "country_premium", "cost_of_debt"], st.floats(0, 0.1)),
    **dict.fromkeys(["growth_spread", "margin_spread"], st.floats(0, 0.05)),
    **dict.fromkeys(["beta", "unlevered", "scale"], st.floats(0, 2)),
    **dict.fromkeys(["discount_rate", "cost_of_equity"], _rate_above("growth")),
    **dict.fromkeys(["basic_average", "diluted_average"], _times("outstanding", 0.9, 1.1)),
    **dict.fromkeys(["row_shocks", "column_shocks"], _list_of(st.floats(-0.01, 0.01), most=3)),
    **dict.fromkeys(["cash_flows", "values"], _list_of(_SIGNED_AMOUNT)),
    **dict.fromkeys(["severities", "objection_costs"], _list_of(st.floats(0, 30), least=0)),
    **dict.fromkeys(["base", "citation_penalty"], st.floats(0, 100)),
    **dict.fromkeys(["year", "prior"], accounts),
    "drivers": drivers,
    "shocks": shocks,
    "spreads": spreads,
    "correlations": correlations,
    "correlation": _CORRELATION,
    "years": _list_of(years, most=10),
    "terminal": terminals,
    "failure": failures,
    "mid_year": st.booleans(),
    "tax_losses": st.none() | _COST,
    "reinvestment_lag": st.integers(0, 3),
    "growth": _growth_below("cost_of_equity"),
    "tax_rate": _TAX_RATE,
    "multiple": _MULTIPLE,
    "multiples": _list_of(_MULTIPLE, least=3),
    "tail": st.floats(0, 0.5),
    "tata": st.floats(-0.2, 0.2),
    "volatility": st.floats(0.05, 1),
    "band": st.floats(0.05, 0.5),
    "draws": st.integers(1, 200),
    "seed": st.integers(0, 2**32 - 1),
    "threads": st.none(),
    "rows": lambda known: st.sampled_from([name for name in vars(engines.Shocks()) if name != known.get("columns")]),
    "columns": lambda known: st.sampled_from([name for name in vars(engines.Shocks()) if name != known["rows"]]),
    "earnings": _list_of(_SIGNED_AMOUNT, "dividends"),
    "dividends": _list_of(_COST, "earnings"),
    "prices": _list_of(_PRICE, "index", 27, 40),
    "index": _list_of(_PRICE, "prices", 27, 40),
    "past": lambda known: st.lists(_COST, min_size=int(known.get("life", 1)), max_size=10),
    "life": lambda known: st.integers(1, min(max(len(known["past"]), 1), 10)),
    "commitments": _list_of(_AMOUNT, most=5),
    "call": _SIDE,
    "stances": _list_of(st.none() | _SIDE, "weights"),
    "weights": _list_of(st.floats(0.1, 10), "stances"),
    "claims": lambda known: st.integers(known.get("unsourced", 0), known.get("unsourced", 0) + 100),
    "unsourced": lambda known: st.integers(0, known["claims"]),
    "struck": st.integers(0, 10),
}
_EQUITY_SIDE: dict[str, _Field] = {"drivers": equity_drivers, "shocks": equity_shocks, "spreads": equity_spreads}
_OWN_PARAMETERS: dict[str, dict[str, _Field]] = {
    **dict.fromkeys(["equity_value", "simulate_equity", "implied_cost_of_equity"], _EQUITY_SIDE),
    "implied_return": _EQUITY_SIDE | {"price": _near_book},
    "gordon_value": {"growth": _growth_below("discount_rate")},
    "net_debt": {"claims": _list_of(_COST, least=0), "assets": _list_of(_COST, least=0)},
    "employee_options": {"years": st.floats(0.1, 10)},
    "price_target": {"dividends": st.floats(0, 10)},
    "stress_weights": {"shares": _list_of(_FRACTION, least=0)},
}
