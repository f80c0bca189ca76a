"""What an assistant may ask. The methods' signatures and docstrings are what it reads."""

import json
import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, JsonValue

from delphi.analysis.overrides import OVERRIDABLE
from delphi.api.comparison import compared
from delphi.api.coverage import coverage
from delphi.api.desk import research
from delphi.api.notes import Note
from delphi.api.updates import diff, preview
from delphi.batch import Workers
from delphi.desk.earlier_files import earlier_notes
from delphi.desk.request import Options
from delphi.errors import AuditFailed, BadInput
from delphi.evidence.comparison import Comparison
from delphi.evidence.fact import Facts
from delphi.evidence.note import NoteData
from delphi.files import Location, stamp
from delphi.files.places import is_taken
from delphi.portfolio.coverage.folder import audited_note, notes_folder
from delphi.portfolio.coverage.result import CoverageData
from delphi.render import briefing
from delphi.render.briefing import (
    MOST_FIGURES,
    BriefBulletin,
    BriefHeading,
    BriefHistory,
    Briefing,
    BriefLineage,
    BriefValuation,
    BriefWorkbook,
    FactSheet,
)
from delphi.sources.loader import Loader
from delphi.sources.saved import fixture_tickers, names_a_file
from delphi.sources.tickers import normalise_ticker
from delphi.valuation.stages import reported_facts

_log = logging.getLogger(__name__)
_NOTES_KEPT = 16
_MOST_COMPARED = 20
_USUAL = ("market", "ttm", "balance", "ratio")

Ticker = Annotated[str, Field(max_length=20, description="A ticker, such as NVDA, BRK-B or SHEL.L, or a CIK")]
Day = Annotated[date | None, Field(description="Hides all that became public later. By default, the latest on file")]
Peers = Annotated[list[Ticker] | None, Field(max_length=20, description="Peers, in place of the chosen ones")]
Overrides = Annotated[
    dict[str, float | str] | None,
    Field(description=f"The user's own assumptions, with a rate as 0.09 or '9%'. The names: {', '.join(OVERRIDABLE)}"),
]
Assumptions = Annotated[
    dict[str, JsonValue] | Literal["note", "workbook"] | None,
    Field(
        description='The analyst\'s own view: "note" for that in their saved note, "workbook" for its workbook with '
        "their edits, or the tables of a model file, in their words and never yours, such as "
        '{"call": {"rating": "overweight", "target": 240, "thesis": ["A paragraph."], "conditions": [{"text": "Sales '
        'stall.", "fact": "q.revenue", "below": 6e10}]}, "estimates": {"FY2027": {"growth": "40%"}}}'
    ),
]
Selection = Annotated[
    list[Annotated[str, Field(max_length=100)]] | None,
    Field(
        max_length=MOST_FIGURES,
        description="Fact ids, such as fy.revenue, or scopes: fy (the latest fiscal year), fy-1 (the one before), q, "
        f"ttm, balance, market, ratio, score, consensus, dcf, forecast, peer.AMD. By default, {', '.join(_USUAL)}",
    ),
]


class _NoteRequest(NamedTuple):
    """`assumptions` are JSON. With `today` and the `stamp` of the notes' folder, nothing is served once out of date."""

    ticker: str
    as_of: date | None
    overrides: tuple[tuple[str, float | str], ...]
    peers: tuple[str, ...] | None
    assumptions: str
    today: date
    stamp: str


