"""What happens when a service misbehaves, through the real client libraries."""

import gzip
from datetime import timedelta
from email.utils import format_datetime

import pytest

from delphi.errors import BadInput, SourceUnavailable
from tests.live.replay import FINNHUB_KEY, FRED_KEY, HANG, NOT_FOUND, WEB_PAGE, Answer
from tests.sources.synthetic import reasons

pytestmark = pytest.mark.service

FACTS, PRICES = "companyfacts", "chart/ACME"
FAULTS = {
    "403": (Answer(403, b"<html>Forbidden</html>"), "HTTP 403"),
    "429": (Answer(429, b"Too Many Requests"), "HTTP 429"),
    "503": (Answer(503), "HTTP 503"),
    "web page": (WEB_PAGE, "web page"),
    "empty": (Answer(200), "empty reply"),
    "cut short": (Answer(200, b'{"facts": {"us-ga'), "could not be read"),
    "empty success": (Answer(200, b"{}"), "empty reply|could not be read"),
}
each_fault = pytest.mark.parametrize(("fault", "cause"), FAULTS.values(), ids=FAULTS)


@each_fault
@pytest.mark.parametrize(("address", "service"), [(FACTS, "SEC EDGAR"), (PRICES, "Yahoo Finance")])
def test_without_statements_or_a_price_the_run_stops_and_nothing_bad_is_kept(live, address, service, fault, cause):
    live.server.answer(address, fault)
    with pytest.raises(SourceUnavailable, match=f"{service} .*({cause})") as stop:
        live.snapshot()
    assert "\n" not in str(stop.value)
    assert len(live.server.asked(address)) <= 4
    live.server.overrides.clear()
    assert live.snapshot(lean=True).market.price.value == 12


@pytest.mark.parametrize("address", [FACTS, PRICES])
def test_a_service_that_never_answers_times_out(live, address):
    live.server.answer(address, HANG)
    with pytest.raises(SourceUnavailable, match="did not answer in time"):
        live.set(timeout=0.15).snapshot()


@pytest.mark.parametrize(("address", "lack"), [(FACTS, "statements"), (PRICES, "prices")])
def test_a_404_that_stops_a_run_is_asked_again_by_the_next(live, address, lack):
    live.server.answer(address, NOT_FOUND)
    with pytest.raises(SourceUnavailable, match=f"{lack} of ACME"):
        live.snapshot()
    live.server.overrides.clear()
    assert live.snapshot(lean=True).market.price.value == 12


@each_fault
def test_an_optional_source_that_is_down_is_named_and_asked_again_next_time(live, fault, cause):
    live.server.answer("stocktwits|stlouisfed|form4|nexus|quoteSummary|constituents", fault)
    snapshot = live.snapshot()
    assert [snapshot.posts, snapshot.insiders, snapshot.news, snapshot.consensus, snapshot.macro] == [*[None] * 4, {}]
    for service in ("StockTwits", "FRED", "SEC EDGAR", "Yahoo Finance", "DataHub"):
        assert service in reasons(snapshot, "sources")
    live.server.overrides.clear()
    snapshot = live.snapshot()
    assert all([snapshot.posts, snapshot.insiders, snapshot.news, snapshot.consensus, snapshot.macro])
    assert "without" not in reasons(snapshot, "sources")


def test_a_service_that_keeps_failing_is_left_alone_for_the_rest_of_the_run(live):
    live.server.answer("stlouisfed", Answer(503))
    live.snapshot()
    assert len(live.server.asked("stlouisfed")) == 2 * 3


@pytest.mark.parametrize("address", [FACTS, PRICES])
@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(live, address, as_date):
    until = live.clock.now() + timedelta(seconds=20)
    asked = format_datetime(until, usegmt=True) if as_date else "20"
    live.server.answer(address, Answer(429, b"", {"Retry-After": asked}), times=1)
    assert live.snapshot(lean=True).market.price.value == 12
    first, second = live.server.asked(address)[:2]
    assert second.at >= (until if as_date else first.at + timedelta(seconds=20))


def test_a_long_retry_after_is_neither_waited_for_nor_cut_short(live):
    live.server.answer(FACTS, Answer(429, b"", {"Retry-After": "600"}))
    start = live.clock.now()
    with pytest.raises(SourceUnavailable, match="429"):
        live.snapshot()
    assert live.server.asked("sec.gov")[-1] == live.server.asked(FACTS)[0]
    assert live.clock.now() - start < timedelta(seconds=30)


def test_a_stale_copy_stands_in_only_with_its_age_in_a_warning(live):
    assert not [gap for gap in live.snapshot().gaps if gap.topic == "sources" and gap.warning]
    live.later(days=3).server.answer("", Answer(503))
    snapshot = live.snapshot()
    assert snapshot.market.price.value == 12
    warnings = " ".join(gap.reason for gap in snapshot.gaps if gap.warning)
    for words in ("3 days old", "the prices of ACME", "the statements of ACME"):
        assert words in warnings


@pytest.mark.parametrize("address", [PRICES, "stocktwits"])
def test_a_reply_past_the_size_limit_is_refused_however_small_it_is_packed(live, address):
    live.server.answer(address, Answer(200, gzip.compress(b" " * (17 << 20), 1), {"Content-Encoding": "gzip"}))
    try:
        said = reasons(live.snapshot(), "sources")
    except SourceUnavailable as stop:
        said = str(stop)
    assert "limit of 16 MB" in said


def test_a_bad_crumb_is_renewed(live):
    live.server.answer("quoteSummary", Answer(401, b'{"finance":{"error":{"description":"Invalid Crumb"}}}'), times=1)
    assert live.snapshot().consensus.target.mean == 15


@pytest.mark.parametrize("ticker", ["NOPE", "NOPE.L", "424242", "../etc", ""])
def test_an_unknown_ticker_is_bad_input(live, ticker):
    with pytest.raises(BadInput):
        live.snapshot(ticker)


def test_a_ticker_is_not_called_unknown_while_the_list_is_down(live):
    live.server.answer("company_tickers", Answer(503))
    with pytest.raises(SourceUnavailable, match="list of tickers"):
        live.snapshot()


def test_a_bundled_company_is_never_served_from_its_fixture(live):
    live.server.answer("", Answer(401))
    with pytest.raises(SourceUnavailable):
        live.snapshot("NVDA")


@pytest.mark.parametrize(
    "fault", [None, Answer(500, f"{FRED_KEY} {FINNHUB_KEY}".encode()), Answer(200, FRED_KEY.encode())]
)
def test_no_key_reaches_the_cache_the_snapshot_or_a_log(live, caplog, fault):
    caplog.set_level("DEBUG")
    if fault:
        live.server.answer(r"api\.stlouisfed|finnhub", fault)
    snapshot = live.set(fred_key=FRED_KEY, finnhub_key=FINNHUB_KEY).snapshot()
    assert live.server.asked(FRED_KEY)
    assert live.server.asked("finnhub")
    kept = snapshot.model_dump_json() + caplog.text + repr(live.settings) + live.cached_text()
    assert FRED_KEY not in kept
    assert FINNHUB_KEY not in kept


def test_a_key_is_not_carried_through_a_redirect(live):
    live.server.answer("finnhub", Answer(302, b"", {"Location": f"{live.server.url}/elsewhere"}))
    live.set(finnhub_key=FINNHUB_KEY).snapshot()
    assert live.server.asked("finnhub")
    assert not live.server.asked("elsewhere")
