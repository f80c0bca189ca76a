"""Times whole `delphi note` processes on a data folder, with an empty store and a full one, beside a release.

python -m benchmarks.folder_note DATA_DIR --release DIR

The runs take turns, since a shared machine's speed drifts, and each figure is the median of its CPU seconds.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.process import run_delphi
from benchmarks.targets import verdict

# The first two have the most documents in the reference data, and the others have only their reports.
TICKERS = ("NVDA", "META", "ADBE", "PG")
OTHER_DAY = "2025-09-15"
MOST_SECOND, MOST_FIRST, MOST_FIXTURE = 1.5, 1.0, 1.25


def cpu(home: Path, *words: str, release: Path | None = None) -> float:
    with tempfile.TemporaryDirectory() as out:
        return run_delphi(["note", *words, "--out", out], home, release)[0].cpu


def against(seconds: float, other: float, noun: str, most: float) -> str:
    ratio = seconds / other
    return f"{seconds:.2f} s, {ratio:.2f} times {noun} {other:.2f} s (target {most}: {verdict(ratio <= most)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--release", type=Path, required=True, metavar="DIR")
    parser.add_argument("--tickers", nargs="+", default=TICKERS)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    source, release = ("--data", str(options.data.absolute())), options.release
    runs: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        for tree in (None, release):
            cpu(Path(name, "bytecode"), options.tickers[0], *source, release=tree)
        for ticker in options.tickers * options.runs:
            home = Path(tempfile.mkdtemp(dir=name))
            runs["released fixture"].append(cpu(home, "NVDA", release=release))
            runs[f"released {ticker}"].append(cpu(home, ticker, *source, release=release))
            runs[f"first {ticker}"].append(cpu(home, ticker, *source))
            runs[f"second {ticker}"].append(cpu(home, ticker, *source))
            runs["fixture"].append(cpu(home, "NVDA"))
            runs[f"other {ticker}"].append(cpu(home, ticker, *source, "--as-of", OTHER_DAY))
    took, theirs = {label: median(seconds) for label, seconds in runs.items()}, "the release's"
    print(f"A fixture's note: {against(took['fixture'], took['released fixture'], theirs, MOST_FIXTURE)}")
    for ticker in options.tickers:
        first, second, other, released = (took[f"{run} {ticker}"] for run in ("first", "second", "other", "released"))
        print(f"{ticker}, first note: {against(first, released, theirs, MOST_FIRST)}")
        print("  second note:", against(second, took["fixture"], "a fixture's", MOST_SECOND))
        print(f"  then as of {OTHER_DAY}: {other:.2f} s")


if __name__ == "__main__":
    main()
