"""Some of a note's facts, for no more of its work than they take.

A ledger only appends, so a figure is final once it is written. The desk runs as it does for a note, and stops at the
last one that is wanted.
"""

import difflib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from delphi.agents.mind import search_of
from delphi.desk.machine import DeskMachine
from delphi.desk.request import Request, StartingPoint
from delphi.errors import BadInput, DelphiError
from delphi.evidence.comparison import ComparedCompany, ComparedFact
from delphi.evidence.fact import Facts
from delphi.evidence.figures import written
from delphi.evidence.glossary import is_built_in, named_ids, term
from delphi.evidence.ledger import AllWritten
from delphi.evidence.note import NoteData, State
from delphi.evidence.snapshot import Kind, Snapshot
from delphi.sources.loader import Subject
from delphi.sources.saved import fixture_snapshot, fixture_tickers
from delphi.valuation.stages import reported_facts

MOST_FACTS = 200
_LONGEST_ID = 100
_NO_SUCH = "a note has no such figure"
# Their labels come from a company's own documents, and no glossary holds them.
_FROM_DOCUMENTS = ("table.", "measure.")


class _Figures(NamedTuple):
    """`otherwise` is why a figure is missing, where `absent` does not say."""

    snapshot: Snapshot
    facts: Facts
    absent: Mapping[str, str]
    otherwise: str = ""


class FigureReader:
    """Keep one for many companies: once one has needed a valuation, the others go straight to theirs."""

    def __init__(self, request: Request, fact_ids: Sequence[str]) -> None:
        self._request, self._ids, self._needs_the_desk = request, fact_ids, False

    def read(self, subject: Subject) -> tuple[ComparedCompany, DelphiError | None]:
        """With the error that stopped its valuation, if its reported figures could still be had."""
        request = self._request
        reported = None if self._needs_the_desk else self._reported(subject)
        if reported and all(fact_id in reported.facts for fact_id in self._ids):
            return self._company(reported), None
        try:
            found = _StoppingDesk(request, request.inputs(request.snapshot(subject))).run_for(self._ids)
        except DelphiError as error:
            found = (reported or self._reported(subject))._replace(otherwise=str(error))
            # A company with no price on file has no valuation, and that is no failure.
            return self._company(found), error if "market.price" in found.facts else None
        if reported:
            self._needs_the_desk = any(key in found.facts and key not in reported.facts for key in self._ids)
        return self._company(found), None

    def _reported(self, subject: Subject) -> _Figures:
        """They need no peers and no documents."""
        request = self._request
        start = request.inputs(request.loader.snapshot(subject, request.as_of, (), text=False))
        ledger = reported_facts(start.snapshot, start.overrides)
        return _Figures(start.snapshot, ledger.facts, ledger.absent)

    def _company(self, figures: _Figures) -> ComparedCompany:
        snapshot, facts, absent, otherwise = figures
        found = {fact_id: facts[fact_id] for fact_id in self._ids if fact_id in facts}
        return ComparedCompany(
            ticker=snapshot.company.ticker,
            name=snapshot.company.name,
            as_of=snapshot.as_of,
            currency=snapshot.quote_currency,
            facts={
                fact_id: ComparedFact(
                    value=fact.value,
                    unit=fact.unit,
                    label=fact.label,
                    period=fact.period,
                    text=written(fact),
                    is_override=fact.is_override,
                )
                for fact_id, fact in found.items()
            },
            absent={key: absent.get(key, otherwise).removesuffix(".") for key in self._ids if key not in found},
            warnings=tuple(gap.reason for gap in snapshot.gaps if gap.warning),
        )


