"""Deleting what came after a note's date changes no byte of it. The split table is kept: prices are adjusted by it."""

import csv
import io
import json
import random
from datetime import date, timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import delphi
from delphi.files import read_json, read_text
from tests.sources.synthetic import QUARTER_ENDS, Folder

pytestmark = pytest.mark.filings

DAYS = [day for back in range(900, 0, -1) if (day := date(2025, 6, 1) - timedelta(back)).weekday() < 5]
DATE_COLUMNS = ("Date", "date", "observation_date")
CASH_FLOW, CAPEX = "NetCashProvidedByUsedInOperatingActivities", "PaymentsToAcquirePropertyPlantAndEquipment"


def copy_until(source, target, as_of):
    """Written from the files' own dates, with none of the code under test."""
    last, later_filings = as_of.isoformat(), set()
    files = sorted((path for path in source.rglob("*") if path.is_file()), key=lambda path: "archives" in path.parts)
    for path in files:
        name = path.relative_to(source).as_posix().removesuffix(".gz")
        if name.startswith("sec/companyfacts"):
            content = _facts_until(read_json(path), last, later_filings)
        elif name.startswith("sec/submissions"):
            content = _filing_list_until(read_json(path), last)
        elif name.startswith("sec/archives"):
            content = None if path.parent.name in later_filings else read_text(path)
        elif name.startswith("yahoo_fundamentals"):
            content = read_text(path) if read_json(path)["last_fetched"][:10] <= last else None
        elif name.startswith(("prices", "news", "fred")) and not name.endswith("splits.csv"):
            content = _rows_until(read_text(path), last)
        else:
            content = read_text(path)
        if content is not None:
            Folder(target).write(name, content)
    return target


def _facts_until(reply, last, later_filings):
    for concept in (concept for taxonomy in reply["facts"].values() for concept in taxonomy.values()):
        for unit, facts in concept["units"].items():
            later_filings.update(fact["accn"].replace("-", "") for fact in facts if fact["filed"] > last)
            concept["units"][unit] = [fact for fact in facts if fact["filed"] <= last]
    return json.dumps(reply)


def _filing_list_until(reply, last):
    columns = reply["filings"]["recent"] if "filings" in reply else reply
    kept = [place for place, filed in enumerate(columns["filingDate"]) if filed <= last]
    columns.update({name: [cells[place] for place in kept] for name, cells in columns.items()})
    return json.dumps(reply)


def _rows_until(content, last):
    header, *rows = csv.reader(io.StringIO(content))
    column = next(place for place, name in enumerate(header) if name in DATE_COLUMNS)
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows([header, *(row for row in rows if row[column][:10] <= last)])
    return written.getvalue()


def add_company(folder, ticker, dice):
    """Every report gives last year's figures again, now and then restated."""
    filer, size = folder.company(ticker, "Semiconductors"), dice.uniform(1e9, 2e9)

    def flows(year, quarters, restated=1.0):
        revenue = round(size * 1.1 ** (year - 2020) * quarters / 4 * restated)
        shares = {"Revenues": 1, "OperatingIncomeLoss": 0.2, "NetIncomeLoss": 0.15, CASH_FLOW: 0.22, CAPEX: 0.05}
        return {tag: round(revenue * share) for tag, share in shares.items()}

    for year in range(2020, 2026):
        for quarter, end in QUARTER_ENDS.items():
            filer.quarterly(year, quarter, **flows(year, quarter))
            filer.to_date(year - 1, quarter, **flows(year - 1, quarter, dice.choice([1, 1, 0.99])))
            filer.cover(f"{year}-{end}", dice.randint(100_000_000, 102_000_000))
        filer.annual(year, **flows(year, 4)).year(year - 1, **flows(year - 1, 4, dice.choice([1, 0.99, 0.9])))
        filer.cover(f"{year + 1}-02-10", dice.randint(100_000_000, 102_000_000))
    folder.prices(ticker, {day: round(dice.uniform(40, 44), 2) for day in DAYS})
    return flows


