"""The debate's page, in Chromium."""

import pytest

import delphi
from tests.render.test_in_a_browser import OPEN, serious_faults

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(("width", "scheme"), [(1440, "light"), (390, "dark")])
def test_the_page_fits_passes_axe_and_opens_its_figures(browser, tmp_path, width, scheme):
    _, page = delphi.debate("AAPL").save(tmp_path)
    with browser.new_page(viewport={"width": width, "height": 900}, offline=True, color_scheme=scheme) as tab:
        tab.goto(page.as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        bull, bear = (side.bounding_box() for side in tab.locator(".sides article").all())
        assert (bull["y"] == bear["y"]) == (width > 760)
        tab.locator('[data-fact="debate.margin"]').first.click()
        assert "Bull's score" in tab.locator(OPEN).inner_text()
        tab.evaluate("document.getElementById('lineage').remove()")
        assert serious_faults(tab) == []
