import gc
import ipaddress
import os
import shutil
import socket
from contextlib import suppress
from datetime import date
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from curl_cffi import Curl, CurlOpt
from hypothesis import HealthCheck, settings

import delphi
from delphi.cli import main
from delphi.filings import reading
from delphi.sources.folder_store import FolderStore
from delphi.sources.loader import Loader
from delphi.sources.saved import fixture_tickers

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SETTINGS = ("DELPHI_SEC_CONTACT", "FRED_API_KEY", "FINNHUB_API_KEY")
_TOOLS = ("DELPHI_LOCAL_MODELS", "DELPHI_TOOLS")
_OF_THE_USER = ("_proxy", "_api_key", "_auth_token", "_base_url")
# Characters. A real filing is longer than this, and a page that a test writes is shorter.
_LONG_PAGE = 50_000
# Parsed filings and ledgers are many small objects, and most die with their test.
_GC_THRESHOLD = 2_000_000
gc.set_threshold(_GC_THRESHOLD)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol():
    """Cycles are collected between tests, and what outlives a test, such as a parsed filing, is never scanned again."""
    gc.collect()
    gc.freeze()
    # Each time, since a command that a test runs sets its own.
    gc.set_threshold(_GC_THRESHOLD)
    return (yield)


def require_loopback(host):
    """pytest's failure is no `Exception`, so no client library can swallow it and carry on."""
    name = host.decode() if isinstance(host, bytes) else host
    try:
        allowed = name in (None, "localhost") or ipaddress.ip_address(name).is_loopback
    except ValueError:
        allowed = False
    if not allowed:
        pytest.fail(f"a test tried to reach {name!r}, which is not loopback")


def guarded(call, host_of):
    def checked(*args, **options):
        require_loopback(host_of(*args, **options))
        return call(*args, **options)

    return checked


def _peer(_socket, *args):
    """The address comes last. A Unix socket's is a path."""
    return args[-1][0] if isinstance(args[-1], tuple) else None


def _curl_host(_curl, option, value):
    if option not in (CurlOpt.URL, CurlOpt.PROXY) or not value:
        return None
    return urlsplit(value).hostname or value


# Every way out, with where its host is. libcurl, under yfinance, does not use Python's sockets.
EXITS = {
    **{(socket.socket, name): _peer for name in ("connect", "connect_ex", "sendto")},
    **{
        (socket, name): lambda host, *args, **options: host
        for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr")
    },
    (Curl, "setopt"): _curl_host,
}


@pytest.fixture(scope="session")
def guard():
    """Wraps a stand-in for one of the ways out, so that the guard can be tested without a real attempt."""
    return lambda owner, name, stand_in: guarded(stand_in, EXITS[owner, name])


def _home_of_the_run(folders):
    """Each of xdist's workers has its own journal, and all share a store. A test that patches a parser takes `home`."""
    own = folders.mktemp("home")
    if "PYTEST_XDIST_WORKER" in os.environ:
        (shared := folders.getbasetemp().parent / "store").mkdir(exist_ok=True)
        with suppress(OSError):  # Windows may allow no links
            (own / "store").symlink_to(shared)
    return own


@pytest.fixture(scope="session", autouse=True)
def _offline(tmp_path_factory):
    """No test leaves this machine, or sees the user's cache and keys.

    A subprocess is beyond the guard, so the mirror that it inherits is a port held here on which nothing listens.
    """
    with pytest.MonkeyPatch.context() as patch, socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        for (owner, name), host_of in EXITS.items():
            patch.setattr(owner, name, guarded(getattr(owner, name), host_of))
        own = [name for name in os.environ if name.startswith(("DELPHI_", "APCA_", "ALPACA_")) and name not in _TOOLS]
        for name in [*SETTINGS, *own, *(name for name in os.environ if name.lower().endswith(_OF_THE_USER))]:
            patch.delenv(name, raising=False)
        patch.setenv("DELPHI_HOME", str(_home_of_the_run(tmp_path_factory)))
        patch.setenv("DELPHI_MIRROR", f"http://127.0.0.1:{dead_end.getsockname()[1]}")
        yield


@pytest.fixture(scope="session")
def data_dir():
    """The real filings and prices, which are kept beside the project and read in place."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the reference data folder ../shared/data is absent")
    return REFERENCE_DATA


@pytest.fixture(scope="session")
def real_store(data_dir):
    return FolderStore(data_dir)


@pytest.fixture(scope="session")
def accounts_of(data_dir):
    """A real company's snapshot with no peers and, unless asked for, no documents: those take most of the time."""

    def snapshot(ticker, day="2026-03-13", text=False):
        return Loader(data=data_dir).snapshot(ticker, date.fromisoformat(day), (), text=text)

    return snapshot


@pytest.fixture(scope="session", autouse=True)
def _parsed_once(request):
    """Every run on the reference data shares one store, as a batch does, and a long page is parsed once by its text."""
    own_store, read_html = Loader.store.func, reading.read_html
    shared = request.getfixturevalue("real_store") if REFERENCE_DATA.is_dir() else None
    remembered = lru_cache(64)(read_html)

    def store(loader):
        is_reference = shared and loader.data is not None and Path(loader.data) == REFERENCE_DATA
        return shared if is_reference else own_store(loader)

    def pages(html):
        return list(map(list, remembered(html))) if len(html) > _LONG_PAGE else read_html(html)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Loader.store, "func", store)
        patch.setattr(reading, "read_html", pages)
        yield


@pytest.fixture(scope="session")
def notes():
    """The note on each bundled company."""
    return {ticker: delphi.research(ticker) for ticker in fixture_tickers()}


@pytest.fixture(scope="session")
def nvda(notes):
    return notes["NVDA"]


@pytest.fixture(scope="module")
def browser():
    """Playwright holds the thread's event loop while it is open, so it is closed before another module needs that."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty cache and journal, for one test alone."""
    monkeypatch.setenv("DELPHI_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and gives its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main([str(word) for word in words]), *capsys.readouterr())
