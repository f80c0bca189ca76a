"""Coverage as terminal text, which is empty when nothing has happened, and as a page."""

from collections.abc import Iterator
from datetime import date, timedelta
from urllib.parse import quote

from delphi.portfolio.coverage.result import Alert, AlertKind, CoverageData, CoveredCompany
from delphi.render.house import DELPHI, House
from delphi.render.tables import ABSENT, figure, wrapped
from delphi.render.words import counted, from_code, long_date, short_date, with_short_dates

DISCLAIMER = "This is not investment advice. It was produced by software from public data."
_WARNINGS = (
    AlertKind.CONDITION,
    AlertKind.DAMAGED,
    AlertKind.UNAVAILABLE,
    AlertKind.UNCHECKED,
    AlertKind.NOT_REFRESHED,
)


def text(coverage: CoverageData) -> str:
    lines = list(coverage.remarks)
    if flagged := _flagged(coverage):
        span = " to ".join(map(str, _span(coverage)))
        lines.append(f"{headline(coverage)}{f', as of {span}' if span else ''}.")
    for company in flagged:
        lines += ["", "  ".join(filter(None, (company.ticker, _call(company))))]
        lines += wrapped(*(f"{from_code(alert.kind)}: {alert.text}" for alert in company.alerts), *_outcome(company))
    return "\n".join(lines)


def headline(coverage: CoverageData) -> str:
    flagged, total = len(_flagged(coverage)), len(coverage.companies)
    if not flagged:
        return f"No alert on {counted(total, 'note')}" if total else "No note to check"
    return f"{flagged} of {counted(total, 'note')} {'needs' if flagged == 1 else 'need'} a look"


def page(coverage: CoverageData, house: House | None = None, base: str | None = "") -> str:
    """`base` leads from the page to the notes' folder. With None, nothing is linked."""
    soon = (entry for entry in coverage.companies if _reports_soon(entry))
    return (house or DELPHI).render(
        "coverage.html",
        coverage=coverage,
        dateline=f"Data as of {' to '.join(map(long_date, _span(coverage)))}" if coverage.as_of else "",
        headline=headline(coverage),
        flagged=_flagged(coverage),
        unlisted=[company.ticker for company in coverage.companies if company.as_of and not company.events_checked],
        due=[entry.ticker for entry in sorted(soon, key=lambda entry: entry.next_results or date.max)],
        base=base,
        warnings=_WARNINGS,
        disclaimer=DISCLAIMER,
        call=_call,
        cells=_cells,
        outcome=_outcome,
        from_code=from_code,
        quote=quote,
        worded=_worded,
        with_short_dates=with_short_dates,
    )


def _span(coverage: CoverageData) -> list[date]:
    """The first and last of the days to which the companies were checked, or the one day."""
    days = sorted(filter(None, (coverage.as_of, *(company.as_of for company in coverage.companies))))
    return list(dict.fromkeys(days[:1] + days[-1:]))


def _flagged(coverage: CoverageData) -> list[CoveredCompany]:
    return [company for company in coverage.companies if company.alerts or company.refreshed]


def _reports_soon(company: CoveredCompany) -> bool:
    due, today = company.next_results, company.as_of
    return bool(due and today and today <= due <= today + timedelta(weeks=2))


def _worded(alert: Alert) -> str:
    """The analyst's own words, in quotation marks at its end, keep their dates as written."""
    ours, mark, theirs = alert.text.partition("“")
    return f"{with_short_dates(ours)}{mark}{theirs}"


def _a_share(company: CoveredCompany, amount: float | None) -> str:
    return figure(amount, f"{company.currency}/share")


def _change(company: CoveredCompany) -> str:
    change = figure(company.price_change)
    return f"+{change}" if round(company.price_change or 0, 3) > 0 else change


def _call(company: CoveredCompany) -> str:
    if company.rating is None:
        return ""
    words = [f"{company.rating.capitalize()}{' (your call)' * company.is_analysts} on {company.note_as_of}."]
    if company.price is not None:
        since = "" if company.price_change is None else f", {_change(company)} since"
        words.append(f"The price is {_a_share(company, company.price)}{since}.")
    if company.rating_now not in (None, company.rating) and not company.refreshed:
        whose = "your model" if company.is_analysts else "the note's value"
        words.append(f"At that price, {whose} gives {str(company.rating_now).capitalize()}.")
    return " ".join(words)


def _outcome(company: CoveredCompany) -> Iterator[str]:
    if new := company.refreshed:
        figures = {"value": new.value, "target": new.target}
        shown = [f"{name} {_a_share(company, amount)}" for name, amount in figures.items() if amount is not None]
        words = f"Refreshed: {', '.join([new.rating.capitalize(), *shown])}."
        if company.is_analysts:
            words += f" The call is still yours, and your model gives {str(company.rating_now).capitalize()}."
        yield words + (f" The old note is {new.earlier}." if new.earlier else "")
    elif company.needs_refresh and all(alert.kind is not AlertKind.NOT_REFRESHED for alert in company.alerts):
        yield "The note is out of date, and --refresh makes it again."


def _cells(company: CoveredCompany) -> list[str]:
    """The note's date, the price and its change, the value, the target and the next results."""
    due, noted = company.next_results, company.note_as_of
    is_late = due is not None and company.as_of is not None and due < company.as_of
    return [
        short_date(noted) if noted else ABSENT,
        _a_share(company, company.price),
        _change(company),
        _a_share(company, company.value),
        _a_share(company, company.target),
        f"{'was due ' * is_late}{short_date(due)}" if due else ABSENT,
    ]
