"""The long campaign: `python -m tests.faults --seed 1 --count 100000`. It exits with 1 on any finding."""

import gc
import os
import tempfile
import time
from argparse import ArgumentParser
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from tests.faults.campaign import WHOLE, Campaign
from tests.faults.targets import TARGETS


def main():
    parser = ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--whole", type=float, default=WHOLE, help="the share that goes through a whole note")
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=TARGETS, metavar="READER")
    parser.add_argument(
        "--replay", type=int, metavar="CASE", help="run one case, with the same flags, and keep its files"
    )
    options = parser.parse_args()
    gc.set_threshold(200_000)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DELPHI_HOME"] = scratch
        root = Path(scratch if options.replay is None else tempfile.mkdtemp(prefix="delphi-fault-"))
        campaign = Campaign(root, options.seed, {name: TARGETS[name] for name in options.only}, options.whole)
        if options.replay is None:
            return report(map(campaign.case, range(options.count)))
        outcome = campaign.case(options.replay)
    print(campaign.path(outcome.reader), outcome.detail or "It was accepted.", sep="\n")
    return bool(outcome.finding)


def report(outcomes):
    """Each fault is printed when it is first met. Ctrl-C ends the run with the table of the cases so far."""
    readers, findings, started = defaultdict(list), defaultdict(list), time.process_time()
    for outcome in _until_interrupted(outcomes):
        readers[outcome.reader].append(outcome._replace(detail=""))
        if outcome.finding:
            findings[outcome.finding].append(outcome.number)
            if len(findings[outcome.finding]) == 1:
                said = " ".join(outcome.detail.rpartition("\n    ")[2].split())
                print(f"case {outcome.number}, {outcome.reader}: {outcome.finding}\n    {said[:200]!a}", flush=True)
    every = [outcome for cases in readers.values() for outcome in cases]
    print(f"{'reader':22}{'mutants':>9}{'accepted':>10}{'whole':>7}{'ms each':>9}{'findings':>10}")
    for reader, cases in [*sorted(readers.items()), ("all", every)]:
        accepted, whole, seconds, found = (
            sum(one.accepted for one in cases) / len(cases),
            sum(one.whole for one in cases),
            sum(one.seconds for one in cases) / len(cases),
            sum(bool(one.finding) for one in cases),
        )
        print(f"{reader:22}{len(cases):9,}{accepted:10.0%}{whole:7}{1000 * seconds:9.1f}{found:10}")
    print(f"{len(findings)} kinds of finding (target 0), in {time.process_time() - started:.0f} CPU seconds")
    return bool(findings)


def _until_interrupted(outcomes):
    with suppress(KeyboardInterrupt):
        yield from outcomes


if __name__ == "__main__":
    raise SystemExit(main())
