import csv
import json
import math
from pathlib import Path

import openpyxl
import pytest

import delphi
from delphi.cli.mcp_tools import AssistantTools
from delphi.desk.figures import check_ids
from delphi.desk.machine import DeskMachine
from delphi.evidence.ledger import Ledger
from delphi.sources.loader import Loader
from tests.acme import acme

# One from each stage of a note.
IDS = ["fy.revenue", "dcf.wacc", "reverse.growth", "forecast.revenue", "simulation.median", "valuation.target"]


def test_each_figure_is_the_notes_own(notes):
    frame = delphi.compare(["NVDA", "msft", "MSFT"], IDS)
    assert (frame.index.tolist(), frame.columns.tolist()) == (["NVDA", "MSFT"], IDS)
    for ticker, row in frame.iterrows():
        assert row.tolist() == [notes[ticker].facts[fact_id].value for fact_id in IDS]


def test_no_id_of_a_note_is_refused(notes):
    assert all(check_ids(fact_id) for note in notes.values() for fact_id in note.facts)


@pytest.mark.filings
@pytest.mark.parametrize("ticker", ["NVDA", "JPM"])
def test_peers_and_documents_change_no_reported_figure(data_dir, ticker):
    whole = delphi.Desk(ticker, data=data_dir).facts
    assert delphi.facts(ticker, data=data_dir).items() <= whole.items()


def test_reported_facts_need_no_peers_documents_or_valuation(monkeypatch):
    asked, snapshot = [], Loader.snapshot
    monkeypatch.setattr(Loader, "snapshot", lambda *args, **how: asked.append((args[3], how)) or snapshot(*args, **how))
    monkeypatch.delattr(DeskMachine, "_plan")
    assert delphi.compare(acme(), "ttm.revenue, market.cap").loc["ACME"].tolist() == [1000, 3000]
    assert asked == [((), {"text": False})]


def test_the_work_stops_at_the_last_figure_wanted(monkeypatch):
    written, append = [], Ledger._append
    monkeypatch.setattr(Ledger, "_append", lambda *args, **how: written.append(args[1]) or append(*args, **how))
    frame = delphi.compare(acme(), ["reverse.growth", "dcf.wacc"], overrides={"wacc": "9%"})
    assert (written[-1], frame.loc["ACME", "dcf.wacc"]) == ("reverse.growth", 0.09)
    assert not any(fact_id.startswith("simulation.") for fact_id in written)


def test_an_unknown_id_gets_the_nearest_names_before_any_company_is_read():
    with pytest.raises(delphi.BadInput, match=r"Did you mean reverse\.growth"):
        delphi.compare(["NOSUCH"], ["reverse.growht"])
    assert "Did you mean fy.revenue" in delphi.compare(acme(), "ratio.revenue").attrs["absent"]["ACME"]["ratio.revenue"]


def test_a_missing_figure_has_its_reason_and_a_failed_company_stops_no_other():
    frame = delphi.compare(["NOSUCH", acme(price=None)], ["fy.revenue", "reverse.growth"])
    assert frame["fy.revenue"].tolist() == pytest.approx([math.nan, 1000], nan_ok=True)
    assert "no price" in frame.attrs["absent"]["ACME"]["reverse.growth"]
    assert list(frame.attrs["errors"]) == ["NOSUCH"]
    with pytest.raises(delphi.BadInput, match="not among the bundled"):
        delphi.compare("NOSUCH", "fy.revenue")


def test_a_column_in_several_currencies_is_followed_by_its_units():
    frame = delphi.compare([acme(currency="EUR", price=None), "MSFT"], ["fy.revenue", "fy.operating_margin"])
    assert frame.columns.tolist() == ["fy.revenue", "fy.revenue.unit", "fy.operating_margin"]
    assert frame["fy.revenue.unit"].tolist() == ["EUR", "USD"]


def test_the_command_writes_numbers_as_numbers_and_text_as_text_and_may_run_again(cli):
    Path("acme.json").write_text(acme(name="=1+1").to_json())
    for _ in range(2):
        code, printed, complaint = cli("compare", "acme.json", "NOSUCH", "--facts", "fy.revenue", "--out", "out")
    assert (code, "$1,000" in printed, "NOSUCH" in complaint) == (2, True, True)
    assert sorted(path.name for path in Path("out").iterdir()) == ["compare.csv", "compare.json", "compare.xlsx"]
    row, _ = csv.DictReader(Path("out/compare.csv").read_text("utf-8-sig").splitlines())
    assert (row["name"], row["fy.revenue"], row["fy.revenue.unit"]) == ("'=1+1", "1000.0", "USD")
    sheet = openpyxl.load_workbook("out/compare.xlsx")["Comparison"]
    assert [(sheet[cell].value, sheet[cell].data_type) for cell in ("B2", "D2")] == [("=1+1", "s"), (1000, "n")]
    printed = cli("compare", "acme.json", "NOSUCH", "--facts", "fy.revenue", "--json")[1]
    assert json.loads(printed) == json.loads(Path("out/compare.json").read_text())


def test_an_assistant_can_compare():
    found = AssistantTools(None, False, None).compare_companies(["NVDA"], ["fy.revenue"])
    assert found.companies[0].facts["fy.revenue"].text == "$215.9bn"
