"""Draws a note's sections and tables, the user's and those of `layout/`, from whichever facts the note holds."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from delphi.evidence.judgments import Role
from delphi.evidence.section import FactParagraph, FactTable
from delphi.render.document import debate, disclosures, estimates, exhibits, guidance, parts, profile, provenance
from delphi.render.document.blocks import (
    Block,
    DrawnSection,
    MissingFigure,
    OpinionText,
    Paragraph,
    Row,
    TableBlock,
    Text,
    joined,
)
from delphi.render.document.writer import NoteWriter
from delphi.render.words import sentence_case
from delphi.valuation import files_named

Body = tuple[tuple[str, ...], list[Row]]
Builder = Callable[[NoteWriter], Block | Iterator[Block] | None]
Part = FactParagraph | FactTable | Builder

_TOTAL = "= "
_USERS_WORDS = "User’s words"


@cache
def layout() -> dict[str, Any]:
    """The outline of a note, and its tables, paragraphs and surfaces. `outline.toml` explains the notation."""
    # Read as one document, so that a name given in two files is an error.
    files = [*sorted(Path(__file__).with_name("layout").glob("*.toml")), *files_named("tables.toml")]
    return tomllib.loads("\n".join(path.read_text(encoding="utf-8") for path in files))


@cache
def built_in_table(name: str) -> FactTable:
    return FactTable(**{"name": name, "skip_missing": True} | layout()["tables"][name])


def table(writer: NoteWriter, spec: FactTable) -> TableBlock | None:
    if not writer.has(*map(writer.first, spec.needs)) or any(map(writer.has, spec.unless)):
        return None
    columns, rows = _SHAPES[spec.over](writer, spec)
    note = writer.say(*spec.note, skip_missing=spec.skip_missing)
    if not spec.skip_missing:
        gaps = ((row.label, cell[0]) for row in rows for cell in row.cells if cell)
        reasons = (f"Missing from {label}: {gap.reason}." for label, gap in gaps if isinstance(gap, MissingFigure))
        note = joined([note, *((reason,) for reason in dict.fromkeys(reasons))])
        note = note if rows else ("None of its figures is in this note.",)
    return TableBlock(spec.name, spec.title, columns, tuple(rows), note) if rows or not spec.skip_missing else None


def _by_ids(writer: NoteWriter, spec: FactTable) -> Body:
    """A row is a label and an id a column. `skip_missing` also leaves out a nil that adds nothing."""
    wanted = [(label, list(map(writer.first, choices))) for label, *choices in _rows(writer, spec)]
    filled = list(range(len(spec.columns) or 1))
    if spec.skip_missing:
        wanted = [(label, ids) for label, ids in wanted if writer.has(ids[0]) and ids[0] not in writer.unused]
        filled = [column for column in filled if any(writer.has(ids[column]) for _, ids in wanted)]
    rows = []
    for label, ids in wanted:
        fact = writer.facts.get(ids[0])
        if spec.skip_missing and fact and not fact.value and (fact.source or label.startswith(("+", "−"))):
            continue
        cells = _cells(writer, [ids[column] for column in filled])
        basis = provenance.basis(writer.note, ids[0]) if spec.basis and fact else ""
        rows.append(_row(label or (sentence_case(fact.label) if fact else ids[0]), cells, basis))
    return tuple(spec.columns[column] for column in filled) if spec.columns else (), rows


def _rows(writer: NoteWriter, spec: FactTable) -> Iterator[tuple[str, ...]]:
    """A row that holds `<driver>` stands for one row for each driver of the user's method."""
    names = [driver.name for driver in writer.note.method.drivers] if writer.note.method else []
    for row in spec.rows:
        if "<driver>" not in row[-1]:
            yield row
            continue
        for name in filter(lambda name: writer.has(f"driver.{name}"), names):
            yield (
                sentence_case(writer.facts[f"driver.{name}"].label),
                *(ids.replace("<driver>", name) for ids in row[1:]),
            )


def _by_years(writer: NoteWriter, spec: FactTable) -> Body:
    """A row is a label and a statement line, shown for each fiscal year and the trailing twelve months."""
    years = provenance.fiscal_years(writer.note)
    trailing = provenance.trails(writer.note)
    rows = []
    for label, line in spec.rows:
        ids = [f"{scope}.{line}" for scope in years]
        if any(map(writer.has, ids)) or not spec.skip_missing:
            rows.append(_row(label, _cells(writer, ids + [writer.first(f"ttm.{line}|ratio.{line}")] * trailing)))
    return (*years.values(), *["Trailing"] * trailing), rows


def _by_forecast(writer: NoteWriter, spec: FactTable) -> Body:
    """A row is a label and the id of a yearly path."""
    paths = [(label, fact_id) for label, fact_id in spec.rows if _is_path(writer, fact_id)]
    years = range(min((len(writer.values(fact_id)) for _, fact_id in paths), default=0))
    rows = [_row(label, tuple((writer.figure(fact_id, year),) for year in years)) for label, fact_id in paths]
    return tuple(f"Y{year + 1}" for year in years), rows


def _by_peers(writer: NoteWriter, spec: FactTable) -> Body:
    """`rows` are the columns here: a heading, the peers' line, and the company's own id."""
    note = writer.note
    shown = [row for row in spec.rows if any(writer.has(f"peer.{peer.ticker}.{row[1]}") for peer in note.peers)]
    if not shown:
        return (), []
    headings, lines, own = zip(*shown, strict=True)
    rows = [
        Row(
            peer.name,
            _cells(writer, [f"peer.{peer.ticker}.{line}" for line in lines]),
            tag=peer.relation if peer.ticker in note.plan.peers else "left out",
        )
        for peer in note.peers
    ]
    averages = [f"comps.{line}" if writer.has(f"comps.{line}") else "" for line in lines]
    if any(averages):
        rows.append(Row("Peer average", _cells(writer, averages), total=True))
    return headings, [*rows, Row(note.company.name, _cells(writer, list(map(writer.first, own))), total=True)]


