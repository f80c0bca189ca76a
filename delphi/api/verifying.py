"""What `verify` adds to a result's own audit: its sources, named or bundled, and the desk's defaults."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from delphi.analysis.reported import open_ledger, record_cells
from delphi.audit.figures import not_recomputed
from delphi.audit.recheck import (
    MatchCount,
    ReferenceData,
    Verification,
    compare_assumptions,
    compare_sources,
    has_own_figures,
    label_findings,
)
from delphi.errors import BadInput
from delphi.evidence.debate import Rating
from delphi.evidence.fact import Facts, Reading
from delphi.evidence.formulas import Formulas
from delphi.evidence.history import EARLIER
from delphi.evidence.judgments import Method
from delphi.evidence.note import NoteData
from delphi.evidence.own_call import is_of_the_call
from delphi.evidence.references import Evidence
from delphi.evidence.report import AuditReport, ReportData
from delphi.evidence.snapshot import Snapshot
from delphi.evidence.user_fact import UserFact
from delphi.files.store import bypassed
from delphi.sources.loader import Loader
from delphi.sources.saved import fixture_snapshot
from delphi.text import listed
from delphi.valuation import stages
from delphi.valuation.call import add_stresses, add_targets
from delphi.valuation.custom.definition import ValuationMethod
from delphi.valuation.effects import add_effects
from delphi.valuation.methods import choose

_NOT_THE_DESKS = "An override that is labelled as a default could pass, as the defaults were not rechecked"
_WITHOUT_CODE = "These figures come from its maker's own formulas, and were not recomputed without that code"
_FROM_EARLIER = "The figures from earlier notes were not set against those notes, whose checksums are in its history."
_SET_BY_NAME = "Set by the user."


def verified(
    saved: ReportData,
    report: AuditReport,
    written: AuditReport | None,
    loader: Loader,
    formulas: Formulas | None = None,
    method: ValuationMethod | None = None,
    facts: Sequence[UserFact] = (),
) -> Verification:
    """`report` is today's audit of the result against itself, and `written` the one that it was stored with."""
    own = Verification(**vars(report) | {"findings": (*report.findings, *label_findings(saved.facts))})
    left_out = [name for name in (written.rules if written else ()) if name not in report.rules]
    not_run = [f"The audit rules of its maker ({listed(left_out)}) were not run again."] if left_out else []
    if isinstance(saved, NoteData) and saved.history:
        not_run.append(_FROM_EARLIER)
    if skipped := not_recomputed(saved.facts, formulas):
        not_run += MatchCount(doubts={_WITHOUT_CODE: skipped}).sentences()
    snapshot = _snapshot(saved, loader) if loader.is_given else _fixture(saved) if own.passed else None
    if snapshot is None:
        sentence = (
            f"The {report.sourced} sourced figures were not rechecked against their sources, nor the defaults, so an "
            "override that is labelled as either would pass. Give --data, --live or your own files to check them."
        )
        return own.model_copy(update={"unchecked": (*not_run, sentence)})
    is_same_build = written is not None and written.build == report.build
    reference = _reference(saved, snapshot, loader, is_same_build)
    # No source of the company's holds what was measured of a debate itself, or what an earlier note said.
    apart = ("debate.", EARLIER) if isinstance(saved, NoteData) else ("debate.",)
    sourced = {key: fact for key, fact in saved.facts.items() if fact.source and not key.startswith(apart)}
    sources = compare_sources(sourced, saved.evidence, reference)
    findings, unchecked, defaults = [*own.findings, *sources.findings], [*not_run, *sources.sentences()], 0
    if obstacle := _obstacle(saved, is_same_build, sources.matched == len(sourced), bool(skipped)):
        unchecked.append(f"{_NOT_THE_DESKS}: {obstacle}.")
    elif not findings:
        assumed = compare_assumptions(saved.facts, _remade(saved, snapshot, method, facts), reference.is_exact)
        findings, defaults = assumed.findings, assumed.matched
        unchecked += assumed.sentences()
    outcome = {"findings": tuple(findings), "defaults": defaults, "unchecked": tuple(unchecked)}
    counts = {"sourced": len(sourced), "matched": sources.matched}
    return own.model_copy(update={"against": reference.name, **counts, **outcome})


def _snapshot(saved: ReportData, loader: Loader) -> Snapshot:
    peers = [peer.ticker for peer in saved.peers]
    text = bool(saved.passages) or any(
        fact_id.startswith(("guidance.", "table.", "measure.")) for fact_id in saved.facts
    )
    with bypassed():
        return _with_relations(loader.snapshot(saved.ticker, saved.as_of, peers, text=text), saved)


