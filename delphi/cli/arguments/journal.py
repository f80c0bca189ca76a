"""The journal: scoring, review and copying."""

from delphi.cli.arguments.groups import Command


def declare(command: Command) -> None:
    pass
