"""The one protocol between the desk and whatever plays its roles."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple, Protocol

from delphi.evidence.claim import Claim
from delphi.evidence.debate import Objection, Rating
from delphi.evidence.effects import effects_in
from delphi.evidence.judgments import Answer, Argument, Plan, Rebuttal, Role, Scenario, Synthesis, View
from delphi.evidence.method import MethodRecord
from delphi.evidence.note import Split
from delphi.evidence.passage import Passage
from delphi.evidence.references import Evidence
from delphi.evidence.report import PeerEntry
from delphi.evidence.snapshot import Company, Gap
from delphi.filings.embedders import Embedder
from delphi.filings.search import PassageIndex


class Search(Protocol):
    def __call__(self, question: str, top: int, where: Callable[[Passage], bool] | None = None) -> list[Passage]:
        """The passages that best answer the question, best first."""


class EvidenceWith(Protocol):
    def __call__(self, *asked: str | Scenario) -> Evidence:
        """The evidence, with the tables' cells of these ids and the reruns of these scenarios."""


@dataclass(frozen=True)
class CompanyBrief:
    """What any agent may read about one company. `not_rated_reason` says why it cannot be rated, if it cannot."""

    evidence: Evidence
    search: Search
    as_of: date
    company: Company
    gaps: tuple[Gap, ...]
    is_american: bool
    sector: str | None
    peers: tuple[PeerEntry, ...]
    splits: tuple[Split, ...]
    not_rated_reason: str | None


@dataclass(frozen=True)
class Brief(CompanyBrief):
    """All that an agent at the desk may know when it is called: the company's brief, and the work so far."""

    plan: Plan
    views: tuple[View, ...]
    rating: Rating
    objections: tuple[Objection, ...]
    method: MethodRecord
    evidence_with: EvidenceWith = field(repr=False, compare=False)
    # Only where the note is an analyst's own call: the rating that the value gives, which the stresses test.
    model_rating: Rating | None = None

    @property
    def effects(self) -> dict[str, dict[str, float]]:
        """The first-pass value under each word of each judgment, taken alone, as in `effects["moat"]["wide"]`."""
        return effects_in(self.evidence.facts)


class Rejected(NamedTuple):
    """A claim that the audit sends back to its author, with each fault and its remedy."""

    claim: Claim
    reasons: tuple[str, ...]


class Analyst(Protocol):
    """One of those who research a company and defend the call. Either method may be `async`.

    `weight` is its say in the conviction, beside Fundamentals' and Valuation's 35 and Sentiment's and Macro's 15. It is
    given its own `name` as the `role`. One that takes the name of one of those four takes its place.
    """

    @property
    def name(self) -> str: ...

    @property
    def weight(self) -> float: ...

    def research(self, role: str, brief: Brief) -> View | Awaitable[View]:
        """Take a stance, or abstain."""

    def rebut(self, role: str, brief: Brief) -> Sequence[Rebuttal] | Awaitable[Sequence[Rebuttal]]:
        """Answer any of `brief.objections`. The answer of the analyst that an objection challenges comes first."""


class Mind(Protocol):
    """Every duty at the desk. An agent needs only those of its role, and any of them may be `async`.

    `research` and `rebut` are called for several roles at the same time.
    """

    def plan(self, brief: Brief) -> Plan:
        """The Director picks the method, the peers and the questions."""

    def research(self, role: Role, brief: Brief) -> View:
        """A specialist takes a stance, or abstains."""

    def challenge(self, brief: Brief) -> Sequence[Argument]:
        """The Adversary argues the stresses in `brief.objections`, and adds objections of its own."""

    def rebut(self, role: Role, brief: Brief) -> Sequence[Rebuttal]:
        """A specialist answers the objections that challenge it. To leave one unanswered is to concede it."""

    def answer(self, brief: Brief) -> Sequence[Answer]:
        """The Adversary says how much it concedes. A rebuttal that it does not answer wins nothing."""

    def synthesise(self, brief: Brief) -> Synthesis:
        """The Director writes the thesis, the variant view, the risks and the conditions."""

    def revise(self, rejected: Sequence[Rejected], brief: Brief) -> Sequence[Claim | None]:
        """A replacement for each claim that the audit rejected, in order. None withdraws it."""


def search_of(passages: Sequence[Passage], embedder: Embedder | None = None) -> Search:
    index = PassageIndex(passages, embedder)

    def search(question: str, top: int, where: Callable[[Passage], bool] | None = None) -> list[Passage]:
        return [hit.passage for hit in index.search(question, top, where)]

    return search
