"""Peers, screens and predecessors in a folder of every filer, with no index list."""

import pytest

import delphi
from delphi.errors import BadInput
from delphi.sources.folder_store import FolderStore
from tests.sources.reorganised import NEW, OLD, reorganise
from tests.sources.synthetic import Folder, values


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    """The only rivals of ACME come after 210 others, of which one has prices."""
    folder = Folder(tmp_path_factory.mktemp("market"))
    for ticker in ["ACME", "SHOP", *(f"X{number}" for number in range(209)), "RIVAL", "TWIN"]:
        filer = folder.company(ticker).annual(2023).cover("2024-02-10", 100)
        folder.filing_list(filer, sic="5411" if ticker[0] in "SX" else "3674")
        if ticker[0] != "X":
            folder.prices(ticker, {"2024-03-01": 10})
    return folder.save()


def test_peers_come_from_every_filer_and_a_later_run_opens_no_strangers_file(market, home, monkeypatch):
    assert [peer.company.ticker for peer in market.read(peers=None).peers] == ["RIVAL", "TWIN"]
    opened, parsed = [], FolderStore.parsed
    monkeypatch.setattr(
        FolderStore, "parsed", lambda store, name, *rest: opened.append(name) or parsed(store, name, *rest)
    )
    assert [peer.company.ticker for peer in market.read(ticker="TWIN", peers=None).peers] == ["ACME", "RIVAL"]
    assert {int(name[-15:-5]) for name in opened if "/CIK" in name} == {1, 213}


def test_a_screen_of_all_takes_each_company_with_facts_and_prices(market):
    screened = delphi.screen(universe="all", data=market.root)
    companies = (*screened.ranked, *screened.others, *screened.skipped)
    assert sorted(company.ticker for company in companies) == ["ACME", "RIVAL", "SHOP", "TWIN"]
    assert "flatters a look back" in str(screened)


def test_a_screen_of_all_needs_a_folder_with_prices(folder):
    with pytest.raises(BadInput, match="Give one with --data"):
        delphi.screen(universe="all")
    folder.company("ACME").annual(2023)
    with pytest.raises(BadInput, match="has both facts and prices"):
        delphi.screen(universe="all", data=folder.save().root)


def test_a_predecessor_is_found_by_its_name_among_more_delisted_companies_than_can_be_opened(folder, monkeypatch):
    monkeypatch.setattr("delphi.sources.raw_store._MOST_DELISTED", 0)
    old, new = reorganise(folder, sender=NEW)
    folder.filing_list(old, name="ACME CORP /DE/")
    folder.filing_list(new, (f"{NEW:010}-24-000099", "8-K12B", "2024-07-01"), name="Acme Holdings Inc.")
    snapshot = folder.read("2024-08-02")
    assert values(snapshot.statements.ttm)["revenue"] == 1300
    assert any(f"CIK {OLD}" in gap.reason for gap in snapshot.gaps)
