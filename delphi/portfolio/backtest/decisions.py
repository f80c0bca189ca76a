"""Each decision day in turn: the record known by then, the limits, and a ruling for every way of deciding."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from delphi.committee.panel.result import Conviction, Hearing, View
from delphi.committee.panel.tally import moderated_vote, weigh
from delphi.evidence.calls import Direction
from delphi.evidence.record import TrackRecord
from delphi.portfolio.backtest.market import Market
from delphi.portfolio.backtest.record import records
from delphi.portfolio.manager.hearings import Heard
from delphi.portfolio.manager.rulings import Ruling
from delphi.portfolio.manager.seat import Manager, rule_on
from delphi.portfolio.risk import Allowance, Limits, allowances

STRATEGY = "strategy"
_ALWAYS = View(direction=Direction.BULLISH, conviction=Conviction.HIGH, score=1)


class Day(NamedTuple):
    """`rulings` are by ticker, and then by the name of the line."""

    record: TrackRecord
    allowances: dict[str, Allowance]
    rulings: dict[str, dict[str, Ruling]]


def decide(
    market: Market, heard: Mapping[str, Heard], days: Sequence[date], manager: Manager, limits: Limits, analyst: str
) -> Iterator[Day]:
    for day, record in zip(days, records(market, heard, days), strict=True):
        allowed, rulings = allowances(market.bars, day, limits), {}
        for ticker, one in heard.items():
            hearing = one.hearings.get(day, "it has no price in the past week")
            hearing = hearing if isinstance(hearing, str) else weigh(hearing, record)
            rulings[ticker] = {STRATEGY: manager.rule(hearing, allowed[ticker]), **_rivals(hearing, analyst)}
        yield Day(record, allowed, rulings)


def _rivals(hearing: Hearing | str, analyst: str) -> dict[str, Ruling]:
    """The rules manage all of these, so that each differs from the next in one thing only."""
    if isinstance(hearing, str):
        return dict.fromkeys(("panel", "weighted_vote", "vote", "analyst", "always_buy"), Ruling(reason=hearing))
    opinions = hearing.opinions
    return {
        "panel": rule_on(hearing.moderated, opinions),
        "weighted_vote": rule_on(moderated_vote(opinions, ()), opinions),
        "vote": rule_on(hearing.vote, opinions),
        "analyst": rule_on(next((one.view for one in opinions if one.persona == analyst), None)),
        "always_buy": rule_on(_ALWAYS),
    }
