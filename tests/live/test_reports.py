import pytest

from delphi.sources.live import LiveData
from delphi.sources.loader import Loader
from tests.filings.reports import annual
from tests.live.replay import WEB_PAGE, Answer
from tests.sources.synthetic import reasons

pytestmark = pytest.mark.service


@pytest.fixture(autouse=True)
def _report(folder):
    folder.write("sec/archives/1/000000000100000001/acme.htm", annual("gadgets"))


def take(live):
    return LiveData(live.settings).snapshot("ACME", None, (), text=True)


def test_the_report_that_the_filing_list_names_is_fetched_once(live):
    snapshot = take(live)
    assert "We sell gadgets." in snapshot.passages[1].text
    assert reasons(snapshot, "filing") == ""
    assert take(live.later(hours=1)).passages == snapshot.passages
    assert not live.server.asked("acme.htm")


@pytest.mark.usefixtures("environment")
def test_a_feed_fetches_text_unless_told_not_to(live):
    assert Loader(live=True).snapshot("ACME", peers=(), text=False).passages == ()
    assert not live.server.asked("acme.htm")
    assert Loader(live=True).snapshot("ACME", peers=()).passages


@pytest.mark.parametrize("answer", [Answer(503), WEB_PAGE, Answer(200, annual()[:-900].encode())], ids=range(3))
def test_a_failed_fetch_is_a_gap_and_is_not_kept(live, answer):
    live.server.answer("acme.htm", answer)
    snapshot = take(live)
    assert snapshot.passages == ()
    assert "annual report filed on 2024-02-20" in reasons(snapshot, "filing")
    assert "a filing of ACME" in reasons(snapshot, "sources")
    live.server.overrides.clear()
    assert take(live.later(hours=1)).passages
