"""The commands that talk to a broker or an assistant."""

from delphi.cli.arguments.groups import Command


def declare(command: Command) -> None:
    pass
