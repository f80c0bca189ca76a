"""The investor panel."""

from delphi.cli.arguments.groups import Command


def declare(command: Command) -> None:
    pass
