"""An analyst's own words, with the figures in them."""

from delphi.evidence.frozen import Frozen


class TextFigure(Frozen):
    """A figure in the analyst's text, from `start` to `end`: one that they typed, or a `{fact.id}`.

    With a `fact` it is that fact. Without, it is the analyst's own, and `differs_from` is the ledger's figure for what
    it is said to be, if there is one.
    """

    start: int
    end: int
    fact: str | None = None
    differs_from: str | None = None


class OwnText(Frozen):
    """The analyst's words as they gave them. `reading` has each `{fact.id}` written out."""

    text: str
    reading: str
    figures: tuple[TextFigure, ...] = ()
