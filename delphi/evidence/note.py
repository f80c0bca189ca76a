"""A research note as it is stored, and its JSON Schema. It holds all that its audit and its other formats need."""

from dataclasses import replace
from datetime import date
from enum import StrEnum
from typing import Any, Literal

from pydantic import Field
from pydantic.json_schema import GenerateJsonSchema

from delphi.evidence.changes import ReportComparison
from delphi.evidence.debate import Conviction, Objection, Rating, Withheld
from delphi.evidence.fact import Fact
from delphi.evidence.frozen import Frozen
from delphi.evidence.history import History
from delphi.evidence.judgments import Plan, Synthesis, View
from delphi.evidence.method import MethodRecord, method_in
from delphi.evidence.own_call import DESK, OwnCall, OwnInputs
from delphi.evidence.passage import Passage
from delphi.evidence.profile import Profile
from delphi.evidence.references import Evidence
from delphi.evidence.report import AuditReport, PeerEntry, ReportData, indented
from delphi.evidence.section import Section
from delphi.evidence.snapshot import Company, Gap
from delphi.evidence.trail import ToolCall
from delphi.evidence.usage import Usage

DISCLAIMER = (
    "This note is not investment advice. It was produced by software from public data, and none of its methods has "
    "been shown to predict returns."
)
OWN_DISCLAIMER = (
    "This note is not investment advice. The call and its thesis are the analyst's own opinion. The rest was produced "
    "by software from public data, and none of its methods has been shown to predict returns."
)
# Every note of format 1 was weighed so, and does not say it.
_FIRST_WEIGHTS = {"Fundamentals": 35.0, "Valuation": 35.0, "Sentiment": 15.0, "Macro": 15.0}


class State(StrEnum):
    NEW = "NEW"
    PLAN = "PLAN"
    RESEARCH = "RESEARCH"
    ADVERSARY = "ADVERSARY"
    REBUTTAL = "REBUTTAL"
    SYNTHESIS = "SYNTHESIS"
    AUDIT = "AUDIT"
    REVISE = "REVISE"
    PUBLISHED = "PUBLISHED"
    VETOED = "VETOED"


class Step(Frozen):
    """A state visited. The Adversary's rounds record the conviction that they left."""

    state: State
    round: int | None = None
    conviction: Conviction | None = None


class SplitPart(Frozen):
    scope: str
    name: str
    member: str


class Split(Frozen):
    """A breakdown of revenue. Each part's facts are under its `scope`."""

    kind: Literal["segment", "product", "geography", "business"]
    period: str
    basis: str | None = None
    parts: tuple[SplitPart, ...]


class NoteData(ReportData):
    """`absent` gives the reason for each missing figure, and `struck` counts the claims that were withdrawn or changed.

    `weights` gives each analyst's say in the conviction, and `trail` what the models asked for with their tools.
    In format 1 a claim has no `support`, and its words were held only to the number boundary.
    """

    schema_version: Literal[1, 2] = 2
    ticker: str
    as_of: date
    currency: str
    status: Literal["published", "vetoed"]
    rating: Rating
    not_rated_because: str | None = None
    conviction: Conviction | None
    withheld: Withheld | None = None
    disclaimer: str
    origin: str
    company: Company
    call: OwnCall | None = Field(default=None, exclude_if=lambda call: call is None)
    own_inputs: OwnInputs | None = Field(default=None, exclude_if=lambda inputs: inputs is None)
    synthesis: Synthesis
    profile: Profile | None = Field(default=None, exclude_if=lambda profile: profile is None)
    plan: Plan
    method: MethodRecord | None = None
    views: tuple[View, ...]
    weights: dict[str, float] = _FIRST_WEIGHTS
    objections: tuple[Objection, ...]
    struck: int = 0
    audits: tuple[AuditReport, ...] = ()
    trace: tuple[Step, ...]
    trail: tuple[ToolCall, ...] = Field(default=(), exclude_if=lambda trail: not trail)
    usage: Usage
    gaps: tuple[Gap, ...] = ()
    peers: tuple[PeerEntry, ...] = ()
    splits: tuple[Split, ...] = ()
    sections: tuple[Section, ...] = Field(default=(), exclude_if=lambda sections: not sections)
    changes: tuple[ReportComparison, ...] = Field(default=(), exclude_if=lambda changes: not changes)
    history: History | None = Field(default=None, exclude_if=lambda history: history is None)
    passages: dict[str, Passage] = {}
    checksum: str = ""
    facts: dict[str, Fact]
    absent: dict[str, str] = {}

    _RECOMPUTED = {
        "conviction": True,
        "withheld": {"conviction"},
        "objections": {"__all__": {"weight", "cost"}},
        "trace": {"__all__": {"conviction"}},
    }

    @property
    def is_by_users_method(self) -> bool:
        return self.method is not None and self.method.built_in is not None

    @property
    def valued_by(self) -> MethodRecord | None:
        """The method that the desk chose. A note of format 1 that was not valued does not say."""
        return self.method or method_in(self.plan)

    @property
    def debated_rating(self) -> Rating:
        """The rating, or the one that was withheld."""
        return self.withheld.rating if self.withheld else self.rating

    @property
    def model_rating(self) -> Rating:
        """What the value and the price give, whatever the analyst's own call and the debate."""
        return self.call.model_rating if self.call else self.debated_rating

    def desk_id(self, fact_id: str) -> str | None:
        """The id of the desk's own figure for a value, a target or an estimate. None if the desk has none.

        Only a note with a `call` or with pinned estimates holds the desk's view apart from its user's.
        """
        held = DESK + fact_id
        return held if held in self.facts else fact_id if fact_id in self.facts and held not in self.absent else None

    @property
    def debated_conviction(self) -> Conviction | None:
        return self.withheld.conviction if self.withheld else self.conviction

    @property
    def evidence(self) -> Evidence:
        """The facts and passages that its claims may cite, and the rating that they must not contradict."""
        return replace(super().evidence, rating=self.debated_rating)

    def to_document(self) -> dict[str, object]:
        document = self.model_dump(mode="json", exclude_none=True)
        document.setdefault("conviction", None)
        return document

    def to_json(self) -> str:
        return indented(self if self.conviction else self.to_document())


class _SchemaGenerator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def note_schema() -> dict[str, Any]:
    """The models' own schema, with what their validators and the audit hold a note to, where a schema can say it.

    `delphi/note.schema.json` is its published copy.
    """
    schema = NoteData.model_json_schema(schema_generator=_SchemaGenerator)
    parts = schema["$defs"]
    parts["Fact"]["oneOf"] = [_has("source", "object"), _has("inputs", "array"), _has("assumption", "object")]
    parts["Fact"] |= {"if": _has("inputs", "array"), "then": _has("formula", "object")}
    parts["Conviction"]["properties"]["score"] |= {"minimum": 0, "maximum": 100}
    heading = {"$schema": _SchemaGenerator.schema_dialect, "$id": "urn:delphi-desk:note:2"}
    about = {"title": "Delphi research note", "required": ["schema_version", *schema["required"]]}
    return heading | about | {key: part for key, part in schema.items() if key not in about}


def _has(field: str, kind: str) -> dict[str, object]:
    return {"required": [field], "properties": {field: {"type": kind}}}
