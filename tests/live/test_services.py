"""What each service is known to do, and what the note makes of it."""

import json
from datetime import UTC, date, datetime

import pytest

from delphi.cli import main
from delphi.errors import BadInput, SourceUnavailable
from delphi.sources.live.constituents import MOST_CANDIDATES
from delphi.sources.live.rates import parse_yields
from tests.live.replay import HANG, Answer
from tests.live.services import ESTIMATES, sent
from tests.live.test_snapshot import add_company
from tests.sources.reorganised import NEW, OLD, reorganise
from tests.sources.synthetic import reasons, values

pytestmark = pytest.mark.service

AUGUST = datetime(2024, 8, 2, 22, tzinfo=UTC)
CURVE = 'Date,"1 Mo","2 Yr","10 Yr","30 Yr"\n03/15/{0},5.5,4.72,{1},4.43\n03/14/{0},5.5,4.68,{1},4.44\n'


def warnings(snapshot):
    return " ".join(gap.reason for gap in snapshot.gaps if gap.warning)


def tickers(snapshot):
    return [peer.company.ticker for peer in snapshot.peers]


@pytest.fixture
def lagging(live, folder):
    """ACME's first quarter of 2024, with revenue of 400, is in its filing list."""
    live.clock.moment = datetime(2024, 5, 3, 22, tzinfo=UTC)
    acme = folder.filers["ACME"].quarterly(2024, 1, Revenues=400).to_date(2023, 1, Revenues=250).cover("2024-04-25", 90)
    folder.filing_list(acme)
    return acme


@pytest.mark.parametrize("document", ["acme-20240331_htm.xml", "report.htm"])
def test_a_report_that_the_company_facts_lack_is_fetched(live, folder, lagging, document):
    folder.hold_back(lagging, document=document)
    folder.save()
    snapshot = live.snapshot()
    assert (values(snapshot.statements.ttm)["revenue"], snapshot.shares.outstanding.value) == (1150, 90)
    assert "not read" not in warnings(snapshot)


def test_a_late_report_that_cannot_be_had_is_a_warning_until_it_can(live, folder, lagging):
    folder.hold_back(lagging)
    folder.save()
    live.server.answer("Archives", Answer(503))
    snapshot = live.snapshot()
    assert values(snapshot.statements.ttm)["revenue"] == 1000
    assert "lack the 10-Q filed on 2024-05-01, and its own XBRL could not be had. Run it again" in warnings(snapshot)
    live.server.overrides.clear()
    assert values(live.snapshot().statements.ttm)["revenue"] == 1150


def test_without_the_filing_list_a_lag_cannot_be_seen_and_the_first_screen_says_so(live):
    live.server.answer("submissions", Answer(503))
    assert "without the filing list of ACME" in warnings(live.snapshot())


def test_so_it_does_when_a_reports_own_xbrl_cannot_be_had(live):
    live.server.answer("index.json", Answer(503))
    assert "without the XBRL of a report of ACME" in warnings(live.snapshot())


def move(live, folder, **how):
    """Both the SEC's list and the index's give the new CIK."""
    live.clock.moment = AUGUST
    reorganise(folder, **how)
    (folder.root / "sec/company_tickers_exchange.json").unlink()
    folder.table("universe/sp500.csv", "Symbol,Security,GICS Sector,CIK", f"ACME,Acme,Energy,{NEW}")
    (folder.root / "sec/companyfacts/CIK0000000001.json").unlink()


@pytest.mark.parametrize("sender", [OLD, NEW])
def test_a_successor_is_joined_by_its_accession_numbers_or_by_the_assets_that_it_repeats(live, folder, sender):
    move(live, folder, sender=sender)
    snapshot = live.snapshot()
    assert (values(snapshot.statements.ttm)["revenue"], snapshot.company.cik) == (1300, NEW)
    assert [request.url[-14:] for request in live.server.asked("frames")] == ["CY2023Q4I.json"] * (sender == NEW)
    assert values(live.snapshot(as_of="2024-03-15").statements.ttm)["revenue"] == 1000


def test_a_successor_that_has_not_reported_is_joined_by_its_name_and_its_notice(live, folder):
    move(live, folder, reported=False)
    with pytest.raises(SourceUnavailable, match="none of a predecessor"):
        live.snapshot()
    live.server.answer("keysTyped=Acme$", sent({"hits": {"hits": [{"_id": str(NEW)}, {"_id": str(OLD)}]}}))
    snapshot = live.snapshot()
    assert (values(snapshot.statements.ttm)["revenue"], f"CIK {OLD}" in warnings(snapshot)) == (1150, True)


def test_exxon_has_its_statements_though_the_index_list_gives_its_new_cik(recorded):
    recorded.server.answer(r"/constituents\.csv", Answer(200, recorded.server.file("universe/sp500.csv")))
    snapshot = recorded.snapshot("XOM")
    assert (snapshot.company.cik, snapshot.statements.years[-1].label) == (34088, "FY2025")
    assert "CIK 2115436" in reasons(snapshot, "identity")


def test_a_preferred_share_is_refused_before_its_prices_are_asked_for(live, folder):
    folder.write(
        "sec/company_tickers_exchange.json", {"fields": ["cik", "ticker"], "data": [[1, "ACME"], [1, "ACME-PA"]]}
    )
    for spelling in ("ACME-PA", "acme.pr.a"):
        with pytest.raises(BadInput, match=r"not the common stock.*Give ACME\."):
            live.snapshot(spelling)
    assert not live.server.asked("yahoo")


def test_fred_is_sent_the_librarys_own_user_agent(live):
    live.snapshot()
    assert {request.headers["User-Agent"].partition("/")[0] for request in live.server.asked("fredgraph")} == {
        "python-requests"
    }


