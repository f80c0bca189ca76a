"""The journal: scoring, review and copying."""

import argparse

from delphi.cli.arguments.groups import Command


def add_journal(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--journal", metavar="PATH|URL", help="a SQLite file or PostgreSQL URL, in place of the default"
    )


def declare(command: Command) -> None:
    pass
