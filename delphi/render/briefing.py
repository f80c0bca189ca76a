"""A note cut down for an assistant, whose context cannot hold the whole of one."""

from collections.abc import Iterable
from datetime import date

from pydantic import Field

from delphi.evidence.claim import Claim, Support
from delphi.evidence.debate import Conviction, Objection, Rating
from delphi.evidence.fact import Fact, Facts, Value
from delphi.evidence.figures import written
from delphi.evidence.frozen import Frozen
from delphi.evidence.note import NoteData
from delphi.evidence.own_call import OwnInputs
from delphi.evidence.report import AuditReport
from delphi.evidence.snapshot import Snapshot
from delphi.render.authorship import text_key
from delphi.render.document import debate, provenance
from delphi.render.document.blocks import TableBlock, plain
from delphi.render.document.claims import sorted_claim
from delphi.render.document.front import front
from delphi.render.document.history import blocks as history_blocks
from delphi.render.document.writer import NoteWriter
from delphi.render.text import origin

MOST_FIGURES = 120
_LONGEST_SERIES = 12
_CALL = ("market.price", "valuation.value_per_share", "valuation.upside", "valuation.band", "valuation.target")
_WORKINGS = (
    *("bear.target", "bull.target", "dcf.value_per_share", "equity.value_per_share", "comps.value_per_share"),
    *("dcf.comps_weight", "dcf.wacc", "dcf.cost_of_equity", "dcf.growth_1", "forecast.compound_growth"),
    *("dcf.target_margin", "dcf.terminal_growth", "dcf.terminal_share", "dcf.enterprise_value", "dcf.equity_value"),
    *("equity.target_return", "equity.book_growth", "equity.rent_growth", "equity.target_margin"),
    *("reverse.growth", "reverse.margin", "reverse.discount_rate", "simulation.p5", "simulation.p95"),
)


class BriefFigure(Frozen):
    """Money is in whole units and rates are fractions. The value of a long series or a table is left out."""

    id: str
    label: str
    value: Value | None
    unit: str
    written: str
    period: str | None


class LineageLink(BriefFigure):
    """A figure with its source, formula or assumption, and the ids of its inputs."""

    origin: list[str]
    inputs: tuple[str, ...]


class BriefClaim(Frozen):
    """An agent's own words are in brackets, marked as opinion or as checked. Pass on the marks with the words.

    `support` is the weakest kind of sentence in it. `cites` are the sources of its figures, quotations and checked
    sentences, and never of its opinion.
    """

    title: str
    text: str
    cites: tuple[str, ...]
    support: Support | None


class BriefObjection(Frozen):
    """An objection, how it ended, and the points of conviction that it cost."""

    title: str
    text: str
    verdict: str
    cost: float


class BriefHeading(Frozen):
    """`origin` is `fixture` for the bundled sample, which is of one past date. `warnings` belong with any answer."""

    ticker: str
    company: str
    as_of: date
    origin: str
    warnings: list[str]


class FactSheet(BriefHeading):
    """`absent` says why a figure that was asked for is missing, and `scopes` are the others that can be asked for."""

    figures: list[BriefFigure]
    absent: dict[str, str]
    scopes: list[str]


class BriefLineage(BriefHeading):
    """`unopened` are inputs beyond the depth or the size of this answer. Ask for one to go on."""

    links: list[LineageLink]
    unopened: list[str]


class BriefValuation(BriefHeading):
    """`overridden` are the ids of the figures that the caller set."""

    rating: Rating
    not_rated_because: str | None
    method: str
    peers: tuple[str, ...]
    conviction: Conviction | None
    figures: list[BriefFigure]
    overridden: list[str]
    audit: AuditReport
    disclaimer: str


class Briefing(BriefValuation):
    """`written_by` says who wrote its words and who checked them.

    With `analysts_call`, the rating is a person's own, and those lines are their view. The rest is the desk's.
    """

    written_by: str
    summary: BriefClaim | None
    thesis: list[BriefClaim]
    variant_view: BriefClaim | None
    risks: list[BriefClaim]
    objections: list[BriefObjection]
    analysts_call: list[str] = Field(default=[], exclude_if=lambda lines: not lines)


class BriefWorkbook(BriefValuation):
    """`edits` gives the cell of each changed figure, by its id. `remarks` tell of what was not taken, or typed over."""

    edits: dict[str, str]
    remarks: tuple[str, ...]


class BriefBulletin(BriefHeading):
    """`markdown` is the whole piece, as it would be sent to a client."""

    rating: Rating
    markdown: str


class BriefTable(Frozen):
    title: str
    rows: list[dict[str, str]]
    note: str


