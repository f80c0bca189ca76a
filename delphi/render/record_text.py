"""The track record, for a terminal."""

from collections.abc import Iterable, Iterator
from textwrap import wrap

from delphi.journal.scorecard import ScorecardData
from delphi.render import record_tables as tables
from delphi.render.columns import columns
from delphi.render.words import long_date

MOST_UNSCORED = 10
_WIDTH = 110


def scorecard_text(card: ScorecardData) -> str:
    shown = (tables.grades(card), tables.rubric(card), *tables.contests(card), tables.weights(card))
    lines = [f"Track record against {card.index} on {long_date(card.as_of)}", *_wrapped(tables.tally(card))]
    said = (*tables.findings(card), *(f"Warning: {warning}" for warning in card.warnings))
    lines += (line for sentence in said for line in _wrapped(sentence))
    return "\n".join([*lines, *table_lines([*shown, tables.unscored(card, MOST_UNSCORED)])])


def table_lines(shown: Iterable[tables.Table]) -> Iterator[str]:
    """Each table that has rows, after an empty line."""
    for table in shown:
        if table.rows:
            yield from ("", table.title, *columns([table.head, *table.rows], table.left), *_wrapped(table.note))


def _wrapped(text: str) -> list[str]:
    return wrap(text, _WIDTH, initial_indent="  ", subsequent_indent="  ")
