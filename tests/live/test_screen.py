import pytest

import delphi


def test_the_live_index_is_todays_list_and_an_earlier_day_says_so(environment, live):
    today, earlier = delphi.screen(live=True, weights={"value": 1}), delphi.screen(live=True, as_of="2024-03-14")
    assert (today.universe, [one.ticker for one in today.ranked], today.caveats) == ("the S&P 500", ["ACME"], ())
    assert today.ranked[0].facts["screen.earnings_yield"].value == 100 / 1200
    assert "later or undated list" in earlier.caveats[0]
    assert live.server.asked("companyfacts")
    assert not live.server.asked("stocktwits|stlouisfed")


def test_a_live_screen_of_the_index_asks_for_a_contact_before_anything_else(environment):
    environment.delenv("DELPHI_SEC_CONTACT")
    with pytest.raises(delphi.DelphiError, match="DELPHI_SEC_CONTACT"):
        delphi.screen(live=True)
