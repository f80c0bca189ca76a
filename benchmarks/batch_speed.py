"""Times `delphi note` on 500 saved snapshots with two workers, and on the first 100 of them in one process.

The snapshots are the fixtures in turn, each under its own ticker and at its own price, so that no two share a
valuation. `--snapshots DIR` times your own instead. It reads memory from `ps`.

With `--data DIR` it times 60 notes from that folder, with one worker and with two, each from an empty store.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.companies import companies
from benchmarks.process import attempt
from benchmarks.targets import verdict
from delphi.installation import bundled

MOST_SECONDS, FOR_NOTES, LEAST_GAIN, MOST_GROWTH = 60.0, 500, 1.5, 1.1
FROM_FOLDER, LEAST_FOLDER_GAIN = 60, 1.6


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    # Of the driver and its workers together, once a second.
    megabytes: list[float]


def snapshots(folder: Path, count: int) -> list[Path]:
    fixtures = sorted(bundled("fixtures").glob("*.json"))
    for number in range(count):
        document = json.loads(fixtures[number % len(fixtures)].read_bytes())
        document["company"]["ticker"] = f"T{number:04}"
        price = document["market"]["price"]
        for figure in (price, *price["source"].get("readings", ())):
            figure["value"] *= 1 + number / 10_000
        (folder / f"T{number:04}.json").write_text(json.dumps(document))
    return sorted(folder.glob("T*.json"))


def megabytes(driver: int) -> float:
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,rss="], capture_output=True, text=True, check=True).stdout
    return sum(int(size) for *ids, size in map(str.split, listed.splitlines()) if str(driver) in ids) / 1024


def timed(files: list[Path], jobs: int, folder: Path) -> Run:
    command = ["note", *map(str, files), "--format", "json", "--out", str(folder / "out"), "--jobs", str(jobs)]
    environment, sizes = os.environ | {"DELPHI_HOME": str(folder / "home")}, []
    start, before = time.perf_counter(), sum(os.times()[2:4])
    with subprocess.Popen(
        [sys.executable, "-m", "delphi", *command], env=environment, stdout=subprocess.DEVNULL
    ) as run:
        while run.returncode is None:
            try:
                run.wait(timeout=1)
            except subprocess.TimeoutExpired:
                sizes.append(megabytes(run.pid))
    if run.returncode:
        raise SystemExit(f"delphi note ended with code {run.returncode}")
    return Run(time.perf_counter() - start, sum(os.times()[2:4]) - before, sizes)


def from_folder(data: Path, count: int, release: Path | None) -> None:
    """The companies come by industry, as an analyst's do, so many share their peers."""
    tickers = [company.ticker for company in companies(data) if company.priced and company.sector][:count]
    with tempfile.TemporaryDirectory() as name:
        costs, notes = [], []
        for jobs in (1, 2):
            out = Path(name, f"out {jobs}")
            words = ["note", *tickers, "--data", str(data.absolute()), "--format", "json", "--out", str(out)]
            costs.append(attempt([*words, "--jobs", str(jobs)], Path(name, f"home {jobs}"), cwd=release)[1])
            notes.append({path.name: path.read_bytes() for path in out.glob("*.json")})
    (one, two), label = costs, "The release" if release else "Delphi"
    gain = one.seconds / two.seconds
    print(f"{label}, {len(notes[0])} notes from {data}: {one.seconds:.0f} s in one process, ", end="")
    print(f"{two.seconds:.0f} s with two workers ({one.cpu:.0f} s and {two.cpu:.0f} s of CPU)")
    print(f"  Gain: {gain:.2f} times (target {LEAST_FOLDER_GAIN}: {verdict(gain >= LEAST_FOLDER_GAIN)})")
    print(f"  The same bytes either way: {verdict(bool(notes[0]) and notes[0] == notes[1])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int)
    parser.add_argument("--alone", type=int, default=100, help="how many of them to time in one process")
    parser.add_argument("--snapshots", type=Path, metavar="DIR")
    parser.add_argument("--data", type=Path, metavar="DIR")
    parser.add_argument("--release", type=Path, metavar="DIR", help="with --data, another Delphi to time too")
    options = parser.parse_args()
    if options.data:
        for release in dict.fromkeys((None, options.release)):
            from_folder(options.data, options.notes or FROM_FOLDER, release)
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count = options.notes or FOR_NOTES
        files = sorted(options.snapshots.iterdir()) if options.snapshots else snapshots(folder, count)
        sample = files[: options.alone]
        two, one = timed(files, 2, folder / "two"), timed(sample, 1, folder / "one")
        same = all(
            path.read_bytes() == (folder / "two/out" / path.name).read_bytes()
            for path in (folder / "one/out").iterdir()
        )
    most = MOST_SECONDS * len(files) / FOR_NOTES
    gain = (one.seconds / len(sample)) / (two.seconds / len(files))
    half = len(two.megabytes) // 2
    early, late = max(two.megabytes[:half]), max(two.megabytes[half:])
    print(f"{len(files)} notes, two workers: {two.seconds:.1f} s (target {most:.0f}: {verdict(two.seconds < most)})")
    print(f"{len(sample)} notes, one process: {one.seconds:.1f} s")
    print(f"Gain a note: {gain:.2f} times (target {LEAST_GAIN}: {verdict(gain >= LEAST_GAIN)})")
    print(f"Processor time a note: {two.processor_seconds / len(files):.3f} s with two workers, ", end="")
    print(f"{one.processor_seconds / len(sample):.3f} s in one process")
    print(f"Peak memory of all processes: {early:.0f} MB in the first half, {late:.0f} MB in the second ", end="")
    print(f"(target {MOST_GROWTH} times: {verdict(late <= early * MOST_GROWTH)})")
    print(f"The same bytes either way: {verdict(same)}")


if __name__ == "__main__":
    main()
