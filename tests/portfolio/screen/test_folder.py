import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import delphi
from delphi.files import store
from delphi.portfolio.screen import profile as profile_module
from tests.portfolio.screen.market import LIST, data_folder, firm, fridays, saved


@pytest.fixture
def folder(tmp_path):
    return data_folder(tmp_path / "data", {"A": 0, "B": 0.001, "C": 0.002})


@pytest.fixture
def measured(monkeypatch):
    """The tickers that were worked out, and not read from the cache."""
    tickers, working = [], profile_module.profile_of
    monkeypatch.setattr(profile_module, "profile_of", lambda one: tickers.append(one.company.ticker) or working(one))
    return tickers


def test_the_index_of_the_day_is_screened_and_members_without_data_are_counted(folder):
    rows = ["B,B,Energy,Oil,2001-01-02,2", "B.X,B,Energy,Oil,2001-01-02,2", "GONE,Gone,Energy,Oil,2001-01-02,9"]
    folder.table("universe/sp500_2024-01-02.csv", LIST, *rows)
    folder.table("universe/sp500_2024-08-01.csv", LIST, *rows, "C,C,Energy,Oil,2024-07-01,3")
    june, july = (delphi.screen(data=folder.root, as_of=day) for day in ("2024-06-28", "2024-07-05"))
    assert [[one.ticker for one in result.ranked] for result in (june, july)] == [["B"], ["C", "B"]]
    assert {one.ticker: one.reason for one in june.skipped} == {
        "B-X": "It is the same company as B, which is scored.",
        "GONE": "No statements are on file.",
    }
    assert any("Only 1 of the 3 members" in caveat for caveat in june.caveats)


def test_nothing_after_the_day_changes_a_screen_and_a_later_split_changes_no_momentum(folder):
    before = delphi.screen(data=folder.root, as_of="2024-06-07")
    folder.prices("A", {day: 20 / 4 if day.isoformat() <= "2024-06-07" else 15 for day in fridays()})
    folder.table("splits.csv", "Symbol,Date,Ratio", "A,2024-07-01,4")
    folder.table("dividends.csv", "Symbol,Date,Dividend", "A,2024-06-14,1")
    folder.filers["A"].quarterly(2024, 2, NetIncomeLoss=9000)
    after = delphi.screen(data=folder.save().root, as_of="2024-06-07")
    assert [(one.ticker, one.signals) for one in after.ranked] == [(one.ticker, one.signals) for one in before.ranked]


def test_a_split_within_the_year_is_no_loss(folder):
    folder.table("splits.csv", "Symbol,Date,Ratio", "A,2024-01-05,10", "A,2024-09-20,2")
    folder.table("dividends.csv", "Symbol,Date,Dividend", "A,2023-12-01,1")
    [flat] = delphi.screen("A", data=folder.root, as_of="2024-06-07").ranked
    assert flat.facts["screen.momentum"].value == pytest.approx(1 / 20)


def test_a_second_screen_measures_nothing_until_the_data_the_day_or_the_code_changes(folder, measured, monkeypatch):
    first = delphi.screen(data=folder.root)
    assert (delphi.screen(data=folder.root).to_json(), len(measured)) == (first.to_json(), 3)
    delphi.screen(data=folder.root, as_of="2024-06-07")
    assert len(measured) == 6
    folder.prices("A", dict.fromkeys(fridays(), 1))
    assert delphi.screen(data=folder.root).ranked != first.ranked
    monkeypatch.setattr(store, "code_digest", lambda: "a later release")
    delphi.screen(data=folder.root)
    assert len(measured) == 12


def test_a_file_that_is_changed_with_its_size_and_time_kept_is_read_again(tmp_path):
    path = saved(tmp_path / "saved", firm("A", price=30)) / "A.json"
    written = path.stat()
    delphi.screen(path)
    saved(path.parent, firm("A", price=60))
    os.utime(path, ns=(written.st_atime_ns, written.st_mtime_ns))
    assert delphi.screen(path).ranked[0].facts["market.price"].value == 60


def test_a_damaged_store_changes_no_screen(folder, home, measured):
    first = delphi.screen(data=folder.root).to_json()
    for entry in (home / "store").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1])
    assert (delphi.screen(data=folder.root).to_json(), len(measured)) == (first, 6)


def test_screens_that_fill_one_cache_at_once_agree(folder, measured):
    with ThreadPoolExecutor(4) as pool:
        results = set(pool.map(lambda _: delphi.screen(data=folder.root).to_json(), range(4)))
    measured.clear()
    assert (results, measured) == ({delphi.screen(data=folder.root).to_json()}, [])


def test_two_workers_give_the_screen_of_one(folder, monkeypatch, tmp_path):
    alone = delphi.screen(["A", "B", "NOPE"], data=folder.root).to_json()
    monkeypatch.setenv("DELPHI_HOME", str(tmp_path / "other"))
    assert delphi.screen(["A", "B", "NOPE"], data=folder.root, jobs=2).to_json() == alone


def test_a_folder_with_no_index_list_says_what_to_give(tmp_path):
    with pytest.raises(delphi.BadInput, match="--universe"):
        delphi.screen(data=tmp_path)
