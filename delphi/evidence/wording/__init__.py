"""Checks by code on what an agent's own words say, as the boundary checks the figures in them.

Refused:

- rating: one that is not the note's, and any before the valuation or in a debate or panel
- company: another company as the subject, or a figure given to the wrong company
- name: one that no cited passage or fact has, other than peers, segments and everyday terms of finance
- event: a lawsuit, fraud, resignation, recall or the like that the cited text does not report, unless it is supposed
- attribution: "the filing states...", unless half its words are in two adjacent cited sentences
- direction: "margins collapsed" over a rise, though a forecast may point either way
- lead-in: "management is confident:" before a warning
- plain sense: "heavily indebted" beside net cash, or "most of its sales" on a small share
- possibility: "tariffs raised costs", where the closest cited sentence says that they could
- subject: a rebuttal with any quotation, or with all its figures, on another subject than the objection

The rules' own wording is fixed, so tests hold it to every check, and a run only to the first. The checks match listed
words. An event passes if the cited text reports any of its kind. A word that opens a sentence is taken as a name unless
it is in the list that `scripts/make_ordinary_words.py` makes, so a rare word can be refused.
"""

from collections.abc import Iterator, Sequence

from delphi.evidence.references import Evidence, Fault
from delphi.evidence.wording.directions import direction_faults, lead_in_faults, plain_sense_faults
from delphi.evidence.wording.events import attribution_faults, event_faults, possibility_faults
from delphi.evidence.wording.names import company_faults, name_faults
from delphi.evidence.wording.prose import ClaimWords
from delphi.evidence.wording.ratings import rating_faults

_CHECKS = (
    rating_faults,
    company_faults,
    name_faults,
    event_faults,
    attribution_faults,
    direction_faults,
    lead_in_faults,
    plain_sense_faults,
    possibility_faults,
)


def wording_faults(
    title: str, text: str, cited: Sequence[str], evidence: Evidence, rating_only: bool = False
) -> Iterator[Fault]:
    """Each way in which a claim's words go against, or beyond, what it cites. `cited` are ids, printed or not."""
    prose = ClaimWords(title, text, cited, evidence)
    for check in (rating_faults,) if rating_only else _CHECKS:
        yield from check(prose)
