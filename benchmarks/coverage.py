"""Times `delphi coverage` on 50 notes from a data folder, with an empty store and then with a full one.

The notes are of the data's last day, so that nothing is new. They take some minutes to make, and `--notes DIR` keeps
them for the next run. The companies with documents or a filing list come first, as they have the most to read.
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.companies import companies, store_of
from benchmarks.process import attempt, run_delphi
from benchmarks.targets import verdict

NAMES, MOST_SECONDS, RUNS = 50, 10.0, 3


def tickers(data: Path) -> list[str]:
    store = store_of(data)
    priced = [company.ticker for company in companies(data) if company.priced and company.ticker in store.listings]
    has_more = {name for name in priced if store.names(f"documents/{name}") or store.pages(store.listings[name].cik)}
    return sorted(priced, key=lambda name: (name not in has_more, name))[:NAMES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--notes", type=Path, metavar="DIR")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, source = Path(name), ["--data", str(options.data)]
        notes = options.notes or scratch / "notes"
        if not notes.is_dir():
            attempt(["note", *tickers(options.data), *source, "--out", str(notes)], scratch / "writing")
        words = ["coverage", str(notes), *source, "--out", str(scratch / "page"), "--json"]
        empty = [run_delphi(words, scratch / f"home {number}") for number in range(RUNS)]
        full = [run_delphi(words, scratch / "home 0") for _ in range(RUNS)]
    covered = json.loads(empty[0][1])["companies"]
    if unchecked := [entry["ticker"] for entry in covered if entry["as_of"] is None]:
        raise SystemExit(f"The notes on {', '.join(unchecked)} were not checked. Make them again.")
    print(f"{len(covered)} notes, of which {sum(bool(entry['alerts']) for entry in covered)} have an alert")
    for store, runs in (("An empty", empty), ("A full", full)):
        cost = min(cost for cost, _ in runs)
        print(f"{store} store, the best of {RUNS}: {cost.seconds:.1f} s, {cost.cpu:.1f} s of CPU, ", end="")
        print(f"{cost.megabytes:.0f} MB (target {MOST_SECONDS:.0f} s: {verdict(cost.seconds < MOST_SECONDS)})")
    print(f"The same bytes either way: {verdict(len({printed for _, printed in empty + full}) == 1)}")


if __name__ == "__main__":
    main()
