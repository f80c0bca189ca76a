"""The audit. It is code, and it trusts nobody: not the agents, not the desk, not a saved file."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date

from delphi.analysis.reported import open_ledger, record_cells
from delphi.audit.call import call_findings, judgment_findings
from delphi.audit.claims import claim_findings, condition_findings, rebuttal_findings
from delphi.audit.figures import (
    checksum_findings,
    date_findings,
    figure_findings,
    history_findings,
    not_recomputed,
    source_findings,
)
from delphi.evidence.claim import claims_in
from delphi.evidence.fact import Facts
from delphi.evidence.formulas import Formulas
from delphi.evidence.history import EARLIER
from delphi.evidence.note import NoteData
from delphi.evidence.references import Evidence
from delphi.evidence.report import AuditReport, Finding
from delphi.evidence.snapshot import Snapshot
from delphi.installation import code_digest

Rule = Callable[[NoteData], Iterable[Finding]]

# The desk's own rules, each with the first format of note that was held to it.
_RULES: dict[Rule, int] = {
    condition_findings: 1,
    call_findings: 1,
    rebuttal_findings: 2,
    judgment_findings: 2,
    history_findings: 1,
}


def audit_evidence(
    said: object,
    evidence: Evidence,
    as_of: date,
    own: Iterable[Finding] = (),
    *,
    version: int,
    sources: Evidence | None = None,
    formulas: Formulas | None = None,
) -> AuditReport:
    """Check every fact, and every claim inside `said`, a model or a tuple. Given `sources`, check against them too.

    `own` are the findings of the checks that only this kind of result needs, and `version` is its format.
    """
    facts = evidence.facts
    findings = [
        *figure_findings(facts, formulas, isinstance(said, NoteData) and said.is_by_users_method),
        *date_findings(evidence, as_of),
        *claim_findings(said, evidence, version),
        *own,
    ]
    if sources:
        findings += source_findings(evidence, sources)
    return AuditReport(
        claims=sum(1 for _ in claims_in(said)),
        recomputed=sum(fact.formula is not None for fact in facts.values()) - len(not_recomputed(facts, formulas)),
        sourced=sum(fact.source is not None for fact in facts.values()),
        findings=tuple(findings),
        build=code_digest()[:12],
    )


def audit(
    note: NoteData,
    snapshot: Snapshot | None = None,
    rules: Mapping[str, Rule] | None = None,
    formulas: Formulas | None = None,
) -> AuditReport:
    """Check a note against itself, against the user's `rules` by name and, given a snapshot, against its sources."""
    # The desk seals a note only once it has passed, so a draft has no checksum yet.
    is_draft = snapshot is not None and not note.checksum
    own = [] if is_draft else [*checksum_findings(note.checksum, note.expected_checksum())]
    own += [finding for rule, since in _RULES.items() if note.schema_version >= since for finding in rule(note)]
    for name, rule in (rules or {}).items():
        own += (finding.model_copy(update={"check": name}) for finding in rule(note))
    sources = _sources(snapshot, note.facts) if snapshot else None
    report = audit_evidence(
        note, note.evidence, note.as_of, own, version=note.schema_version, sources=sources, formulas=formulas
    )
    return report.model_copy(update={"rules": tuple(rules or ())})


def audit_again(
    note: NoteData, rules: Mapping[str, Rule] | None = None, formulas: Formulas | None = None
) -> AuditReport:
    """As `audit`, for a finished note. One that was vetoed never passes."""
    if note.status == "vetoed":
        fault = Finding(check="call", place="status", message="the note was vetoed, and carries no call")
        return AuditReport(claims=0, recomputed=0, sourced=0, findings=(fault,))
    return audit(note, rules=rules, formulas=formulas)


def _sources(snapshot: Snapshot, stored: Facts) -> Evidence:
    """A stored fact is taken over only where the snapshot gives the very same value and source.

    Those of earlier notes are in no snapshot. Each of those notes passed this audit when it was read.
    """
    facts = {fact_id: fact for fact_id, fact in stored.items() if fact_id.startswith(EARLIER)}
    facts |= record_cells(open_ledger(snapshot, alike=stored), snapshot, stored).facts
    return Evidence(snapshot.company.name, facts, {passage.id: passage for passage in snapshot.passages})
