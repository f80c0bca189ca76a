"""A fact that the user defines: a name, a unit, and a function of other facts."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter
from numbers import Complex

from delphi.errors import BadInput
from delphi.evidence.formulas import UserFormula, first_paragraph
from delphi.evidence.glossary import UNITS, is_built_in, is_variant

MOST_FACTS = 200
_LONGEST = {"id": 80, "label": 120, "wording": 600}
_ID = re.compile(r"[a-z][a-z0-9_]*(\.[a-z0-9_]+)+")


@dataclass(frozen=True)
class UserFact:
    """A figure of your own, for `research(facts=[...])`. It has lineage, can be cited, and is audited.

    - `id`: lower case, under a first word that Delphi does not use, as in `house.cash_margin`.
    - `label`: a singular noun phrase, as it should read in a sentence.
    - `unit`: fraction, rate, points, multiple, days, count, number, shares, money, quoted_money or per_share.
    - `function`: a pure function of the values of `inputs`, in their order. The fact is absent where it gives None,
      NaN or infinity, or divides by zero.
    - `inputs`: fact ids, Delphi's or your own. The fact is computed as soon as they all exist.
    - `wording`: the formula in words, which the note stores. By default, the first paragraph of the docstring.

    `money` is in the accounts' currency, and `quoted_money` and `per_share` are in the quote's. A fact that rests on
    the value exists once RESEARCH is done, so the analysts can cite it only in their rebuttals. One that lacks an input
    or a result is in `note.absent`, with the reason. Other exceptions of yours pass through.

    Without `verify(facts=...)`, only the checksum covers its value, so no figure of Delphi's may come from it.

    >>> import delphi
    >>> inputs = ["fy.net_income", "fy.revenue"]
    >>> margin = UserFact("house.margin", "net margin", "fraction", lambda income, sales: income / sales, inputs)
    >>> round(delphi.facts("NVDA", facts=[margin])["house.margin"].value, 3)
    0.556
    """

    id: str
    label: str
    unit: str
    function: Callable[..., float | None]
    inputs: Sequence[str]
    wording: str = ""

    def __post_init__(self) -> None:
        for name, longest in _LONGEST.items():
            text = getattr(self, name)
            if not isinstance(text, str) or len(text) > longest or not " ".join(text.split()).isprintable():
                raise BadInput(f"Give a fact's {name} as plain text of at most {longest} characters.")
        if not _ID.fullmatch(self.id) or is_variant(self.id):
            raise BadInput(f"{self.id!r} cannot be a fact's id. Write lower-case words and a dot, as in house.margin.")
        if is_built_in(self.id):
            scope, _, name = self.id.partition(".")
            raise BadInput(f"The ids under {scope} are Delphi's own. Choose another first word, as in house.{name}.")
        if not self.label.strip() or self.unit not in UNITS:
            raise BadInput(f"Give {self.id} a label, and one of these units: {', '.join(UNITS)}.")
        is_list = isinstance(self.inputs, list | tuple) and all(isinstance(needed, str) for needed in self.inputs)
        if not is_list or not self.inputs:
            raise BadInput(f"Give the inputs of {self.id} as a list of one or more fact ids, such as ['ttm.revenue'].")
        parameters_of(self)


def parameters_of(fact: UserFact) -> list[str]:
    """A name for each input: the function's own where it has one."""
    numbered = [f"input_{number}" for number, _ in enumerate(fact.inputs, 1)]
    try:
        bound = inspect.signature(fact.function).bind(*fact.inputs).arguments
    except ValueError:  # some of Python's own functions, such as max, have no signature
        return numbered
    except TypeError as error:
        raise BadInput(f"Give {fact.id} a function with one argument for each of its inputs ({error}).") from None
    return list(bound) if len(bound) == len(numbered) else numbered


def formula_of(fact: UserFact) -> UserFormula:
    parameters = parameters_of(fact)

    def call(**values: object) -> object:
        result = fact.function(*(values[name] for name in parameters))
        if not isinstance(result, Complex | Decimal | None):
            raise BadInput(f"The function of {fact.id} gave a {type(result).__name__}. Return a number or None.")
        return result

    described = first_paragraph(fact.function) if inspect.isroutine(fact.function) else ""
    wording = fact.wording.strip() or described or f"A function of {', '.join(parameters)}, with no description."
    return UserFormula(fact.id, call, " ".join(wording.split()))


def in_order(facts: Iterable[UserFact]) -> list[UserFact]:
    """The user's facts, checked as a set, with each after those that it rests on."""
    by_id: dict[str, UserFact] = {}
    for fact in facts:
        if not isinstance(fact, UserFact):
            raise BadInput(f"facts holds a {type(fact).__name__}. Give a list of delphi.UserFact.")
        if fact.id in by_id:
            raise BadInput(f"Two facts have the id {fact.id}. Give each its own.")
        if len(by_id) == MOST_FACTS:
            raise BadInput(f"A note takes at most {MOST_FACTS} facts of your own. Leave some out.")
        by_id[fact.id] = fact
    try:
        order = list(TopologicalSorter({fact.id: fact.inputs for fact in by_id.values()}).static_order())
    except CycleError as cycle:
        raise BadInput(f"{cycle.args[1][0]} is computed from itself. Change its inputs.") from None
    return [by_id[fact_id] for fact_id in order if fact_id in by_id]


def formulas_of(facts: Iterable[UserFact]) -> dict[str, UserFormula]:
    return {fact.id: formula_of(fact) for fact in in_order(facts)}
