"""Makes a note again on a later day with all that the user gave it, or says what of theirs would be lost."""

import logging
from collections.abc import Iterator
from datetime import date
from pathlib import PurePath
from typing import Unpack

from delphi.analysis.update import pin_warnings
from delphi.api.desk import note_for
from delphi.api.notes import FORMATS, Note
from delphi.api.records import remember
from delphi.api.updates import diff
from delphi.audit import audit_again
from delphi.audit.recheck import has_own_figures
from delphi.desk.request import Options, Request
from delphi.errors import AuditFailed, BadInput, DelphiError
from delphi.evidence.calls import note_call
from delphi.evidence.claim import USER, claims_in
from delphi.evidence.judgments import DESK_ROLES, Role
from delphi.evidence.snapshot import Relation
from delphi.evidence.usage import RULES
from delphi.files import Location, read_bytes
from delphi.files.authorship import EditState, authorship
from delphi.files.places import is_taken
from delphi.portfolio.coverage.conditions import desk_condition_alerts, own_condition_alerts
from delphi.portfolio.coverage.prices import PRICE, TARGET, VALUE
from delphi.portfolio.coverage.result import Alert, AlertKind, CoveredCompany, RefreshedNote
from delphi.portfolio.coverage.watch import failure
from delphi.render.house import House
from delphi.sources import documents
from delphi.sources.loader import Place
from delphi.text import listed
from delphi.valuation.methods import SHIPPED

log = logging.getLogger(__name__)


class Refresher:
    """The notes share one source and one budget. A language model writes only those that one wrote before."""

    def __init__(
        self, folder: Location, house: House | None, journal: Place | None, **options: Unpack[Options]
    ) -> None:
        self._folder, self._house, self._journal = folder, house, journal
        self.request = Request(**options)

    def refreshed(self, entry: CoveredCompany) -> CoveredCompany:
        try:
            old = Note.load(self._folder / entry.file)
            new, earlier = self._replace(old, entry.file, entry.as_of)
        except DelphiError as error:
            return entry.with_alerts(failure(error, AlertKind.NOT_REFRESHED, f"The note was left as it is. {error}"))
        # The new note has figures that a snapshot lacks, so it settles the reminders.
        has_results, update = any(alert.kind is AlertKind.RESULTS for alert in entry.alerts), None
        alerts = [alert for alert in entry.alerts if alert.kind is not AlertKind.REMINDER]
        alerts += [*own_condition_alerts(old, new.facts, has_results), *desk_condition_alerts(old, new)]
        alerts += _lapsed_edits(old, new)
        alerts += (Alert(kind=AlertKind.REMINDER, text=warning) for warning in pin_warnings(new))
        try:
            written = diff(old, new).save(self._folder, house=self._house)
            update = next(place.name for place in written if place.name.endswith(".html"))
        except DelphiError as error:
            alerts.append(Alert(kind=AlertKind.NOT_REFRESHED, text=f"The update was not written. {error}"))
        if warning := remember([note_call(new)], self._journal):
            log.warning(warning)
        value, target = (new.facts[key].number if key in new.facts else None for key in (VALUE, TARGET))
        made = RefreshedNote(rating=new.rating, value=value, target=target, earlier=earlier, update=update)
        rating = new.call.model_rating if new.call else new.rating
        return entry.model_copy(update={"alerts": ()}).with_alerts(*alerts, refreshed=made, rating_now=rating)

    def _replace(self, old: Note, file: str, as_of: date | None) -> tuple[Note, str | None]:
        """The new note, and where the old one's JSON went."""
        if file != f"{old.ticker}.json":
            raise BadInput(f"A new one would not take its place. Rename {file} to {old.ticker}.json.")
        if as_of == old.as_of:
            raise BadInput("It is of the same day, so a new one would replace it. Make it again with delphi note.")
        if own := list(self._not_carried(old)):
            raise BadInput(f"A new one would lose {listed(own)}. Make it again yourself, with what you gave it.")
        if findings := audit_again(old).findings:
            raise BadInput(f"It fails its audit ({findings[0]}). Restore it, or make it again.")
        formats = [name for name in FORMATS if self._holds_as_written(f"{old.ticker}.{name}")]
        log.info("Refreshing the note on %s.", old.ticker)
        new = note_for(self._request_for(old, as_of), old.ticker, None)
        if new.status == "vetoed":
            raise AuditFailed(f"The audit vetoed the new one: {new.audits[-1].findings[0]}.")
        moved = getattr(new.save(self._folder, formats, self._house), "moved", ())
        return new, next(("/".join(PurePath(place).parts[-2:]) for place in moved if place.name == file), None)

    def _request_for(self, old: Note, as_of: date | None) -> Request:
        chosen = [peer.ticker for peer in old.peers if peer.relation is Relation.CHOSEN]
        peers = None if old.own_inputs else chosen or None
        method = old.method.name if old.method and old.is_by_users_method else None
        request = Request(DESK_ROLES, (), method, self._folder, as_of=as_of, assumptions=old.own_inputs, peers=peers)
        request.loader, request.router = self.request.loader, self.request.router if old.usage.mind != RULES else None
        return request

    def _not_carried(self, note: Note) -> Iterator[str]:
        """What the user gave the note that it does not hold in a form that can be given again."""
        facts, debate = note.facts, (note.views, note.objections)
        set_by_hand = [key for key, fact in facts.items() if fact.is_override and key != PRICE]
        own_analysts = [name for name in note.weights if name not in tuple(Role)]
        found = {
            "the figures that you set, which a note of its format does not keep": set_by_hand and not note.own_inputs,
            "your valuation method": note.is_by_users_method and note.method and note.method.name not in SHIPPED,
            f"your analysts ({', '.join(own_analysts)})": own_analysts,
            f"the work of {note.usage.mind}, as no --model is given": note.usage.mind != RULES
            and not self.request.router,
            "your judgments": any(view.by_user for view in note.views),
            "your objections": any(claim.author == USER for _, claim in claims_in(debate)),
            "your own facts": any(fact.is_by_user for fact in facts.values()) and not note.is_by_users_method,
            "your sections": note.sections,
            "your audit rules": any(audit.rules for audit in note.audits),
            "the figures from your own files": has_own_figures(facts),
            "your documents": any(gap.topic == documents.TOPIC for gap in note.gaps),
        }
        return (words for words, is_there in found.items() if is_there)

    def _holds_as_written(self, name: str) -> bool:
        """It raises `BadInput` for a file of the note's that has been edited."""
        if not is_taken(place := self._folder / name) or (made := authorship(read_bytes(place))) is None:
            return False
        if made.condition is EditState.EDITED:
            first = "Bring its changes back with delphi note --assumptions, and then move" * name.endswith(".xlsx")
            raise BadInput(f"{name} has been edited, and a new note might not have your changes. {first or 'Move'} it.")
        return True


def _lapsed_edits(old: Note, new: Note) -> Iterator[Alert]:
    """A cell that corrects one day's or one quarter's figure is not carried past it."""
    before, after = (note.own_inputs.cells if note.own_inputs else () for note in (old, new))
    kept = {cell.fact for cell in after}
    if lapsed := [cell.label for cell in before if not cell.is_held and cell.fact not in kept]:
        text = f"These edits in your workbook were for the old note's figures, and stay with it: {listed(lapsed)}."
        yield Alert(kind=AlertKind.REMINDER, text=text)
