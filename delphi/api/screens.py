"""The public call on many companies at once."""

from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Unpack

from delphi.api.results import ResultWithPage, Tables, inputs_of, rendered, seal_of, table
from delphi.batch import Jobs, Progress, Workers, unwatched
from delphi.desk.request import Sources, check_date
from delphi.errors import BadInput
from delphi.evidence.snapshot import Snapshot
from delphi.files.authorship import Seal
from delphi.files.outputs import Output, Rendered
from delphi.portfolio.screen.result import ScreenData, Signal, criteria
from delphi.portfolio.screen.screener import Screener, Universe
from delphi.public import public
from delphi.render import screen as rendering
from delphi.render.house import House
from delphi.render.screen import spreadsheet
from delphi.sources.loader import Loader, Place, Subject
from delphi.sources.saved import SavedSnapshots

OUTPUT = Output("screen", ("screen.json", "screen.html", "screen.csv"))


class Screen(ScreenData, ResultWithPage):
    """What `screen` gives. Each name is in `ranked` (the top, with its reasons), `others` or `skipped`.

    Its fields are those of its JSON, and it is saved as `screen.json`, `screen.html` and `screen.csv`.

    >>> import delphi
    >>> delphi.screen(["AAPL", "MSFT", "NVDA"]).tables()["ranking"]["rank"].tolist()
    [1, 2, 3]
    """

    _OUTPUT = OUTPUT
    _page = rendering.page
    __str__ = rendering.text

    def _seal(self, json: str) -> Seal:
        return seal_of(OUTPUT.kind, self.as_of, json, csv_file(self))

    def _files(self, house: House | None) -> Rendered:
        return rendered(OUTPUT, self.as_of, self.to_json(), self.to_html(house), csv_file(self))

    def to_csv(self) -> str:
        """A row for every name. No cell can become a formula."""
        return spreadsheet(self)

    def tables(self) -> Tables:
        """DataFrames: the `ranking` of every name scored, the top names' `measures`, and those `skipped`.

        A name below the top has only its rank and score.
        """
        ranking = [vars(company) for company in (*self.ranked, *self.others)]
        signals = " ".join(f"{signal}=signals.{signal}" for signal in Signal)
        measures = [
            {"ticker": company.ticker, "value": company.facts[measure.fact].value, **vars(measure)}
            for company in self.ranked
            for measure in company.measures
        ]
        return {
            "ranking": table(ranking, f"ticker rank score name sector {signals}", "ticker"),
            "measures": table(measures, "ticker signal fact value winsorized score among"),
            "skipped": table(self.skipped, "ticker reason"),
        }


@public
def screen(
    companies: Subject | Sequence[Subject] = (),
    *,
    universe: Place | None = None,
    top: int = 10,
    within_sector: bool = False,
    weights: Mapping[str, float | str] | None = None,
    as_of: date | str | None = None,
    jobs: Jobs | None = None,
    scheduler: str | None = None,
    progress: Progress = unwatched,
    **sources: Unpack[Sources],
) -> Screen:
    """Rank companies on value, quality, growth and momentum. A name that fails is in `skipped`, with the reason.

    - `companies`: tickers, saved snapshots or folders of them. With none and no `universe`, it is the S&P 500 as it
      stood on the day or, with no `data` or `live`, the bundled companies.
    - `universe`: a CSV, text or xlsx file of tickers, or "all" for every company with facts and prices in `data`
    - `top`: how many names to keep
    - `within_sector`: compare each company with its own sector alone
    - `weights`: of value, quality, growth and momentum. They are equal by default, and one left out weighs nothing.
    - `as_of`: hides all that became public later
    - `jobs`, `scheduler`: the number of local processes, or a Dask scheduler's address
    - `progress`: called as `progress(stage, done, total)`
    - `sources`: `data`, a folder of saved service replies, or `live=True`

    >>> import delphi
    >>> [company.ticker for company in delphi.screen(top=1, weights={"growth": 1}).ranked]
    ['NVDA']
    """
    chosen = criteria(top, within_sector, weights)
    given = [companies] if isinstance(companies, str | PathLike | Snapshot) else list(companies)
    names = _universe(given, universe, sources)
    [result] = Screener(names, chosen, Workers(jobs, scheduler)).on([check_date(as_of)], progress)
    inputs = inputs_of(given, {"universe": universe, **sources})
    return Screen._of(result, inputs)


def csv_file(screened: ScreenData) -> bytes:
    return spreadsheet(screened).encode("utf-8-sig")


def _universe(given: Sequence[Subject], watchlist: Place | None, sources: Sources) -> Universe:
    places = [company for company in given if not isinstance(company, Snapshot)]
    if not (held := [company for company in given if isinstance(company, Snapshot)]):
        return Universe(Loader(**sources), places, watchlist)
    if places or watchlist is not None or Loader(**sources).is_given:
        raise BadInput("Snapshots hold their own data. Give only snapshots, with no ticker, list or other source.")
    saved = SavedSnapshots(held)
    return Universe(Loader(source=saved), saved.tickers)


def subjects(companies: Place | Sequence[Place]) -> list[Place]:
    return [companies] if isinstance(companies, str | PathLike) else list(companies)
