"""The debate."""

from delphi.cli.arguments.groups import Command, add_house, add_models, add_peers, add_sources
from delphi.cli.arguments.journal import add_journal


def declare(command: Command) -> None:
    debate = command(
        "debate",
        "debates.run",
        "have a Bull and a Bear argue over one company before a Judge",
        "NVDA --out out",
        "JPM --data data --as-of 2025-06-30 --json",
        "AAPL --model ollama/qwen3:8b --model judge=anthropic/claude-sonnet-5-5",
    )
    debate.add_argument("ticker", metavar="TICKER", help="a ticker, a CIK, or a saved snapshot's file")
    add_sources(debate)
    debate.add_argument("--out", metavar="DIR", help="write TICKER.debate.json and TICKER.debate.html into this folder")
    add_house(debate)
    add_peers(debate)
    add_journal(debate)
    add_models(debate)
