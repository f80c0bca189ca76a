"""Every claim cites what exists, keeps inside the number boundary, and reads as code would write it.

A note stores its audits, so a finding never repeats the words or figures that it rejects.
"""

from collections.abc import Iterator

from delphi.evidence.claim import claims_in
from delphi.evidence.fact import Facts
from delphi.evidence.judgments import WATCHED, Condition
from delphi.evidence.note import Finding, NoteData
from delphi.evidence.references import Evidence, read_out


def claim_findings(said: object, evidence: Evidence) -> Iterator[Finding]:
    for place, claim in claims_in(said):
        for fault in claim.citation_faults(evidence):
            yield Finding(check="citation", place=place, message=fault.rule)
        for fault in claim.breaches(evidence):
            yield Finding(check="boundary", place=place, message=fault.rule)
        if claim.reading != read_out(claim.text, evidence):
            yield Finding(check="figure", place=place, message="its reading is not what its references give")


def condition_findings(note: NoteData) -> Iterator[Finding]:
    for position, condition in enumerate(note.synthesis.conditions):
        if not is_sound(condition, note.facts):
            message = "its threshold is not a level of its fact at which the call changes"
            yield Finding(check="citation", place=f"synthesis.conditions.{position}", message=message)


def is_sound(condition: Condition, facts: Facts) -> bool:
    change, _, kind = condition.threshold.partition(".")
    in_ledger = condition.fact in facts and condition.threshold in facts
    return in_ledger and change in ("upgrade", "downgrade") and WATCHED.get(kind) == condition.fact
