"""Takes a universe of companies through measuring and ranking, and accounts for every name in it."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from delphi.analysis.gate import STALE_PRICE_DAYS
from delphi.batch import Progress, Workers, unwatched
from delphi.errors import BadInput, SourceUnavailable
from delphi.evidence.calls import company_key
from delphi.files import Location, located
from delphi.portfolio.screen.profile import ScreenProfile, Wanted, is_saved, profiles
from delphi.portfolio.screen.ranking import explained, method, rank, too_little_because
from delphi.portfolio.screen.result import Criteria, RankedTicker, ScreenData, Skipped
from delphi.sources.companies.identity import has_statements, priced_companies
from delphi.sources.companies.membership import Constituent, IndexMembers, Membership
from delphi.sources.loader import Loader, Place
from delphi.sources.prices.market import INDEX
from delphi.sources.raw_store import RawStore
from delphi.sources.saved import fixture_tickers, names_a_file, no_snapshots, snapshots_in
from delphi.sources.series import Series
from delphi.sources.tickers import is_ticker, respell

if TYPE_CHECKING:
    from delphi.sources.live import LiveData

_EVERY_COMPANY = "all"
_NEARLY_ALL = 0.95
_LISTS = (".csv", ".tsv", ".txt", ".xlsx")

_log = logging.getLogger(__name__)


class Universe:
    """The companies named and those of a list or, with neither, the index. The fixtures stand alone."""

    def __init__(self, loader: Loader, subjects: Sequence[Place] = (), watchlist: Place | None = None) -> None:
        if loader.has_own_files or loader.documents:
            raise BadInput("Your own files describe one company. Save it with delphi snapshot, and screen that file.")
        is_named = bool(subjects) or watchlist is not None
        if loader.source is not None and not is_named:
            raise BadInput("A source of your own has no list of the index's members. Name the companies to screen.")
        self.loader, self.is_index = loader, loader.is_given and not is_named
        self.name = "your list" if is_named else "the S&P 500" if self.is_index else "the bundled companies"
        named = [member for subject in subjects for member in self._expanded(subject)]
        self._is_whole_folder = watchlist == _EVERY_COMPANY
        if self._is_whole_folder:
            self.name = "every company on file"
            named += _on_file(loader)
        elif watchlist is not None:
            named += _listed(Path(watchlist), loader.encoding)
        self._named = tuple(dict.fromkeys(named if is_named else map(_ticker, fixture_tickers())))

    @property
    def subjects(self) -> list[str]:
        """The tickers and files that were given, in an order of their own. The index has none."""
        return [] if self.is_index else sorted(member.ticker for member in self._named)

    def last_day(self) -> date | None:
        """Today, or the index's last close on file. Otherwise None: the companies' own days decide."""
        if self.loader.live:
            return self._services.today()
        if (store := self.loader.store) is None:
            return None
        listed = (name.removesuffix(".csv") for name in store.names("prices") if self.is_index)
        for tickers in ([INDEX], [ticker for ticker in listed if is_ticker(ticker)]):
            if ends := [closes.days[-1] for closes in map(partial(_closes, store), tickers) if closes and closes.days]:
                return common_day(ends)
        return None

    def on(self, day: date | None) -> IndexMembers:
        if not self.is_index:
            return IndexMembers(self._named, ())
        if self.loader.live:
            return self._services.members(day)
        membership = self._membership
        if day is None:
            raise BadInput(f"{self.loader.data} holds no prices to date the screen by. Save them in its prices folder.")
        return membership.on(day)

    def absent_because(self, member: Constituent) -> str | None:
        """What can be told of an index member without opening its files."""
        store = self.loader.store
        if member.cik is None or store is None:
            return None if member.cik else member.doubt
        if not has_statements(store, member.ticker, member.cik, date.max):
            return "No statements are on file."
        return None if store.has_closes(member.ticker) else "No prices are on file."

    def caveats(self, day: date, scored: int, considered: int) -> Iterator[str]:
        store = self.loader.store
        if self.is_index and scored < considered * _NEARLY_ALL:
            yield (
                f"Only {scored} of the {considered} members could be scored. Members that later left the index are "
                "the likeliest to have no data, which flatters a look back."
            )
        if self._is_whole_folder:
            yield "The SEC's ticker lists hold only the companies that trade today, which flatters a look back."
        if store and store.member_lists and min(store.member_lists) > day:
            yield "Sectors and kinds of company come from a later or undated list."

    @cached_property
    def _membership(self) -> Membership:
        assert self.loader.store is not None
        return Membership(self.loader.store)

    @cached_property
    def _services(self) -> "LiveData":
        from delphi.sources.live import LiveData

        return LiveData()

    def _expanded(self, subject: Place) -> list[Constituent]:
        if isinstance(path := located(subject), Path) and path.suffix.lower() in _LISTS:
            return _listed(path, self.loader.encoding)
        saved = snapshots_in(path) if subject else None
        # A folder that happens to be called NVDA must not hide the ticker.
        if saved == [] and subject != respell(str(subject)):
            raise no_snapshots(path)
        if saved:
            return list(map(_file, saved))
        if names_a_file(subject):
            return [_file(path)]
        return [_ticker(word) for word in str(subject).strip(",").split(",")]


def common_day(days: Iterable[date]) -> date | None:
    """Of the snapshots' own days, the one on which most of them are both known and fresh. A stray one then loses."""
    counts = Counter(days)

    def served(day: date) -> int:
        return sum(count for other, count in counts.items() if 0 <= (day - other).days <= STALE_PRICE_DAYS)

    return max(counts, key=lambda day: (served(day), day), default=None)


