"""The investor panel."""

import argparse

from delphi.cli.arguments.groups import Command, add_company, add_models, add_settings
from delphi.cli.arguments.journal import add_journal

_PERSONAS = "a folder of your own analysts' files, which add to the bundled ones or replace them"


def add_roster(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("analysts").add_argument
    add("--personas", metavar="DIR", help=_PERSONAS)
    add("--analysts", metavar="A,B,C", help="seat only these, by id or by group; see delphi personas")
    add("--by-regime", action="store_true", help="seat only the analysts who suit the day's market regime")


def declare(command: Command) -> None:
    panel = command(
        "panel",
        "panel.run",
        "hear a panel of analysts, each with its own philosophy, on one company",
        "NVDA --out out",
        "AAPL --analysts buffett,graham,wood",
        "MSFT --by-regime --model moderator=anthropic/claude-sonnet-5-5",
    )
    add_company(panel, "panel")
    add_roster(panel)
    add_settings(panel)
    add_journal(panel)
    add_models(panel, embeddings=False)

    personas = command(
        "personas", "panel.personas", "list the panel's analysts, or print one's file to copy", "", "graham", "--facts"
    )
    personas.add_argument("analyst", nargs="?", metavar="ID", help="a bundled analyst whose file to print")
    personas.add_argument("--personas", metavar="DIR", help=_PERSONAS)
    personas.add_argument("--facts", action="store_true", help="list the facts that the bundled analysts read")
