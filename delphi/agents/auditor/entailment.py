"""An auditor that runs an entailment model on this machine. It reads only sentences, and leaves doubts as opinion.

A sentence is checked if its best-matching source sentences entail it with a probability of 0.9 or more, and
`evidence.matching` allows the mark. It is struck, with its claim, if they are on the same subject and contradict it
with a probability of 0.99 or more. A hedged sentence, a forecast, and one that rests on a figure are never struck.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from delphi.agents.auditor import Assertion, Assessment, AuditorCheck, Submission
from delphi.agents.mind import CompanyBrief
from delphi.evidence.claim import SourceSentence
from delphi.evidence.matching import can_rest_on, share_in, with_antecedent
from delphi.evidence.references import Evidence
from delphi.evidence.wording.lexicon import phrases
from delphi.installation import require

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
# Set on the development half of benchmarks/claims.toml.
SUPPORTED_FROM, _CONTRADICTED_FROM = 0.9, 0.99
# The model finds a contradiction between sentences on different subjects too, so a strike needs the same subject.
_LEAST_SHARE_TO_STRIKE = 0.6
_FIGURE = re.compile(r"\d[%×]|\d\.\d|[$€£¥₹₩]\d")

Sources = tuple[SourceSentence, ...]


class Probabilities(NamedTuple):
    entailment: float
    contradiction: float


@dataclass(frozen=True)
class EntailmentAuditor:
    """`model` is a name on Hugging Face, or a folder. Each process loads it once, when it first has a pair to read."""

    model: str = DEFAULT_MODEL

    @property
    def name(self) -> str:
        return f"local:{Path(self.model).name}"

    def check_setup(self) -> None:
        """Raises `BadInput` if the extra or the user's folder is missing. Nothing is downloaded or loaded."""
        require("delphi.filings.entailment", "audit", "The local auditor").check_folder(self.model)

    def check(self, submissions: Sequence[Submission], brief: CompanyBrief) -> list[list[AuditorCheck]]:
        return [[self._check(part, claim, brief.evidence) for part in claim.assertions] for claim in submissions]

    def read(self, premise: str, statement: str) -> Probabilities:
        """Both are zero for a pair that is too long for the model."""
        from delphi.filings.entailment import probabilities

        found = probabilities(self.model, premise, statement)
        return Probabilities(found.get("entailment", 0.0), found.get("contradiction", 0.0))

    def _check(self, assertion: Assertion, submission: Submission, evidence: Evidence) -> AuditorCheck:
        if assertion.is_title or not assertion.candidates:
            return AuditorCheck(Assessment.OPINION)
        words, options = assertion.words, list(dict.fromkeys(_options(assertion.candidates, evidence)))
        found: dict[Sources, Probabilities] = {}

        def against(sources: Sources) -> Probabilities:
            if sources not in found:
                premise = " ".join(source.text for source in sources)
                found[sources] = self.read(f"{evidence.company} reports: {premise}", words)
            return found[sources]

        # A looser match than the best is likely to be about something else, which the model may not notice.
        least = share_in(words, options[0], evidence)
        for sources in options:
            if share_in(words, sources, evidence) >= least and can_rest_on(words, sources, evidence):
                if against(sources).entailment >= SUPPORTED_FROM:
                    return AuditorCheck(Assessment.SUPPORTED, sources)
                if against(sources).contradiction >= _CONTRADICTED_FROM:
                    break
        is_contradicted = (
            least >= _LEAST_SHARE_TO_STRIKE
            and _rests_on_words_alone(words, submission)
            and all(against(sources).contradiction >= _CONTRADICTED_FROM for sources in (options[0], options[-1]))
        )
        return AuditorCheck(Assessment.CONTRADICTED if is_contradicted else Assessment.OPINION)


def _options(candidates: Sources, evidence: Evidence) -> Iterator[Sources]:
    """The best sentence, the next best, and both. Each comes after its antecedent."""
    groups: list[Sources] = []
    for source in candidates:
        if not any(source in group for group in groups):
            groups.append(tuple(part for part in with_antecedent(source, evidence) if part in candidates))
    yield from groups[:2]
    yield tuple(dict.fromkeys(source for group in groups[:2] for source in group))


def _rests_on_words_alone(words: str, submission: Submission) -> bool:
    """An agent may expect otherwise than the company does, and a figure may be of a later period than the passage."""
    is_a_view = any(phrases("prose", kind).find(words) for kind in ("modals", "hedges", "suppositions"))
    return not (is_a_view or submission.figures or _FIGURE.search(words))
