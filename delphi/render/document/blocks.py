"""What a document is made of: running text with the pieces that a reader can open, and the blocks that hold it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

from markupsafe import Markup

from delphi.render.charts.drawing import Format


@dataclass(frozen=True, slots=True)
class ShownFigure:
    """A fact, or the element of an array fact `at` an index.

    A number kept outside the ledger has a `path` into the note's JSON instead; `a-b` is the difference of two.
    """

    text: str
    value: float
    fact: str | None = None
    at: tuple[int, ...] = ()
    path: str | None = None
    overridden: bool = False


@dataclass(frozen=True, slots=True)
class MissingFigure:
    reason: str
    text: str = "–"


@dataclass(frozen=True, slots=True)
class Citation:
    """`cites` is the id of a passage, or is empty where the passage is not at hand."""

    text: str
    cites: str


@dataclass(frozen=True, slots=True)
class Hyperlink:
    text: str
    url: str


@dataclass(frozen=True, slots=True)
class OpinionText:
    """A run of opinion. That of the rules has no `label`, and one that `continues` a title need not show it."""

    words: "Text"
    label: str
    continues: bool = False

    @property
    def text(self) -> str:
        return f"[{self.label}: {plain(self.words)}]" if self.label else plain(self.words)


@dataclass(frozen=True, slots=True)
class Checked:
    """A run of paraphrase, with the sentences that it was checked against, less any that its claim quotes."""

    words: "Text"
    sources: "Text"

    @property
    def label(self) -> str:
        return "Checked" if self.sources else "Checked against the quotation"

    @property
    def text(self) -> str:
        return f"[{self.label}: {plain(self.words)}]{f' Source: {plain(self.sources)}' if self.sources else ''}"


@dataclass(frozen=True, slots=True)
class Quoted:
    """A quotation after an agent's opinion. It is set apart, so that its citation vouches for nothing else."""

    words: "Text"

    @property
    def text(self) -> str:
        return f"Quoted: {plain(self.words)}"


class OwnTitle(str):
    """A title in an agent's own words. It says whose opinion it is, both as a string and in a template."""

    words: str
    label: str

    @classmethod
    def of(cls, words: str, label: str) -> Self:
        title = cls(OpinionText((words,), label).text)
        title.words, title.label = words, label
        return title

    def __html__(self) -> Markup:
        return Markup("<span class=opinion><small>{}</small> <i>{}</i></span>").format(self.label, self.words)


Piece = str | ShownFigure | MissingFigure | Citation | Hyperlink | OpinionText | Checked | Quoted
Text = tuple[Piece, ...]


def plain(text: Text) -> str:
    return "".join(map(_plain, text))


def _plain(piece: Piece) -> str:
    return piece if isinstance(piece, str) else f"[{piece.text}]" if isinstance(piece, Citation) else piece.text


def joined(texts: Iterable[Text], separator: str = " ") -> Text:
    return tuple(piece for text in texts if text for piece in (separator, *text))[1:]


def with_stop(title: str, stop: str = ".") -> str:
    if isinstance(title, OwnTitle):
        return OwnTitle.of(with_stop(title.words, stop), title.label)
    return title if title[-1:] in ".?!" else f"{title}{stop}"


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    text: Text
    look: Literal["standfirst", "body", "small"] = "body"


@dataclass(frozen=True)
class Row:
    label: str
    cells: tuple[Text, ...]
    total: bool = False
    tag: str = ""


@dataclass(frozen=True)
class TableBlock:
    """Without `columns`, each row has one cell. `name` is its key among the DataFrames.

    A DataFrame holds figures alone, but for the text of the columns that are `worded`.
    """

    kind: ClassVar[str] = "table"
    name: str
    title: str
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    note: Text = ()
    by_user: bool = False
    worded: tuple[str, ...] = ()


class Plotted(float):
    """A value that carries its figure through a chart, which hands it back to be written."""

    figure: ShownFigure

    def __new__(cls, figure: ShownFigure) -> Self:
        plotted = super().__new__(cls, figure.value)
        plotted.figure = figure
        return plotted


@dataclass(frozen=True)
class Exhibit:
    """A chart titled with its finding. `draw` takes a writer of `Plotted` values and the text alternative.

    `data` stands in for the chart where there can be none.
    """

    kind: ClassVar[str] = "exhibit"
    title: Text
    units: Text
    draw: Callable[[Format, str], Markup]
    data: TableBlock
    note: Text = ()
    sources: tuple[str, ...] = ()


@dataclass(frozen=True)
class ListItem:
    title: str
    text: Text
    tag: str = ""


@dataclass(frozen=True)
class ListBlock:
    kind: ClassVar[str] = "points"
    title: str
    points: tuple[ListItem, ...]
    look: Literal["view", "register", "list"]
    tag: str = ""
    note: Text = ()


@dataclass(frozen=True)
class Turn:
    """`side` is who speaks: the attack, the defence, or code."""

    side: Literal["attack", "defence", "code"]
    speaker: str
    move: str
    text: Text


@dataclass(frozen=True)
class ObjectionBlock:
    kind: ClassVar[str] = "exchange"
    title: str
    verdict: str
    turns: tuple[Turn, ...]
    ruling: Text


Block = Paragraph | TableBlock | Exhibit | ListBlock | ObjectionBlock


@dataclass(frozen=True)
class DrawnSection:
    """The blocks of a band sit side by side where there is room. `name` is the section's entry in the contents."""

    id: str
    name: str
    title: str
    bands: tuple[tuple[Block, ...], ...]
    by_user: bool = False
