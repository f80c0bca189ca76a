"""The public call that sets any facts of many companies side by side."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from datetime import date
from os import PathLike
from typing import TYPE_CHECKING, Unpack, cast

from delphi.batch import Jobs, Progress, Workers, unwatched
from delphi.desk.figures import FigureReader, check_ids, with_hints
from delphi.desk.request import Options, Request, Sources
from delphi.errors import BadInput, DelphiError
from delphi.evidence.comparison import ComparedCompany, Comparison
from delphi.evidence.snapshot import Snapshot
from delphi.public import public
from delphi.sources.loader import Subject
from delphi.sources.saved import names_a_file
from delphi.text import printable

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)


@public
def compare(
    companies: Subject | Iterable[Subject],
    facts: str | Iterable[str],
    *,
    as_of: date | str | None = None,
    overrides: Mapping[str, float | str] | None = None,
    jobs: Jobs | None = None,
    scheduler: str | None = None,
    progress: Progress = unwatched,
    **sources: Unpack[Sources],
) -> "DataFrame":
    """Any facts of many companies: a row a company, and a column a fact. Each is the figure that its note would hold.

    Only the work that the facts need is done. A missing figure is NaN, and so is the row of a company that fails.
    Where a fact's unit differs among the companies, as with currencies, a column `<id>.unit` follows it.

    Parameters
    ----------
    companies
        Tickers, CIKs, `Snapshot`s or the paths of saved ones.
    facts
        Up to 200 ids of a note's facts. An unknown one raises `BadInput`, with the nearest names.
    as_of, overrides, data, live, source
        As in `research`. With no `as_of`, each company is taken at its own last price.
    jobs, scheduler, progress
        As in `screen`.

    Returns
    -------
    Its `attrs` are by ticker: `name`, `as_of`, `warnings` and `errors`; and, for each id, `units`, `periods` and
    `absent`, the reasons for what is missing.

    Examples
    --------
    >>> frame = compare(["NVDA", "MSFT"], ["fy.revenue", "reverse.growth"])
    >>> float(frame.loc["NVDA", "fy.revenue"]), frame.attrs["units"]["NVDA"]
    (215938000000.0, {'fy.revenue': 'USD', 'reverse.growth': 'fraction'})
    """
    for name in sources.keys() - Sources.__annotations__.keys():
        raise TypeError(f"{name!r} is not an option.")
    options = cast(Options, {"as_of": as_of, "overrides": overrides, **sources})
    comparison, errors = compared(companies, facts, options, Workers(jobs, scheduler), progress)
    for ticker, error in errors.items():
        log.warning("%s: %s", ticker, error)
    return _frame(comparison)


def compared(
    companies: Subject | Iterable[Subject],
    facts: str | Iterable[str],
    options: Options,
    workers: Workers,
    progress: Progress = unwatched,
) -> tuple[Comparison, dict[str, Exception]]:
    """With what stopped each company that failed. If none could be read, the first such error is raised."""
    ids, subjects, request = check_ids(facts), _subjects(companies), Request(**options)
    if len(subjects) > 1 and (request.loader.has_own_files or request.loader.documents):
        raise BadInput("Your own files describe one company. Save a snapshot of it, and compare that.")
    rows: list[tuple[ComparedCompany, Exception | None]] = []
    reader = FigureReader(request, ids)
    with closing(workers.map(FigureReader.read, subjects, reader, progress=progress, stage="companies")) as outcomes:
        for outcome in outcomes:
            company, error = outcome.value or (ComparedCompany(ticker=_name_of(outcome.item)), outcome.error)
            if error:
                reason = printable(str(error) if isinstance(error, DelphiError) else f"unexpected {error!r}")
                absent = company.absent if outcome.value else dict.fromkeys(ids, reason)
                company = company.model_copy(update={"error": reason, "absent": absent})
            if all(company != earlier for earlier, _ in rows if earlier.ticker == company.ticker):
                rows.append((company, error))
    if not (days := [company.as_of for company, _ in rows if company.as_of]):
        raise next(error for _, error in rows if error)
    errors = {company.ticker: error for company, error in rows if error}
    return Comparison(as_of=max(days), facts=ids, companies=with_hints([company for company, _ in rows], ids)), errors


def _subjects(companies: Subject | Iterable[Subject]) -> Sequence[Subject]:
    if isinstance(companies, str) and not names_a_file(companies):
        companies = companies.replace(",", " ").split()
    subjects = [companies] if isinstance(companies, str | PathLike | Snapshot) else list(companies)
    if not subjects or not all(isinstance(subject, str | PathLike | Snapshot) for subject in subjects):
        raise BadInput("Give the companies to compare as tickers or snapshots, such as NVDA and MSFT.")
    return subjects


def _name_of(subject: Subject) -> str:
    return subject.company.ticker if isinstance(subject, Snapshot) else printable(str(subject))


def _frame(comparison: Comparison) -> "DataFrame":
    import pandas as pd

    companies, columns = comparison.companies, dict[str, Sequence[object]]()
    for fact_id in comparison.facts:
        columns[fact_id] = [fact.value if (fact := each.facts.get(fact_id)) else math.nan for each in companies]
        if len(set(units := comparison.units(fact_id)) - {None}) > 1:
            columns[f"{fact_id}.unit"] = units
    # Two snapshots of one company are told apart by their dates.
    rows = Counter(company.ticker for company in companies)
    names = [each.ticker if rows[each.ticker] == 1 else f"{each.ticker} {each.as_of}" for each in companies]
    frame, named = pd.DataFrame(columns, pd.Index(names, name="ticker")), dict(zip(names, companies, strict=True))
    frame.attrs = {
        "name": {row: company.name for row, company in named.items()},
        "as_of": {row: company.as_of and str(company.as_of) for row, company in named.items()},
        "units": {row: {key: fact.unit for key, fact in company.facts.items()} for row, company in named.items()},
        "periods": {row: {key: fact.period for key, fact in company.facts.items()} for row, company in named.items()},
        "absent": {row: dict(company.absent) for row, company in named.items()},
        "warnings": {row: list(company.warnings) for row, company in named.items()},
        "errors": {row: company.error for row, company in named.items() if company.error},
    }
    return frame
