"""Progress bars, on stderr and only where that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from delphi.progress import Progress, unwatched
from delphi.terminal import printable


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar at a time, which a new stage replaces."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from tqdm import tqdm

    with tqdm(leave=False, delay=0.5, unit="") as bar:

        def show(stage: str, done: int, total: int) -> None:
            if bar.desc != printable(stage) or done < bar.n:
                bar.set_description_str(printable(stage), refresh=False)
                bar.reset(total)
            bar.update(done - bar.n)

        yield show