class _StoppingDesk(DeskMachine):
    def __init__(self, request: Request, start: StartingPoint) -> None:
        super().__init__(start, search_of(start.snapshot.passages, None), request.team())

    def run_for(self, fact_ids: Sequence[str]) -> _Figures:
        """No figure is written after SYNTHESIS, so one that is missing by then is missing from the note."""
        workpapers = self._workpapers
        workpapers.ledger.stop_after(fact_ids)
        while len(workpapers.ledger.present(fact_ids)) < len(fact_ids):
            if self.state is State.SYNTHESIS:
                draft = workpapers.draft(self._team.usage())
                return _Figures(workpapers.snapshot, draft.facts, draft.absent, _why_no_figure(draft))
            self.trigger("advance")
        return _Figures(workpapers.snapshot, workpapers.ledger.facts, workpapers.ledger.absent)

    def _metered(self, handler: Callable[[], None], stage: str) -> None:
        with suppress(AllWritten):
            super()._metered(handler, stage)


def check_ids(given: str | Iterable[str]) -> list[str]:
    """Each id once. One that no note could hold is refused, before any company is read."""
    words = [given] if isinstance(given, str) else given
    ids = list(dict.fromkeys(fact_id for word in words for fact_id in word.replace(",", " ").split()))
    if not 0 < len(ids) <= MOST_FACTS:
        raise BadInput(f"Give from 1 to {MOST_FACTS} facts' ids, such as market.pe or reverse.growth.")
    for fact_id in ids:
        if not _could_be_a_fact(fact_id):
            remedy = _hint(fact_id) or "The ids are the keys of a note's facts; delphi facts lists the reported ones."
            raise BadInput(f"{ascii(fact_id)[:_LONGEST_ID]} is not a fact's id. {remedy}")
    return ids


def with_hints(companies: Sequence[ComparedCompany], fact_ids: Iterable[str]) -> list[ComparedCompany]:
    """An id such as `ratio.revenue` is made of known words, and shows as a slip only once no company has it."""
    read = [company for company in companies if not company.error]
    unheld = (key for key in fact_ids if all(company.absent.get(key, "").startswith(_NO_SUCH) for company in read))
    hints = {key: hint for key in unheld if read and key not in _usual_ids() and (hint := _hint(key))}
    reasons = (
        {key: f"{company.absent[key]}. {hint}" for key, hint in hints.items() if not company.error}
        for company in companies
    )
    return [each.model_copy(update={"absent": each.absent | own}) for each, own in zip(companies, reasons, strict=True)]


def _why_no_figure(note: NoteData) -> str:
    kind = {Kind.OPERATING: "company", Kind.REIT: "REIT"}.get(note.company.kind, note.company.kind)
    return f"{_NO_SUCH} for this {kind}" + (f". It is not rated: {why}" if (why := note.not_rated_because) else "")


def _hint(fact_id: str) -> str:
    """The nearest ids as a question, or nothing."""
    asked, known = fact_id[:_LONGEST_ID].lower(), _usual_ids()
    same_name = [key for key in known if key.rpartition(".")[2] == asked.rpartition(".")[2] and "-" not in key]
    close = list(dict.fromkeys([*same_name[:3], *difflib.get_close_matches(asked, known)]))[:4]
    return f"Did you mean {' or '.join(close)}?" if close else ""


@cache
def _usual_ids() -> list[str]:
    """The glossary names many ids only by their last word, so a bundled company's are drawn on too."""
    sample = _StoppingDesk(Request(), StartingPoint(fixture_snapshot(fixture_tickers()[0]), {}))
    found = sample.run_for(["valuation.target"])
    return list(dict.fromkeys([*found.facts, *found.absent, *named_ids()]))


def _could_be_a_fact(fact_id: str) -> bool:
    if len(fact_id) > _LONGEST_ID or "." not in fact_id or not fact_id.isprintable() or not is_built_in(fact_id):
        return False
    with suppress(KeyError):
        return bool(term(fact_id, None))
    # A judgment's effect is worked out under `default.<judgment>_<word>`.
    return fact_id.startswith(_FROM_DOCUMENTS) or (fact_id.startswith("default.") and fact_id.count(".") > 1)
