"""Why a figure differs between two notes: new information, or a change of source or of method.

A figure's causes are those of the sourced and assumed figures beneath it that differ. Where both kinds meet in a
formula that the notes share, it is run again on one note's information and the other's method. Where the formula itself
changed with the method, as when consensus appears, all of the figure's move counts as a change of method.
"""

import math
from contextlib import suppress
from enum import StrEnum
from functools import cache

from delphi.evidence.fact import Fact, Facts
from delphi.evidence.formulas import Calculator
from delphi.evidence.note import NoteData
from delphi.evidence.update import Attribution
from delphi.evidence.usage import RULES
from delphi.text import listed
from engines import EngineError
from engines.arithmetic import product, ratio


class Cause(StrEnum):
    """Of several causes of one kind, the first is named."""

    RESULTS = "results"
    GUIDANCE = "guidance"
    CONSENSUS = "consensus"
    RATES = "rates and risk"
    PRICES = "market prices"
    TIME = "time passing"
    EDITS = "the analyst’s edits"
    CONSENSUS_CAME = "consensus now on file"
    CONSENSUS_WENT = "consensus no longer on file"
    PEERS = "other peers"
    MIND = "a different mind"
    SOURCE = "another source of data"
    METHOD = "a change of method"


# These reach the forecast through the same figures, so they are named together.
_COMPANY_NEWS = (Cause.RESULTS, Cause.GUIDANCE, Cause.CONSENSUS)
_NEWS = frozenset({*_COMPANY_NEWS, Cause.RATES, Cause.PRICES, Cause.TIME})
# The cause of a sourced figure, by how its id starts. Any other is a result.
_PREFIXES = {
    ("dcf.years_since", "market.dividends_since"): Cause.TIME,
    ("macro.", "market.premium"): Cause.RATES,
    ("market.shares", "market.basic", "market.diluted"): Cause.RESULTS,
    ("market.", "peer."): Cause.PRICES,
    ("guidance.",): Cause.GUIDANCE,
    ("consensus.",): Cause.CONSENSUS,
}
_PEERS_CONSENSUS = (".current_revenue", ".later_revenue")


