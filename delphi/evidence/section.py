"""A part of a note as data: paragraphs and tables that name facts by id. The built-in ones have the same types."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, ValidationError, model_validator

from delphi.errors import BadInput
from delphi.evidence.frozen import Frozen

MOST_SECTIONS = 20
# `{id}`, with a mark before the id where it is a condition or a reason. `a|b` is the first of two ids that exists.
SLOT = re.compile(r"\{([?!:]?)([\w.|-]+)\}")
BuiltInId = Literal[
    "desk", "overview", "financials", "valuation", "sensitivity", "peers", "quality", "sentiment", "macro", "analysts",
    "debate", "risks", "changes", "history", "audit", "coverage", "sources",
]  # fmt: skip

_Label = Annotated[str, StringConstraints(max_length=200)]
_Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]
_Sentence = Annotated[str, StringConstraints(max_length=4000)]
_Sentences = Annotated[tuple[_Sentence | tuple[_Sentence, ...], ...], Field(max_length=50)]
_Row = Annotated[tuple[_Label, ...], BeforeValidator(lambda row: ("", row) if isinstance(row, str) else row)]


class _UserMade(Frozen):
    def __init__(self, **fields: object) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            problem = error.errors()[0]
            cause = ": ".join([*map(str, problem["loc"][:1]), problem["msg"].removeprefix("Value error, ")])
            kind = type(self).__name__
            raise BadInput(f"This {kind} cannot be used ({cause}). See help(delphi.{kind}).") from None


class FactParagraph(Frozen):
    """Sentences in which `{id}` prints a figure. Of several in a tuple, the first that can be written is taken.

    `{?id}` prints nothing, and needs the fact to be there and not zero. `{!id}` needs the opposite, and `{:id}` prints
    the reason for an assumption. With `skip_missing`, a sentence is left out if one of its figures is missing.
    """

    sentences: _Sentences
    look: Literal["standfirst", "body", "small"] = "body"
    skip_missing: bool = False


class FactTable(_UserMade):
    """A table of figures, for a `Section`.

    - `title`: its heading.
    - `rows`: each is a fact id, or a label followed by one id for each column. An empty label takes the fact's own,
      and one that starts with "= " marks a total.
    - `columns`: the headings, where a row has several figures.
    - `note`: sentences to set under it, in which `{id}` prints a figure.

    A missing figure is a dash, with its reason under the table. With `skip_missing=True` its row is left out. With
    `over="years"` a row is a label and a statement line, such as `("Sales", "revenue")`, shown for each fiscal year.

    >>> FactTable("Margins", ["ratio.gross_margin", ("Net", "ratio.net_margin")]).rows
    (('', 'ratio.gross_margin'), ('Net', 'ratio.net_margin'))
    """

    title: _Title
    rows: Annotated[tuple[_Row, ...], Field(min_length=1, max_length=200)]
    columns: Annotated[tuple[_Label, ...], Field(max_length=12)] = ()
    note: _Sentences = ()
    skip_missing: bool = False
    over: Literal["ids", "years", "forecast", "peers"] = "ids"
    # Its key among the DataFrames; the facts that it shows only with, and only without; whether rows say their basis.
    name: _Label = ""
    needs: tuple[_Label, ...] = ()
    unless: tuple[_Label, ...] = ()
    basis: bool = False

    def __init__(
        self,
        title: str = "",
        rows: Sequence[str | Sequence[str]] = (),
        columns: Sequence[str] = (),
        note: str | Sequence[str] = (),
        **options: object,
    ) -> None:
        notes = [note] if isinstance(note, str) else note
        super().__init__(title=title, rows=rows, columns=columns, note=notes, **options)

    @model_validator(mode="after")
    def _rows_fit(self) -> Self:
        ids = {"ids": len(self.columns) or 1, "peers": 2}.get(self.over, 1)
        if any(len(row) != 1 + ids for row in self.rows):
            raise ValueError(f"each row needs a label and {ids} fact id{'s' * (ids > 1)}")
        return self


_Paragraph = Annotated[
    FactParagraph, BeforeValidator(lambda text: {"sentences": [text]} if type(text) is str else text)
]


class Section(_UserMade):
    """A part of the note of your own, for `research(sections=[...])`. Every format shows it, marked as yours.

    - `title`: its heading.
    - `paragraphs`: plain text, in which `{fact.id}` prints a figure with its lineage.
    - `tables`: `FactTable`s, which follow the paragraphs.
    - `after`: the built-in section that it follows: desk, overview, financials, valuation, sensitivity, peers, quality,
      sentiment, macro, analysts, debate, risks, changes, history, audit, coverage or sources.

    >>> import delphi
    >>> size = Section("Size", ["Sales were {fy.revenue}."], after="overview")
    >>> "Sales were \\\\$215.9bn." in delphi.research("NVDA", sections=[size]).to_markdown()
    True
    """

    title: _Title
    paragraphs: Annotated[tuple[_Paragraph, ...], Field(max_length=50)] = ()
    tables: Annotated[tuple[FactTable, ...], Field(max_length=20)] = ()
    after: BuiltInId = "risks"

    def __init__(
        self,
        title: str = "",
        paragraphs: Sequence[str | FactParagraph] = (),
        tables: Sequence[FactTable] = (),
        after: str = "risks",
        **options: object,
    ) -> None:
        texts = [paragraphs] if isinstance(paragraphs, str) else paragraphs
        super().__init__(title=title, paragraphs=texts, tables=tables, after=after, **options)


def fact_ids_in(section: Section) -> Iterator[str]:
    """Every id that it names. A line that is shown for each year or peer counts as the last year's."""
    groups = (*(paragraph.sentences for paragraph in section.paragraphs), *(table.note for table in section.tables))
    sentences = (choice if isinstance(choice, str) else " ".join(choice) for group in groups for choice in group)
    named = [slot[2] for sentence in sentences for slot in SLOT.finditer(sentence)]
    for table in section.tables:
        named += [*table.needs, *table.unless]
        for _, first, *others in table.rows:
            named += filter(None, [f"fy.{first}" if table.over in ("years", "peers") else first, *others])
    return (fact_id for choices in named for fact_id in choices.split("|"))
