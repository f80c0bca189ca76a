"""Work for the workers to import."""

import os
import signal
import time
from pathlib import Path

from delphi.batch import Central, at_driver
from delphi.errors import SourceUnavailable


class Tally(Central):
    def __init__(self):
        self.seen, self.lost = [], []

    def add(self, item):
        self.seen.append(item)

    def forfeit(self, worker):
        self.lost.append(worker)


class Awkward(SourceUnavailable):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def scaled(factor, item):
    print("a stray line")  # noqa: T201 - must not reach the worker's pipe
    if item == "awkward":
        raise Awkward("this", "that")
    time.sleep(0.05 * (item == 1))
    return factor / item


def remember(memory, item):
    memory.append(item)
    return os.getpid(), at_driver(os.getpid), len(memory)


def tallied(tally, item):
    """The item "poison" kills every worker that takes it, and a path kills the first."""
    tally.add(item)
    if item == "poison" or (isinstance(item, Path) and not item.exists() and item.touch() is None):
        os.kill(os.getpid(), signal.SIGKILL)
    return item
