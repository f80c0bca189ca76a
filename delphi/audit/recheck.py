"""Sets a saved result against its sources and the desk's defaults, and records what could not be checked.

The build that wrote a result must agree with it exactly. Another build may read the same filings differently, so there
the filed numbers are compared one by one, and only a contradiction is a failure.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from delphi.analysis.overrides import OVERRIDABLE
from delphi.audit.figures import agree, brief
from delphi.evidence.fact import Fact, Facts, Reading, Source
from delphi.evidence.own_call import DESK
from delphi.evidence.passage import OWN_FORM
from delphi.evidence.references import Evidence
from delphi.evidence.report import AuditReport, Finding

# What the services give only for the moment of asking, and so cannot be asked for again.
_FLEETING = ("consensus.", "news.", "posts.", "vendor.")
SETTABLE = frozenset(fact_id for dial in OVERRIDABLE.values() for fact_id in dial.fact_ids)
# No version of the desk has a default for these.
_NEVER_ASSUMED = ("market.price", "dcf.wacc", "dcf.cost_of_equity")
_FILE_NAME = re.compile(r"\.(csv|tsv|txt|xls[xm]?)\b", re.IGNORECASE)
_CELL = re.compile(r"(.*!)?[A-Z]{1,3}\d+")
_EXAMPLES = 3

_Place = tuple[str, date | None, date, str | None]


class Verification(AuditReport):
    """An audit of a saved result. `against` names the sources that it was set against, if any.

    `matched` of the `sourced` figures are the same there, and `defaults` assumptions are those that the desk makes from
    them. `unchecked` says, a sentence each, what a pass does not vouch for.
    """

    against: str | None = None
    matched: int = 0
    defaults: int = 0
    unchecked: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReferenceData:
    """Today's reading of the sources.

    With `is_exact`, any difference is a failure. `is_given` is False for a fixture, which the user did not name, and to
    which own files may have been added. `is_filed` looks up a reading that today's reader does not use, and gives None
    if it cannot tell.
    """

    name: str
    evidence: Evidence
    is_exact: bool
    is_given: bool
    is_live: bool = False
    is_filed: Callable[[str, Reading], bool | None] = lambda fact_id, reading: None


@dataclass
class MatchCount:
    """`doubts` are the ids that could not be confirmed, by the reason, which completes "12 figures …"."""

    matched: int = 0
    findings: list[Finding] = field(default_factory=list)
    doubts: dict[str, list[str]] = field(default_factory=dict)

    def fail(self, fact_id: str, message: str) -> None:
        self.findings.append(Finding(check="figure", place=fact_id, message=message))

    def doubt(self, fact_id: str, reason: str) -> None:
        self.doubts.setdefault(reason, []).append(fact_id)

    def sentences(self) -> Iterator[str]:
        for reason, ids in self.doubts.items():
            examples = ", ".join(ids[:_EXAMPLES]) + (f" and {len(ids) - _EXAMPLES} more" if ids[_EXAMPLES:] else "")
            yield f"{reason}: {examples}."


def label_findings(facts: Facts) -> Iterator[Finding]:
    """What needs no sources."""
    for fact_id in filter(facts.__contains__, _NEVER_ASSUMED):
        if (assumption := facts[fact_id].assumption) and assumption.kind != "override":
            message = f"it is labelled a {assumption.kind}, but only the user can set it"
            yield Finding(check="figure", place=fact_id, message=message)


def compare_sources(sourced: Facts, stored: Evidence, reference: ReferenceData) -> MatchCount:
    tally, today = MatchCount(), reference.evidence.facts
    filed = {(_place(reading), reading.value) for reading in _readings(today.values())}
    has_own_files = has_own_figures(today)
    for fact_id, fact in sourced.items():
        assert fact.source is not None
        twin = today.get(fact_id.removeprefix(DESK))
        if reference.is_live and fact_id.startswith(_FLEETING):
            tally.doubt(fact_id, "Estimates, headlines, posts and vendors' ratios cannot be fetched again")
        elif twin and twin.source and agree(fact.value, twin.value):
            tally.matched += 1
        elif not reference.is_given and fact.source.provider == OWN_FORM:
            tally.doubt(fact_id, "Figures from your own documents need --document to be rechecked")
        elif not reference.is_given and _is_own(fact.source):
            tally.doubt(fact_id, "Figures from your own files need --statements or --prices to be rechecked")
        elif reference.is_exact or fact_id in SETTABLE or (_is_own(fact.source) and not has_own_files):
            tally.fail(fact_id, _difference(fact, twin))
        else:
            _compare_readings(tally, fact_id, fact, reference, filed)
    for passage_id, passage in stored.passages.items():
        if passage == reference.evidence.passages.get(passage_id):
            continue
        if passage.form == OWN_FORM and not reference.is_given:
            tally.doubt(passage_id, "Passages of your own documents need --document to be rechecked")
        elif reference.is_exact:
            message = "the sources do not hold this passage"
            tally.findings.append(Finding(check="citation", place=passage_id, message=message))
        else:
            tally.doubt(passage_id, f"These passages were not found as they are in {reference.name}")
    return tally


def compare_assumptions(stored: Facts, remade: Facts, is_exact: bool) -> MatchCount:
    """`remade` is the desk's ledger on the same figures, judgments and declared overrides."""
    tally = MatchCount()
    for fact_id, fact in stored.items():
        assumption, twin = fact.assumption, remade.get(fact_id)
        if not assumption or assumption.kind == "override" or (twin is None and fact_id not in SETTABLE):
            continue
        if twin and twin.assumption and agree(fact.value, twin.value):
            tally.matched += 1
        elif is_exact or fact_id in SETTABLE:
            own = "sets no such figure" if twin is None else f"{_verb(twin)} {brief(twin.value)}"
            tally.fail(fact_id, f"it is labelled a {assumption.kind} of {brief(fact.value)}, but the desk {own}")
        else:
            tally.doubt(fact_id, "These defaults differ from those that the desk sets today")
    return tally


