"""Gives each command files past its limits, under a 1 GB memory cap, and times the refusals. It needs Linux."""

import compileall
import os
import resource
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from subprocess import STDOUT

from benchmarks.process import attempt
from delphi.files import limits
from tests.faults.bombs import GB, PLACES, bombs, swapped
from tests.faults.seeds import FACTS, FILING, XBRL, write_seeds

TARGET_SECONDS = 2.0
_ROOT = Path(__file__).resolve().parents[1]
_FACTS, _PASSAGES = "facts ACME --data .", f"passages {FILING} revenue"
_EMOJI = "\N{ROCKET}".encode()

Write = Callable[[Path], object]


def swelling() -> Iterator[tuple[str, str, str, bytes]]:
    """Files within the limits of size that are far larger once parsed. They have no time limit, but must not crash."""
    values, tags = limits.JSON.counts[0].most, limits.MARKUP.counts[0].most
    yield _FACTS, FACTS, "empty lists to the size limit", b"[" + b"[]," * (limits.JSON.size // 3 - 2) + b"0]"
    yield (
        _FACTS,
        FACTS,
        "objects to the value limit",
        b"[" + (b'{"a":' * 99 + b"0" + b"}" * 99 + b",") * (values // 101),
    )
    yield _FACTS, FACTS, "wide text", b'["' + b"a" * (limits.JSON.size - 9) + _EMOJI + b'"]'
    yield _FACTS, XBRL, "wide text", b" <a>" + b"a" * (limits.MARKUP.size - 9) + _EMOJI
    yield _FACTS, XBRL, "numbers to the tag limit", b"<a>" + b'<b unitRef="u" id="i"/>' * (tags - 2)
    yield _FACTS, "prices/ACME.csv", "wide text", b"Date,Close\n" + b"a" * (limits.TABLE.size - 16) + _EMOJI
    yield _FACTS, "prices/ACME.csv", "cells to the limit", b"ab," * (limits.TABLE.counts[1].most - 1)
    saved = b'{"schema_version":1,"objections":[' + b"{}," * (limits.SAVED.counts[0].most // 2 - 4) + b"{}]}"
    yield "verify note.json", "note.json", "faults to the value limit", saved
    yield _PASSAGES, FILING, "paragraphs to the tag limit", b"<html>" + b"<p>a" * (tags - 2)
    yield _PASSAGES, FILING, "wide text", b"<html>" + b"ab " * (limits.DOCUMENT.size // 3 - 9) + _EMOJI
    unclosed = b"".join(b"<b id=%d>" % number for number in range(3000))
    yield _PASSAGES, FILING, "copied tags", b"<html><p>" + unclosed + b"<p>a" * 100_000


def refusal(root: Path, command: str, file: str, name: str, write: Write, most: float) -> tuple[bool, float]:
    """Whether it is refused with exit code 2 and a message of one line, in time; and the seconds that it took."""
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (GB, GB))
    with swapped(root / file, write):
        code, cost, printed = attempt(command.split(), root / "home", cwd=root, stderr=STDOUT, preexec_fn=cap)
    message = printed.decode().strip()
    met = code == 2 and "\n" not in message and cost.seconds <= most
    verdict = "" if met else f"  MISSED: exit {code}, {message[-120:]!r}"
    label = f"{command.split()[0]} {file if len(file) < 36 else Path(file).name}"
    print(f"{label:44}{name:30}{cost.seconds:5.2f} s, {cost.cpu:5.2f} of CPU, {cost.megabytes:4.0f} MB{verdict}")
    return met, cost.seconds


def main() -> None:
    os.environ["PYTHONPATH"] = str(_ROOT)
    with tempfile.TemporaryDirectory() as scratch:
        write_seeds(root := Path(scratch))
        for package in ("delphi", "engines"):  # as installing does, or each run would spend a second on it
            compileall.compile_dir(_ROOT / package, quiet=1)
        past = [
            refusal(root, place.command, place.file, name, write, TARGET_SECONDS)
            for place in PLACES
            for name, write in bombs(place.syntax).items()
        ]
        swollen = [
            refusal(root, command, file, name, partial(Path.write_bytes, data=content), float("inf"))
            for command, file, name, content in swelling()
        ]
    for noun, runs in ((f"past a limit, target {TARGET_SECONDS} s", past), ("swelling within them", swollen)):
        met, slowest = sum(ok for ok, _ in runs), max(seconds for _, seconds in runs)
        print(f"Files {noun}: {met} of {len(runs)} refused under 1 GB; the slowest in {slowest:.2f} s")


if __name__ == "__main__":
    main()
