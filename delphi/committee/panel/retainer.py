"""A model on retainer: it is asked again only when what it was shown has changed."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

from delphi.agents.sitting import Sitting
from delphi.committee.dossier import Dossier
from delphi.committee.panel.measures import Sheet
from delphi.committee.panel.moderator import Sides, moderate
from delphi.committee.panel.result import Failing
from delphi.committee.panel.scorecard import Judgment, Line, Scorecard
from delphi.committee.panel.tasks import analyst_task, moderator_task
from delphi.evidence.calls import Direction
from delphi.evidence.claim import Claim

# For this long a fact just over an edge is taken to be where it was, so that one which hovers there costs no calls.
# It is under any month, so a monthly run always judges by the day's own buckets.
GRACE_DAYS = 24
# The moderator hears this many of each side.
HEARD = 3


class Shown(NamedTuple):
    """The buckets that a model was shown on a day."""

    on: date
    lines: Sequence[Line]

    def holds(self, sheet: Sheet) -> bool:
        if not 0 <= (age := (sheet.snapshot.as_of - self.on).days) <= GRACE_DAYS:
            return age > 0 and not self._moved(sheet)
        return all(test.is_near(sheet.value(test.fact), bucket) for test, _, bucket in self.lines)

    def still_true(self, claims: Iterable[Claim], sheet: Sheet) -> tuple[Claim, ...]:
        """Those that cite no fact which has crossed an edge, however narrowly, and that pass the day's checks."""
        moved = self._moved(sheet)
        return tuple(one for one in claims if moved.isdisjoint(one.citations) and not one.faults(sheet.evidence))

    def _moved(self, sheet: Sheet) -> set[str]:
        return {test.fact for test, _, bucket in self.lines if test.bucket(sheet.value(test.fact)) is not bucket}


class Retainer:
    """`people` are the real persons whom no claim may name."""

    def __init__(self, sitting: Sitting, people: Sequence[str]) -> None:
        self._sitting, self._people = sitting, people
        self._judgments: dict[tuple[str, str], tuple[Judgment, Shown]] = {}
        self._rulings: dict[str, tuple[tuple[Failing, ...], Shown, set[tuple[str, Direction]]]] = {}

    def judgment(self, persona: str, card: Scorecard, dossier: Dossier) -> tuple[Judgment, date]:
        """With the day on which it was formed. It stands while its buckets hold and one of its claims is true."""
        day, place = dossier.snapshot.as_of, (dossier.snapshot.company.ticker, persona)
        if place in self._judgments:
            judgment, shown = self._judgments[place]
            if shown.holds(card.sheet) and (claims := shown.still_true(judgment.claims, card.sheet)):
                return judgment._replace(claims=claims), shown.on
        judgment = self._sitting.ask(analyst_task(card, dossier.brief, self._people), card.argued)
        self._judgments[place] = judgment, Shown(day, card.lines)
        return judgment, day

    def failings(self, sides: Sides, dossier: Dossier) -> tuple[Failing, ...]:
        """A ruling stands while those who were heard keep their sides, and a claim against each side is true."""
        day, ticker = dossier.snapshot.as_of, dossier.snapshot.company.ticker
        if ticker in self._rulings:
            failings, shown, members = self._rulings[ticker]
            sheet = Sheet(dossier)
            kept = tuple(one.model_copy(update={"claims": shown.still_true(one.claims, sheet)}) for one in failings)
            if shown.on <= day and members <= _members(sides) and all(one.claims for one in kept):
                return kept
        heard = {side: voices[:HEARD] for side, voices in sides.items()}
        task = moderator_task(heard, dossier.brief, self._people)
        failings = self._sitting.ask(task, partial(moderate, sides, argued=True))
        lines = [line for voices in heard.values() for voice in voices for line in voice.card.lines]
        self._rulings[ticker] = failings, Shown(day, lines), _members(heard)
        return failings


def _members(sides: Sides) -> set[tuple[str, Direction]]:
    return {(voice.opinion.persona, side) for side, voices in sides.items() for voice in voices}
