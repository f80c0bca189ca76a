"""The append-only record of every figure, and of every figure that could not be had."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple

from delphi.errors import BadInput
from delphi.evidence.fact import Assumption, AssumptionKind, Fact, Facts, Figure, Formula, Source, Value
from delphi.evidence.figures import major, write
from delphi.evidence.formulas import Argument, Calculator, Engine, Formulas, UserFormula, record_call
from delphi.evidence.glossary import REMEMBERED_IDS, Term, is_built_in, keys_of, scope_of, term, term_in
from delphi.evidence.user_fact import UserFact, formula_of, in_order, parameters_of
from engines import EngineError

# A model file is written to twelve digits, so a figure left as it was exported comes back this close.
_UNCHANGED = 1e-10


class Override(NamedTuple):
    """A value from a model file. It replaces a fact only where it differs, so that only real changes are marked.

    `place` names the file and the key. `usual` is what applies when the desk writes no such fact. A `value` of None
    keeps the fact out.
    """

    value: Value | None
    place: str
    usual: Value | None = None

    def matches(self, own: Value | None) -> bool:
        if isinstance(self.value, tuple) and isinstance(own, tuple) and len(own) == len(self.value):
            pairs: Iterable[tuple[Any, Any]] = zip(self.value, own, strict=True)
            return all(Override(entry, self.place).matches(other) for entry, other in pairs)
        if not isinstance(self.value, float) or not isinstance(own, float | int):
            return self.value == own
        return math.isclose(self.value, own, rel_tol=_UNCHANGED, abs_tol=_UNCHANGED**1.5)


Overrides = Mapping[str, float | Override]


class AllWritten(Exception):
    """A ledger holds all that it was told to stop after."""


class Ledger:
    """Facts by id, in the order written. A fact in `overrides` takes the user's value however it is written.

    `alike` are the facts of a similar ledger, such as the company's on another day. They only save work: one is taken
    over where it would be written again just the same.
    """

    def __init__(
        self, reporting: str, quote: str, overrides: Overrides | None = None, alike: Facts | None = None
    ) -> None:
        self._alike = dict(alike or {})
        self._own_currencies = (reporting, quote)
        self._currencies: dict[str, tuple[str, str]] = {}
        self._overrides = overrides or {}
        self._facts: dict[str, Fact] = {}
        self._absent: dict[str, str] = {}
        self._scopes: dict[str, tuple[str | None, str | None]] = {}
        self._terms: dict[str, Term] = {}
        self._own_terms: dict[str, Term] = {}
        self._formulas: dict[str, UserFormula] = {}
        self._awaited: dict[str, UserFact] = {}
        self._wanted: set[str] = set()
        self._calculator = Calculator(self._facts, self._formulas)

    @classmethod
    def holding(cls, facts: Facts, reporting: str, quote: str) -> "Ledger":
        """One that goes on from these facts, and leaves them as they are."""
        ledger = cls(reporting, quote)
        ledger._facts.update(facts)
        return ledger

    def for_trial(self) -> "Ledger":
        """One that holds its facts in its currencies, so that figures can be tried and left out of this one."""
        return Ledger.holding(self._facts, *self.currencies(""))

    @property
    def facts(self) -> Facts:
        return MappingProxyType(self._facts)

    @property
    def absent(self) -> Mapping[str, str]:
        """Why each figure that was tried for is missing."""
        return MappingProxyType(self._absent)

    @property
    def formulas(self) -> Formulas:
        """The user's formulas that have been called, by name."""
        return MappingProxyType(self._formulas)

    def __contains__(self, fact_id: object) -> bool:
        return fact_id in self._facts

    def __getitem__(self, fact_id: str) -> float:
        return self._facts[fact_id].number

    def get(self, fact_id: str, default: float) -> float:
        return fact.number if (fact := self._facts.get(fact_id)) else default

    def present(self, fact_ids: Iterable[str]) -> list[str]:
        return [fact_id for fact_id in fact_ids if fact_id in self._facts]

    def admit(self, fact_ids: Iterable[str]) -> list[str]:
        """As `present`, for optional figures: one that only the user gives is written first."""
        wanted = list(fact_ids)
        for fact_id in filter(self._is_waiting, wanted):
            self._append(fact_id, None)
        return self.present(wanted)

    def add_terms(self, terms: Mapping[str, Term]) -> None:
        """Labels and units for this ledger alone, keyed as the glossary's are. They come before the glossary's."""
        self._terms |= terms

    def add_user_facts(self, facts: Iterable[UserFact]) -> None:
        """Each is computed as soon as its inputs exist. Until then it is absent, for want of one of them."""
        for fact in in_order(facts):
            if fact.id in self._terms:
                raise BadInput(f"The valuation method has a fact named {fact.id}. Give yours another id.")
            for needed in fact.inputs:
                self.require_known(needed, fact.id)
            self._terms[fact.id], self._awaited[fact.id] = Term(" ".join(fact.label.split()), fact.unit), fact
            self._compute_user_fact(fact)

    def stop_after(self, fact_ids: Iterable[str]) -> None:
        """Raise `AllWritten` as the last of them is written, to spare the work that would follow."""
        self._wanted = set(fact_ids) - self._facts.keys()

    def require_known(self, fact_id: str, needed_by: str) -> None:
        """Refuses a mistyped id, which would otherwise pass for a missing figure."""
        scope = fact_id.partition(".")[0]
        if "." in fact_id and (is_built_in(fact_id) or any(key.startswith(f"{scope}.") for key in self._terms)):
            with suppress(KeyError):
                self.label(fact_id)
                return
        remedy = "The ids are the keys of a note's facts."
        raise BadInput(f"{needed_by} needs {fact_id[:80]!r}, which is not a fact's id. {remedy}")

    def name_scope(self, scope: str, qualifier: str | None, period: str | None = None) -> None:
        """Give all facts of a scope, such as `fy-1`, a word before their label and a period."""
        self._scopes[scope] = (qualifier, period)

    def set_currencies(self, scope: str, reporting: str, quote: str) -> None:
        self._currencies[scope] = (reporting, quote)

    def currencies(self, scope: str) -> tuple[str, str]:
        """The currency of a scope's accounts and the unit of its quote: the company's own, unless set."""
        return self._currencies.get(scope, self._own_currencies)

    def record(self, fact_id: str, figure: Figure | None, *, period: str | None = None) -> None:
        """A reported figure, if there is one."""
        if figure:
            self._append(fact_id, figure.value, period, source=figure.source)
        else:
            self.miss(fact_id, "it is not on file")

    def record_as(self, fact_id: str, term: Term, figure: Figure, period: str | None = None) -> None:
        """A reported figure that its document names, and no glossary."""
        self._own_terms[fact_id] = term
        self.record(fact_id, figure, period=period)

    def record_series(self, fact_id: str, values: Iterable[float], source: Source, dates: Iterable[date]) -> None:
        self._append(fact_id, tuple(values), source=source, dates=tuple(dates))

    def insert(self, fact_id: str, fact: Fact) -> None:
        """A fact that another ledger wrote. Its inputs must be here already."""
        self._facts[fact_id] = fact

    def assume(self, fact_id: str, value: Value, reason: str, kind: AssumptionKind = "default") -> None:
        self._append(fact_id, value, assumption=Assumption(kind=kind, reason=reason))

    def fall_back(self, fact_id: str, value: float, reason: str) -> None:
        """A labelled default for a figure that could not be had."""
        if fact_id not in self._facts:
            self.assume(fact_id, value, reason)

    def constant(self, name: str, value: float) -> str:
        """The id of a plain number that a formula needs as an input."""
        self.fall_back(fact_id := f"constant.{name}", value, "A constant.")
        return fact_id

    def compute(self, fact_id: str, engine: Engine, output: str | None = None, /, **arguments: Argument) -> None:
        """Call an engine on other facts, keeping the call as lineage. Where it has no result, keep the reason."""
        if not any(arguments.values()):
            return self.miss(fact_id, "none of its parts is on file")
        if isinstance(engine, UserFormula):
            self._formulas[engine.name] = engine
        return self._run(fact_id, *record_call(engine, arguments, output))

    def repeat(self, fact_id: str, like: str, swapped: Mapping[str, str]) -> None:
        """Make the call behind the fact `like` again, with other facts in place of the inputs in `swapped`."""
        fact = self._facts[like]
        assert fact.formula, f"{like} is not computed"
        self._run(fact_id, fact.formula, tuple(swapped.get(needed, needed) for needed in fact.inputs or ()))

    def _run(self, fact_id: str, formula: Formula, inputs: tuple[str, ...]) -> None:
        twin = self._alike.get(fact_id)
        for needed in inputs:
            if (fact := self._facts.get(needed)) is None:
                return self.miss(fact_id, f"it needs {self.label(needed)}, which is missing")
            if twin and fact is not self._alike.get(needed):
                twin = None
        try:
            is_known = twin and twin.formula is formula and twin.inputs == inputs
            value = twin.value if twin and is_known else self._calculator.run(formula, inputs)
        except EngineError as refusal:
            return self.miss(fact_id, str(refusal))
        return self._append(fact_id, value, inputs=inputs, formula=formula)

    def miss(self, fact_id: str, reason: str) -> None:
        if fact_id not in self._overrides or not self.admit([fact_id]):
            self._absent[fact_id] = reason

    def unused_overrides(self) -> list[str]:
        """One setting may stand for a fact of each method, and is unused only if none of them was written."""
        used = {fact_id.partition(".")[2] for fact_id in self.present(self._overrides)}
        waiting = filter(self._is_waiting, self._overrides)
        return [fact_id for fact_id in waiting if fact_id.partition(".")[2] not in used]

    def label(self, fact_id: str) -> str:
        return self._term(fact_id, self._scopes.get(scope_of(fact_id), (None, None))[0]).label

    def _term(self, fact_id: str, qualifier: str | None) -> Term:
        if fact_id in self._own_terms:
            return self._own_terms[fact_id]
        if self._terms and not self._terms.keys().isdisjoint(keys_of(fact_id)):
            return term_in(self._terms, fact_id, qualifier)
        return term(fact_id, qualifier)

    def _compute_user_fact(self, fact: UserFact) -> None:
        if fact.id not in self._facts:
            self.compute(fact.id, formula_of(fact), **dict(zip(parameters_of(fact), fact.inputs, strict=True)))

    def _is_waiting(self, fact_id: str) -> bool:
        given = self._overrides.get(fact_id)
        changes_nothing = given is None or (isinstance(given, Override) and given.matches(given.usual))
        return not changes_nothing and fact_id not in self._facts

    def _append(self, fact_id: str, value: Value | None, period: str | None = None, **lineage: Any) -> None:
        given = self._overrides.get(fact_id)
        if fact_id in self._facts:
            if given is None:
                raise KeyError(f"the ledger only appends, and already holds {fact_id}")
            return
        scope = scope_of(fact_id)
        qualifier, scope_period = self._scopes.get(scope, (None, None))
        label, unit, phrase = _in_currency(self._term(fact_id, qualifier), self.currencies(scope))
        if isinstance(given, Override):
            if given.value is None:
                self._absent[fact_id] = f"it is switched off in {given.place}"
                return
            if not given.matches(value):
                own = f", in place of {write(value, unit, estimate=False)}" if isinstance(value, float | int) else ""
                value, lineage = given.value, _overridden(f"Set in {given.place}{own}.")
        elif given is not None:
            value, lineage = given, _overridden("Set by the user.")
        period = period or (None if fact_id.endswith(".prior") else scope_period)
        fields = {"value": value, "unit": unit, "label": label, "phrase": phrase, "period": period, **lineage}
        # A fact has just one lineage, so a twin that agrees on these fields has no others.
        twin = self._alike.get(fact_id)
        self._facts[fact_id] = twin if twin and fields.items() <= vars(twin).items() else Fact.model_validate(fields)
        self._absent.pop(fact_id, None)
        for awaited in self._awaited.values():
            if fact_id in awaited.inputs:
                self._compute_user_fact(awaited)
        if fact_id in self._wanted:
            self._wanted.remove(fact_id)
            if not self._wanted:
                raise AllWritten


@lru_cache(REMEMBERED_IDS)
def _in_currency(entry: Term, currencies: tuple[str, str]) -> Term:
    """The glossary's entry, with a unit of money spelt out."""
    (label, unit, phrase), (reporting, quote) = entry, currencies
    units = {
        "money": reporting,
        "quoted_money": major(quote),
        "per_share": f"{quote}/share",
        "exchange": f"{reporting} per {major(quote)}",
    }
    return Term(label, units.get(unit, unit), phrase)


def _overridden(reason: str) -> dict[str, Any]:
    return {"assumption": Assumption(kind="override", reason=reason)}
