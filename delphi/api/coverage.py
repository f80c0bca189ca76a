"""The public call on a folder of notes."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Literal, Self, Unpack

from delphi.agents.terms import LLMOptions
from delphi.api.refreshing import Refresher
from delphi.api.results import ResultWithPage, Tables, json_and_page, rendered, table
from delphi.batch import Progress, unwatched
from delphi.errors import BadInput
from delphi.evidence.frozen import Frozen
from delphi.files import Location, located, read_model, write_all
from delphi.hashing import fingerprint
from delphi.installation import home
from delphi.portfolio.coverage.folder import note_files, notes_folder
from delphi.portfolio.coverage.result import CoverageData, CoveredCompany
from delphi.portfolio.coverage.watch import Watch
from delphi.public import public
from delphi.render import coverage as rendering
from delphi.render.house import House
from delphi.sources.loader import Place, Vendor

OUTPUT = json_and_page("coverage", "coverage")


class _ModelOptions(LLMOptions, total=False):
    model: object


class _Seen(Frozen):
    """A mark of each alert, by its note's file."""

    schema_version: Literal[1] = 1
    alerts: dict[str, tuple[str, ...]] = {}


class Coverage(CoverageData, ResultWithPage):
    """What `coverage` gives: `companies`, the most urgent first. It prints as their alerts, or as nothing.

    Its fields are those of its JSON, and it is saved as `coverage.json` and `coverage.html`, over any earlier ones.

    >>> import delphi
    >>> _ = delphi.research("NVDA").save("notes")
    >>> delphi.coverage("notes").tables()["companies"].loc["NVDA", "rating_now"]
    'EQUAL-WEIGHT'
    """

    _OUTPUT = OUTPUT
    _page = rendering.page
    __str__ = rendering.text

    def tables(self) -> Tables:
        """DataFrames: the `companies` by ticker, and their `alerts`."""
        columns = "ticker name note_as_of rating rating_now price price_change value target next_results needs_refresh"
        alerts = [{"ticker": company.ticker, **vars(alert)} for company in self.companies for alert in company.alerts]
        return {"companies": table(self.companies, columns, "ticker"), "alerts": table(alerts, "ticker kind day text")}

    def unseen(self) -> Self:
        """A copy without the alerts that the last call of this method on the same folder had.

        They are remembered in Delphi's home. If that is cleared, each is given once more.
        """
        record, seen = home() / "alerts" / f"{fingerprint(list(map(str, self._inputs.places)))[:32]}.json", _Seen()
        with suppress(BadInput):
            seen = read_model(record, _Seen, "record of alerts")
        companies, marks = [], {}
        for company in self.companies:
            own = {alert: fingerprint((str(company.note_as_of), alert.text))[:16] for alert in company.alerts}
            before = seen.alerts.get(company.file, ())
            # What could not be checked this time is no news when it is found again.
            marks[company.file] = (*own.values(), *(() if company.as_of else set(before) - set(own.values())))
            alerts = tuple(alert for alert, mark in own.items() if mark not in before)
            companies.append(company.model_copy(update={"alerts": alerts}))
        write_all({record: _Seen(alerts=marks).model_dump_json()})
        return self.model_copy(update={"companies": tuple(sorted(companies, key=lambda company: company.urgency))})

    @public
    def save(self, folder: Place, house: House | None = None) -> list[Location]:
        """Write `coverage.json` and `coverage.html` into `folder`, both or neither. `house` sets the publisher.

        They replace earlier ones of any date, unless those have been edited. The page links to the notes.
        """
        place, json = located(folder), self.to_json()
        notes = next(iter(self._inputs.places), place)
        base = "" if notes == place else None
        if isinstance(notes, Path) and isinstance(place, Path):
            base = f"{Path(os.path.relpath(notes, place)).as_posix()}/".removeprefix("./")
        page = self._seal(json).on_page(rendering.page(self, house, base))
        return self._save(folder, rendered(OUTPUT, None, json, page))


@public
def coverage(
    folder: Place,
    *,
    data: Place | None = None,
    live: bool = False,
    source: Vendor | None = None,
    as_of: date | str | None = None,
    refresh: bool = False,
    house: House | None = None,
    journal: Place | None = None,
    progress: Progress = unwatched,
    **models: Unpack[_ModelOptions],
) -> Coverage:
    """What has happened since each note in a folder. One that cannot be read or checked gets an alert that says so.

    - `folder`: a path or an `s3://` address. Its subfolders, and JSON of any other kind, are passed over.
    - `data`, `live`, `source`: as in `research`. With none, the bundled companies are read.
    - `as_of`: hides all that became public later. By default, each company's last day with a price.
    - `refresh`: make the outdated notes again, on the analyst's own view, each with its earnings update. The old note
      moves to a subfolder named after its date. Without it, nothing is written.
    - `house`, `journal`: the publisher of the new notes, and the journal for their calls if not the default one
    - `progress`: called as `progress(stage, done, total)`
    - `models`: `model` and its options as in `research`, to refresh the notes that a language model wrote

    >>> import delphi
    >>> _ = delphi.research("NVDA").save("notes")
    >>> [(company.ticker, company.alerts) for company in delphi.coverage("notes").companies]
    [('NVDA', ())]
    """
    place = notes_folder(folder)
    refresher = Refresher(place, house, journal, data=data, live=live, source=source, as_of=as_of, **models)
    loader, day = refresher.request.loader, refresher.request.as_of
    # A wrong source stops the run, rather than fail for each company in turn.
    _ = loader.history
    watch, names, companies = Watch(loader, day), list(note_files(place)), list[CoveredCompany]()
    for name in names:
        progress("notes", len(companies), len(names))
        companies.append(watch.company(place / name))
    companies = _current(companies, day)
    due = [at for at, company in enumerate(companies) if refresh and company.needs_refresh]
    for done, at in enumerate(due):
        progress("refreshes", done, len(due))
        companies[at] = refresher.refreshed(companies[at])
    found = CoverageData(
        as_of=day or max((company.as_of for company in companies if company.as_of), default=None),
        companies=tuple(sorted(companies, key=lambda company: company.urgency)),
        remarks=() if companies else ("The folder holds no note. Write some with delphi note TICKER --out DIR.",),
    )
    return Coverage._of(found, [place])


def _current(companies: Sequence[CoveredCompany], as_of: date | None) -> list[CoveredCompany]:
    """Without a copy that the user has kept of an earlier note on the same company."""
    dated = [(entry.ticker, day) for entry in companies if (day := entry.note_as_of) and day <= (as_of or date.max)]
    latest = dict(sorted(dated))
    return [entry for entry in companies if (entry.note_as_of or date.max) >= latest.get(entry.ticker, date.min)]
