"""What a record of calls has earned, and how sure one can be of it."""

import math
from collections.abc import Sequence

from engines.checked import checked
from engines.errors import require_between

LEAST_MONTHS = 4
PRIOR_MONTHS = 8


@checked
def earned_share(shares: Sequence[float]) -> float:
    """(Σ each month's share of calls that were right + 4) / (months + 8), or a half with under four months.

    It is the mean under a Beta(4, 4) prior: as if eight months had already been split evenly.
    """
    for share in shares:
        require_between(0, 1, share=share)
    if len(shares) < LEAST_MONTHS:
        return 0.5
    return (math.fsum(shares) + PRIOR_MONTHS / 2) / (len(shares) + PRIOR_MONTHS)
