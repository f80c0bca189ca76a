"""A note as Markdown. A chart gives way to its data, and a cited passage is a footnote."""

import re
from collections.abc import Container, Iterator

from delphi.evidence.note import NoteData
from delphi.render.authorship import text_key
from delphi.render.citations import DIGEST, filing_url, quoted, stretches
from delphi.render.document.blocks import (
    Block,
    Checked,
    Citation,
    DrawnSection,
    Exhibit,
    Hyperlink,
    ListBlock,
    ListItem,
    ObjectionBlock,
    OpinionText,
    OwnTitle,
    Paragraph,
    Piece,
    Quoted,
    Row,
    ShownFigure,
    TableBlock,
    Text,
)
from delphi.render.document.front import Front, dateline, front
from delphi.render.document.sections import sections
from delphi.render.document.writer import NoteWriter, place_of
from delphi.render.house import DELPHI, House

# Whatever could open emphasis, code, a link, a cell, a heading, mathematics, an entity or a bare address.
_ACTIVE = re.compile(r"[\\`*_\[\]|#~$@{}]|:(?=//)|(?<=www)\.|&(?=#?\w+;)", re.IGNORECASE)
_LIST_MARK = re.compile(r"^(\d*)([-+=.)])")
_OVERRIDE = "†"


def markdown(note: NoteData, house: House | None = None) -> str:
    return "\n\n".join(filter(None, _Markdown(note).paragraphs((house or DELPHI).name))) + "\n"


def literal(text: str) -> str:
    """Text that shows as itself, on one line."""
    line = "".join(letter if letter.isprintable() else " " for letter in text) if not text.isprintable() else text
    return _ACTIVE.sub(r"\\\g<0>", line).replace("<", "&lt;").replace(">", "&gt;")


class BlockMarkdown:
    """Blocks and running text. A citation of one of the `passages` is given a footnote's number."""

    def __init__(self, passages: Container[str] = ()) -> None:
        self._passages = passages
        self._footnotes: dict[str, int] = {}
        self._overridden = False

    def section(self, section: DrawnSection) -> Iterator[str]:
        yield f"## {literal(section.title)}{_tag('added by the user' * section.by_user)}"
        for band in section.bands:
            for block in band:
                yield from self._block(block)

    def _block(self, block: Block) -> Iterator[str]:
        match block:
            case Paragraph():
                yield self._line(block.text)
            case TableBlock():
                yield from (f"### {literal(block.title)}", self._table(block), self._line(block.note))
            case Exhibit():
                yield from (f"### {self._text(block.title)}", f"{self._line(block.units).removesuffix('.')}.")
                yield from (self._table(block.data, block.data.title), self._line(block.note))
            case ListBlock():
                yield f"### {literal(block.title)}{_tag(block.tag)}" if block.title else ""
                yield from ("\n".join(f"- {self._point(point)}" for point in block.points), self._line(block.note))
            case ObjectionBlock():
                yield f"### {_title(block.title)}"
                turns = [f"- **{turn.move}** ({turn.speaker}). {self._text(turn.text)}" for turn in block.turns]
                yield "\n".join([*turns, f"- **Verdict: {block.verdict}.** {self._text(block.ruling)}."])

    def _table(self, table: TableBlock, corner: str = "") -> str:
        rows = []
        for row in table.rows:
            cells = [_title(row.label).strip(), *map(self._text, row.cells)]
            cells = [f"**{cell}**" if row.total and cell else cell for cell in cells]
            rows.append([cells[0] + _tag(row.tag), *cells[1:]])
        return _grid((corner, *(table.columns or [""])), rows) if rows else ""

    def _point(self, point: ListItem) -> str:
        if not point.title.strip():
            return self._line(point.text)
        return f"{_title(point.title, '**')}{_tag(point.tag)}: {self._text(point.text)}"

    def _line(self, text: Text) -> str:
        return _LIST_MARK.sub(r"\1\\\2", self._text(text).strip())

    def _text(self, text: Text) -> str:
        return "".join(map(self._piece, text))

    def _piece(self, piece: Piece) -> str:
        match piece:
            case ShownFigure():
                self._overridden |= piece.overridden
                return literal(piece.text) + _OVERRIDE * piece.overridden
            case OpinionText(words, ""):
                return self._text(words)
            case OpinionText(words, label, continues):
                return f"{'' if continues else _label(label)}*{self._text(words).strip()}*"
            case Checked(words, sources):
                source = f" Source: {self._text(sources)}" if sources else ""
                return f"\\[{piece.label}: {self._text(words)}\\]{source}"
            case Quoted(words):
                return f"Quoted: {self._text(words)}"
            case Citation(text, cites) if cites in self._passages:
                return f"({literal(text)})[^{self._footnotes.setdefault(cites, len(self._footnotes) + 1)}]"
            case Citation(text):
                return f"({literal(text)})"
            case Hyperlink(text, url):
                return f"[{literal(text)}]({url})"
        return literal(piece if isinstance(piece, str) else piece.text)


