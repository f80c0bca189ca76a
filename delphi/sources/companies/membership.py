"""The S&P 500 as it stood on a day.

The history and the changes give the symbols of the time, and only the member lists give CIKs. So each symbol is
followed to a list, through any change of symbol, and never across a gap in which another company could have taken it.
"""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from delphi.errors import BadInput
from delphi.grouping import grouped
from delphi.sources.companies.identity import lists_by_nearness
from delphi.sources.companies.universe import Member, parse_changes, parse_spells
from delphi.sources.raw_store import RawStore


class Constituent(NamedTuple):
    """`symbol` is the one of the day, and `ticker` the one that the company's prices are filed under.

    With no `cik` the company is not known, and `doubt` says why. With one, `doubt` is a caveat.
    """

    symbol: str
    ticker: str
    cik: int | None = None
    doubt: str | None = None


class IndexMembers(NamedTuple):
    """Every member on a day, and what the record cannot tell of that day."""

    constituents: tuple[Constituent, ...]
    caveats: tuple[str, ...]


class Membership:
    """Reads the record once, so keep one for many days."""

    def __init__(self, store: RawStore) -> None:
        self._store = store
        spells = store.text("universe/sp500_history.csv", parse_spells) or []
        changes = store.text("universe/sp500_changes.csv", parse_changes) or []
        self._begins = min((change.day for change in spells), default=date.max)
        ends = max((change.day for change in spells), default=date.min)
        later = (change for change in changes if change.day > ends)
        # On one day, leaving sorts before joining.
        self._changes = sorted([*spells, *later])
        self._by_symbol = grouped(self._changes, lambda change: change.symbol)
        if not store.member_lists and not spells:
            raise BadInput(
                f"{store.name} holds no list of the index's members. Save one as universe/sp500.csv there, "
                "or name the companies to screen, or give --universe FILE, or --universe all."
            )

    def on(self, day: date) -> IndexMembers:
        symbols, listed_on, known_to = self._symbols(day)
        nearest = lists_by_nearness(self._store, day)
        later = [member for when in nearest if when > day for member in self._store.members(when).values()]
        # A later list's members that had joined by the day, under a symbol that the record does not show then.
        unseen = {
            member.ticker: member
            for member in later
            if member.added and member.added <= day and member.ticker not in symbols
        }
        found = [self._identify(symbol, day, listed_on, unseen) for symbol in symbols]
        ciks = {constituent.cik for constituent in found}
        found += [self._filed(member.ticker, member.cik) for member in unseen.values() if member.cik not in ciks]
        # Of two share classes, the lists name the voting one first.
        order = {ticker: place for when in reversed(nearest) for place, ticker in enumerate(self._store.members(when))}
        found.sort(key=lambda constituent: (order.get(constituent.ticker, len(order)), constituent.symbol))
        return IndexMembers(tuple(found), tuple(_caveats(day, known_to)))

    def _symbols(self, day: date) -> tuple[set[str], date | None, date | None]:
        """The day's symbols, the earlier list that they start from, and the last day up to which they are known."""
        store, last_change = self._store, self._changes[-1].day if self._changes else date.min
        listed_on = max((when for when in store.member_lists if when <= day), default=None)
        if listed_on is None and day < self._begins:
            return self._undone(day), None, None
        symbols = set(store.members(listed_on)) if listed_on else set()
        for change in self._changes:
            if (listed_on or date.min) < change.day <= day:
                (symbols.add if change.joins else symbols.discard)(change.symbol)
        return symbols, listed_on, max(listed_on or date.min, last_change)

    def _undone(self, day: date) -> set[str]:
        """With no record from before the day: the first list, less all that is known to have happened since."""
        if (first := min(self._store.member_lists, default=None)) is None:
            raise BadInput(f"The index's history begins on {self._begins}. Choose a later --as-of.")
        members = self._store.members(first)
        symbols = {ticker for ticker, member in members.items() if not member.added or member.added <= day}
        for change in reversed(self._changes):
            if day < change.day <= first:
                (symbols.discard if change.joins else symbols.add)(change.symbol)
        return symbols

    def _identify(self, symbol: str, day: date, listed_on: date | None, unseen: dict[str, Member]) -> Constituent:
        store = self._store
        own = self._by_symbol.get(symbol, ())
        joined = max((change.day for change in own if change.joins and change.day <= day), default=date.min)
        leaves = min((change.day for change in own if not change.joins and change.day > day), default=None)
        if listed_on and joined <= listed_on and (member := store.members(listed_on).get(symbol)):
            return self._filed(symbol, member.cik)
        taken = False
        for when in store.member_lists:
            if day < when and (member := store.members(when).get(symbol)):
                if (member.added <= day) if member.added else (when <= (leaves or date.max)):
                    return self._filed(symbol, member.cik)
                taken = True
        if leaves and (renamed := self._renamed(leaves, unseen)):
            return self._filed(symbol, renamed.cik)
        if taken:
            return Constituent(symbol, symbol, doubt="The company that has this symbol now joined the index later.")
        if listing := store.listings.get(symbol):
            doubt = "It is matched to the index's record by its symbol alone, which may since have changed hands."
            return Constituent(symbol, symbol, listing.cik, doubt)
        since = f"It left the index on {leaves}, and no" if leaves else "No"
        return Constituent(symbol, symbol, doubt=f"{since} list on file says which company had this symbol.")

    def _renamed(self, day: date, unseen: dict[str, Member]) -> Member | None:
        """When one symbol goes, an old member's comes, and no company joins, that member has changed its symbol."""
        store, moves = self._store, [change for change in self._changes if change.day == day]
        if any(member.added == day for when in store.member_lists for member in store.members(when).values()):
            return None
        joining = [change.symbol for change in moves if change.joins]
        return unseen.get(joining[0]) if len(moves) == 2 and len(joining) == 1 else None

    def _filed(self, symbol: str, cik: int) -> Constituent:
        """Under its own symbol if a list gives it that and there are prices, or else under a later one."""
        store = self._store
        lists = [store.members(when) for when in store.member_lists]
        if any(symbol in members and members[symbol].cik == cik for members in lists) and store.has_closes(symbol):
            return Constituent(symbol, symbol, cik)
        tickers = [ticker for members in lists for ticker, member in members.items() if member.cik == cik]
        return Constituent(symbol, next(filter(store.has_closes, tickers), tickers[0]), cik)


def _caveats(day: date, known_to: date | None) -> Iterator[str]:
    if known_to is None:
        yield (
            f"No record of the index from {day} or before is on file. The members come from a later or undated list, "
            "so companies that have since left may be missing, which flatters a look back."
        )
    elif known_to < day:
        yield f"The record of who left the index runs to {known_to}, so a company that left after that is still here."
