"""Arguments in, exit code out."""

import gc
import io
import logging
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module

from delphi.cli.arguments import parsers
from delphi.cli.logs import logging_at
from delphi.cli.output import complain
from delphi.cli.settings.resolution import configure
from delphi.errors import BadInput, exit_code_of

INTERRUPTED = 130
_log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Delphi multiplies no matrices, and numpy's idle BLAS threads would only burn processor time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Parsed filings are many small objects with no cycles, and scanning them took a sixth of a run.
    gc.set_threshold(200_000)
    try:
        options = configure(*parsers(), arguments)
        with logging_at(logging.DEBUG if options.debug else logging.INFO) if options.verbose else nullcontext():
            code = _run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has gone. Python would complain again when it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if "--debug" in arguments:
            raise
        complain(error)
        return exit_code_of(error)
    return code


def _run(options: Namespace) -> int:
    """A user may have forgotten a setting, so bad input is reported with those that are in force."""
    origins = ", ".join(f"{name} from {choice.origin}" for name, choice in options.configured.items())
    _log.info("delphi %s, with %s", options.command, origins or "no settings")
    module, _, function = options.run.partition(".")
    try:
        code: int = getattr(import_module(f"delphi.cli.{module}"), function)(options)
    except BadInput as error:
        if not origins:
            raise
        raise BadInput(f"{error} (Settings in force: {origins}.)") from error
    if code == BadInput.exit_code and origins:
        complain(f"Settings in force: {origins}.")
    return code
