"""Times `delphi screen` on saved snapshots and on the reference data, each as a whole process. It needs a Unix system.

The snapshots are clones of the six fixtures under other tickers, gzipped so that 5,000 fit in 200 MB of disk.
"""

import argparse
import gzip
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.process import Cost, run_delphi
from benchmarks.targets import verdict
from delphi.installation import bundled

FEW, MANY = 500, 5000
REPEATS = 5
TARGET_SECONDS, TARGET_MEGABYTES = 10, 500
TARGET_COLD, TARGET_AGAIN = 30, 5


def clones(folder: Path, count: int, fixtures: Path | None = None) -> Path:
    folder.mkdir()
    originals = [json.loads(path.read_bytes()) for path in sorted((fixtures or bundled("fixtures")).glob("*.json"))]
    texts = [
        json.dumps(one | {"company": one["company"] | {"ticker": "@@"}}, separators=(",", ":")) for one in originals
    ]
    for number in range(count):
        text = texts[number % len(texts)].replace('"@@"', f'"C{number}"')
        (folder / f"C{number}.json.gz").write_bytes(gzip.compress(text.encode(), 1))
    return folder


def screen(home: Path, *words: str | Path, release: Path | None = None) -> tuple[Cost, int]:
    cost, printed = run_delphi(["screen", *map(str, words), "--json"], home, release)
    result = json.loads(printed)
    return cost, len(result["ranked"]) + len(result["others"])


def report(label: str, value: float, unit: str, target: float) -> None:
    print(f"  {label}: {value:.1f} {unit}; target {target:g} {verdict(value <= target)}")


def growth(scratch: Path, count: int) -> None:
    """The small screen runs five times before the large one and five after, since a shared machine's speed drifts."""
    small, large = clones(scratch / "few", FEW), clones(scratch / "many", count)
    folders = [small] * REPEATS + [large] + [small] * REPEATS
    runs = [screen(scratch / f"home-{number}", folder) for number, folder in enumerate(folders)]
    many, scored = runs.pop(REPEATS)
    times = [cost.seconds for cost, _ in runs]
    print(f"{runs[0][1]} saved snapshots scored of {FEW} (mean {fmean(times):.1f} s, fastest {min(times):.1f} s)")
    report("slowest", max(times), "s", TARGET_SECONDS)
    report("peak memory", max(cost.megabytes for cost, _ in runs), "MB", TARGET_MEGABYTES)
    print(f"{scored} saved snapshots scored of {count} ({many.seconds:.1f} s, {many.megabytes:.0f} MB)")
    report(f"time against the mean for {FEW}", many.seconds / fmean(times), "times", count / FEW)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--many", type=int, default=MANY, help="the size of the larger screen")
    options = parser.parse_args()
    print(f"delphi screen, one process, with an empty cache unless it says again; {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        growth(scratch, options.many)
        if not options.data.is_dir():
            sys.exit(f"{options.data} is absent, so it is not screened.")
        (cold, scored), (again, _) = (screen(scratch / "home", "--data", options.data) for _ in range(2))
        print(f"{scored} companies of {options.data} scored ({cold.cpu:.1f} s of CPU, and {again.cpu:.1f} s again)")
        report("cold", cold.seconds, "s", TARGET_COLD)
        report("again", again.seconds, "s", TARGET_AGAIN)


if __name__ == "__main__":
    main()
