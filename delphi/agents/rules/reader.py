"""How a rule reads the ledger and writes a claim."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar

from delphi.agents.mind import Brief
from delphi.agents.rules.filing import explanation
from delphi.agents.rules.risk_factors import Disclosure, digests, own_risks
from delphi.evidence.claim import Claim
from delphi.evidence.judgments import Role, Stance, View
from delphi.evidence.parts import set_by_segment
from delphi.evidence.passage import Theme
from delphi.evidence.pins import is_moved_by_pins
from delphi.evidence.references import fault_in, references

Item = TypeVar("Item")
# Written as `condition and "Words."`, so False where it does not apply.
Sentence = str | bool
# The reruns test the model, so where the analyst rates otherwise, the rules say whose rating they mean.
_OF_THE_RATING = re.compile(r"(?<=\b[Tt]he\s)(?=rating\b|call\b)")


class Reader:
    """A missing fact reads as NaN, which fails every comparison, so no rule fires on what is not known."""

    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self._facts = brief.evidence.facts

    def __getitem__(self, fact_id: str) -> float:
        return self._facts[fact_id].number if fact_id in self._facts else math.nan

    def __contains__(self, fact_id: object) -> bool:
        return fact_id in self._facts

    def change(self, fact_id: str) -> float:
        return self[fact_id] - self[f"{fact_id}.prior"]

    def assumed(self, *fact_ids: str) -> bool:
        """Whether any of them was set rather than worked out."""
        facts = self._facts
        held = (key for key in fact_ids if key in facts)
        return any(facts[key].assumption or set_by_segment(facts, key) or is_moved_by_pins(facts, key) for key in held)

    def say(self, title: str, lead: str, *more: Sentence) -> Claim | None:
        """A claim of those sentences whose facts are on file, or None without the lead's. False is skipped."""
        return self.write(title, lead, *more) if self.can_say(lead) else None

    def write(self, title: str, *sentences: Sentence) -> Claim | None:
        """A claim of whichever sentences can be said, so long as one of them cites something."""
        text = " ".join(filter(None, map(self.pick, sentences)))
        if self.brief.model_rating not in (None, self.brief.rating):
            text = _OF_THE_RATING.sub("model's ", text).replace("grade.", "grade by the model.")
        cited = self.cited_in(text)
        return Claim(title=title, text=text, citations=cited) if cited else None

    def cited_in(self, text: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(fact_id for reference in references(text) for fact_id in reference.needs))

    def pick(self, *sentences: Sentence) -> str:
        """The first that can be said, or nothing."""
        return next(
            (sentence for sentence in sentences if isinstance(sentence, str) and sentence and self.can_say(sentence)),
            "",
        )

    def can_say(self, sentence: str) -> bool:
        return not any(fault_in(reference, self.brief.evidence) for reference in references(sentence))

    def view(self, role: Role) -> View | None:
        return next((view for view in self.brief.views if view.role is role), None)

    def parts(self, *kinds: str) -> list[str]:
        """The scopes of the first of these revenue breakdowns that is recent enough to describe the company today."""
        for kind in kinds:
            for split in self.brief.splits:
                if split.kind == kind and len(split.parts) > 1 and self._is_current(kind):
                    return [
                        part.scope for part in split.parts if not part.name.lower().startswith(("other", "all other"))
                    ]
        return []

    def quote(self, theme: Theme) -> str:
        """A reference to what a digest of the annual report says on a theme, or nothing."""
        return next((digest.reference for digest in digests(self.brief) if digest.theme is theme), "")

    def cause(self, subject: Literal["revenue", "margin"], way: Literal["up", "down"] | None = None) -> str:
        """A sentence quoting management's reason for last year's change, or nothing."""
        reference = explanation(self.brief, subject, way)
        return reference and f"Management explains the last fiscal year this way: {reference}"

    def disclosed_risks(self) -> list[Disclosure]:
        """Most material first."""
        return own_risks(self.brief)

    def _is_current(self, kind: str) -> bool:
        split, year = (self._facts.get(f"{scope}.revenue") for scope in (kind, "fy"))
        return bool(split and year and split.source and year.source and split.source.known_on >= year.source.known_on)


def said(*items: Item | None) -> tuple[Item, ...]:
    return tuple(item for item in items if item is not None)


def first(options: Iterable[tuple[bool, Item]], otherwise: Item) -> Item:
    """The first option whose condition holds."""
    return next((option for holds, option in options if holds), otherwise)


def stance(for_: Sequence[bool], against: Sequence[bool]) -> Stance:
    """Bullish on a clear majority of the signs, and bearish as soon as the bad outnumber the good."""
    balance = sum(for_) - sum(against)
    return Stance.BULLISH if balance >= 2 else Stance.BEARISH if balance < 0 else Stance.NEUTRAL
