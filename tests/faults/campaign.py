"""Runs mutants through their readers. A case is fixed by the campaign's seed and its own number."""

import json
import random
import re
import shutil
import signal
import time
import traceback
import warnings
from contextlib import contextmanager
from typing import NamedTuple

from pydantic import BaseModel

from delphi.errors import DelphiError
from tests.faults import mutators
from tests.faults.seeds import write_seeds
from tests.faults.targets import TARGETS

# CPU seconds. A whole note, with every format, takes under one.
HANG = 10.0
WHOLE = 0.005
_RAW = 0.06
_NOT_FINITE = re.compile(rb"nan(?<!\wnan)\b|inf(?<!\winf)\b")


class Outcome(NamedTuple):
    """`finding` says what went wrong and where, alike for all the cases of one fault. `detail` is the traceback."""

    number: int
    reader: str
    whole: bool
    seconds: float
    accepted: bool = False
    finding: str = ""
    detail: str = ""


class Hang(BaseException):
    """Not an `Exception`, so that no reader can take it for a damaged file."""


class Campaign:
    """`whole` is the share of cases that go on through a whole note."""

    def __init__(self, root, seed, targets=TARGETS, whole=WHOLE, hang=HANG):
        self.root, self.seed, self.targets, self.whole, self.hang = root, seed, targets, whole, hang
        write_seeds(seeds := root / "seeds")
        self._seeds = {reader: (seeds / target.seed).read_bytes() for reader, target in targets.items()}
        for reader, target in targets.items():
            for path in (found for pattern in (target.seed, *target.beside) for found in seeds.glob(pattern)):
                (copy := root / reader / path.relative_to(seeds)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
            self.path(reader).with_suffix(".seed").write_bytes(self._seeds[reader])

    def path(self, reader):
        return self.root / reader / self.targets[reader].seed

    def case(self, number):
        rng = random.Random(f"{self.seed}/{number}")
        (reader,) = rng.choices(list(self.targets), [target.share for target in self.targets.values()])
        content = mutant = self._seeds[reader]
        mutate = self.targets[reader].mutate
        while mutant == content:
            mutant = mutators.raw(rng, content) if rng.random() < _RAW else _mutated(rng, mutate, content)
        return self.run(reader, mutant, rng.random() < self.whole * self.targets[reader].depth, number)

    def run(self, reader, content=None, whole=True, number=0):
        """With no content, the seed itself."""
        path, started = self.path(reader), time.process_time()
        path.write_bytes(content := self._seeds[reader] if content is None else content)
        accepted, finding, detail = False, "", ""
        try:
            with _deadline(self.hang), warnings.catch_warnings(action="error", category=RuntimeWarning):
                for result in self.targets[reader].use(path, self.root / reader, whole):
                    accepted = True
                    _check(result, content)
        except DelphiError as refusal:
            detail = str(refusal)
        except (Exception, Hang) as error:  # noqa: BLE001 - whatever escapes is the finding
            finding, detail = _named(error), traceback.format_exc()
        return Outcome(number, reader, whole and accepted, time.process_time() - started, accepted, finding, detail)


def _mutated(rng, mutate, content):
    """Once, or up to three times over where the format can be mutated again however it was left."""
    again = mutate not in (mutators.pdf, mutators.workbook, mutators.bulk_archive)
    for _ in range(rng.choice((1, 1, 1, 1, 1, 1, 2, 3)) if again else 1):
        try:
            content = mutate(rng, content)
        except RecursionError:
            break
    return content


def _check(result, content):
    """Every figure is finite, and all text can be written. A file that itself says "nan" may be quoted."""
    if not isinstance(result, str):
        json.dumps(result, allow_nan=False, ensure_ascii=False, default=_plain).encode()
    elif word := _NOT_FINITE.search(result.encode()):
        assert word[0] in content.lower(), f"a figure is written as {word[0].decode()}"


def _plain(node):
    return node.model_dump() if isinstance(node, BaseModel) else str(node)


def _named(error):
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if re.search(r"/(delphi|engines)/", frame.filename)] or frames
    place = "/".join(own[-1].filename.split("/")[-2:])
    return f"{error if isinstance(error, AssertionError) else type(error).__name__} in {place}, {own[-1].name}"


@contextmanager
def _deadline(seconds):
    """By CPU time, so that a busy machine is no hang; and by the clock, far later, for a wait that uses none."""

    def ring(*_):
        raise Hang

    timers = {signal.ITIMER_PROF: (signal.SIGPROF, seconds), signal.ITIMER_REAL: (signal.SIGALRM, 60 * seconds)}
    handlers = {number: signal.signal(number, ring) for number, _ in timers.values()}
    try:
        for timer, (_, limit) in timers.items():
            signal.setitimer(timer, limit)
        yield
    finally:
        for timer, (number, _) in timers.items():
            signal.setitimer(timer, 0)
            signal.signal(number, handlers[number])
