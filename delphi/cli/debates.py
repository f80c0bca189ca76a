"""`delphi debate`."""

from argparse import Namespace

from delphi.api.debates import debate_on
from delphi.cli.options import assignment_options
from delphi.cli.output import complain, show, show_json
from delphi.journal.inbox import journal_in_use, remember
from delphi.render.house import House
from delphi.render.usage_text import estimate_text


def run(options: Namespace) -> int:
    house = House(options.house, options.templates)
    held = debate_on(options.ticker, journal_in_use(options.journal), assignment_options(options), options.dry_run)
    if options.dry_run:
        estimate = {"ticker": held.ticker, "usage": held.usage.model_dump(mode="json", exclude_none=True)}
        show_json(estimate) if options.json else show(f"{held.ticker}: {estimate_text(held.usage)}")
        return 0
    paths = held.save(options.out, house) if options.out else []
    if warning := remember([held.call()], options.journal):
        complain(warning)
    if options.json:
        show_json(held.to_document())
    else:
        show(f"{held}\n\nWrote {', '.join(map(str, paths))}" if paths else str(held))
    return 0
