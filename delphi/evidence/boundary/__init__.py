"""The number boundary: an agent's own words may hold no quantity, and may not say which way a figure points.

Refused, in a title or a text:

- any character but Latin letters, digits and plain punctuation; markup; quotation marks of the agent's own
- a quantity, however spelt (`two customers`, `f-i-f-t-y`, `vierzig`, `XL`) or dressed as a name (`Revenue 500`)
- a sign, a unit or another reference that touches a reference: `minus {a}`, `{a} in yen`, `{a}{b}`
- a direction said of a figure, or a denied comparison: `fell to {a}`, `it is false that {change:a}`

Allowed:

- idioms, standard terms and counts of the writer's own points: `one of the`, `Q3`, `H100`, `the two biggest risks`
- a year within five of the evidence's date, used as a label; any date, duration or name that the cited text has
- a direction that is foreseen or said of something else (`{a} could fall`), and a comparison that code finds true

The lists in `words/` are finite. They hold English number words and the common ones of some ten other languages, less
those that are also English (`once`, `seize`), so a riddle or a free misspelling passes. A filing's author can plant a
name such as `Zorblat 500`, and a cited date can be attached to the wrong event.
"""

from collections.abc import Iterator
from functools import lru_cache

from delphi.evidence.boundary.framing import framing_faults, misplaced_per_share, with_true_comparisons
from delphi.evidence.boundary.lettering import folded, marked, markup_faults, quotation_faults, stray_characters
from delphi.evidence.boundary.quantities import may_hold_a_label, quantity_faults, with_near_years, without_names
from delphi.evidence.references import Fault

__all__ = ["breaches", "misplaced_per_share", "with_near_years", "with_true_comparisons"]


def breaches(text: str, cited_text: str = "") -> Iterator[Fault]:
    """Each way in which the text crosses the boundary. `cited_text` may vouch for dates, durations and names."""
    if strays := list(stray_characters(text)):
        yield from strays
        return
    # Marked before it is folded, or folding could make a reference of what a reader would see as typed.
    own = " ".join(folded(marked(text)).split())
    if not _is_clear_unaided(own):
        yield from _faults(own, cited_text)


@lru_cache(maxsize=4096)
def _is_clear_unaided(own: str) -> bool:
    """With its references marked, the same wording comes up in note after note."""
    return not may_hold_a_label(own) and next(_faults(own, ""), None) is None


def _faults(own: str, cited_text: str) -> Iterator[Fault]:
    yield from markup_faults(own)
    yield from quotation_faults(own, cited_text)
    yield from quantity_faults(without_names(own, cited_text))
    yield from framing_faults(own)
