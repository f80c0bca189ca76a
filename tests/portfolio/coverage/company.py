"""ACME's data folder: years to 2023, a close of 20 in March 2024, and whatever a test adds after that."""

from tests.sources.synthetic import Folder

NOTE_DAY = "2024-03-15"
_FLOWS = {
    "NetCashProvidedByUsedInOperatingActivities": 200,
    "PaymentsToAcquirePropertyPlantAndEquipment": 50,
    "IncomeTaxExpenseBenefit": 40,
}


def data_folder(root, later=None, *, quarter=None, split=None, events=()):
    """`later` are closes as quoted, by day. `quarter` is the revenue of the first quarter of 2024, filed on 1 May.

    `split` is a day and a ratio, and each of `events` is an 8-K's day and its items.
    """
    folder = Folder(root)
    filer = folder.company("ACME", "Semiconductors")
    for year in (2021, 2022):
        filer.annual(year, **_FLOWS)
    for number in (1, 2, 3):
        filer.quarterly(2023, number)
    filer.annual(2023, **_FLOWS).cover("2024-02-10", 100)
    if quarter:
        flows = {tag: amount / 4 for tag, amount in _FLOWS.items()}
        filer.quarterly(2024, 1, Revenues=quarter, **flows).to_date(2023, 1, Revenues=250, **flows)
        filer.cover("2024-04-20", 100)
    closes = dict.fromkeys(("2024-03-13", "2024-03-14", NOTE_DAY), 20) | (later or {})
    day, ratio = split or ("", 1)
    folder.prices("ACME", {when: close / ratio if when < day else close for when, close in closes.items()})
    folder.table("prices/splits.csv", "Date,Symbol,Ratio", *([f"{day},ACME,{ratio}"] if split else []))
    folder.table("fred/DGS10.csv", "observation_date,DGS10", *(f"{when},4" for when in closes))
    if events:
        days, items = zip(*events, strict=True)
        recent = {"accessionNumber": days, "form": ["8-K"] * len(days), "filingDate": days, "items": items}
        folder.write("sec/submissions/CIK0000000001.json", {"filings": {"recent": recent}})
    return folder.save()


def told(company):
    """Its alerts' words, by kind."""
    kinds = dict.fromkeys(alert.kind.value for alert in company.alerts)
    return {kind: " ".join(alert.text for alert in company.alerts if alert.kind == kind) for kind in kinds}