class Causes:
    """`old` is the first note's facts on the second's share basis."""

    def __init__(self, first: NoteData, second: NoteData, old: Facts, has_results: bool, value: str) -> None:
        self._first, self._second, self._has_results, self._value = first, second, has_results, value
        self.old, self.new = old, second.facts
        self._other_peers = tuple(f"peer.{ticker}." for ticker in {*first.plan.peers} ^ {*second.plan.peers})
        self._found: dict[str, frozenset[Cause]] = {}
        self.mixed, self.on_old_peers = cache(self._mixed), cache(self._on_old_peers)

    def of(self, fact_id: str) -> frozenset[Cause]:
        if fact_id not in self._found:
            # Each note's lineage has no cycle, but the two together may.
            self._found[fact_id] = frozenset()
            old, new = self.old.get(fact_id), self.new.get(fact_id)
            if (old or new) and not is_same(old, new):
                beneath = (self.of(needed) for fact in (old, new) if fact for needed in fact.inputs or ())
                self._found[fact_id] = frozenset(filter(None, [self._own(fact_id, old, new)])).union(*beneath)
        return self._found[fact_id]

    def kinds(self, fact_id: str) -> set[bool]:
        """Of a figure that moved: True if news moved it, and False if anything else did."""
        if self.of(fact_id) <= _NEWS:
            return {True}
        ends = ((self.mixed(fact_id, True, False), self.old), (self.mixed(fact_id, False, True), self.new))
        return {False, any(mixed and not is_same(mixed, side.get(fact_id)) for mixed, side in ends)}

    def chief(self, fact_id: str, is_news: bool | None = None, likely: Cause | None = None) -> Cause:
        """The one to name among its causes of a kind. With no kind, any change of source or method comes first."""
        is_news = self.of(fact_id) <= _NEWS if is_news is None else is_news
        found = (cause for cause in (likely, *Cause) if cause in self.of(fact_id) and (cause in _NEWS) is is_news)
        return next(found, None) or Cause.RESULTS

    def attribution(self, driver: str, cause: Cause, amount: float) -> Attribution:
        together = [news for news in _COMPANY_NEWS if news in self.of(self._value) or news is cause]
        name = listed(together) if cause in _COMPANY_NEWS else cause.value
        return Attribution(driver=driver, cause=str(name), is_news=cause in _NEWS, amount=amount)

    def _on_old_peers(self, fact_id: str) -> Fact:
        """The old note's figure, with the company's own news and none of its peers'."""
        old = self.old[fact_id]
        if not fact_id.startswith(("peer.", "comps.", "dcf.comps_weight")):
            return self.mixed(fact_id, True, False) or old
        return rerun(old, {needed: self.on_old_peers(needed) for needed in old.inputs or ()})

    def _mixed(self, fact_id: str, new_information: bool, new_method: bool) -> Fact | None:
        """The figure as it would be on one note's information and one note's sources and method."""
        by_news, by_method = (
            (self.new if is_new else self.old).get(fact_id) for is_new in (new_information, new_method)
        )
        if new_information is new_method or self.of(fact_id) <= _NEWS:
            return by_news
        if not (by_news and by_method and by_method.formula):
            return by_method
        shared = self._for_both(by_method)
        if not _is_one_call(self._for_both(by_news), shared):
            return by_method
        inputs = {needed: self.mixed(needed, new_information, new_method) for needed in shared.inputs or ()}
        with suppress(EngineError, TypeError):
            moved = rerun(shared, {needed: fact for needed, fact in inputs.items() if fact})
            if shared is by_method:
                return moved
            # News moves a figure over all the peers as far as it moves that over the peers that both notes have.
            factor = ratio(moved.number, rerun(shared, self.new if new_method else self.old).number)
            return by_method.model_copy(update={"value": product([by_method.number, factor])})
        return by_method

    def _for_both(self, fact: Fact) -> Fact:
        """Its call without the peers that only one of the notes has."""
        if not fact.formula or not any(needed.startswith(self._other_peers) for needed in fact.inputs or ()):
            return fact
        pairs = fact.arguments
        kept = [(name, needed) for name, needed in pairs if not needed.startswith(self._other_peers)]
        formula = fact.formula.model_copy(update={"parameters": tuple(name for name, _ in kept)})
        return fact.model_copy(update={"formula": formula, "inputs": tuple(needed for _, needed in kept)})

    def _own(self, fact_id: str, old: Fact | None, new: Fact | None) -> Cause | None:
        held = [fact for fact in (old, new) if fact]
        kinds = {fact.assumption.kind for fact in held if fact.assumption}
        is_revised = self._first.schema_version != self._second.schema_version
        if "override" in kinds:
            return Cause.EDITS if self._is_edited(fact_id, old, new) else None
        if "judgment" in kinds:
            return self._judged()
        if any(fact.source for fact in held):
            return self._sourced(fact_id, old, new)
        if kinds and (cause := _by_prefix(fact_id)) in (Cause.TIME, Cause.RATES):
            return cause
        if is_revised and not (old and new and _is_one_call(old, new)):
            return Cause.METHOD
        # A default follows the company's figures. With those as they were, its table has changed.
        return Cause.METHOD if kinds and old and new and not self._has_results and self._has_same_accounts() else None

    def _has_same_accounts(self) -> bool:
        return all(
            is_same(fact, self.new.get(key)) for key, fact in self.old.items() if key.startswith("ttm.") and fact.source
        )

    def _is_edited(self, fact_id: str, old: Fact | None, new: Fact | None) -> bool:
        """A view that is carried past new results is rolled forward, which is no edit."""
        first, second = self._first.own_inputs, self._second.own_inputs
        if not (first and second and self._has_results):
            return True
        before, after = (
            ({name: table for name, table in given.model.items() if name != "call"}, given.cells, given.overrides)
            for given in (first, second)
        )
        return before != after or fact_id == "market.price"

    def _judged(self) -> Cause:
        before, after = self._first.usage, self._second.usage
        if [view.by_user for view in self._first.views] != [view.by_user for view in self._second.views]:
            return Cause.EDITS
        is_same_mind = (before.mind, before.roles) == (after.mind, after.roles)
        # The rules judge alike on the same facts, and a model need not.
        return Cause.RESULTS if is_same_mind and (self._has_results or after.mind == RULES) else Cause.MIND

    def _sourced(self, fact_id: str, old: Fact | None, new: Fact | None) -> Cause:
        first, second, cause = self._first, self._second, _by_prefix(fact_id)
        if fact_id.startswith(self._other_peers):
            return Cause.PEERS
        if not (old and new) and (cause is Cause.CONSENSUS or fact_id.endswith(_PEERS_CONSENSUS)):
            if cause is Cause.PRICES and first.schema_version != second.schema_version:
                return Cause.METHOD
            return Cause.CONSENSUS_CAME if new else Cause.CONSENSUS_WENT
        providers = {fact.source.provider for fact in (old, new) if fact and fact.source}
        if first.origin == second.origin and len(providers) == 1:
            return cause
        lacks_guidance = not all(any(key.startswith("guidance.") for key in side) for side in (self.old, self.new))
        is_no_news = {Cause.RESULTS: not self._has_results, Cause.GUIDANCE: lacks_guidance}.get(cause)
        return Cause.SOURCE if is_no_news or first.as_of == second.as_of else cause


def rerun(fact: Fact, facts: Facts, inputs: tuple[str, ...] | None = None) -> Fact:
    """The fact's own call, on other facts."""
    if fact.formula is None:
        return fact
    return fact.model_copy(update={"value": Calculator(facts).run(fact.formula, inputs or fact.inputs or ())})


def is_same(old: Fact | None, new: Fact | None) -> bool:
    """To the twelve digits of a model file."""
    if old is None or new is None:
        return False
    if old.value == new.value:
        return True
    with suppress(TypeError, ValueError):  # A table, or series of different lengths.
        return all(math.isclose(*pair, rel_tol=1e-11) for pair in zip(old.numbers, new.numbers, strict=True))
    return False


def _is_one_call(old: Fact, new: Fact) -> bool:
    """Peers may come in another order."""
    if old.formula is None or old.formula != new.formula or old.is_by_user:
        return False
    return sorted(old.inputs or ()) == sorted(new.inputs or ())


def _by_prefix(fact_id: str) -> Cause:
    return next((cause for prefixes, cause in _PREFIXES.items() if fact_id.startswith(prefixes)), Cause.RESULTS)