def make_world(root, dice):
    folder = Folder(root)
    flows = add_company(folder, "ACME", dice)
    for peer in ("BOLT", "CORE", "DYNE"):
        add_company(folder, peer, dice)
    folder.prices("SPY", {day: round(dice.uniform(500, 520), 2) for day in DAYS})
    folder.table("prices/splits.csv", "Symbol,Date,Ratio", f"ACME,{dice.choice(DAYS)},{dice.choice([2, 1.061])}")
    folder.table("prices/dividends.csv", "Symbol,Date,Dividend", *(f"ACME,{day},0.1" for day in DAYS[::60]))
    for series, days in (("DGS10", DAYS), ("UNRATE", sorted({day.replace(day=1) for day in DAYS}))):
        rows = (f"{day},{dice.uniform(3, 5):.2f}" for day in days)
        folder.table(f"fred/{series}.csv", f"observation_date,{series}", *rows)
    stories = (
        f"ACME,Acme {dice.choice(['soars', 'slumps'])} {day},x,Wire,{day}T{dice.randint(10, 23)}:00:00Z" for day in DAYS
    )
    folder.table("news/yahoo_headlines.csv", "symbol,title,link,publisher,date", *stories)
    base = flows(2023, 4)["Revenues"]
    revenue = {"avg": {"0y": base * 1.1, "+1y": base * 1.2}, "yearAgoRevenue": {"0y": base}}
    read = {
        "last_fetched": f"2024-{dice.randint(3, 12):02}-15T12:00:00",
        "target_mean": 50,
        "revenue_estimate": revenue,
    }
    folder.write("yahoo_fundamentals/ACME.json", read)
    return folder.save().root


@settings(max_examples=10)
@given(seed=st.integers(0, 1000), as_of=st.dates(date(2024, 1, 2), date(2025, 5, 1)))
@example(seed=0, as_of=date(2025, 2, 20))
def test_nothing_after_its_date_reaches_a_note(tmp_path_factory, seed, as_of):
    whole = make_world(tmp_path_factory.mktemp("whole"), random.Random(seed))
    note = delphi.research("ACME", data=whole, as_of=as_of)
    assert note.conviction
    assert note.peers
    assert "news.tone" in note.facts
    cut = copy_until(whole, tmp_path_factory.mktemp("cut"), as_of)
    assert delphi.research("ACME", data=cut, as_of=as_of).to_json() == note.to_json()


@pytest.mark.parametrize(
    ("ciks", "as_of"),
    [
        pytest.param({"NVDA": 1045810, "AMD": 2488}, "2024-02-21", id="a report after the close, and a later split"),
        pytest.param({"MSFT": 789019}, "2018-01-02", id="a later restatement"),
        pytest.param({"TSLA": 1318605}, "2026-02-25", id="headlines, and estimates read the next day"),
    ],
)
@pytest.mark.filings
def test_nothing_after_its_date_reaches_a_real_note(tmp_path, data_dir, ciks, as_of):
    patterns = ["prices/SPY.*", "prices/splits.*", "prices/dividends.*", "news/yahoo*", "fred/*", "universe/sp500.csv"]
    for ticker, cik in ciks.items():
        patterns += [f"sec/*/CIK{cik:010}*", f"sec/archives/{cik}/*/*.htm*", f"prices/{ticker}.*", f"yahoo*/{ticker}.*"]
    for path in (path for pattern in patterns for path in data_dir.glob(pattern)):
        link = tmp_path / "whole" / path.relative_to(data_dir)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    cut = copy_until(tmp_path / "whole", tmp_path / "cut", date.fromisoformat(as_of))
    before, after = (delphi.research(next(iter(ciks)), data=data, as_of=as_of) for data in (tmp_path / "whole", cut))
    assert before.conviction
    assert after.to_json() == before.to_json()
