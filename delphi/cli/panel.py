"""`delphi panel` and `delphi personas`."""

from argparse import Namespace

from delphi.api.panel import hold_panel
from delphi.cli.options import assignment_options
from delphi.cli.output import complain, show, show_json
from delphi.committee.panel import read_roster
from delphi.committee.panel.measures import catalogue
from delphi.committee.panel.roster import bundled_text
from delphi.journal.inbox import journal_in_use, remember
from delphi.render.columns import columns
from delphi.render.house import House
from delphi.render.usage_text import estimate_text


def run(options: Namespace) -> int:
    house, roster = House(options.house, options.templates), read_roster(options.personas, options.analysts)
    journal = journal_in_use(options.journal)
    panel = hold_panel(options.ticker, roster, options.by_regime, journal, assignment_options(options), options.dry_run)
    if options.dry_run:
        estimate = {"ticker": panel.ticker, "usage": panel.usage.model_dump(mode="json", exclude_none=True)}
        show_json(estimate) if options.json else show(f"{panel.ticker}: {estimate_text(panel.usage)}")
        return 0
    paths = panel.save(options.out, house) if options.out else []
    if warning := remember(panel.calls(), options.journal):
        complain(warning)
    if options.json:
        show_json(panel.to_document())
    else:
        show(f"{panel}\n\nWrote {', '.join(map(str, paths))}" if paths else str(panel))
    return 0


def personas(options: Namespace) -> int:
    if options.analyst:
        text = bundled_text(options.analyst)
        show_json({"persona": options.analyst, "toml": text}) if options.json else show(text)
        return 0
    if options.facts:
        rows = [{"fact": one, "label": label, "suits": suits} for one, label, suits in catalogue()]
    else:
        rows = [
            {"persona": key, "name": one.title, "group": one.group, "regimes": ", ".join(one.regimes)}
            for key, one in read_roster(options.personas).items()
        ]
    if options.json:
        show_json(rows)
    else:
        show("\n".join(columns([list(rows[0]), *(list(row.values()) for row in rows)], left=range(len(rows[0])))))
    return 0
