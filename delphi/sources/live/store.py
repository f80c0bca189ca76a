"""The raw store of the live services, which fetches each reply when it is first read."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from functools import cached_property, partial

from delphi.files.store import remembered
from delphi.sources import news
from delphi.sources.live import constituents, edgar, finnhub, rates, yahoo
from delphi.sources.live.fetcher import Fetcher, Resource
from delphi.sources.live.settings import Settings
from delphi.sources.live.transport import TREASURY
from delphi.sources.macro import parse_observations, releases
from delphi.sources.prices.market import Dividend, parse_dividend
from delphi.sources.prices.splits import StockSplit, parse_split
from delphi.sources.raw_store import Parsed, RawStore, filing_folder, first_page
from delphi.sources.sec.facts import CompanyFacts, SecFiling
from delphi.sources.series import Series, series_of
from delphi.sources.tickers import exchange_of
from delphi.sources.trading_days import NEW_YORK

# The hour of a filing matters while it is among the latest. An older one counts from the day after it was filed.
_HOURS_MATTER = timedelta(days=400)
# A bank that issues notes every day fills an overflow page a month.
_MOST_PAGES = 8
# An earlier report's main document holds no XBRL.
_FIRST_INLINE = date(2019, 6, 15)
# Longer than any weekend with its holiday.
_YIELD_LIFE = timedelta(days=6)
_SYMBOL = re.compile(r"[A-Z0-9^][\w.^=-]*")


class LiveStore(RawStore):
    """For one snapshot. A read that fails gives None, as an absent file does, and the fetcher keeps the cause."""

    predecessor_remedy = ""
    report_remedy = "Run it again later"

    def __init__(self, fetcher: Fetcher, settings: Settings, as_of: date, now: datetime) -> None:
        super().__init__("the live sources")
        self.fetcher, self.settings = fetcher, settings
        self.as_of, self._now = as_of, now
        self.today = now.astimezone(NEW_YORK).date()
        # The list is today's, so an earlier note says that its industries are of a later vintage.
        self.member_lists = [self.today]
        self.listed_abroad = []
        # The companies whose filings may be fetched. The peer search would otherwise ask for a whole sector's.
        self.admitted: set[int] = set()
        # Symbols whose statements come from the SEC, so that Yahoo is not asked for its own.
        self.domestic: set[str] = set()
        self.tickers: dict[int, str] = {}

    def resource(self, name: str) -> Resource | None:
        """What to ask for in place of a data folder's file, if anything."""
        folder, _, file = name.partition("/")
        symbol = file.rpartition(".")[0]
        match folder:
            case "sec":
                return edgar.resource(file, lambda cik: self.tickers.get(cik, "another company"))
            case "universe" if file == f"sp500_{self.today}.csv":
                return constituents.MEMBERS
            case "fx":
                return rates.EURO_RATES
            case "prices" if _SYMBOL.fullmatch(symbol):
                return yahoo.prices(symbol, self.as_of, self._now)
            # An earlier note may use none of a US company's file. Of any other, it takes the unit of the quotes.
            case "yahoo_fundamentals" if _SYMBOL.fullmatch(symbol) and (
                self.as_of >= self.today or symbol not in self.domestic
            ):
                return yahoo.fundamentals(symbol, self._now, statements=symbol not in self.domestic)
        return None

    def text(self, name: str, parse: Callable[[str], Parsed]) -> Parsed | None:
        """Only the SEC's replies are stored. They are the large ones, and no key goes with a request for them."""
        read = (lambda content: remembered(parse, content)) if name.startswith("sec/") else parse
        return self.fetcher.read(resource, read) if (resource := self.resource(name)) else None

    def json_bytes(self, name: str, parse: Callable[[bytes], Parsed]) -> Parsed | None:
        return self.text(name, partial(_from_text, parse))

    def has(self, name: str) -> bool:
        return True

    def names(self, folder: str) -> list[str]:
        """Only a filing has an index, and of that only the documents with XBRL are wanted."""
        is_filing = folder.startswith("sec/archives/")
        return (self.json(f"{folder}/index.json", edgar.parse_report_names) if is_filing else None) or []

    @cached_property
    def macro(self) -> dict[str, Series]:
        """The Treasury gives the yields that FRED did not, or gave only in an old copy."""
        found = super().macro
        for series in rates.TREASURY_COLUMNS:
            latest = max(found[series].until(self.as_of).days, default=date.min) if series in found else date.min
            if self.as_of - latest > _YIELD_LIFE:
                own = self._treasury_yields(series)
                if max(own.until(self.as_of).days, default=date.min) > latest:
                    found[series], self.publishers[series] = own, TREASURY.name.removeprefix("The ")
        return found

    def has_facts(self, cik: int) -> bool:
        return cik in self.admitted and self.facts(cik) is not None

    def may_be_peer(self, cik: int) -> bool:
        return cik in self.admitted

    def documents(self, cik: int, filing: SecFiling, period_end: date | None) -> list[str]:
        """Those in the filing's index, and for a report that the company facts lack, the one in the filing list."""
        indexed, facts = super().documents(cik, filing, period_end), self.facts(cik)
        if filing.filed < _FIRST_INLINE or (facts and filing.accession in (held.accession for held in facts.filings())):
            return indexed
        listed = (report.document for report in self.reports(cik) if report.filing.accession == filing.accession)
        return list(
            dict.fromkeys([*indexed, *(f"{filing_folder(cik, filing.accession)}/{name}" for name in listed if name)])
        )

    def possible_predecessors(self, names: Sequence[str], facts: CompanyFacts) -> list[int]:
        """Those that reported the same total assets or, until the company has reported any, those of its name."""
        if assets := edgar.comparative_assets(facts):
            holders = partial(edgar.parse_holders, assets=assets)
            return self.fetcher.read(edgar.assets_of_all(assets), holders) or []
        if names and not facts.pages:
            return self.fetcher.read(edgar.namesakes(names[0]), edgar.parse_namesakes) or []
        return []

    def splits(self, ticker: str) -> list[StockSplit] | None:
        return self.text(f"prices/{ticker}.csv", partial(yahoo.events, column="Ratio", parse=parse_split))

    def dividends(self, ticker: str) -> list[Dividend] | None:
        return self.text(f"prices/{ticker}.csv", partial(yahoo.events, column="Dividend", parse=parse_dividend))

    def stories(self, ticker: str) -> list[news.Story]:
        found: list[news.Story] = []
        # Yahoo has only its latest headlines.
        if self.today - self.as_of < news.WINDOW:
            found += news.dated_stories(self.fetcher.read(yahoo.headlines(ticker), news.parse_stories), ticker)
        if self.settings.finnhub_key and not exchange_of(ticker):
            found += self.fetcher.read(finnhub.headlines(ticker, self.as_of), finnhub.parse_headlines) or []
        return found

    def pages(self, cik: int) -> list[str]:
        name = first_page(cik)
        main = self.filing_list(name)
        return [name, *main.pages_between(self.as_of - _HOURS_MATTER, self.as_of)[:_MOST_PAGES]] if main else []

    def _observations(self, series: str) -> Series | None:
        read = partial(self.fetcher.read, parse=partial(parse_observations, series=series))
        if self.as_of == self.today:
            self.vintages |= {series}
        if self.settings.fred_key:
            # FRED keeps no vintages of some series that are never revised.
            revised = series in releases() and releases()[series].revised
            vintage = self.as_of if revised and self.as_of < self.today else None
            if (parsed := read(rates.fred_keyed(series, self.as_of, vintage))) is not None:
                self.vintages |= {series}
                return parsed
        return read(rates.fred_download(series, self.as_of))

    def _treasury_yields(self, series: str) -> Series:
        """Last year's too, for the figure of a year earlier."""
        parse = partial(rates.parse_yields, series=series)
        years = (self.fetcher.read(rates.yield_curve(self.as_of.year - back), parse) for back in (0, 1))
        rows = {day: value for year in years if year for day, value in zip(*year, strict=True)}
        return series_of(rows.items())


def _from_text(parse: Callable[[bytes], Parsed], content: str) -> Parsed:
    return parse(content.encode(errors="replace"))
