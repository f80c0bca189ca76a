"""The backtest."""

import argparse

from delphi.cli.arguments.groups import Command, add_house, add_models, add_sources
from delphi.cli.arguments.panel import add_roster
from delphi.cli.arguments.workers import add_workers

_LIMITS = {
    "--max-position": "the most in one name (default: 0.25)",
    "--position-risk": "the yearly volatility that one position may bring (default: 0.05)",
    "--max-gross": "the most in all holdings together (default: 1)",
    "--min-cash": "the least in cash (default: 0.02)",
    "--cluster-correlation": "names this correlated share their risk (default: 0.6)",
}


def add_limits(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("risk limits, as fractions of equity")
    for flag, meaning in _LIMITS.items():
        group.add_argument(flag, type=float, metavar="X", help=meaning)


def declare(command: Command) -> None:
    backtest = command(
        "backtest",
        "backtest.run",
        "replay the panel, the risk limits and the manager on past prices",
        "AAPL MSFT NVDA JPM --data data --start 2021-03-01 --end 2026-03-01 --out out",
        "AAPL MSFT --data data --start 2025-01-01 --frequency weekly --max-position 0.5 --position-risk 0.15",
        "NVDA --data data --start 2024-01-01 --model openai/gpt-4o --cutoff 2024-06 --dry-run",
    )
    add = backtest.add_argument
    add("tickers", nargs="+", metavar="TICKER", help="the names that may be held")
    add("--start", required=True, metavar="YYYY-MM-DD", help="the first decision is at the first close from this day")
    add("--end", metavar="YYYY-MM-DD", help="the last day (default: the index's last on file)")
    add("--frequency", choices=("daily", "weekly", "monthly"), help="how often to decide (default: monthly)")
    add("--analyst", metavar="ID", help="the one analyst to compare with the panel (default: buffett)")
    add("--cutoff", metavar="YYYY-MM[-DD]", help="the end of the model's training data, where results are split")
    add("--seed", type=int, metavar="N", help="of the bootstrap (default: 0)")
    add("--out", metavar="DIR", help="write backtest.json and the tear sheet, backtest.html, there")
    add_house(backtest)
    add_sources(backtest, dated=False, own_files=False)
    add = backtest.add_argument_group("trading").add_argument
    add("--cash", type=float, metavar="DOLLARS", help="to begin with (default: 100000)")
    add("--commission", type=float, metavar="X", help="as a fraction of the value traded (default: 0.0005)")
    add("--slippage", type=float, metavar="X", help="as a fraction of the open (default: 0.0005)")
    add("--delisting-loss", type=float, metavar="X", help="the fraction of its last close that is lost (default: 0)")
    add_limits(backtest)
    add_roster(backtest)
    add_models(backtest, embeddings=False)
    add_workers(backtest)
