from datetime import date

import pytest

import delphi
from delphi.errors import SourceUnavailable
from delphi.sources.live import LiveData
from tests.live.replay import Answer


def test_live_bars_stop_at_the_date_and_a_refusal_is_no_absence(live):
    bars = LiveData(live.settings).bars("acme", date(2024, 3, 14))
    assert (bars.days[-1], bars.opens[-1], bars.closes[-1]) == (date(2024, 3, 14), 10, 10)
    assert LiveData(live.settings).bars("NOSUCH", None) is None
    live.server.answer("chart/SPY", Answer(401))
    with pytest.raises(SourceUnavailable, match="prices of SPY"):
        LiveData(live.settings).bars("SPY", None)


def test_a_backtest_runs_on_the_services_and_stops_at_today(live, environment):
    test = delphi.backtest("ACME", "2024-03-13", "2030-01-01", live=True, analysts="graham")
    assert (test.end, [one.date for one in test.decisions]) == (date(2024, 3, 15), [date(2024, 3, 13)])
    assert test.lines["buy_and_hold"].metrics.total_return == pytest.approx(1.2 / 1.001 - 1, abs=1e-4)
    assert test.survivorship.members is None
