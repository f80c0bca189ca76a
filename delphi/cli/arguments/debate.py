"""The debate."""

from delphi.cli.arguments.groups import Command, add_company, add_models, add_peers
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
    add_company(debate, "debate")
    add_peers(debate)
    add_journal(debate)
    add_models(debate)
