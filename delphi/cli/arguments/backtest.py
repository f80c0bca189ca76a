"""The backtest."""

from delphi.cli.arguments.groups import Command


def declare(command: Command) -> None:
    pass