class BriefHistory(BriefHeading):
    """No `tables` means that no earlier note was found. The figures' ids are under the scope `earlier`."""

    tables: list[BriefTable]


def heading(of: NoteData | Snapshot) -> BriefHeading:
    if isinstance(of, NoteData):
        lede = [gap.reason for gap in of.gaps if gap.reason == of.not_rated_because]
        warnings = [*lede, *map(plain, front(NoteWriter(of)).warnings)]
    else:
        warnings = [gap.reason for gap in of.gaps if gap.warning]
    company = of.company
    return BriefHeading(
        ticker=company.ticker, company=company.name, as_of=of.as_of, origin=of.origin, warnings=warnings
    )


def figure(fact_id: str, fact: Fact) -> BriefFigure:
    value = fact.value
    is_short = isinstance(value, float) or (len(value) <= _LONGEST_SERIES and tuple not in map(type, value))
    return BriefFigure(
        id=fact_id,
        label=fact.label,
        value=value if is_short else None,
        unit=fact.unit,
        written=written(fact),
        period=fact.period,
    )


def lineage(head: BriefHeading, facts: Facts, fact_id: str, depth: int) -> BriefLineage:
    """Breadth first, so that what is left out is the furthest away."""
    links: dict[str, LineageLink] = {}
    waiting = [fact_id]
    for _ in range(depth + 1):
        for waiting_id in waiting[: MOST_FIGURES - len(links)]:
            fact = facts[waiting_id]
            links[waiting_id] = LineageLink(
                **vars(figure(waiting_id, fact)), origin=list(origin(fact)), inputs=fact.inputs or ()
            )
        inputs = dict.fromkeys(needed for link in links.values() for needed in link.inputs)
        waiting = [needed for needed in inputs if needed not in links]
    return BriefLineage(**vars(head), links=list(links.values()), unopened=waiting)


def valuation(note: NoteData, shown: Iterable[str] = (*_CALL, *_WORKINGS)) -> BriefValuation:
    return BriefValuation(
        **vars(heading(note)),
        rating=note.rating,
        not_rated_because=note.not_rated_because,
        method=note.plan.method,
        peers=note.plan.peers,
        conviction=note.conviction,
        figures=[figure(fact_id, note.facts[fact_id]) for fact_id in shown if fact_id in note.facts],
        overridden=provenance.assumptions(note, "override"),
        audit=note.audits[-1],
        disclaimer=note.disclaimer,
    )


def briefing(note: NoteData) -> Briefing:
    story, writer = note.synthesis, NoteWriter(note)
    return Briefing(
        **vars(valuation(note, _CALL)),
        written_by=text_key(note.usage, note),
        summary=story.summary and _claim(writer, story.summary),
        thesis=[_claim(writer, claim) for claim in story.thesis],
        variant_view=story.variant_view and _claim(writer, story.variant_view),
        risks=[_claim(writer, risk.claim) for risk in story.risks if risk.claim],
        objections=[_objection(writer, objection) for _, objection in debate.by_cost(writer)],
        analysts_call=[own.whose, *map(plain, own.thesis)] if note.call and (own := front(writer).own) else [],
    )


def workbook(note: NoteData) -> BriefWorkbook:
    own = note.own_inputs or OwnInputs()
    edits = {cell.fact: cell.place for cell in own.cells if not cell.is_held}
    valued = valuation(note, dict.fromkeys((*edits, *_CALL, *_WORKINGS)))
    return BriefWorkbook(**vars(valued), edits=edits, remarks=own.remarks)


def bulletin(note: NoteData, markdown: str) -> BriefBulletin:
    return BriefBulletin(**vars(heading(note)), rating=note.rating, markdown=markdown)


def history(note: NoteData) -> BriefHistory:
    blocks = history_blocks(NoteWriter(note), note.history) if note.history else ()
    tables = [_table(block) for block in blocks if isinstance(block, TableBlock)]
    return BriefHistory(**vars(heading(note)), tables=tables)


def _table(block: TableBlock) -> BriefTable:
    rows = [{"Of": row.label, **dict(zip(block.columns, map(plain, row.cells), strict=False))} for row in block.rows]
    return BriefTable(title=block.title, rows=rows, note=plain(block.note))


def _objection(writer: NoteWriter, objection: Objection) -> BriefObjection:
    title, text = debate.title_of(writer, objection), plain(debate.case_of(writer, objection))
    return BriefObjection(title=title, text=text, verdict=objection.verdict, cost=objection.cost)


def _claim(writer: NoteWriter, claim: Claim) -> BriefClaim:
    claim = sorted_claim(claim, writer.note.usage.mind)
    text = plain(writer.prose(claim))
    return BriefClaim(title=writer.title(claim), text=text, cites=claim.citations, support=claim.support)
