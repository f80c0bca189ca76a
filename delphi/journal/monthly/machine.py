"""One month as a state machine. Each step does only what has not been done yet."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from datetime import date
from itertools import pairwise
from typing import Literal, TypeVar

from pydantic import ValidationError
from transitions import Machine

from delphi.desk.protocol import Transition
from delphi.errors import BadInput, BudgetSpent, DelphiError, SourceUnavailable, exit_code_of
from delphi.evidence.calls import Call, Holding
from delphi.evidence.frozen import Frozen
from delphi.files.store import Store
from delphi.journal.monthly import picks
from delphi.journal.monthly.picks import Candidate, DebateSetup, MonthlyContext
from delphi.journal.monthly.result import Month, MonthStep, PickVerdict, Undebated
from delphi.journal.scoring import settle
from delphi.journal.store import Journal, StoredJson
from delphi.portfolio.screen.profile import reason_for
from delphi.portfolio.screen.result import ScreenData
from delphi.portfolio.screen.screener import require_any

# The seconds to wait before each further try of a step. The clients have already retried each request.
WAITS = (2.0, 10.0)
_STEPS = (MonthStep.SCORE, MonthStep.SCREEN, MonthStep.INDEX, MonthStep.DEBATE, MonthStep.DONE)
TRANSITIONS = tuple(
    Transition(step, destination, when)
    for step, following in pairwise(_STEPS)
    for destination, when in ((step, "may_retry"), (MonthStep.STOPPED, "is_stuck"), (following, None))
)

Shared = TypeVar("Shared")
Job = TypeVar("Job")
Result = TypeVar("Result")

# With more of its names out of reach than this, a screen is not worth fixing a month on.
_MOST_UNREACHED = 0.1
# So many services' failures in one try look like an outage, and the other picks wait for the next.
_OUTAGE = 2
_log = logging.getLogger(__name__)


class Scored(Frozen):
    """`unsettled` says why a matured call has no outcome."""

    unsettled: tuple[tuple[Holding, str], ...]


class Indexed(Frozen):
    schema_version: Literal[1] = 1
    passages: dict[str, int]


class Debated(Frozen):
    schema_version: Literal[1] = 1
    verdict: PickVerdict


class MonthRecord:
    """What the journal holds of a month: its screen, its picks' counts of passages, and their verdicts.

    There is one `run` for each calendar month and set of `terms`. Of two that race, both take the first's word.
    """

    def __init__(self, journal: Journal, day: date, terms: str) -> None:
        self._journal, self.run, self.has_changed = journal, f"{day:%Y-%m} {terms}", False
        self.screen: ScreenData | None = None
        self.passages: dict[str, int] | None = None
        self.verdicts: dict[str, PickVerdict] = {}
        for step, document in journal.kept(self.run).items():
            self._read(step, document)

    def keep(self, step: str, part: Frozen, *calls: Call) -> None:
        document = {"schema_version": 1} | part.model_dump(mode="json", exclude_defaults=True)
        self._read(step, self._journal.keep(self.run, str(step), document, calls))
        self.has_changed = True

    def _read(self, step: str, document: StoredJson) -> None:
        try:
            match step.partition(" "):
                case MonthStep.SCREEN, _, _:
                    self.screen = ScreenData.model_validate(document)
                case MonthStep.INDEX, _, _:
                    self.passages = Indexed.model_validate(document).passages
                case MonthStep.DEBATE, _, ticker:
                    self.verdicts[ticker] = Debated.model_validate(document).verdict
        except ValidationError as error:
            raise BadInput(
                f"The journal {self._journal.name} holds a checkpoint, {step} of {self.run}, that is damaged or from "
                "a newer Delphi. Upgrade Delphi, or restore the journal from a copy."
            ) from error


class MonthlyRun:
    """The screen fixes the month's day: a run that screened on an earlier one goes on as of that."""

    state: MonthStep

    def __init__(self, context: MonthlyContext, journal: Journal, day: date) -> None:
        self._context, self._journal = context, journal
        self.kept = MonthRecord(journal, day, context.terms)
        begun = self.kept.screen
        if begun and begun.as_of > day:
            raise BadInput(
                f"{journal.name} has this month's run as of {begun.as_of}, which is after {day}. "
                f"Give --as-of {begun.as_of} or a later day, or another --journal."
            )
        self.day = begun.as_of if begun else day
        self.unsettled: dict[Holding, str] = {}
        self._visited: list[MonthStep] = []
        # The failure that another try may mend, and whether the run can go on in spite of it.
        self._setback: Exception | None = None
        self._can_go_on = True
        self._failures: dict[Candidate, Exception] = {}
        self._tries: Counter[Candidate] = Counter()
        self._machine = Machine(
            self,
            states=MonthStep,
            initial=MonthStep.SCORE,
            transitions=[["step", *move] for move in TRANSITIONS],
            auto_transitions=False,
            after_state_change=self._enter,
        )

    def run(self) -> Month:
        self._enter()
        while self.state is not MonthStep.DONE:
            self._machine.dispatch("step")
        screen, verdicts = self.kept.screen, self.kept.verdicts.values()
        assert screen
        return Month(
            as_of=screen.as_of,
            trace=tuple(self._visited),
            debates=tuple(sorted(verdicts, key=lambda verdict: (-verdict.composite, verdict.screen_rank))),
            undebated=tuple(_undebated(pick, self._failures[pick]) for pick in self.waiting()),
            passages=self.kept.passages or {},
            screen=screen,
        )

    def waiting(self) -> list[Candidate]:
        """The picks that have no verdict yet."""
        screen = self.kept.screen or self._context.screens.get(self.day)
        return [pick for pick in picks.picks_of(screen) if pick.ticker not in self.kept.verdicts] if screen else []

    def may_retry(self) -> bool:
        return self._setback is not None and not self._is_last_try()

    def is_stuck(self) -> bool:
        return self._setback is not None and not self._can_go_on

    def _enter(self) -> None:
        if self.state is MonthStep.STOPPED:
            assert isinstance(self._setback, DelphiError)
            remedy = f"The run of {self.day} stopped at {self._visited[-1]}. Run it again to go on from there."
            raise type(self._setback)(f"{self._setback} {remedy}") from self._setback
        if tries := self._visited.count(self.state):
            _log.warning("%s failed, and is tried again: %s", self.state, self._setback)
            time.sleep(WAITS[tries - 1])
        _log.info("%s: %s", self.day, self.state)
        self._visited.append(self.state)
        self._setback = None
        work = dict(zip(_STEPS, (self._score, self._screen, self._index, self._debate), strict=False))
        try:
            if self.state in work:
                work[self.state]()
        except SourceUnavailable as error:
            self._setback, self._can_go_on = error, False

    def _score(self) -> None:
        """Scoring again adds nothing twice, so its checkpoint only saves time, and is kept with Delphi's others."""
        checkpoints, key = Store[Scored]("monthly"), (self._journal.name, self.kept.run, self.day)
        # With no screen, the checkpoint may be of an earlier journal in the same place.
        if not (self.kept.screen and (scored := checkpoints.get(key))):
            unsettled = settle(self._journal, self._context.request.loader, self.day, self._context.progress)
            checkpoints.put(key, scored := Scored(unsettled=tuple(unsettled.items())))
        self.unsettled = dict(scored.unsettled)

    def _screen(self) -> None:
        if self.kept.screen:
            return
        screen = self._context.take_screen(self.day)
        if unreached := [company for company in screen.skipped if company.transient]:
            self._setback = SourceUnavailable(f"{len(unreached)} names could not be read. {unreached[0].reason}")
            self._can_go_on = bool(screen.ranked) and len(unreached) <= max(1, _MOST_UNREACHED * screen.considered)
        if not self.may_retry() and not self.is_stuck():
            require_any(screen)
            self.kept.keep(MonthStep.SCREEN, screen)

    def _index(self) -> None:
        if self.kept.passages is not None:
            return
        wanted, snapshots = self.waiting(), self._context.snapshots
        unread = {candidate: candidate for candidate in wanted if candidate not in snapshots}
        snapshots.update(self._each(picks.index, unread, self._context.request, "indexing"))
        if not self.may_retry() and not self.is_stuck():
            counts = {candidate.ticker: snapshots[candidate].passages for candidate in wanted if candidate in snapshots}
            self.kept.keep(MonthStep.INDEX, Indexed(passages=counts))

    def _debate(self) -> None:
        context = self._context
        if waiting := self.waiting():
            setup = DebateSetup(context.request, self._journal.track_record(waiting[0].day, context.mind))
            jobs = {candidate: (candidate, context.snapshots.get(candidate)) for candidate in waiting}
            for pick, debated in self._each(picks.debate, jobs, setup, f"debating {self.day:%Y-%m}"):
                self.kept.keep(f"{MonthStep.DEBATE} {pick.ticker}", Debated(verdict=debated.verdict), debated.call)
                context.spent.append(debated.usage)
                context.snapshots.pop(pick, None)

    def _each(
        self, work: Callable[[Shared, Job], Result], jobs: Mapping[Candidate, Job], shared: Shared, stage: str
    ) -> Iterator[tuple[Candidate, Result]]:
        """One pick's failure stops no other. The run goes on without them unless most are out of a service's reach."""
        context, setbacks = self._context, 0
        order = sorted(jobs, key=self._tries.__getitem__)
        unreached = set(order)
        items = [jobs[pick] for pick in order]
        outcomes = context.screener.workers.map(work, items, shared, progress=context.progress, stage=stage)
        with closing(outcomes):
            for pick, outcome in zip(order, outcomes, strict=True):
                if isinstance(outcome.error, BudgetSpent):
                    raise outcome.error
                if outcome.error and context.is_transient(outcome.error):
                    self._setback, setbacks = outcome.error, setbacks + 1
                    self._tries[pick] += 1
                else:
                    unreached.discard(pick)
                if outcome.error is None:
                    yield pick, outcome.result()
                    continue
                self._failures[pick] = outcome.error
                if setbacks == _OUTAGE and not self._is_last_try():
                    break
        screen = self.kept.screen
        self._can_go_on = screen is not None and 2 * len(unreached) < len(screen.ranked)

    def _is_last_try(self) -> bool:
        return self._visited.count(self.state) > len(WAITS)


def _undebated(pick: Candidate, error: Exception) -> Undebated:
    return Undebated(ticker=pick.ticker, reason=reason_for(error), exit_code=exit_code_of(error))
