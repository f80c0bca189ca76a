"""The hearings of an unfinished backtest, one file a ticker, so that it can go on where it stopped."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from delphi.errors import BadInput, DelphiError
from delphi.files import read_bytes, write_all
from delphi.home import home
from delphi.portfolio.manager.hearings import Bench, Heard
from delphi.portfolio.screen.cache import folder_stamp
from delphi.version import code_digest

VERSION = 1
Item = tuple[str, Sequence[date]]
_log = logging.getLogger(__name__)


class Checkpoints:
    """For the rules on a folder, while it and the code are unchanged. A model's replies have their own cache."""

    def __init__(self, bench: Bench) -> None:
        shelf = None if bench.assignment.staff else bench.assignment.feed.shelf
        self._run = shelf and (code_digest(), folder_stamp(shelf.root), dict(bench.roster), bench.by_regime)
        self._paths: set[Path] = set()

    def get(self, item: Item) -> Heard | None:
        """A damaged file is as good as none."""
        with suppress(BadInput, ValueError):
            if self._run:
                return Heard.model_validate_json(read_bytes(self._path(item)))
        return None

    def put(self, item: Item, heard: Heard) -> None:
        try:
            if self._run:
                write_all({self._path(item): heard.model_dump_json()})
        except DelphiError as error:
            _log.info("The hearings of %s were not kept: %s", item[0], error)

    def clear(self) -> None:
        for path in self._paths:
            with suppress(OSError):
                path.unlink()

    def _path(self, item: Item) -> Path:
        name = hashlib.sha256(ascii((self._run, item)).encode()).hexdigest()[:32]
        self._paths.add(path := home() / "backtest" / f"v{VERSION}" / f"{name}.json.gz")
        return path