def _compare_readings(
    tally: MatchCount, fact_id: str, fact: Fact, reference: ReferenceData, filed: set[tuple[_Place, float]]
) -> None:
    twin, readings = reference.evidence.facts.get(fact_id), _readings([fact])
    unseen = [reading for reading in readings if (_place(reading), reading.value) not in filed]
    # Classes of shares have one tag and date, so a number contradicts another only if the stored figure lacks it.
    values = {reading.value for reading in readings}
    places = {_place(reading) for reading in _readings([twin] if twin else []) if reading.value not in values}
    looked_up = {False if _place(reading) in places else reference.is_filed(fact_id, reading) for reading in unseen}
    if False in looked_up:
        tally.fail(fact_id, _difference(fact, twin))
    elif readings and None not in looked_up:
        tally.doubt(fact_id, "These add up numbers that are on file, but today's Delphi combines them differently")
    else:
        tally.doubt(fact_id, f"These were not found as they are in {reference.name}, so they were not rechecked")


def _difference(fact: Fact, twin: Fact | None) -> str:
    if twin is None or twin.source is None:
        return "the sources do not hold it"
    return f"it is stored as {brief(fact.value)}, but its source gives {brief(twin.value)}"


def _verb(fact: Fact) -> str:
    return "reads" if fact.source else "computes" if fact.formula else "sets"


def _is_own(source: Source) -> bool:
    """A figure from the user's file names the file as its provider, and its cell."""
    return bool(_FILE_NAME.search(source.provider) or _CELL.fullmatch(source.detail or ""))


def has_own_figures(facts: Facts) -> bool:
    return any(fact.source and _is_own(fact.source) for fact in facts.values())


def _readings(facts: Iterable[Fact]) -> Sequence[Reading]:
    return [reading for fact in facts if fact.source for reading in fact.source.readings]


def _place(reading: Reading) -> _Place:
    return reading.tag, reading.start, reading.end, reading.accession
