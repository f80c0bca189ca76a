"""What is checked of a debate. A check sets one fact against another."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from delphi.evidence.fact import Facts
from delphi.evidence.frozen import Frozen

Name = Literal[
    "words", "meaning", "vectors", "citations", "confidence", "order", "win_rate", "bull_repeats", "bear_repeats"
]


class Check(NamedTuple):
    """Checks of one `flag` are signs of one fault, and lower the debate's weight once between them."""

    flag: str
    title: str
    measure: str
    limit: str
    warning: str
    trips_below: bool = False

    def is_tripped(self, facts: Facts) -> bool | None:
        """None where it could not be measured."""
        if self.measure not in facts:
            return None
        excess = round(facts[self.measure].number - facts[self.limit].number, 9)
        return excess < 0 if self.trips_below else excess > 0


class Diagnostic(Frozen):
    """`tripped` is absent where there was too little to test. `detail` says what was measured, or why nothing was."""

    name: Name
    tripped: bool | None = None
    detail: str


CHECKS: dict[Name, Check] = {
    "words": Check(
        "diversity",
        "Words in common",
        "debate.shared_words",
        "debate.shared_words_limit",
        "The Bull and the Bear use much the same words.",
    ),
    "meaning": Check(
        "diversity",
        "Likeness of meaning",
        "debate.shared_meaning",
        "debate.shared_meaning_limit",
        "The Bull and the Bear say much the same thing.",
    ),
    "vectors": Check(
        "diversity",
        "Likeness of meaning, by the embedder",
        "debate.shared_vectors",
        "debate.shared_vectors_limit",
        "The embedder finds the Bull's case and the Bear's much the same.",
    ),
    "citations": Check(
        "diversity",
        "Citations in common",
        "debate.shared_citations",
        "debate.shared_citations_limit",
        "The Bull and the Bear cite much the same evidence.",
    ),
    "confidence": Check(
        "confidence",
        "Confidence against the data",
        "debate.confidence",
        "debate.data_quality",
        "The confidence is higher than the data can support.",
    ),
    "order": Check(
        "order",
        "Swing with the order of reading",
        "debate.swing",
        "debate.swing_limit",
        "The Judge's ruling depends on which side it reads first.",
    ),
    "win_rate": Check(
        "win rate",
        "The Bull's win rate, p-value",
        "debate.win_rate_p",
        "debate.win_rate_p_limit",
        "The Bull's record of wins is not that of a fair debate.",
        trips_below=True,
    ),
    "bull_repeats": Check(
        "repetition",
        "The Bull's likeness across companies",
        "debate.bull_repetition",
        "debate.repetition_limit",
        "The Bull makes much the same argument whatever the company.",
    ),
    "bear_repeats": Check(
        "repetition",
        "The Bear's likeness across companies",
        "debate.bear_repetition",
        "debate.repetition_limit",
        "The Bear makes much the same argument whatever the company.",
    ),
}


def flags_of(diagnostics: Iterable[Diagnostic]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(CHECKS[one.name].flag for one in diagnostics if one.tripped))