def test_when_fred_keeps_silent_it_is_asked_once_and_the_treasury_gives_the_yield(live, folder):
    for year, percent in ((2024, 4.29), (2023, 3.64)):
        folder.write(f"responses/treasury/{year}.csv", CURVE.format(year, percent))
    # A first run fills the cache with all else, so that only FRED meets the short timeout.
    live.server.answer("fredgraph", Answer(403))
    live.snapshot()
    live.later(minutes=5).server.answer("fredgraph", HANG)
    snapshot = live.set(timeout=0.15).snapshot()
    yields = snapshot.macro["DGS10"]
    assert (yields.latest.value, yields.year_earlier.value) == pytest.approx((0.0429, 0.0364))
    assert (yields.latest.source.provider, yields.latest.source.readings[0].end) == ("US Treasury", date(2024, 3, 14))
    assert len(live.server.asked("fredgraph")) == 1


def test_the_treasurys_dates_are_month_first_even_in_the_first_days_of_a_year():
    assert parse_yields('Date,"10 Yr"\n01/03/2024,3.91\n01/02/2024,3.95\n', "DGS10").days[-1] == date(2024, 1, 3)


def test_with_no_current_yield_the_terminal_and_the_note_say_that_the_rate_is_a_default(
    live, environment, tmp_path, capsys
):
    live.server.answer("fredgraph|treasury", Answer(403))
    assert main(["note", "ACME", "--live", "--out", str(tmp_path / "out")]) == 0
    assert "Warning: No current ten-year Treasury yield" in capsys.readouterr().out
    assert "No current ten-year Treasury yield" in (tmp_path / "out/ACME.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("bar", "now", "quote", "price"),
    [
        ("null", "2024-03-15T22:00Z", 12.5, 12.5),
        ("null", "2024-03-18T11:00Z", 12.5, 12.5),
        ("absent", "2024-03-15T22:00Z", 12.5, 12.5),
        ("null", "2024-03-15T19:00Z", 12.5, 10),
        ("null", "2024-03-15T22:00Z", 0.125, 10),
    ],
)
def test_a_null_last_bar_takes_the_quote_in_the_reply_once_the_session_is_over(live, bar, now, quote, price):
    live.clock.moment = datetime.fromisoformat(now)
    reply = json.loads(live.server.reply("yahoo.com/v8/finance/chart/ACME?range=10y", {}, b"").body)
    (chart,) = reply["chart"]["result"]
    quoted_at = min(datetime(2024, 3, 15, 20, tzinfo=UTC), live.clock.now())
    chart["meta"] |= {"regularMarketPrice": quote, "regularMarketTime": int(quoted_at.timestamp())}
    for column in (*chart["indicators"]["quote"][0].values(), *chart["indicators"]["adjclose"][0].values()):
        column[-1:] = [None] if bar == "null" else []
    chart["timestamp"] = chart["timestamp"][: len(chart["indicators"]["quote"][0]["close"])]
    live.server.answer("chart/ACME", sent(reply))
    figure = live.snapshot().market.price
    assert (figure.value, figure.source.known_on.day) == (price, 14 if price == 10 else 15)


@pytest.mark.parametrize("as_of", [None, "2024-03-14"])
def test_a_company_outside_the_index_has_the_peers_of_its_sic_code(live, folder, as_of):
    add_company(folder, "SMALL", industry=None)
    folder.filing_list(folder.filers["SMALL"], sic="3674")
    snapshot = live.snapshot("SMALL", as_of, peers=None)
    assert (snapshot.company.industry, tickers(snapshot)) == ("Semiconductors", ["ACME"])
    assert "SIC code" in reasons(snapshot, "industry")


def test_yahoos_industry_comes_before_the_sic_code(live, folder):
    add_company(folder, "SMALL", industry=None)
    folder.filing_list(folder.filers["SMALL"], sic="7389")
    folder.write("yahoo_fundamentals/SMALL.json", ESTIMATES)
    assert tickers(live.snapshot("SMALL", peers=None)) == ["ACME"]


def test_a_member_whose_size_is_blank_is_sized_from_its_filings(live, folder):
    for number in range(MOST_CANDIDATES):
        add_company(folder, f"P{number}", revenue=2000 + number)
    add_company(folder, "TWIN", revenue=1000)
    sizes = folder.root / "universe/sp500_financials_2025-02-01.csv"
    sizes.write_text(sizes.read_text().replace("TWIN,1200,1.2", "TWIN,,"))
    assert tickers(live.snapshot(peers=None))[0] == "TWIN"


def test_peers_lost_to_a_429_are_a_warning_and_a_rerun_asks_only_for_those(live, folder):
    for ticker in ("ONE", "TWO", "SIX"):
        add_company(folder, ticker)
    live.server.answer("chart/(TWO|SIX)", Answer(429, b"Too Many Requests"))
    snapshot = live.snapshot(peers=None)
    assert tickers(snapshot) == ["ONE"]
    assert "(HTTP 429), so the note goes without the prices of TWO, the prices of SIX and the" in warnings(snapshot)
    live.later(minutes=10).server.overrides.clear()
    snapshot = live.snapshot(peers=None)
    assert (tickers(snapshot), "429" in warnings(snapshot)) == (["ONE", "SIX", "TWO"], False)
    assert not live.server.asked("chart/(ONE|ACME)|companyfacts")


def test_stocktwits_refusal_is_listed_and_is_no_warning(live):
    live.server.answer("stocktwits", Answer(403))
    snapshot = live.snapshot()
    assert ("StockTwits" in reasons(snapshot, "sources"), "StockTwits" in warnings(snapshot)) == (True, False)
