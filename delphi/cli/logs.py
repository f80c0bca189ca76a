"""Delphi's own log on stderr, for `--verbose`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from delphi.cli.output import without_secrets
from delphi.terminal import printable


class _Line(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(without_secrets(super().format(record)))


@contextmanager
def logging_at(level: int) -> Iterator[None]:
    """Other libraries' logs stay off: those of the HTTP clients hold headers and addresses."""
    logger, handler = logging.getLogger("delphi"), logging.StreamHandler()
    handler.setFormatter(_Line("%(asctime)s %(levelname)s %(name)s: %(message)s", "%H:%M:%S"))
    before = logger.level
    logger.setLevel(level)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(before)