def _on_file(loader: Loader) -> list[Constituent]:
    if loader.store is None:
        raise BadInput(f"--universe {_EVERY_COMPANY} means every company of a data folder. Give one with --data.")
    if not (companies := priced_companies(loader.store)):
        raise BadInput(
            f"No company in {loader.data} has both facts and prices. Save prices as prices/TICKER.csv there."
        )
    return list(map(_ticker, companies.values()))


def _listed(path: Path, encoding: str | None) -> list[Constituent]:
    from delphi.sources.watchlist import read_watchlist

    return list(map(_ticker, read_watchlist(path, encoding)))


def _ticker(written: str) -> Constituent:
    """One that is no ticker keeps its spelling, so that the user can find it, and is never taken for a path."""
    if is_ticker(ticker := respell(written)):
        return Constituent(ticker, ticker)
    return Constituent(written, written, doubt="It is not a ticker. Give a symbol such as NVDA, BRK-B or SHEL.L.")


def _file(path: Location) -> Constituent:
    return Constituent(path.name, str(path.absolute()))


def _closes(store: RawStore, ticker: str) -> Series | None:
    """A damaged file is reported against its own company, when that is read."""
    with suppress(BadInput):
        return store.closes(ticker)
    return None


@dataclass(frozen=True)
class Screener:
    universe: Universe
    criteria: Criteria
    workers: Workers

    def on(self, days: Sequence[date | None], progress: Progress = unwatched) -> list[ScreenData]:
        """A screen for each day. None stands for the last day that the source has."""
        rolls = [(when := day or self.universe.last_day(), self.universe.on(when)) for day in days]
        wanted: dict[str, dict[date | None, None]] = defaultdict(dict)
        for day, roll in rolls:
            for member in roll.constituents:
                if not self.universe.absent_because(member):
                    subject, asked = _wanted(member, day)
                    wanted[subject][asked] = None
        jobs = {subject: list(asked) for subject, asked in wanted.items()}
        found = profiles(jobs, self.universe.loader, self.workers, progress)
        return [self._screen(day, roll, found) for day, roll in rolls]

    def _screen(
        self, day: date | None, roll: IndexMembers, found: Mapping[Wanted, ScreenProfile | Skipped]
    ) -> ScreenData:
        results = [
            Skipped(ticker=member.symbol, reason=reason)
            if (reason := self.universe.absent_because(member))
            else found[_wanted(member, day)]
            for member in roll.constituents
        ]
        as_of = day or common_day(result.as_of for result in results if isinstance(result, ScreenProfile))
        if as_of is None:
            first = next(result for result in results if isinstance(result, Skipped))
            raise BadInput(f"No company could be read, so there is nothing to screen. {first.reason}")
        kept: dict[str, ScreenProfile] = {}
        skipped, members = [], {}
        for member, result in zip(roll.constituents, results, strict=True):
            if isinstance(result, Skipped):
                skipped.append(result)
                continue
            # Saved snapshots are taken as given. Of a source's tickers, two classes of share are one company.
            ticker = result.company.ticker
            key = company_key(ticker, None if is_saved(member.ticker) else result.company.cik)
            name = member.symbol if member.cik else ticker
            if reason := self._refusal(member, result, as_of) or _repeated(kept.get(key), name):
                skipped.append(Skipped(ticker=name, reason=reason))
                continue
            kept[key], members[ticker] = result, member
        standings, top = list(enumerate(rank(list(kept.values()), self.criteria), 1)), self.criteria.top
        _log.info("Screened %s on %s: %d scored, %d skipped", self.universe.name, as_of, len(kept), len(skipped))
        return ScreenData(
            as_of=as_of,
            universe=self.universe.name,
            considered=len(results),
            criteria=self.criteria,
            method=method(self.criteria),
            caveats=(*roll.caveats, *self.universe.caveats(as_of, len(kept), len(results))),
            ranked=tuple(
                explained(at, standing, members[standing.profile.company.ticker], self.criteria)
                for at, standing in standings[:top]
            ),
            others=tuple(
                RankedTicker(rank=at, ticker=standing.profile.company.ticker, score=standing.score)
                for at, standing in standings[top:]
            ),
            skipped=tuple(skipped),
        )

    def _refusal(self, member: Constituent, profile: ScreenProfile, as_of: date) -> str | None:
        if member.cik and profile.company.cik != member.cik:
            return f"The member was CIK {member.cik}, and the data under its symbol is another company's."
        if not 0 <= (as_of - profile.as_of).days <= STALE_PRICE_DAYS:
            return f"Its data is as of {profile.as_of}, and the screen is as of {as_of}."
        return profile.unrankable or too_little_because(profile, self.criteria)


def require_any(screen: ScreenData) -> None:
    """For a caller that can do nothing with an empty ranking."""
    if not screen.ranked:
        first = max(screen.skipped, key=lambda skipped: skipped.transient, default=None)
        cause = f"{first.ticker}: {first.reason}" if first else "The index has no member on that day."
        raise (SourceUnavailable if first and first.transient else BadInput)(f"No company could be scored. {cause}")


def _wanted(member: Constituent, day: date | None) -> Wanted:
    """A saved snapshot has only its own day."""
    return member.ticker, None if is_saved(member.ticker) else day


def _repeated(earlier: ScreenProfile | None, ticker: str) -> str | None:
    if earlier is None:
        return None
    if earlier.company.ticker == ticker:
        return "It is given twice, and the first is scored."
    return f"It is the same company as {earlier.company.ticker}, which is scored."
