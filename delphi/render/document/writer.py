"""Turns a result's facts and claims into text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from typing import Any

from delphi.evidence.claim import Claim
from delphi.evidence.figures import write, written
from delphi.evidence.note import NoteData
from delphi.evidence.passage import Passage
from delphi.evidence.pins import is_as_pinned
from delphi.evidence.report import ReportData
from delphi.evidence.section import SLOT
from delphi.render.document.blocks import (
    Citation,
    ListItem,
    MissingFigure,
    Piece,
    Plotted,
    ShownFigure,
    Text,
    joined,
    plain,
    with_stop,
)
from delphi.render.document.claims import claim_text, claim_title
from delphi.render.words import with_short_dates

_SIGNED = ("upside", "_gap", "total_return", "_adjustment")
# A sentence, or sentences of which the first that can be written is taken.
Wording = str | Sequence[str]


class ResultWriter:
    def __init__(self, result: ReportData) -> None:
        self.result = result
        self.facts = result.facts

    def has(self, *fact_ids: str) -> bool:
        return all(fact_id in self.facts for fact_id in fact_ids)

    def first(self, choices: str) -> str:
        """Of `a|b`, the first id that the note holds, or else the first."""
        ids = choices.split("|")
        return next((fact_id for fact_id in ids if fact_id in self.facts), ids[0])

    def values(self, fact_id: str) -> Any:
        return self.facts[fact_id].value

    def period(self, fact_id: str) -> str:
        return with_short_dates(self.facts[fact_id].period or "")

    def figure(self, fact_id: str, *at: int, rounded: bool = False) -> ShownFigure:
        """With `rounded`, a quoted price is written as briefly as an estimate, to match those around it."""
        fact = self.facts[fact_id]
        value = reduce(lambda values, index: values[index], at, self.values(fact_id))
        text = write(value, fact.unit, rounded or fact.formula is not None) if at or rounded else written(fact)
        return ShownFigure(text, value, fact_id, at, overridden=fact.is_override or is_as_pinned(self.facts, fact_id))

    def plotted(self, fact_id: str, *at: int, rounded: bool = False) -> Plotted:
        return Plotted(self.figure(fact_id, *at, rounded=rounded))

    def shown(self, fact_id: str) -> Piece:
        """The figure for a table or, where it is absent, a dash with the reason."""
        if fact_id not in self.facts:
            return MissingFigure(self.why_missing(fact_id))
        figure = self.figure(fact_id)
        signed = fact_id.endswith(_SIGNED) and figure.text.endswith("%") and figure.value > 0
        return replace(figure, text=f"+{figure.text}") if signed else figure

    def why_missing(self, fact_id: str) -> str:
        return self.result.absent.get(fact_id, "it is not on file")

    def say(self, *wordings: Wording, skip_missing: bool = True) -> Text:
        """Sentences in the notation of `FactParagraph`. Without `skip_missing`, a missing figure gives its reason."""
        sentences = []
        for wording in wordings:
            choices = [wording] if isinstance(wording, str) else wording
            complete = next(filter(None, map(self._sentence, choices)), ())
            sentences.append(complete or (() if skip_missing else self._sentence("".join(choices[-1:]), True)))
        return joined(sentences)

    def prose(self, claim: Claim, under_title: bool = False) -> Text:
        """With `under_title`, the claim's `title` stands just before it."""
        return claim_text(claim, self.result.usage.mind, self.result.evidence, self.figure, under_title)

    def title(self, claim: Claim) -> str:
        return claim_title(claim, self.result.usage.mind)

    def line(self, claim: Claim) -> str:
        """Its title and its text, with no markup."""
        return f"{with_stop(self.title(claim))} {plain(self.prose(claim, under_title=True))}".strip()

    def citation(self, passage_id: str) -> Citation:
        return Citation(place_of(self.result.passages[passage_id]), passage_id)

    def point(self, claim: Claim, title: str = "", tag: str = "") -> ListItem:
        return ListItem(self.title(claim) or title, self.prose(claim, under_title=True), tag)

    def sources(self, fact_ids: Iterable[str]) -> tuple[str, ...]:
        """The providers that the facts rest on."""
        return tuple(sorted({name for fact_id in fact_ids for name in self._providers.get(fact_id, ())}))

    @cached_property
    def _providers(self) -> dict[str, set[str]]:
        # A ledger holds each fact after its inputs.
        found: dict[str, set[str]] = {}
        for fact_id, fact in self.facts.items():
            inherited = (found.get(needed, ()) for needed in fact.inputs or ())
            found[fact_id] = {fact.source.provider} if fact.source else set().union(*inherited)
        return found

    def _sentence(self, wording: str, name_missing: bool = False) -> Text:
        pieces: list[Piece] = []
        position = 0
        for slot in SLOT.finditer(wording):
            filling = self._filling(slot[1], self.first(slot[2]))
            if filling is None and name_missing and not slot[1]:
                filling = f"[missing: {self.why_missing(self.first(slot[2]))}]"
            if filling is None:
                return ()
            pieces += [wording[position : slot.start()], filling]
            position = slot.end()
        return tuple(piece for piece in (*pieces, wording[position:]) if piece)

    def _filling(self, mark: str, fact_id: str) -> Piece | None:
        fact = self.facts.get(fact_id)
        if mark in ("?", "!"):
            return "" if bool(fact and fact.value) == (mark == "?") else None
        if mark == ":":
            return fact.assumption.reason if fact and fact.assumption else None
        return self.figure(fact_id) if fact else None


class NoteWriter(ResultWriter):
    def __init__(self, note: NoteData) -> None:
        super().__init__(note)
        self.note = note
        self.unused = note.method.unused(note.facts) if note.method else set()
        # Where the note keeps the conviction that its debate left.
        self.scored = "withheld.conviction" if note.withheld else "conviction"
        self.intrinsic = note.valued_by.intrinsic if note.valued_by else ""

    def stored(self, path: str, style: str = "{:,.1f}", less: str | None = None) -> ShownFigure:
        """A number that the note keeps outside its ledger, such as `conviction.score`, or its change from another."""
        value = self._at(path) - (self._at(less) if less else 0)
        return ShownFigure(style.format(value).replace("-", "−"), value, path=f"{path}-{less}" if less else path)

    def _at(self, path: str) -> float:
        node: Any = self.note
        for key in path.split("."):
            node = node[int(key)] if key.isdigit() else getattr(node, key)
        return float(node)


def place_of(passage: Passage) -> str:
    origin = f"model-written digest of the {passage.form}" if passage.model_written else passage.form
    return ", ".join(filter(None, [origin, passage.section.partition(".")[0]]))
