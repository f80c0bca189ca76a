import sqlite3
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from itertools import pairwise

import pytest

from delphi.cli import main
from delphi.errors import BadInput
from delphi.sources.live.cache import Cache
from delphi.sources.sec import companyfacts
from tests.live.conftest import CONTACT
from tests.live.replay import Replay

pytestmark = pytest.mark.service

WRITER = """
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from delphi.sources.live.cache import Cache

def write(thread):
    cache = Cache(Path(sys.argv[1]))
    for number in range(5):
        cache.get(key := f"{sys.argv[2]}-{thread}-{number}", timedelta(days=1), lambda: key * 1000)
    return cache.book_turn("service", 1000.0, 0.5)

with ThreadPoolExecutor(8) as pool:
    print(*pool.map(write, range(8)))
"""


def test_a_second_run_makes_no_request_and_gives_the_same_snapshot(live):
    first = live.snapshot(peers=None)
    assert live.later(minutes=10).snapshot(peers=None) == first
    assert live.server.requests == []


def test_each_source_has_its_own_lifetime(live):
    live.snapshot()
    live.later(hours=2).snapshot()
    assert (bool(live.server.asked("chart/ACME")), live.server.asked("sec.gov")) == (True, [])
    live.later(days=2).snapshot()
    assert (bool(live.server.asked("companyfacts")), live.server.asked("form4")) == (True, [])


def test_what_one_mirror_gave_does_not_pass_for_anothers(live, folder):
    live.snapshot()
    with Replay(folder.root, live.clock) as other:
        live.set(mirror=other.url).snapshot()
    assert other.asked("companyfacts")


def test_eight_threads_in_each_of_two_processes_lose_nothing_and_take_turns(tmp_path):
    command = [sys.executable, "-c", WRITER, str(tmp_path)]
    writers = [subprocess.Popen([*command, name], stdout=subprocess.PIPE, text=True) for name in "ab"]
    waits = [float(wait) for writer in writers for wait in writer.communicate()[0].split()]
    assert sorted(waits) == [turn / 2 for turn in range(16)]
    with closing(Cache(tmp_path)) as cache:
        keys = [f"{name}-{thread}-{number}" for name in "ab" for thread in range(8) for number in range(5)]
        assert [key for key in keys if cache.stored(key).content != key * 1000] == []


def test_threads_that_start_together_get_the_same_figures(live):
    with ThreadPoolExecutor(4) as pool:
        snapshots = list(pool.map(lambda _: live.snapshot(), range(4)))
    assert {(snapshot.market.price.value, snapshot.consensus.target.mean) for snapshot in snapshots} == {(12, 15)}


def test_the_sec_is_told_who_asks_and_is_asked_less_than_ten_times_a_second(live):
    live.snapshot()
    asked = live.server.asked("sec.gov")
    assert all("jane@example.com" in request.headers["User-Agent"] for request in asked)
    assert min(after.at - before.at for before, after in pairwise(asked)) > timedelta(seconds=0.1)
    assert not [request for request in live.server.requests if request not in asked and "jane" in str(request)]


def test_replies_long_out_of_date_are_deleted(live):
    with closing(Cache(live.settings.home)) as cache:
        cache.get("old", timedelta(days=1), lambda: "x")
        cache.get("new", timedelta(days=3), lambda: "é")
    with closing(Cache(live.later(days=92).settings.home)) as cache:
        assert (len(cache), cache.stored("old"), cache.stored("new").content) == (1, None, "é")


@pytest.mark.parametrize("entry", [b"noise", zlib.compress(b"[1"), zlib.compress(b"{}")[:-1]])
def test_a_damaged_entry_is_asked_for_again(tmp_path, entry):
    with closing(Cache(tmp_path)) as cache, closing(sqlite3.connect(cache.path, isolation_level=None)) as database:
        cache.get("key", timedelta(days=1), lambda: "first")
        database.execute("UPDATE responses SET value = ?", (entry,))
        assert cache.get("key", timedelta(days=1), lambda: "second") == "second"


def test_a_damaged_cache_is_named_with_the_remedy(live):
    live.settings.home.mkdir()
    (live.settings.home / "cache.sqlite").write_text("not a database" * 100)
    with pytest.raises(BadInput, match="Delete it"):
        live.snapshot()


def test_a_home_that_is_a_file_is_named(live):
    live.settings.home.write_text("")
    with pytest.raises(BadInput, match="DELPHI_HOME"):
        live.snapshot()


def test_a_live_batch_keeps_a_note_only_while_the_services_say_the_same(live, folder, environment, tmp_path, capsys):
    def wrote():
        main(["note", "ACME", "ACME.json", "--live", "--format", "json", "--out", str(tmp_path / "out")])
        return "Wrote" in capsys.readouterr().out

    assert [wrote(), wrote()] == [True, False]
    folder.prices("ACME", {"2024-03-14": 10, "2024-03-15": 13})
    live.later(hours=3)
    assert wrote()


def test_the_secs_replies_are_parsed_once_and_no_key_reaches_the_store(live, home, monkeypatch):
    secrets = {"fred_key": "fredsecret123", "finnhub_key": "finnhubsecret456"}
    first = live.set(**secrets).snapshot()
    monkeypatch.delattr(companyfacts, "mend_slips")
    assert live.snapshot() == first
    stored = b"".join(entry.read_bytes() for entry in (home / "store").iterdir())
    assert b"us-gaap:Revenues" in stored
    assert not any(secret.encode() in stored for secret in (*secrets.values(), CONTACT, live.server.url))
