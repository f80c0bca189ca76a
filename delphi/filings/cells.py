"""The tables in a company's passages, and any of their figures as a fact.

A cell's id, such as `table.10K-7-004.t2r5c1`, names the passage in which its table opens, the table there, the row and
the column. So the snapshot alone gives the fact again, to the audit as to whoever first asked for it. An amount whose
scale or currency the table leaves in doubt stays as printed, and its label says so.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from delphi.dates import dates_written
from delphi.evidence.fact import Figure, Reading, Source
from delphi.evidence.glossary import Term
from delphi.evidence.ledger import Ledger
from delphi.evidence.passage import Passage
from delphi.filings.tables import Cell, Table, TableRow, tables_in

PROVIDER = "The company's tables"
_CELL_ID = re.compile(r"table\.([\w-]+\.t\d+)r(\d{1,4})c(\d\d?)")
_CURRENCIES = {"€": "EUR", "£": "GBP"}
_UNSAFE = re.compile(r"[^\w $€£¥%&/,.:()'’+–-]")
_LONGEST_NAME = 80
# A passage that carries a table on opens with its headings and at most a few of its rows again.
_MOST_REPEATED = 12


class PassageTable(NamedTuple):
    """`passage` is the one in which it opens, and `passages` are the ids of all that hold its rows."""

    id: str
    passage: Passage
    passages: frozenset[str]
    table: Table

    @property
    def title(self) -> str:
        caption = next((line for line in reversed(self.table.caption) if len(line.split()) > 3), self.passage.title)
        return caption[-200:]

    def lines(self) -> list[str]:
        """The headings, then each row with the id of every figure after it: `Services | 75.4% {table…}`."""
        return [" | ".join(["", *self.table.headings]).strip()] + [
            " | ".join([row.name, *(f"{cell.text} {{table.{self.id}r{number}c{cell.column}}}" for cell in row.cells)])
            for number, row in enumerate(self.table.rows, 1)
        ]


class CompanyTables:
    """Nothing is parsed until a table is asked for. `currency` is that of the company's accounts."""

    def __init__(self, passages: Iterable[Passage], currency: str) -> None:
        self._passages, self._currency = passages, currency

    @cached_property
    def by_id(self) -> dict[str, PassageTable]:
        own = (passage for passage in self._passages if not passage.model_written)
        sections = groupby(own, lambda passage: (passage.accession, passage.section))
        return {table.id: table for _, passages in sections for table in _tables(passages)}

    def within(self, passage_id: str) -> list[PassageTable]:
        return [table for table in self.by_id.values() if passage_id in table.passages]

    def record(self, ledger: Ledger, fact_id: str) -> bool:
        """Writes a cell to the ledger, unless it is there. False if the id names no figure of a table."""
        match = _CELL_ID.fullmatch(fact_id)
        if not match or not (found := self.by_id.get(match[1])) or not 0 < int(match[2]) <= len(found.table.rows):
            return False
        row, passage = found.table.rows[int(match[2]) - 1], found.passage
        cell = next((cell for cell in row.cells if cell.column == int(match[3])), None)
        if cell and fact_id not in ledger:
            if not (unit := unit_of(cell, self._currency)):
                cell = cell._replace(scale=1.0)
            column = inert(cell.heading) or "column not read"
            label = f"figure for {inert(row.name)} ({column}{'' if unit else ', as printed'})"
            plain = "count" if cell.number.is_integer() else "number"
            figure = figure_of(found.table, row, cell, passage.form, passage.accession, passage.known_on)
            ledger.record_as(fact_id, Term(label, unit or plain), figure)
        return cell is not None


def unit_of(cell: Cell, currency: str) -> str | None:
    """A fact's unit, or None where it is in doubt, as a dollar is in accounts that are not in US dollars."""
    if cell.unit == "%":
        return "rate" if re.search(r"\.\d\d", cell.text) else "fraction"
    sign, slash, share = cell.unit.partition("/")
    code = {**_CURRENCIES, "$": "USD" if currency == "USD" else None}.get(sign)
    return code and f"{code}{slash}{share}"


def figure_of(table: Table, row: TableRow, cell: Cell, form: str, accession: str, known_on: date) -> Figure:
    """Its reading is dated by its heading or, where that gives no past day, by its document."""
    end = max((day for day in dates_written(cell.heading) if day <= known_on), default=known_on)
    place = f"Row “{inert(row.name)}”, column “{inert(cell.heading) or cell.column}”"
    reading = Reading(tag=place, value=cell.number, weight=cell.scale, end=end, form=form, accession=accession)
    caption = inert(next(filter(None, reversed(table.caption)), ""))
    under = f" under “{caption}”" if caption else ""
    detail = f"{place} of the table{under} in the {form} ({accession}), printed as {cell.text}."
    source = Source(provider=PROVIDER, known_on=known_on, detail=detail, readings=(reading,))
    return Figure(value=source.total(), source=source)


def inert(words: str) -> str:
    """A document's words, too short and too plain to pass for the note's own in a label."""
    words = " ".join(_UNSAFE.sub(" ", words).split())
    return words if len(words) <= _LONGEST_NAME else f"…{words[-_LONGEST_NAME:].partition(' ')[2]}"


def _tables(passages: Iterable[Passage]) -> Iterator[PassageTable]:
    lines = list(_lines(passages))
    found = tables_in(line for _, line in lines)
    for passage, tables in groupby(found, lambda table: lines[table.rows[0].line][0]):
        for number, table in enumerate(tables, 1):
            holders = frozenset(lines[row.line][0].id for row in table.rows)
            yield PassageTable(f"{passage.id}.t{number}", passage, holders, table)


def _lines(passages: Iterable[Passage]) -> Iterator[tuple[Passage, str]]:
    """A section's lines, each once."""
    before: list[str] = []
    for passage in passages:
        lines = passage.text.split("\n")
        opening = lines[:_MOST_REPEATED]
        repeated = opening.index(before[-1]) + 1 if before and before[-1] in opening else 0
        yield from ((passage, line) for line in lines[repeated if set(lines[1:repeated]) <= set(before) else 0 :])
        before = lines
