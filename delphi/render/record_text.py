"""The track record, for a terminal."""

from delphi.journal.scorecard import ScorecardData
from delphi.render import record_tables as tables
from delphi.render.tables import table_lines, wrapped
from delphi.render.words import long_date

MOST_UNSCORED = 10


def scorecard_text(card: ScorecardData) -> str:
    shown = (tables.grades(card), tables.rubric(card), *tables.contests(card), tables.weights(card))
    lines = [f"Track record against {card.index} on {long_date(card.as_of)}", *wrapped(tables.tally(card))]
    said = (*tables.findings(card), *(f"Warning: {warning}" for warning in card.warnings))
    lines += (line for sentence in said for line in wrapped(sentence))
    return "\n".join([*lines, *table_lines([*shown, tables.unscored(card, MOST_UNSCORED)])])
