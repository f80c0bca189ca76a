"""Acme through time. Its shares stand at 30 in 2024, 40 in 2025 and 50 in 2026, and split two for one in June 2025."""

from datetime import date, timedelta

import delphi
from delphi.evidence.fact import Figure, Reading, Source
from delphi.evidence.snapshot import Market, PriceHistory, Snapshot
from delphi.evidence.statements import Line, Shares
from tests.acme import FLOWS, acme

FIRST, SECOND, THIRD = date(2024, 3, 13), date(2025, 3, 13), date(2026, 3, 13)
_SPLIT = date(2025, 6, 2)


def on(day, **fields):
    """Revenue is 1,000 in 2023, and grows by 10% a year. So does all else."""
    year, split = day.year - 1, 2 if day >= _SPLIT else 1
    source, size = Source(provider="Test", known_on=day), 1.1 ** (year - 2023)

    def filed(value):
        reading = Reading(tag="Test", value=value, end=date(year, 12, 31))
        return Figure(value=value, source=source.model_copy(update={"readings": (reading,)}))

    days = [day - timedelta(back) for back in reversed(range(800))]
    closes = [10 * (max(each.year, 2024) - 2021) / split for each in days]
    history = PriceHistory(dates=days, closes=closes, source=source)
    snapshot = acme(
        year=year,
        growth=0.1,
        flows={line: value * size for line, value in FLOWS.items()},
        market=Market(currency="USD", price=Figure(value=closes[-1], source=source), history=history),
        shares=Shares(**dict.fromkeys(("outstanding", "basic", "diluted"), filed(100 * split))),
        **fields,
    )
    snapshot.statements.years[-1].lines[Line.NET_INCOME] = filed(152 * size)
    dated = snapshot.model_dump_json().replace(f'"known_on":"{THIRD}"', f'"known_on":"{day}"')
    return Snapshot.model_validate_json(dated).model_copy(update={"as_of": day})


def three_years():
    """The desk's note, the analyst's, and one that has both for its history."""
    first = delphi.research(on(FIRST))
    own = {"scale": "units", "call": {"rating": "overweight", "target": 60}, "estimates": {"FY2025": {"revenue": 1331}}}
    second = delphi.research(on(SECOND), history=first, assumptions=own)
    return first, second, delphi.research(on(THIRD), history=second)
