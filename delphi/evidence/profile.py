"""What a note says of the company itself. Code writes it, whoever plays the desk's roles."""

from datetime import date

from delphi.evidence.claim import Claim
from delphi.evidence.frozen import Frozen


class NextResults(Frozen):
    """An inference, not the company's word: 52 weeks after it first gave its results for `last_period`."""

    expected_by: date
    last_period: str
    last_filed: date


class Profile(Frozen):
    """`causes` quotes management on its latest results, and each of `events` on something dated to come."""

    business: Claim | None = None
    profit: Claim | None = None
    quarter: Claim | None = None
    measures: Claim | None = None
    causes: Claim | None = None
    next_results: NextResults | None = None
    events: tuple[Claim, ...] = ()
