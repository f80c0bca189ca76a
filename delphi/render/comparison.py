"""A comparison as terminal text, and as CSV and a workbook in which no text can become a formula."""

import csv
import io
import json
from collections.abc import Iterator

from delphi.evidence.comparison import ComparedCompany, Comparison
from delphi.grouping import grouped
from delphi.render.tables import ABSENT, columns, headed, inert
from delphi.text import listed

_WIDEST = 116


def text(comparison: Comparison) -> str:
    """Facts that do not fit across the screen go into a further table."""
    companies = comparison.companies
    head = [["Ticker", *(company.ticker[:20] for company in companies)]]
    is_one_day = len({company.as_of for company in companies if company.as_of}) == 1
    head += [] if is_one_day else [["As of", *(str(company.as_of or ABSENT) for company in companies)]]
    tables = [list(head)]
    for fact_id in comparison.facts:
        column = [fact_id, *(_shown(company, fact_id) for company in companies)]
        if sum(max(map(len, cells)) + 2 for cells in (*tables[-1], column)) > _WIDEST and tables[-1] != head:
            tables.append(list(head))
        tables[-1].append(column)
    lines = [f"As of {comparison.as_of}" if is_one_day else "As of each company's own date"]
    for table in tables:
        lines += ["", *columns(list(zip(*table, strict=True)))]
    if any(fact.is_override for company in companies for fact in company.facts.values()):
        lines += ["", "  * Set by the user."]
    reasons = [f"{company.ticker}, {reason}" for company in companies for reason in _reasons(company)]
    warnings = [f"{company.ticker}: {warning}" for company in companies for warning in company.warnings]
    return "\n".join([*lines, *headed("Missing", reasons), *headed("Warnings", warnings)])


def as_csv(comparison: Comparison) -> str:
    """Values are unrounded, and each has its unit in the next column."""
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(inert, _header(comparison)))
    for company in comparison.companies:
        figures = (cell for fact_id in comparison.facts for cell in _cells(company, fact_id))
        writer.writerow(map(inert, [*_identity(company), *figures, _notes(company)]))
    return out.getvalue()


def as_xlsx(comparison: Comparison) -> bytes:
    """The CSV's layout, with numbers formatted as their units suit, and a second sheet that says what each id is."""
    from delphi.render.workbook.cells import BLANK, Cell, Look, Sheet
    from delphi.render.workbook.units import Units
    from delphi.render.workbook.xlsx import to_xlsx

    ids, whole = comparison.facts, Units(1.0, "", "whole units")
    widths = [10, 28, 11, *(width for key in ids for width in (max(len(key) + 2, 20), len(key) + 6)), 80]
    sheet, labels = Sheet("Comparison", widths, (1, 1)), Sheet("Facts", [32, 10, 60, 32], (1, 0))
    sheet.add(*(Cell(name, look=Look.HEADING) for name in _header(comparison)))
    labels.add(*(Cell(name, look=Look.HEADING) for name in ("id", "ticker", "label", "period")))
    for company in comparison.companies:
        cells = [Cell(word) for word in _identity(company)]
        for fact_id in ids:
            value, unit = _cells(company, fact_id)
            cells += [Cell(value, unit=whole.style(fact_id, unit)), Cell(unit)] if unit else [BLANK, BLANK]
        sheet.add(*cells, Cell(_notes(company)))
        for fact_id, fact in company.facts.items():
            labels.add(*map(Cell, (fact_id, company.ticker, fact.label, fact.period)))
    return to_xlsx([sheet, labels], "Comparison", "Delphi", comparison.as_of)


def _header(comparison: Comparison) -> list[str]:
    return ["ticker", "name", "as_of", *(f"{key}{end}" for key in comparison.facts for end in ("", ".unit")), "notes"]


def _shown(company: ComparedCompany, fact_id: str) -> str:
    return fact.text + "*" * fact.is_override if (fact := company.facts.get(fact_id)) else ABSENT


def _identity(company: ComparedCompany) -> list[str]:
    return [company.ticker, company.name or "", str(company.as_of or "")]


def _cells(company: ComparedCompany, fact_id: str) -> tuple[float | str, str]:
    """A value and its unit. A series is written as a JSON list."""
    if not (fact := company.facts.get(fact_id)):
        return "", ""
    return fact.value if isinstance(fact.value, float) else json.dumps(fact.value), fact.unit


def _reasons(company: ComparedCompany) -> Iterator[str]:
    for reason, ids in grouped(company.absent, company.absent.__getitem__).items():
        yield f"{listed(ids)}: {reason}{'' if reason.endswith(('.', '?')) else '.'}"


def _notes(company: ComparedCompany) -> str:
    set_by_hand = (f"{fact_id}: set by the user." for fact_id, fact in company.facts.items() if fact.is_override)
    return " ".join([*_reasons(company), *set_by_hand, *company.warnings])
