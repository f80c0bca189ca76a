"""A screen as terminal text, as a page, and as a CSV file in which no cell can become a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping

from delphi.evidence.figures import write, written
from delphi.grouping import grouped
from delphi.portfolio.screen.result import Ranked, ScreenData, Signal, Skipped, measures
from delphi.render.house import DELPHI, House
from delphi.render.tables import columns, headed, inert, signed, wrapped
from delphi.render.text import lineage
from delphi.render.words import long_date
from delphi.text import printable

DISCLAIMER = "This is not investment advice. It was produced by software from public data, and it forecasts no return."


def summary(screen: ScreenData) -> str:
    weights = ", ".join(f"{signal} {weight:.0%}" for signal, weight in screen.criteria.weights.items() if weight)
    within = ", each within its sector" if screen.criteria.within_sector else ""
    return f"{screen.scored:,} of {screen.considered:,} names scored{within}. Weights: {weights}."


def by_reason(skipped: Iterable[Skipped]) -> dict[str, list[str]]:
    groups = grouped(skipped, lambda company: company.reason)
    return {reason: [company.ticker for company in own] for reason, own in groups.items()}


def text(screen: ScreenData) -> str:
    lines = [f"Screen of {screen.universe} as of {screen.as_of}. {summary(screen)}"]
    rows, reasons = [["", "Ticker", "Company", "Score", *(signal.title() for signal in Signal)]], []
    for company in screen.ranked:
        scores = map(signed, (company.score, *company.signals.values()))
        rows.append([str(company.rank), company.ticker, printable(company.name[:32]), *scores])
        reasons.append(" Warning: ".join([f"{company.ticker}: {company.explanation}", *company.warnings]))
    if screen.ranked:
        lines += ["", *columns(rows, left=(1, 2)), "", *wrapped(*reasons)]
    skipped = [
        f"{', '.join(tickers)}: {reason}" if len(tickers) < 4 else f"{reason} {', '.join(tickers)}"
        for reason, tickers in by_reason(screen.skipped).items()
    ]
    lines += headed(f"Skipped ({len(screen.skipped):,})", skipped)
    return "\n".join([*lines, *headed("Notes", (*screen.caveats, *screen.method))])


def page(screen: ScreenData, house: House | None = None) -> str:
    return (house or DELPHI).render("screen.html", **page_context(screen))


def page_context(screen: ScreenData) -> dict[str, object]:
    return {
        "screen": screen,
        "dateline": f"Data as of {long_date(screen.as_of)}",
        "summary": summary(screen),
        "signals": list(Signal),
        "skipped": by_reason(screen.skipped),
        "disclaimer": DISCLAIMER,
        "signed": signed,
        "write": write,
        "written": written,
        "lineage": lineage,
    }


def spreadsheet(screen: ScreenData) -> str:
    """Figures are unrounded, and a missing one is an empty cell."""
    served = (fact_id for row in measures() for fact_id in (row.fact, *row.instead.values(), row.otherwise))
    facts = list(dict.fromkeys(filter(None, served)))
    names = ["as_of", "status", "rank", "ticker", "name", "sector", "score", *Signal, "note", *facts]
    out = io.StringIO()
    # With its text in quotes, a cell stays whole in a spreadsheet that splits on semicolons too.
    writer = csv.DictWriter(out, names, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for row in _rows(screen):
        writer.writerow({name: inert(cell) for name, cell in row.items()} | {"as_of": str(screen.as_of)})
    return out.getvalue()


def _rows(screen: ScreenData) -> Iterator[Mapping[str, object]]:
    yield from map(_ranked_row, screen.ranked)
    yield from ({"status": "scored", **vars(company)} for company in screen.others)
    yield from ({"status": "skipped", "ticker": company.ticker, "note": company.reason} for company in screen.skipped)


def _ranked_row(company: Ranked) -> dict[str, object]:
    row: dict[str, object] = {name: getattr(company, name) for name in ("rank", "ticker", "name", "sector", "score")}
    row |= {"status": "top", "note": " ".join((company.explanation, *company.warnings))}
    row |= {str(signal): score for signal, score in company.signals.items()}
    return row | {mark.fact: company.facts[mark.fact].value for mark in company.measures}
