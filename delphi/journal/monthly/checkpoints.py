"""What a month's run has finished, as the journal keeps it."""

from datetime import date
from typing import Literal, TypeVar

from pydantic import ValidationError

from delphi.errors import BadInput
from delphi.evidence.calls import Call, Holding
from delphi.evidence.frozen import Frozen
from delphi.journal.monthly.protocol import Step
from delphi.journal.monthly.result import Verdict
from delphi.journal.store import Journal
from delphi.portfolio.screen.result import ScreenData

Part = TypeVar("Part", bound=Frozen)


class Scored(Frozen):
    """`unsettled` says why a matured call has no outcome."""

    schema_version: Literal[1] = 1
    unsettled: tuple[tuple[Holding, str], ...]


class Indexed(Frozen):
    schema_version: Literal[1] = 1
    passages: dict[str, int]


class Debated(Frozen):
    schema_version: Literal[1] = 1
    verdict: Verdict


class Checkpoints:
    """There is one run for each calendar month and set of `terms`. Of two that race, both take the first's word."""

    def __init__(self, journal: Journal, day: date, terms: str) -> None:
        self._journal, self._run = journal, f"{day:%Y-%m} {terms}"
        self._kept = journal.kept(self._run)
        self.written = 0

    def scored(self, day: date) -> Scored | None:
        return self._read(f"{Step.SCORE} {day}", Scored)

    def screen(self) -> ScreenData | None:
        return self._read(Step.SCREEN, ScreenData)

    def indexed(self) -> Indexed | None:
        return self._read(Step.INDEX, Indexed)

    def verdict(self, ticker: str) -> Verdict | None:
        debated = self._read(f"{Step.DEBATE} {ticker}", Debated)
        return debated.verdict if debated else None

    def keep(self, step: str, part: Frozen, *calls: Call) -> None:
        document = {"schema_version": 1} | part.model_dump(mode="json", exclude_defaults=True)
        self._kept[step] = self._journal.keep(self._run, str(step), document, calls)
        self.written += 1

    def keep_scored(self, day: date, scored: Scored) -> None:
        self.keep(f"{Step.SCORE} {day}", scored)

    def keep_verdict(self, verdict: Verdict, call: Call) -> None:
        self.keep(f"{Step.DEBATE} {verdict.ticker}", Debated(verdict=verdict), call)

    def _read(self, step: str, model: type[Part]) -> Part | None:
        try:
            return model.model_validate(self._kept[step]) if step in self._kept else None
        except ValidationError as error:
            raise BadInput(
                f"The journal {self._journal.name} holds a checkpoint, {step} of {self._run}, that is damaged or from "
                "a newer Delphi. Upgrade Delphi, or restore the journal from a copy."
            ) from error
