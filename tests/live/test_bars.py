from datetime import date

import pytest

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