class _Markdown(BlockMarkdown):
    def __init__(self, note: NoteData) -> None:
        super().__init__(note.passages)
        self._note, self._writer = note, NoteWriter(note)

    def paragraphs(self, house: str) -> Iterator[str]:
        note = self._note
        first = front(self._writer)
        vetoed = note.status == "vetoed"
        yield f"# {'The audit vetoed this note' if vetoed else _title(first.headline)}"
        dated = dateline(self._note.as_of, self._note.origin)
        yield self._line((f"{first.kicker} · {house} equity research · {dated}",))
        yield self._line((text_key(note.usage, note),))
        if not vetoed:
            yield from self._front(first)
        for section in sections(self._writer).values():
            yield from self.section(section)
        yield "---"
        yield f"{_OVERRIDE} Set by the user." if self._overridden else ""
        yield self._line((note.disclaimer,))
        yield from map(self._footnote, self._footnotes)

    def _front(self, first: Front) -> Iterator[str]:
        rows = [*first.call, *first.cases]
        if score := first.conviction:
            rows.append(Row("Conviction", ((score.rounded, "/100"),)))
        if rows:
            header = ("Rating", *(row.label for row in rows))
            yield _grid(header, [[f"**{first.rating}**", *(self._text(row.cells[0]) for row in rows)]])
        else:
            yield f"**{first.rating}**"
        yield self._line(first.basis) if first.basis else ""
        yield f"Conviction: {self._text(score.arithmetic)}." if score else ""
        yield from map(self._line, first.lede)
        yield from (f"> {self._line(warning)}" for warning in first.warnings)
        if first.own and first.own.thesis:
            yield from ("## The analyst’s thesis", *map(self._line, first.own.thesis))
        for block in first.own.blocks if first.own else ():
            yield from self._block(block)
        if first.estimates:
            yield from ("## Estimates", self._table(first.estimates), self._line(first.estimates.note))
        yield from self._block(first.fan) if first.fan else ()
        if first.thesis:
            yield "## Thesis"
            yield "\n".join(f"{number}. {self._point(point)}" for number, point in enumerate(first.thesis, 1))
        yield from self._block(first.priced_in) if first.priced_in else ()
        if first.doubt:
            yield from ("### The strongest objection", f"{self._point(first.doubt)} {self._text(first.doubt_cost)}")
        yield from self._block(first.conditions) if first.conditions else ()

    def _footnote(self, passage_id: str) -> str:
        passage = self._note.passages[passage_id]
        url, place = filing_url(passage.accession, self._note.company), place_of(passage)
        marked = stretches(passage, quoted(self._note, passage))
        text = "".join(f"**{literal(words)}**" if is_quoted else literal(words) for words, is_quoted in marked)
        origin = self._piece(Hyperlink(place, url) if url else place)
        return f"[^{self._footnotes[passage_id]}]: From the {origin}. {f'{DIGEST} ' * passage.model_written}{text}"


def _label(label: str) -> str:
    return f"{literal(f'[{label}]')} "


def _title(title: str, emphasis: str = "") -> str:
    if isinstance(title, OwnTitle):
        return f"{_label(title.label)}{emphasis}*{literal(title.words).strip()}*{emphasis}"
    return f"{emphasis}{literal(title).strip()}{emphasis}"


def _tag(tag: str) -> str:
    return f" ({literal(tag)})" if tag else ""


def _grid(header: tuple[str, ...], rows: list[list[str]]) -> str:
    lines = [list(map(literal, header)), [":--", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
