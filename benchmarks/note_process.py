"""Measures a whole `delphi note NVDA` process against its targets. It needs a Unix system."""

import os
import statistics
import tempfile
from pathlib import Path

from benchmarks.process import run_delphi
from benchmarks.targets import verdict

RUNS = 9
TARGET_SECONDS = 1.5
TARGET_MEGABYTES = 200


def measure() -> tuple[float, float]:
    """CPU seconds (user and system) and peak resident megabytes of one run."""
    with tempfile.TemporaryDirectory() as out:
        cost, _ = run_delphi(["note", "NVDA", "--out", out], Path(out, "home"))
    return cost.cpu, cost.megabytes


def main() -> None:
    measure()
    seconds, megabytes = zip(*(measure() for _ in range(RUNS)), strict=True)
    print(f"delphi note NVDA, {RUNS} runs after a warm-up, {os.cpu_count()} cores")
    for name, runs, target in (("CPU seconds", seconds, TARGET_SECONDS), ("peak MB", megabytes, TARGET_MEGABYTES)):
        middle = statistics.median(runs)
        met = verdict(middle <= target)
        print(f"{name}: median {middle:.2f} ({min(runs):.2f} to {max(runs):.2f}); target {target} {met}")


if __name__ == "__main__":
    main()
