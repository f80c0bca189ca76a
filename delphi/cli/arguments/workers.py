"""The flags that say where work over many tickers or dates is done."""

import argparse

from delphi.cli.arguments.groups import count


def add_workers(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("workers").add_argument
    add("--jobs", type=_jobs, metavar="N", help="run on N local processes, or on one a core with 'all'")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address, such as tcp://10.0.0.5:8786")


def _jobs(text: str) -> int | str:
    return "all" if text.strip().lower() in ("all", "auto", "-1") else count(text)
