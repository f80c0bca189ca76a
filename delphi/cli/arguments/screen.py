"""The screen and the monthly run."""

import argparse

from delphi.cli.arguments.groups import Command, add_house, add_models, add_sources, count
from delphi.cli.arguments.journal import add_journal
from delphi.cli.arguments.workers import add_workers


def declare(command: Command) -> None:
    screen = command(
        "screen",
        "screens.screen",
        "rank companies on value, quality, growth and momentum",
        "",
        "--data data --top 20 --within-sector --out out",
        "--data data --universe watchlist.xlsx --weights value=2,quality=1",
        "snapshots --json",
    )
    _add_screening(screen)
    screen.add_argument("--out", metavar="DIR", help="write screen.html, screen.csv and screen.json there")
    add_workers(screen)

    monthly = command(
        "monthly",
        "monthly.run",
        "score past calls, screen, and debate the best; once a month, however often it is run",
        "",
        "--live --universe watchlist.csv --out reports",
        "--data data --from 2024-03 --to 2026-02 --journal replay.sqlite",
    )
    _add_screening(monthly)
    add = monthly.add_argument
    add("--from", dest="start", metavar="YYYY-MM", help="replay the first Friday of each month from this month or day")
    add("--to", dest="end", metavar="YYYY-MM", help="the replay's last month or day (default: --as-of)")
    add("--out", metavar="DIR", help="write each month's page and CSV, and the track record, there")
    add_journal(monthly)
    add_models(monthly)
    add_workers(monthly)


def _add_screening(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "companies",
        nargs="*",
        metavar="TICKER",
        help="tickers, saved snapshots or folders of them (default: the S&P 500 of the day, or the bundled companies)",
    )
    add("--universe", metavar="FILE", help="your list of tickers, as text, CSV or xlsx")
    add("--top", type=count, default=10, metavar="N", help="how many to keep (default: 10)")
    add("--within-sector", action="store_true", help="compare each company with its own sector")
    add(
        "--weights",
        metavar="SIGNAL=W,…",
        help="of value, quality, growth and momentum; one left out weighs nothing (default: equal)",
    )
    add_house(command)
    add_sources(command, own_files=False)
