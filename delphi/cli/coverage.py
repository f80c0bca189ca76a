"""The command that watches a folder of notes."""

from typing import Any

import delphi
from delphi.cli import options
from delphi.cli.command import argument, command, option, switch
from delphi.cli.output import complain, progress_bars, show, show_json
from delphi.errors import DelphiError, SourceUnavailable, exit_code_of


@command("out --data data", "out --live --new", "out --live --refresh", "s3://research/notes --live --json")
@argument("folder", "DIR", "the folder or s3:// address that holds the notes")
@options.data
@options.as_of
@switch("--new", "print only the alerts that the last run with --new did not, as suits cron")
@switch("--refresh", "make the outdated notes again on your own view, each with its earnings update")
@option("--out", "DIR", "where coverage.html and coverage.json go (default: with the notes)")
@options.house
@options.models
@options.journal
def coverage(new: bool, out: str | None, **flags: Any) -> int:
    """Say what has happened since each note in a folder, or nothing if nothing has."""
    from delphi.portfolio.coverage.result import AlertKind

    house = options.house_of(flags)
    with progress_bars() as progress:
        found = delphi.coverage(progress=progress, **options.arguments_of(delphi.coverage, flags | {"house": house}))
    told = found.unseen() if new else found
    if flags["as_json"]:
        show_json(told.to_document())
    elif words := str(told):
        show(words)
    try:
        if found.companies:
            found.save(out or flags["folder"], house)
    except DelphiError as error:
        complain(error)
        return exit_code_of(error)
    is_down = any(alert.kind is AlertKind.UNAVAILABLE for company in found.companies for alert in company.alerts)
    return SourceUnavailable.exit_code if is_down else 0