def _fixture(saved: ReportData) -> Snapshot | None:
    """With those of the result's peers that are still bundled."""
    if saved.origin != "fixture":
        return None
    try:
        snapshot = fixture_snapshot(saved.ticker, saved.as_of)
    except BadInput:
        return None
    usual, peers = {peer.company.ticker: peer for peer in snapshot.peers}, []
    for peer in saved.peers:
        with suppress(BadInput):
            peers.append(usual.get(peer.ticker) or fixture_snapshot(saved.ticker, None, [peer.ticker]).peers[0])
    return _with_relations(snapshot.model_copy(update={"peers": tuple(peers)}), saved)


def _with_relations(snapshot: Snapshot, saved: ReportData) -> Snapshot:
    """Peers that are asked for by name come back as the user's choice, which they may not have been."""
    relations = {peer.ticker: peer.relation for peer in saved.peers}
    peers = (
        peer.model_copy(update={"relation": relations.get(peer.company.ticker, peer.relation)})
        for peer in snapshot.peers
    )
    return snapshot.model_copy(update={"peers": tuple(peers)})


def _reference(saved: ReportData, snapshot: Snapshot, loader: Loader, is_same_build: bool) -> ReferenceData:
    if isinstance(saved, NoteData):
        facts = record_cells(open_ledger(snapshot), snapshot, saved.facts).facts
    else:
        from delphi.committee.company_analysis import CompanyAnalysis

        facts = CompanyAnalysis(snapshot).evidence.facts
    evidence = Evidence(snapshot.company.name, facts, {passage.id: passage for passage in snapshot.passages})
    if loader.is_given:
        return ReferenceData(
            "the data", evidence, is_same_build, True, snapshot.origin == "live", _lookup(saved, loader)
        )
    # A snapshot that was saved from an earlier fixture has fewer figures, whichever build made the note from it.
    is_whole = facts.keys() <= saved.facts.keys() and not has_own_figures(saved.facts)
    return ReferenceData("the bundled fixture", evidence, is_same_build and is_whole, False)


def _lookup(saved: ReportData, loader: Loader) -> Callable[[str, Reading], bool | None]:
    filed = loader.store

    def is_filed(fact_id: str, reading: Reading) -> bool | None:
        peer = next((peer for peer in saved.peers if fact_id.startswith(f"peer.{peer.ticker}.")), None)
        cik = (peer or saved.company).cik
        return filed.is_filed(cik, reading) if filed and cik and reading.accession else None

    return is_filed


def _obstacle(saved: ReportData, is_same_build: bool, has_same_figures: bool, lacks_code: bool) -> str | None:
    """Why the desk cannot be expected to make the same assumptions again."""
    if not is_same_build:
        return "another version of Delphi wrote it"
    if lacks_code and isinstance(saved, NoteData) and saved.is_by_users_method:
        return "it was valued by the user's own code"
    if not has_same_figures:
        return "they rest on figures that were not all confirmed"
    reasons = {fact.assumption.reason for fact in _overrides(saved.facts).values() if fact.assumption}
    if reasons - {_SET_BY_NAME} or any(reason.startswith("it is switched off") for reason in saved.absent.values()):
        return "it was made with a model file"
    return None


def _overrides(facts: Facts) -> Facts:
    """The analyst's own call moves no default."""
    return {key: fact for key, fact in facts.items() if fact.is_override and not is_of_the_call(key)}


def _remade(saved: ReportData, snapshot: Snapshot, own: ValuationMethod | None, facts: Sequence[UserFact]) -> Facts:
    """The valuation again, on the stored judgments. No agent is asked."""
    overrides: Mapping[str, float] = {
        key: fact.value for key, fact in _overrides(saved.facts).items() if isinstance(fact.value, float)
    }
    ledger = stages.reported_facts(snapshot, overrides)
    # Without an override that the result hides, the desk may refuse to go on. What it has written by then is compared.
    with suppress(BadInput):
        if not isinstance(saved, NoteData):
            from delphi.committee.company_analysis import CompanyAnalysis

            return CompanyAnalysis(snapshot, overrides).evidence.facts
        if "market.price" in ledger:
            ledger.add_user_facts(facts)
            method, _ = choose(snapshot.company, ledger, own if saved.is_by_users_method else None)
            stages.prepare(snapshot, ledger, method)
            plan = stages.follow_plan(ledger, method, saved.plan)
            add_effects(ledger, method)
            if plan.method is not Method.NONE:
                unrated = stages.value_company(ledger, method, plan, saved.views)
                if not unrated and saved.debated_rating is not Rating.NOT_RATED:
                    add_stresses(ledger, method)
                    add_targets(ledger, bool(saved.withheld))  # the audit builds the scenarios again, from the note
    return ledger.facts
