"""One page that lists several notes."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple
from urllib.parse import quote

from delphi.evidence.note import NoteData
from delphi.render.authorship import byline, is_by_rules
from delphi.render.document.blocks import OwnTitle, plain
from delphi.render.document.front import front
from delphi.render.document.writer import NoteWriter
from delphi.render.house import DELPHI, House
from delphi.render.words import long_date

_COLUMNS = {
    "Price": "market.price",
    "Value": "valuation.value_per_share",
    "Value against price": "valuation.upside",
    "Target": "valuation.target",
}


class IndexEntry(NamedTuple):
    """All that the index needs of a note. Of one that has neither JSON nor a sealed page, only the date is known.

    `opinion_of` labels a headline in an agent's own words. A note by the rules has neither that nor a `byline`.
    """

    ticker: str
    name: str
    as_of: date
    rating: str = ""
    headline: str = ""
    warned: bool = False
    figures: dict[str, str] = {}
    disclaimer: str = ""
    opinion_of: str = ""
    byline: str = ""


class IndexRow(NamedTuple):
    """`path` leads from the index to the note. It `is_earlier` if another note has since taken its place."""

    entry: IndexEntry
    path: str
    is_earlier: bool = False


def entry(note: NoteData) -> IndexEntry:
    vetoed = note.status == "vetoed"
    writer = NoteWriter(note)
    figures = {name: "–" if vetoed else plain((writer.shown(fact_id),)) for name, fact_id in _COLUMNS.items()}
    figures["Conviction"] = f"{note.conviction.score:.0f}" if note.conviction else "–"
    summary = note.synthesis.summary
    headline = note.not_rated_because or (writer.title(summary) if summary else "")
    own = front(writer).own if note.call else None
    headline = own.headline if own else headline
    words, label = (headline.words, headline.label) if isinstance(headline, OwnTitle) else (headline, "")
    return IndexEntry(
        note.ticker,
        note.company.name,
        note.as_of,
        "VETOED" if vetoed else note.rating,
        words,
        any(gap.warning for gap in note.gaps),
        figures,
        note.disclaimer,
        label,
        "" if is_by_rules(note.usage, note) and not own else byline(note.usage, note),
    )


def _headline(entry: IndexEntry) -> str:
    return OwnTitle.of(entry.headline, entry.opinion_of) if entry.opinion_of else entry.headline


def index(rows: Sequence[IndexRow], house: House | None = None) -> str:
    """In the order given."""
    columns = [*_COLUMNS, "Conviction"]
    blank = dict.fromkeys(columns, "–")
    entries = [
        row.entry._asdict()
        | {"headline": _headline(row.entry)}
        | {"figures": blank | row.entry.figures, "link": quote(row.path), "earlier": row.is_earlier}
        for row in rows
    ]
    days = sorted({row.entry.as_of for row in rows})
    span = " to ".join(map(long_date, dict.fromkeys(days[:1] + days[-1:])))
    dateline = f"Data as of {span}" if span else ""
    context = {"columns": columns, "dated": len(days) > 1}
    return (house or DELPHI).render("index.html", entries=entries, dateline=dateline, **context)
