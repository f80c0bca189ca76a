import pytest

import delphi
from tests.portfolio.market import market
from tests.render.browser import ALL_COLLISIONS
from tests.render.test_in_a_browser import serious_faults


@pytest.mark.browser
def test_the_tear_sheet_fits_and_is_accessible(browser, tmp_path):
    _, page = delphi.backtest("ACME BOLT", "2024-01-01", data=market(tmp_path).root, cutoff="2024-03").save(tmp_path)
    for width, scheme in ((1440, "light"), (375, "dark")):
        with browser.new_page(viewport={"width": width, "height": 900}, offline=True, color_scheme=scheme) as tab:
            tab.goto(page.as_uri())
            tab.locator("summary").click()
            assert tab.locator("polyline").count() == 4
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            assert tab.evaluate(ALL_COLLISIONS) == []
            assert serious_faults(tab) == []
