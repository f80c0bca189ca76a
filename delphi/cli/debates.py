"""`delphi debate`."""

from argparse import Namespace

from delphi.api.debates import debate_on
from delphi.cli.options import assignment_options
from delphi.cli.output import complain
from delphi.cli.reporting import report, report_estimate
from delphi.journal.inbox import journal_in_use, remember
from delphi.render.house import House


def run(options: Namespace) -> int:
    house = House(options.house, options.templates)
    held = debate_on(options.ticker, journal_in_use(options.journal), assignment_options(options), options.dry_run)
    if options.dry_run:
        report_estimate(options, held.usage, ticker=held.ticker)
        return 0
    paths = held.save(options.out, house) if options.out else []
    if warning := remember([held.call()], options.journal):
        complain(warning)
    report(options, held, paths)
    return 0
