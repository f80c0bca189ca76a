"""`delphi monthly`."""

from argparse import Namespace

from delphi.api import monthly as api
from delphi.batch import Workers
from delphi.cli.options import assignment_options
from delphi.cli.output import complain, show, show_json, tell
from delphi.cli.progress import progress_bars
from delphi.cli.reporting import report_estimate
from delphi.cli.screens import weights
from delphi.journal.monthly.replay import estimate
from delphi.portfolio.screen.measures import criteria
from delphi.render.house import House

_PASSED_ON = ("universe", "top", "within_sector", "start", "end", "journal", "jobs", "scheduler")


def run(options: Namespace) -> int:
    if options.dry_run:
        return _estimate(options)
    house = House(options.house, options.templates)
    with progress_bars() as progress:
        result = api.monthly(
            options.companies,
            weights=weights(options.weights),
            progress=progress,
            **{name: getattr(options, name) for name in _PASSED_ON},
            **assignment_options(options),
        )
    paths = result.save(options.out, house) if options.out else []
    if options.json:
        show_json(result.to_document())
    else:
        show(f"{result}\n\nWrote {len(paths)} files in {options.out}" if paths else str(result))
    missed = [one for month in result.months for one in month.undebated]
    for one in missed:
        complain(f"{one.ticker} was not debated: {one.reason}")
    if not result.changed and not missed:
        tell(f"This was done already, as of {result.months[-1].as_of}. No debate was held again.")
    return max((one.exit_code for one in missed), default=0)


def _estimate(options: Namespace) -> int:
    chosen = criteria(options.top, options.within_sector, weights(options.weights))
    workers, given = Workers(options.jobs, options.scheduler), assignment_options(options)
    with progress_bars() as progress:
        office = api.open_office(options.companies, options.universe, chosen, workers, progress, given)
        usage = estimate(office, api.run_days(office, options.start, options.end)[0])
    report_estimate(options, usage)
    return 0
