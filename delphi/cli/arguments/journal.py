"""The journal: scoring, review and copying."""

import argparse

from delphi.cli.arguments.groups import Command, add_house, add_sources


def add_journal(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--journal", metavar="PATH|URL", help="a SQLite file or PostgreSQL URL, in place of the default"
    )


def declare(command: Command) -> None:
    score = command(
        "score",
        "journal.score",
        "score the journal's matured calls against the index",
        "--live --out out",
        "--data data --as-of 2025-06-30 --json",
    )
    add_sources(score, own_files=False)
    add_journal(score)
    score.add_argument("--out", metavar="DIR", help="write the track record's page and JSON into this folder")
    add_house(score)

    review = command(
        "review",
        "review.run",
        "read debates side by side, and approve, reject or annotate them",
        "",
        "NVDA --month 2026-03",
        'NVDA --reject --annotate "The Bear missed the export rules"',
    )
    review.add_argument("subject", nargs="?", metavar="TICKER_OR_ID", help="the debates to read (default: all waiting)")
    review.add_argument("--month", metavar="YYYY-MM", help="only that month's debates")
    review.add_argument("--all", action="store_true", help="include those already approved or rejected")
    decision = review.add_mutually_exclusive_group()
    decision.add_argument("--approve", action="store_true", help="approve the debate")
    decision.add_argument("--reject", action="store_true", help="reject the debate; it is still scored")
    review.add_argument("--annotate", metavar="TEXT", help="keep a comment, alone or with the decision")
    review.add_argument("--reviewer", metavar="NAME", help="who is reviewing (default: your login name)")
    add_journal(review)

    journal = command(
        "journal",
        "journal.run",
        "list the journal's calls, or copy it to another file or server",
        "list NVDA",
        "copy backup.sqlite",
        "copy backup.sqlite postgresql://delphi@localhost/research",
    )
    journal.add_argument(
        "words",
        nargs="*",
        metavar="ACTION",
        help="list [TICKER], which is the default; or copy [SOURCE] DESTINATION, which is safe to repeat",
    )
    add_journal(journal)
