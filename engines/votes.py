"""Many signed votes as one score. A vote is positive for, negative against, and zero for neither."""

import math
from collections.abc import Sequence

from engines.checked import checked
from engines.errors import InvalidInput, require_all_finite, require_between, require_meaningful


@checked
def weighted_vote(votes: Sequence[float], weights: Sequence[float]) -> float:
    """Σ weight × vote / Σ weight. Undefined where nothing has weight."""
    if len(votes) != len(weights):
        raise InvalidInput(f"each vote needs one weight, and there are {len(votes)} and {len(weights)}")
    for vote, weight in zip(votes, weights, strict=True):
        require_between(-1, 1, votes=vote)
        require_between(0, math.inf, weights=weight)
    require_meaningful(the_total_weight=math.fsum(weights))
    return math.fsum(vote * weight for vote, weight in zip(votes, weights, strict=True)) / math.fsum(weights)


@checked
def minority_share(votes: Sequence[float]) -> float:
    """The lighter side's Σ |vote| / that of both sides: 0 when unopposed, and 0.5 when evenly split.

    Undefined where nobody takes a side.
    """
    require_all_finite(votes=votes)
    sides = [math.fsum(max(sign * vote, 0.0) for vote in votes) for sign in (1, -1)]
    require_meaningful(the_vote_of_both_sides=sum(sides))
    return min(sides) / sum(sides)
