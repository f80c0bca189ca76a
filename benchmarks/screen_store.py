"""Times screens of 500 and of 5,000 saved snapshots from the store, each as a whole process. It needs a Unix system.

The small screen is of links to some of the large one's files. One screen of each fills the store.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.screen import FEW, MANY, clones, report, screen

RUNS = 3
MOST_GROWTH, MOST_MEGABYTES = 1.2, 1000


def measure(scratch: Path, count: int, release: Path | None) -> None:
    large, small = clones(scratch / "many", count, release and release / "fixtures"), scratch / "few"
    small.mkdir()
    for path in sorted(large.iterdir())[:FEW]:
        (small / path.name).hardlink_to(path)
    runs = [screen(scratch / "home", folder, release=release) for folder in [small, large] * (RUNS + 1)]
    (few, many), scored = (median(cost.cpu for cost, _ in runs[start::2]) for start in (2, 3)), runs[-1][1]
    label = "The release" if release else "Delphi"
    print(f"{label}, {scored} scored of {count}: {runs[1][0].cpu:.1f} s of CPU at first, and then {many:.1f} s")
    report(f"against {few:.1f} s for {FEW}", many / few, "times", MOST_GROWTH * count / FEW)
    report("peak memory", max(cost.megabytes for cost, _ in runs[2:]), "MB", MOST_MEGABYTES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--many", type=int, default=MANY, help="the size of the larger screen")
    parser.add_argument("--release", type=Path, metavar="DIR", help="another Delphi to time too")
    options = parser.parse_args()
    for release in dict.fromkeys((None, options.release)):
        with tempfile.TemporaryDirectory() as name:
            measure(Path(name), options.many, release)


if __name__ == "__main__":
    main()
