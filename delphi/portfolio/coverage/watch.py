"""One note against what the source has had since. A snapshot is taken only of a company with news."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property

from delphi.errors import DelphiError, SourceUnavailable
from delphi.evidence.fact import Facts
from delphi.evidence.note import NoteData
from delphi.files import Location
from delphi.files.places import is_taken
from delphi.portfolio.coverage import conditions, news, prices
from delphi.portfolio.coverage.folder import audited_note, stem_of
from delphi.portfolio.coverage.result import Alert, AlertKind, CoveredCompany
from delphi.sources.activity import Activity
from delphi.sources.announcements import AnnouncementKind
from delphi.sources.loader import Loader
from delphi.sources.prices.market import INDEX, STALE_AFTER
from delphi.valuation.stages import reported_facts

# A quarter, and the month by which the days of two results may be further apart.
NOTE_LIFE = timedelta(days=120)


class Watch:
    """With no `as_of`, each company is checked to its last day with a price or, from the services, to today."""

    def __init__(self, loader: Loader, as_of: date | None) -> None:
        self._loader, self._as_of = loader, as_of

    def company(self, place: Location) -> CoveredCompany:
        """Whatever cannot be read or checked is an alert."""
        try:
            note = audited_note(place)
        except DelphiError as error:
            alert = failure(error, AlertKind.DAMAGED, str(error).replace(str(place), place.name))
            return CoveredCompany(ticker=stem_of(place.name), file=place.name, alerts=(alert,))
        entry = CoveredCompany(ticker=note.ticker, name=note.company.name, file=place.name, note_as_of=note.as_of)
        if self._as_of and note.as_of > self._as_of:
            return entry.with_alerts(_later(note, self._as_of))
        figures = {"value": prices.VALUE, "target": prices.TARGET}
        page = f"{stem_of(place.name)}.html"
        entry = entry.with_alerts(
            page=page if is_taken(place.parent / page) else None,
            rating=note.rating,
            is_analysts=bool(note.call and note.call.rating),
            currency=note.currency,
            **{name: note.facts[key].number for name, key in figures.items() if key in note.facts},
        )
        try:
            activity = self._activity(note)
        except DelphiError as error:
            stale = (alert.model_copy(update={"outdates": False}) for alert in _stale(note, self._today))
            return entry.with_alerts(failure(error, AlertKind.UNCHECKED, f"Nothing was checked. {error}"), *stale)
        if note.as_of > activity.as_of:
            return entry.with_alerts(_later(note, activity.as_of))
        entry = self._priced(entry, note, activity)
        # A spin-off leaves the note with no price to set today's against.
        is_alike = entry.price is None or entry.price_change is not None
        return entry.with_alerts(
            *self._news(note, activity, is_alike),
            *_stale(note, activity.as_of),
            *(Alert(kind=AlertKind.UNAVAILABLE, text=caveat) for caveat in activity.caveats),
            as_of=activity.as_of,
            next_results=activity.next_results(),
            events_checked=activity.lists_events,
        )

    @cached_property
    def _today(self) -> date | None:
        """The day that the source reaches, which a company's own prices may not."""
        with suppress(DelphiError):
            if not self._as_of and (index := self._loader.bars(INDEX, opens=False)):
                return index.days[-1]
        return self._as_of

    def _activity(self, note: NoteData) -> Activity:
        """In the user's own files or vendor a ticker is only a name, which a listed company may share."""
        if note.origin == "files":
            raise DelphiError("The note is from your own files alone, so only you can bring it up to date.")
        if note.origin == "vendor" and self._loader.source is None:
            raise DelphiError("The note is from your own vendor. Give it to delphi.coverage as source=.")
        activity = self._loader.activity(note.ticker, self._as_of)
        if note.company.cik and activity.ciks and note.company.cik not in activity.ciks:
            raise DelphiError(f"In the source, {note.ticker} is another company than CIK {note.company.cik}.")
        return activity

    def _priced(self, entry: CoveredCompany, note: NoteData, activity: Activity) -> CoveredCompany:
        try:
            since = prices.prices_since(note, activity.bars)
        except DelphiError as error:
            return entry.with_alerts(Alert(kind=AlertKind.UNCHECKED, text=str(error)))
        alerts, then = list(prices.price_alerts(note, since)), since.restated(note, prices.PRICE)
        today = activity.as_of if self._loader.live else self._today or activity.as_of
        if is_old := today - since.days[-1] > STALE_AFTER:
            later = "nothing later" if activity.as_of < today else "no later price"
            text = f"The source's prices end on {since.days[-1]}, so {later} was checked. The listing may have ended."
            alerts.append(Alert(kind=AlertKind.UNCHECKED, text=text))
        return entry.with_alerts(
            *alerts,
            rating_now=None if is_old and self._as_of else prices.rating_at_price(note, since),
            price=since.closes[-1],
            price_change=then and since.closes[-1] / then - 1,
            value=since.restated(note, prices.VALUE),
            target=since.restated(note, prices.TARGET),
        )

    def _news(self, note: NoteData, activity: Activity, is_alike: bool) -> list[Alert]:
        announced = news.announced_since(note, activity)
        alerts = list(news.event_alerts(announced))
        has_spoken = any(entry.kind is not AnnouncementKind.EVENT for entry in announced)
        facts: Facts = note.facts
        if has_spoken or conditions.watches_the_market(note):
            try:
                snapshot = self._loader.snapshot(note.ticker, activity.as_of, (), text=has_spoken)
                facts = reported_facts(snapshot).facts
                if has_spoken:
                    alerts += [*news.guidance_alerts(note, snapshot), *news.basis_alerts(note, snapshot)]
            except DelphiError as error:
                alerts.append(failure(error, AlertKind.UNCHECKED, f"The new figures were not read. {error}"))
        results = list(news.results_alerts(note, announced, facts, is_alike))
        return [*results, *conditions.own_condition_alerts(note, facts, bool(results)), *alerts]


def failure(error: DelphiError, kind: AlertKind, text: str) -> Alert:
    """An outage is told apart from the rest, since it mends itself."""
    return Alert(kind=AlertKind.UNAVAILABLE if isinstance(error, SourceUnavailable) else kind, text=text)


def _later(note: NoteData, day: date) -> Alert:
    return Alert(kind=AlertKind.UNCHECKED, text=f"The note is of {note.as_of}, after {day}, so nothing was checked.")


def _stale(note: NoteData, day: date | None) -> Iterator[Alert]:
    if day and day - note.as_of > NOTE_LIFE:
        yield Alert(kind=AlertKind.STALE, text=f"The note is more than {NOTE_LIFE.days} days old.", outdates=True)
