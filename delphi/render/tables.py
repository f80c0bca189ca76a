"""Tables of words, which a terminal and a page both show, and text lined up in columns."""

import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from delphi.text import printable

ABSENT = "–"
# A spreadsheet runs a cell that opens with one of these, in its plain or its full-width form.
_FORMULA_MARKS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_WRAPPER = textwrap.TextWrapper(116, "  ", "    ", break_long_words=False, break_on_hyphens=False)


def columns(rows: Sequence[Sequence[str]], left: Collection[int] = (0,)) -> list[str]:
    """Indented lines. The columns named in `left` hold words, and the others figures."""
    widths = [max(len(row[at]) for row in rows if at < len(row)) for at in range(max(map(len, rows)))]
    cells = (
        (cell.ljust(widths[at]) if at in left else cell.rjust(widths[at]) for at, cell in enumerate(row))
        for row in rows
    )
    return [f"  {'  '.join(row)}".rstrip() for row in cells]


class TextTable(NamedTuple):
    """`left` are the columns that hold words."""

    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    left: Sequence[int] = (0,)


def figure(value: float | None, unit: str = "fraction") -> str:
    # On use, so that `delphi settings` can line up columns without loading pydantic.
    from delphi.evidence.figures import write

    return ABSENT if value is None else write(value, unit, estimate=False)


def signed(score: float | None, places: int = 2) -> str:
    if score is None:
        return ABSENT
    return f"{score:+.{places}f}".replace("-", "−") if round(score, places) else f"{0:.{places}f}"


def table_lines(shown: Iterable[TextTable]) -> Iterator[str]:
    """Each table that has rows, after an empty line."""
    for table in shown:
        if table.rows:
            yield from ("", table.title, *columns([table.head, *table.rows], table.left), *wrapped(table.note))


def wrapped(*paragraphs: str) -> list[str]:
    return [line for paragraph in paragraphs for line in _WRAPPER.wrap(paragraph)]


def headed(heading: str, paragraphs: Sequence[str]) -> list[str]:
    """After an empty line. With no paragraph, there is no heading."""
    return ["", heading, *wrapped(*paragraphs)] if paragraphs else []


def inert(cell: object) -> object:
    """A CSV file's cell that cannot become a formula, even where a spreadsheet splits it at its semicolons."""
    if not isinstance(cell, str):
        return cell
    parts = printable(" ".join(cell.split())).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(_FORMULA_MARKS) else part for part in parts)
