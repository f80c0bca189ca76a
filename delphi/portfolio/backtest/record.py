"""The analysts' record as the journal would have had it each day, from the backtest's own opinions."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from delphi.analysis.outcomes import outcome
from delphi.committee.panel.result import Hearing
from delphi.evidence.calls import Call, Outcome
from delphi.evidence.record import ROLLING_MONTHS, TrackRecord, track_record
from delphi.evidence.references import Evidence
from delphi.portfolio.backtest.market import Market
from delphi.portfolio.manager.hearings import Heard

# These calls are never stored, so they need no evidence to be checked against.
_UNSTORED = Evidence("", {}, {})


def records(market: Market, heard: Mapping[str, Heard], days: Sequence[date]) -> Iterator[TrackRecord]:
    """Only the months that can still count are scored again, and only when an outcome has become known."""
    waiting = deque(sorted(_matured(market, heard), key=lambda one: one[0].settled_on))
    outcomes: list[Outcome] = []
    by_analyst: dict[str, dict[str, list[Call]]] = defaultdict(lambda: defaultdict(list))
    record = TrackRecord(as_of=days[0])
    for day in days:
        known = len(outcomes)
        while waiting and waiting[0][0].settled_on <= day:
            result, calls = waiting.popleft()
            outcomes.append(result)
            for call in calls:
                by_analyst[call.author][call.month].append(call)
        if len(outcomes) > known:
            recent = (months[month] for months in by_analyst.values() for month in sorted(months)[-ROLLING_MONTHS:])
            record = track_record((call for month in recent for call in month), outcomes, day)
        yield record


def _matured(market: Market, heard: Mapping[str, Heard]) -> Iterator[tuple[Outcome, list[Call]]]:
    """As in the journal, a company's first hearing of a month counts, and of that the calls that take a side."""
    for ticker, one in heard.items():
        firsts: dict[tuple[int, int], Hearing] = {}
        for day, hearing in one.hearings.items():
            if not isinstance(hearing, str):
                firsts.setdefault((day.year, day.month), hearing)
        for hearing in firsts.values():
            calls = [
                call for call in hearing.calls_on(_UNSTORED, one.usage.mind) if call.direction and call.direction.sign
            ]
            result = outcome(calls[0].holding, market.bars[ticker], market.index) if calls and market.index else None
            if isinstance(result, Outcome):
                yield result, calls