class AssistantTools:
    """The source, the latest date and the folder of notes are the server's.

    No argument can name a file, a host or a model, and no tool writes.
    """

    def __init__(self, data: str | None, live: bool, latest: date | None, notes: str | None = None) -> None:
        self.live, self._data, self._latest = live, data, latest
        # A wrong source stops the server as it starts. Each call reads afresh, since a server runs for days.
        _ = Loader(data=data, live=live).store
        self._notes = None if notes is None else notes_folder(notes)
        self._lock = threading.Lock()
        self._researched = lru_cache(_NOTES_KEPT)(self._research)

    @property
    def reach(self) -> str:
        """What this server can read, for its instructions."""
        source = f"has only the bundled sample, of one past date: {', '.join(fixture_tickers())}"
        if self.live or self._data is not None:
            source = f"reads {'the live services' if self.live else 'a folder of saved data'}"
        return f"This server {source}. It {'reads the' if self._notes else 'has no'} folder of the analyst's notes."

    @property
    def offered(self) -> tuple[Callable[..., object], ...]:
        on_a_note = (self.research_note, self.company_facts, self.fact_lineage, self.valuation, self.edited_workbook)
        over_time = (self.earnings_preview, self.earnings_update, self.call_history)
        return (*on_a_note, *over_time, self.coverage, self.compare_companies)

    def research_note(
        self,
        ticker: Ticker,
        as_of: Day = None,
        overrides: Overrides = None,
        peers: Peers = None,
        assumptions: Assumptions = None,
    ) -> Briefing:
        """An audited research note in brief: rating, value, target, conviction, thesis, risks and objections.

        With assumptions, the call is the analyst's own, and the objections are to it.
        """
        return briefing.briefing(self._note(self._request(ticker, as_of, overrides, peers, assumptions)))

    def valuation(
        self,
        ticker: Ticker,
        as_of: Day = None,
        overrides: Overrides = None,
        peers: Peers = None,
        assumptions: Assumptions = None,
    ) -> BriefValuation:
        """What a share is worth, its drivers and range, and what the price implies. Overrides ask "what if"."""
        return briefing.valuation(self._note(self._request(ticker, as_of, overrides, peers, assumptions)))

    def edited_workbook(self, ticker: Ticker, as_of: Day = None) -> BriefWorkbook:
        """The cells that the analyst changed in the workbook beside their note, and the valuation that those give."""
        return briefing.workbook(self._note(self._request(ticker, as_of, assumptions="workbook")))

    def earnings_preview(self, ticker: Ticker, as_of: Day = None, assumptions: Assumptions = None) -> BriefBulletin:
        """Before results: what we expect, against consensus and guidance, and what would move the call."""
        note = self._note(self._request(ticker, as_of, assumptions=assumptions))
        return briefing.bulletin(note, preview(note).to_markdown())

    def earnings_update(
        self,
        ticker: Ticker,
        since: Annotated[date | None, Field(description="The old note's date. By default, the last saved one")] = None,
        as_of: Day = None,
        assumptions: Assumptions = None,
    ) -> BriefBulletin:
        """After results: how they compare, the old and new estimates, why the value moved, and if the thesis holds.

        With no since, the analyst's last saved note is set against a new one on their own view.
        """
        new = self._note(self._request(ticker, as_of, assumptions=assumptions or (None if since else "note")))
        old: NoteData
        if since:
            old = self._note(self._request(ticker, since, assumptions=assumptions))
        elif found := earlier_notes([self._folder], new.ticker, new.as_of):
            old = found[0][1] if isinstance(found[0][1], NoteData) else audited_note(found[0][1])
        else:
            raise BadInput(f"No saved note on {new.ticker} is from before {new.as_of}. Give since, an earlier date.")
        return briefing.bulletin(new, diff(Note._of(old), new).to_markdown())

    def call_history(self, ticker: Ticker, as_of: Day = None) -> BriefHistory:
        """The saved notes' ratings and targets against the price, and their estimates against results."""
        _ = self._folder
        return briefing.history(self._note(self._request(ticker, as_of)))

    def coverage(self, as_of: Day = None) -> CoverageData:
        """What has happened since each of the analyst's saved notes, the most urgent first. Start a week here."""
        return coverage(self._folder, data=self._data, live=self.live, as_of=self._day(as_of))

    def company_facts(
        self,
        ticker: Ticker,
        select: Selection = None,
        as_of: Day = None,
        overrides: Overrides = None,
        peers: Peers = None,
        assumptions: Assumptions = None,
    ) -> FactSheet:
        """Reported, market and valuation figures by id, as they were knowable on the day."""
        head, facts, absent = self._ledger(self._request(ticker, as_of, overrides, peers, assumptions), select or ())
        found = {name: _selected(facts, name) for name in select or _USUAL}
        chosen = list(dict.fromkeys(fact_id for ids in found.values() for fact_id in ids))
        if select and len(chosen) > MOST_FIGURES:
            raise BadInput(f"That is {len(chosen)} figures, and the limit is {MOST_FIGURES}. Select fewer scopes.")
        unknown = "There is no such fact or scope. Select one of the scopes to see its ids."
        return FactSheet(
            **vars(head),
            figures=[briefing.figure(fact_id, facts[fact_id]) for fact_id in chosen],
            absent={name: absent.get(name, unknown) for name, ids in found.items() if not ids},
            scopes=sorted({fact_id.partition(".")[0] for fact_id in facts}),
        )

    def compare_companies(
        self,
        tickers: Annotated[list[Ticker], Field(min_length=1, max_length=_MOST_COMPARED)],
        facts: Annotated[
            list[Annotated[str, Field(max_length=100)]],
            Field(min_length=1, max_length=_MOST_COMPARED, description="Fact ids, such as market.pe or reverse.growth"),
        ],
        as_of: Day = None,
        overrides: Overrides = None,
    ) -> Comparison:
        """The same figures of several companies, each as its own note has it, with its unit or why it is missing."""
        asked = [self._request(ticker, as_of, overrides, None) for ticker in tickers]
        options: Options = {"data": self._data, "live": self.live, "as_of": asked[0].as_of, "overrides": overrides}
        with self._lock:
            return compared([request.ticker for request in asked], facts, options, Workers())[0]

    def fact_lineage(
        self,
        ticker: Ticker,
        fact_id: Annotated[str, Field(max_length=100, description="Such as dcf.wacc or fy.revenue")],
        depth: Annotated[int, Field(ge=0, le=20, description="How many steps of inputs to open")] = 3,
        as_of: Day = None,
        overrides: Overrides = None,
        peers: Peers = None,
        assumptions: Assumptions = None,
    ) -> BriefLineage:
        """Where a figure comes from: its formula and inputs, down to filings and stated assumptions.

        Give the same as_of, overrides, peers and assumptions as the call that gave the figure.
        """
        request = self._request(ticker, as_of, overrides, peers, assumptions)
        head, facts, _ = self._ledger(request, [fact_id])
        if fact_id not in facts:
            self._note(request).explain(fact_id)  # Raises, with the reason or the nearest ids.
        return briefing.lineage(head, facts, fact_id, depth)

    @property
    def _folder(self) -> Location:
        if self._notes is None:
            raise BadInput("This server has no folder of notes. Start it with delphi mcp --folder DIR.")
        return self._notes

    def _day(self, as_of: date | None) -> date | None:
        if as_of and self._latest and as_of > self._latest:
            raise BadInput(f"This server hides all after {self._latest}. Ask for that date or an earlier one.")
        return as_of or self._latest

    def _request(
        self,
        ticker: str,
        as_of: date | None,
        overrides: Overrides = None,
        peers: Peers = None,
        assumptions: Assumptions = None,
    ) -> _NoteRequest:
        day, symbol = self._day(as_of), normalise_ticker(ticker)
        if names_a_file(symbol):
            raise BadInput(f"{symbol} is the name of a file where the server runs. Start the server in another folder.")
        named = None if peers is None else tuple(map(normalise_ticker, peers))
        settings = tuple(sorted((overrides or {}).items()))
        saved = stamp(self._notes) if self._notes else ""
        return _NoteRequest(symbol, day, settings, named, json.dumps(assumptions), datetime.now(UTC).date(), saved)

    def _ledger(self, request: _NoteRequest, wanted: Sequence[str]) -> tuple[BriefHeading, Facts, Mapping[str, str]]:
        """The reported figures need no price and no valuation, so they answer where they can."""
        if not request.overrides and request.peers is None and not json.loads(request.assumptions):
            snapshot = Loader(data=self._data, live=self.live).snapshot(request.ticker, request.as_of, (), text=False)
            ledger = reported_facts(snapshot)
            if not snapshot.market or all(_selected(ledger.facts, name) or name in ledger.absent for name in wanted):
                return briefing.heading(snapshot), ledger.facts, ledger.absent
        note = self._note(request)
        return briefing.heading(note), note.facts, note.absent

    def _note(self, request: _NoteRequest) -> Note:
        """Calls come on several threads, often for the same note at once."""
        with self._lock:
            note = self._researched(request)
        if note.status == "vetoed":
            raise AuditFailed(f"The audit vetoed the note on {note.ticker}: {note.audits[-1].findings[0]}.")
        return note

    def _research(self, request: _NoteRequest) -> Note:
        _log.info("researching %s", request.ticker)
        return research(
            request.ticker,
            data=self._data,
            live=self.live,
            as_of=request.as_of,
            overrides=dict(request.overrides),
            peers=request.peers,
            assumptions=self._view(request),
            history=self._notes,
        )

    def _view(self, request: _NoteRequest) -> Mapping[str, object] | NoteData | Location | None:
        """A word stands for a file in the server's folder, which is named after the ticker."""
        given = json.loads(request.assumptions)
        if not isinstance(given, str):
            return given or None
        name = f"{request.ticker}.{'xlsx' if given == 'workbook' else 'json'}"
        if not is_taken(place := self._folder / name):
            raise BadInput(f"The folder of notes holds no {name}. The coverage tool lists its notes.")
        return place if given == "workbook" else audited_note(place)


def _selected(facts: Facts, name: str) -> list[str]:
    """One fact, or those directly under a scope."""
    return [name] if name in facts else [fact_id for fact_id in facts if fact_id.rpartition(".")[0] == name]
