"""Every figure recomputes, matches its source, and was known on the day."""

import math
from collections.abc import Iterable, Iterator
from datetime import date
from graphlib import CycleError, TopologicalSorter

from delphi.evidence.fact import Fact, Facts
from delphi.evidence.formulas import Calculator, Formulas
from delphi.evidence.glossary import is_built_in
from delphi.evidence.history import EARLIER
from delphi.evidence.note import NoteData
from delphi.evidence.own_call import DESK
from delphi.evidence.references import Evidence
from delphi.evidence.report import Finding
from delphi.evidence.snapshot import dates_in
from delphi.evidence.user_fact import UserFact

TOLERANCE = 1e-9


def agree(stored: object, expected: object) -> bool:
    """Equal, to within the tolerance where they hold numbers."""
    if stored == expected:
        return True
    if isinstance(stored, float) and isinstance(expected, float):
        return math.isclose(stored, expected, rel_tol=TOLERANCE, abs_tol=TOLERANCE**1.5)
    if isinstance(stored, tuple) and isinstance(expected, tuple):
        return len(stored) == len(expected) and all(map(agree, stored, expected))
    return False


def figure_findings(facts: Facts, formulas: Formulas | None = None, by_user_method: bool = False) -> Iterator[Finding]:
    """A fact by a user's formula is recomputed if `formulas` holds it. Otherwise only the checksum covers it.

    So no figure of Delphi's own may come from one, unless the note says that the user's method valued the company.
    """
    calculator = Calculator(facts, formulas)
    own = set() if by_user_method else {fact_id for fact_id, fact in facts.items() if fact.is_by_user}
    for fact_id, fact in facts.items():
        if fault := (own and _misplaced(fact_id, fact, own)) or _fault(fact, facts, calculator):
            yield Finding(check="figure", place=fact_id, message=fault)
    # A ledger writes a fact after its inputs, and facts in that order can hold no cycle.
    if _in_order(facts):
        return
    try:
        TopologicalSorter({fact_id: fact.inputs or () for fact_id, fact in facts.items()}).prepare()
    except CycleError as cycle:
        yield Finding(check="figure", place=cycle.args[1][0], message="it is computed from itself")


def not_recomputed(facts: Facts, formulas: Formulas | None) -> list[str]:
    """The ids of the facts whose formula is the user's and is not at hand."""
    calculator = Calculator(facts, formulas)
    return [
        key for key, fact in facts.items() if fact.formula and fact.is_by_user and not calculator.knows(fact.formula)
    ]


def definition_findings(facts: Facts, definitions: Iterable[UserFact]) -> Iterator[Finding]:
    """A stored fact must name the formula and the inputs that the user's definition of it names."""
    for definition in definitions:
        fact = facts.get(definition.id)
        named = fact.formula.name if fact and fact.formula and fact.is_by_user else None
        if fact and (named, fact.inputs) != (definition.id, tuple(definition.inputs)):
            message = f"it is not stored as the user's formula of {', '.join(definition.inputs)}"
            yield Finding(check="figure", place=definition.id, message=message)


def checksum_findings(stored: str, expected: str) -> Iterator[Finding]:
    if stored != expected:
        message = "a sourced figure, an assumption, a lineage or some wording has changed since it was written"
        yield Finding(check="figure", place="checksum", message=message)


def date_findings(evidence: Evidence, as_of: date) -> Iterator[Finding]:
    if max(dates_in((*evidence.facts.values(), *evidence.passages.values())), default=as_of) <= as_of:
        return
    for place, item in (*evidence.facts.items(), *evidence.passages.items()):
        if (latest := max(dates_in(item), default=as_of)) > as_of:
            yield Finding(check="date", place=place, message=f"it dates from {latest}, after {as_of}")


def history_findings(note: NoteData) -> Iterator[Finding]:
    """No source vouches for a figure from an earlier note, so it must name that note, and nothing else may use it."""
    notes = {past.as_of: past for past in note.history.notes} if note.history else {}
    carried = {fact_id for fact_id in note.facts if fact_id.startswith(EARLIER)}
    if any(day >= note.as_of for day in notes):
        yield Finding(check="date", place="history", message=f"it holds a note that is not earlier than {note.as_of}")
    for fact_id, fact in note.facts.items() if carried else ():
        if fact_id not in carried and carried.intersection(fact.inputs or ()):
            yield Finding(check="figure", place=fact_id, message="it rests on a figure from an earlier note")
        elif fact_id in carried and (source := fact.source):
            past = notes.get(source.known_on)
            if not (past and fact_id.startswith(past.scope) and past.checksum in (source.detail or "")):
                yield Finding(check="figure", place=fact_id, message="its source is no note of the history")


def source_findings(evidence: Evidence, sources: Evidence) -> Iterator[Finding]:
    sourced = sources.facts
    for fact_id, fact in evidence.facts.items():
        twin = sourced.get(fact_id.removeprefix(DESK))
        if fact.source and twin is None:
            yield Finding(check="figure", place=fact_id, message="the sources do not hold it")
        elif fact.source and twin and not agree(fact.value, twin.value):
            message = f"it is stored as {brief(fact.value)}, but its source gives {brief(twin.value)}"
            yield Finding(check="figure", place=fact_id, message=message)
    for passage_id, passage in evidence.passages.items():
        if passage != sources.passages.get(passage_id):
            yield Finding(check="citation", place=passage_id, message="the sources do not hold this passage")


def _in_order(facts: Facts) -> bool:
    written: set[str] = set()
    for fact_id, fact in facts.items():
        if fact.inputs and not written.issuperset(fact.inputs):
            return False
        written.add(fact_id)
    return True


def _misplaced(fact_id: str, fact: Fact, by_user: set[str]) -> str | None:
    if fact_id in by_user:
        return "it is one of Delphi's own figures, but names a formula of the user's" if is_built_in(fact_id) else None
    return "it rests on a fact of the user's" if by_user.intersection(fact.inputs or ()) else None


def _fault(fact: Fact, facts: Facts, calculator: Calculator) -> str | None:
    expected: object = fact.value
    if fact.formula and not fact.is_by_user and not calculator.knows(fact.formula):
        return f"its formula, {fact.formula.name} version {fact.formula.version}, is unknown"
    for needed in fact.inputs or ():
        if needed not in facts:
            return f"its input {needed} is missing"
    try:
        if fact.formula and calculator.knows(fact.formula):
            expected = calculator.run(fact.formula, fact.inputs or ())
        elif fact.source and fact.source.readings:
            expected = fact.source.total()
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        return f"it cannot be recomputed from its inputs ({error})"
    if agree(fact.value, expected):
        return None
    return f"it is stored as {brief(fact.value)}, but its inputs give {brief(expected)}"


def brief(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else "an array that differs"
