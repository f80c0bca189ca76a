"""Arguments in, exit code out."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from delphi.cli.arguments import parser
from delphi.cli.output import complain
from delphi.errors import DelphiError

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Delphi multiplies no matrices, and numpy's idle BLAS threads would only burn processor time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Parsed filings are many small objects with no cycles, and scanning them took a sixth of a run.
    gc.set_threshold(200_000)
    try:
        options = parser().parse_args(arguments)
        module, _, function = options.run.partition(".")
        code: int = getattr(import_module(f"delphi.cli.{module}"), function)(options)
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
        return error.exit_code if isinstance(error, DelphiError) else DelphiError.exit_code
    return code
