"""A company's XBRL facts, indexed by period and filing, and the part of them that was known on a date."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache, partial
from itertools import cycle, product
from typing import Any, NamedTuple

from delphi.dates import QUARTER_DAYS
from delphi.evidence.fact import Figure, Reading, Source
from delphi.files.store import storable

PROVIDER = "SEC EDGAR"
COVER_TAG = "dei:EntityCommonStockSharesOutstanding"
MENDED = "An amount was filed on the wrong scale or with the wrong sign, and is mended by earlier reports."
# Retailers' quarters run from twelve to seventeen weeks.
_SLACK_DAYS = 28
_YEAR_SLACK_DAYS = 15


class SecFiling(NamedTuple):
    """Filings sort from oldest to newest."""

    known_on: date
    filed: date
    accession: str
    form: str
    fiscal_year: int | None

    @property
    def is_annual(self) -> bool:
        return not self.form.startswith("10-Q")

    @property
    def is_transition(self) -> bool:
        return self.form.startswith(("10-KT", "10-QT"))

    @property
    def is_foreign(self) -> bool:
        return self.form.startswith("20-F")


class FiscalSpan(NamedTuple):
    """The `quarters` quarters up to `end`; with none, the instant. Only a transition period has a fraction."""

    end: date
    quarters: float = 0


class FiledValue(NamedTuple):
    """One tagged number in one filing or, where the filing gives no total, the sum of several `parts`.

    `value` is `slip` times the number as filed, where its scale or its sign was mended.
    """

    tag: str
    unit: str
    value: float
    start: date | None
    end: date
    filing: SecFiling
    parts: tuple["FiledValue", ...] = ()
    slip: float = 1.0


class WeightedValue(NamedTuple):
    """An entry and what it counts for in a sum."""

    entry: FiledValue
    weight: float = 1.0


# A company has some ten thousand entries, and a named tuple's own constructor takes twice as long.
filed_value = partial(tuple.__new__, FiledValue)

Terms = tuple[WeightedValue, ...]
Page = dict[tuple[str, str], FiledValue]  # what one filing says of one span, by the tag map's name and the unit


@lru_cache(maxsize=1 << 14)
def span_of(start: date | None, end: date) -> FiscalSpan | None:
    """None for a stub or a span of several years, which no statement here uses."""
    if start is None:
        return FiscalSpan(end)
    days = (end - start).days + 1
    quarters = round(days / QUARTER_DAYS)
    slack = _YEAR_SLACK_DAYS if quarters == 4 else _SLACK_DAYS
    return FiscalSpan(end, quarters) if 1 <= quarters <= 4 and abs(days - quarters * QUARTER_DAYS) <= slack else None


def transition_span(start: date, end: date) -> FiscalSpan | None:
    """The whole months between two fiscal calendars, which need not be whole quarters."""
    months = round(3 * (end - start).days / QUARTER_DAYS)
    return FiscalSpan(end, months / 3) if 0 < months < 12 else None


def total(terms: Terms) -> float:
    return sum(entry.value * weight for entry, weight in terms)


def scaled(terms: Terms, factor: float) -> Terms:
    return tuple(WeightedValue(entry, weight * factor) for entry, weight in terms)


def added(parts: Sequence[FiledValue]) -> FiledValue:
    """`parts` run from earliest to latest."""
    return parts[0]._replace(value=sum(part.value for part in parts), end=parts[-1].end, parts=tuple(parts))


@lru_cache(maxsize=1 << 11)
def figure(terms: Terms, detail: str | None = None) -> Figure:
    readings = tuple(
        Reading(
            tag=entry.tag,
            value=entry.value if entry.slip == 1 else round(entry.value / entry.slip, 6),
            weight=weight * entry.slip,
            start=entry.start,
            end=entry.end,
            form=entry.filing.form,
            accession=entry.filing.accession or None,
            filed=entry.filing.filed,
        )
        for whole, weight in terms
        for entry in whole.parts or (whole,)
    )
    if any(entry.slip != 1 for entry, _ in terms):
        detail = " ".join(filter(None, (detail, MENDED)))
    known_on = max(term.entry.filing.known_on for term in terms)
    source = Source(provider=PROVIDER, known_on=known_on, detail=detail, readings=readings)
    return Figure(value=source.total(), source=source)


@dataclass
class CompanyFacts:
    """Facts are keyed on their own dates: a fact's `fy`, `fp` and `frame` describe the filing that carried it."""

    name: str
    pages: dict[FiscalSpan, dict[SecFiling, Page]] = field(default_factory=dict)

    def __reduce__(self) -> tuple[object, ...]:
        pages = {
            span: {filing: (list(page), _columns(page)) for filing, page in filings.items()}
            for span, filings in self.pages.items()
        }
        return _restored, (self.name, pages)

    def only(self, wanted: Callable[[SecFiling], bool]) -> "CompanyFacts":
        """The facts of some filings. Each span's filings run from newest to oldest."""
        cut = {
            span: {filing: pages[filing] for filing in sorted(filter(wanted, pages), reverse=True)}
            for span, pages in self.pages.items()
        }
        return CompanyFacts(self.name, {span: pages for span, pages in cut.items() if pages})

    def known_on(self, as_of: date) -> "CompanyFacts":
        return self.only(lambda filing: filing.known_on <= as_of)

    def supplemented(self, entries: Iterable[tuple[str, FiledValue]]) -> "CompanyFacts":
        """A copy with those of `entries` that it lacks, for periods on which their filing already speaks."""
        facts = CompanyFacts(self.name, dict(self.pages))
        for name, entry in entries:
            span = span_of(entry.start, entry.end)
            pages = facts.pages.get(span, {}) if span else {}
            if span and entry.filing in pages and (name, entry.unit) not in pages[entry.filing]:
                facts.pages[span] = {**pages, entry.filing: {**pages[entry.filing], (name, entry.unit): entry}}
        return facts

    def filings(self) -> list[SecFiling]:
        return sorted({filing for pages in self.pages.values() for filing in pages})

    @cached_property
    def filing_days(self) -> frozenset[date]:
        """The days on which a filing became known."""
        return frozenset(filing.known_on for filing in self.filings())

    @cached_property
    def covers(self) -> list[FiledValue]:
        """The share counts on the cover pages."""
        pages = (page for filings in self.pages.values() for page in filings.values())
        return [entry for page in pages if (entry := page.get((COVER_TAG, "shares")))]

    def currency(self) -> str | None:
        """The currency of the latest report with statements. A convenience translation covers fewer facts."""
        for flows, filing in product((True, False), reversed(self.filings())):
            pages = (pages.get(filing, ()) for span, pages in self.pages.items() if bool(span.quarters) == flows)
            if counts := Counter(unit for page in pages for _, unit in page if len(unit) == 3):
                return max(sorted(counts), key=counts.__getitem__)
        return None


def _columns(page: Page) -> list[tuple[object, ...]]:
    """A page as it is stored, with what all its entries share given once."""
    columns = zip(*page.values(), strict=True)
    return [column[:1] if column.count(column[0]) == len(column) else column for column in columns]


@storable
def _restored(name: str, pages: dict[FiscalSpan, dict[SecFiling, Any]]) -> CompanyFacts:
    for filings in pages.values():
        for filing, (keys, columns) in filings.items():
            entries = map(filed_value, zip(*map(cycle, columns), strict=False))
            filings[filing] = dict(zip(keys, entries, strict=False))
    return CompanyFacts(name, pages)