def _is_path(writer: NoteWriter, fact_id: str) -> bool:
    values = writer.values(fact_id) if writer.has(fact_id) else None
    return isinstance(values, tuple) and any(values) and isinstance(values[0], float)


def _row(label: str, cells: tuple[Text, ...], tag: str = "") -> Row:
    return Row(label.removeprefix(_TOTAL), cells, label.startswith(_TOTAL), tag)


def _cells(writer: NoteWriter, ids: list[str]) -> tuple[Text, ...]:
    return tuple((writer.shown(fact_id),) if fact_id else () for fact_id in ids)


def past_notes(writer: NoteWriter) -> Iterator[Block]:
    if writer.note.history:
        from delphi.render.document import history

        yield from history.blocks(writer, writer.note.history)


def desk_reading(writer: NoteWriter) -> Iterator[Block]:
    if writer.note.call:
        from delphi.render.document import own_call

        yield from own_call.desk_reading(writer)


_SHAPES = {"ids": _by_ids, "years": _by_years, "forecast": _by_forecast, "peers": _by_peers}
_BUILDERS: dict[str, Builder] = {
    **{f"{role.lower()}_view": partial(debate.view, role=role) for role in Role},
    **{
        builder.__name__: builder
        for builder in (
            desk_reading,
            *(profile.overview, profile.last_quarter, profile.catalysts),
            *(debate.added_views, debate.risks),
            *(
                parts.split_tables,
                parts.segment_drivers,
                parts.segment_forecast,
                parts.part_values,
                parts.rest_of_price,
            ),
            *(disclosures.measures, disclosures.report_changes),
            estimates.released_results,
            past_notes,
            estimates.segment_estimates,
            *(estimates.further_estimates, estimates.gaps_by_line, guidance.guidance, guidance.guidance_record),
            *(exhibits.history, exhibits.price_line, exhibits.exposure),
            *(exhibits.football_field, exhibits.tornado, exhibits.distribution, exhibits.variance),
            *(debate.waterfall, debate.tally, debate.exchanges, debate.trail),
            *(provenance.audit, provenance.findings, provenance.authors, provenance.usage),
            *(exhibits.driver_cases, provenance.effects, provenance.user_facts),
            *(provenance.assumed, provenance.limits, provenance.missing, provenance.providers, provenance.filings),
        )
    },
}


def sections(writer: NoteWriter) -> dict[str, DrawnSection]:
    """By id, leaving out whatever the note lacks. A vetoed note has only its audit."""
    drawn, added = [], list(zip(writer.note.sections, user_sections(writer), strict=True))
    for spec in layout()["vetoed" if writer.note.status == "vetoed" else "sections"]:
        if bands := _bands(writer, (chain(*map(_built_in, names)) for names in spec["bands"])):
            drawn.append(DrawnSection(spec["id"], spec["name"], spec["title"], bands))
        drawn += (own for section, own in added if section.after == spec["id"])
    return {section.id: section for section in drawn}


def user_sections(writer: NoteWriter) -> list[DrawnSection]:
    """Their words are marked as the user's, and no table of theirs takes the name of another."""
    names: set[str] = set()

    def marked(block: Block) -> Block:
        if isinstance(block, Paragraph):
            return replace(block, text=(OpinionText(block.text, _USERS_WORDS),))
        assert isinstance(block, TableBlock)
        stem = "_".join(["user", *re.findall(r"\w+", (block.name or block.title).lower())])
        name = next(free for free in chain([stem], (f"{stem}_{number}" for number in count(2))) if free not in names)
        names.add(name)
        return replace(block, name=name, by_user=True)

    drawn = []
    for number, section in enumerate(writer.note.sections, 1):
        bands = _bands(writer, [*([paragraph] for paragraph in section.paragraphs), section.tables])
        own = tuple(tuple(map(marked, band)) for band in bands)
        drawn.append(DrawnSection(f"user-{number}", section.title, section.title, own, by_user=True))
    return drawn


@cache
def _built_in(name: str) -> list[Part]:
    """Every table that goes by the name, of which a note shows its own method's; or else the one block."""
    if tables := [key for key, spec in layout()["tables"].items() if name in (key, spec.get("name"))]:
        return list(map(built_in_table, tables))
    if spec := layout()["paragraphs"].get(name):
        return [FactParagraph(**spec, skip_missing=True)]
    if spec := layout()["surfaces"].get(name):
        return [partial(exhibits.surface, name=name, spec=spec)]
    return [_BUILDERS[name]]


def _bands(writer: NoteWriter, bands: Iterable[Iterable[Part]]) -> tuple[tuple[Block, ...], ...]:
    return tuple(filter(None, (tuple(block for part in band for block in _blocks(writer, part)) for band in bands)))


def _blocks(writer: NoteWriter, part: Part) -> Iterable[Block]:
    if isinstance(part, FactParagraph):
        text = writer.say(*part.sentences, skip_missing=part.skip_missing)
        return [Paragraph(text, part.look)] if text else []
    made = table(writer, part) if isinstance(part, FactTable) else part(writer)
    return made if isinstance(made, Iterator) else [made] if made else []
