"""The tax rate that the company usually pays, and the one that it is taken to reach.

The usual rate is the median of the three latest effective rates, among the trailing year and the four fiscal years
before the latest. Years of loss are left out, and from 2018 so are US years that began before the rate cut. It also
replaces the trailing rate in a year of loss.

The rate of years 1 to 5 is at least 12%. It is at most the highest of 28%, the statutory rate and, where the usual rate
lasts, that rate + 5 points. The statutory rate is 21% in the US, the country's abroad (at least 15%), and 25% if
unknown. The usual rate lasts in its place if it is over 28% and at most 60%, and each of those five years that has a
rate paid more than the statutory one.
"""

from datetime import date

from delphi.analysis.limits import limit
from delphi.analysis.reported import earlier
from delphi.analysis.yardsticks import country_of, credit, published
from delphi.evidence.ledger import Ledger
from delphi.evidence.snapshot import Snapshot
from engines.arithmetic import median, product, ratio, total

_US_RATE_CUT = date(2017, 12, 22)
_GLOBAL_MINIMUM = 0.15
_FLOOR, _CEILING, _HIGHEST_LASTING = 0.12, 0.28, 0.6
_YEARS, _LEAST_YEARS = 5, 3
# A trailing rate this far from the usual one holds a charge or a release that will not come again.
_UNUSUAL = 0.05
_TRAILING, _USUAL = "ttm.effective_tax_rate", "record.tax_rate"


def add_tax_record(ledger: Ledger, snapshot: Snapshot) -> None:
    """The usual rate (the median of the last three), any tax that departs from it, and the rate that lasts."""
    rates = _effective_rates(ledger, snapshot)
    if len(rates) >= _LEAST_YEARS:
        ledger.compute(_USUAL, median, values=rates[:_LEAST_YEARS])
    statutory, reason = _statutory(snapshot)
    usual = ledger.get(_USUAL, 0.0)
    if usual > 0 and abs(ledger.get(_TRAILING, usual) - usual) > _UNUSUAL:
        ledger.compute("ttm.usual_tax", product, factors=["ttm.pretax_income", _USUAL])
        ledger.compute("ttm.unusual_tax", total, add=["ttm.income_tax"], subtract=["ttm.usual_tax"])
    # An oil producer pays more than its home country's rate for as long as it produces.
    if max(_CEILING, statutory) < usual <= _HIGHEST_LASTING and all(ledger[rate] > statutory for rate in rates):
        ledger.compute("dcf.terminal_tax_rate", total, add=[_USUAL])
    ledger.fall_back("dcf.terminal_tax_rate", statutory, reason)


def add_own_tax_rate(ledger: Ledger, fact_id: str) -> None:
    """The trailing rate, unless it is unusual or there was no profit to tax."""
    is_unusual = "ttm.unusual_tax" in ledger or (_USUAL in ledger and _TRAILING not in ledger)
    if is_unusual:
        ledger.compute(fact_id, total, add=[_USUAL])
    else:
        ledger.compute(fact_id, ratio, numerator="ttm.income_tax", denominator="ttm.pretax_income")


def limit_tax_rate(ledger: Ledger, snapshot: Snapshot) -> None:
    """`dcf.tax_rate`, for the first five years."""
    statutory = _statutory(snapshot)[0]
    lasting = ledger[_USUAL] + _UNUSUAL if ledger.facts["dcf.terminal_tax_rate"].formula else 0.0
    reason = "A rate outside this range seldom recurs."
    limit(ledger, "dcf.tax_rate", _FLOOR, max(_CEILING, statutory, round(lasting, 2)), reason, default=statutory)


def _effective_rates(ledger: Ledger, snapshot: Snapshot) -> list[str]:
    """Of the trailing year and the four fiscal years before it, where they made a profit under today's law."""
    since = _US_RATE_CUT if snapshot.is_american and snapshot.as_of >= _US_RATE_CUT else date.min
    years = [year for year in reversed(snapshot.statements.years[-_YEARS:]) if (year.start or year.end) > since]
    scopes = ["ttm", *(earlier("fy", back) for back in range(1, len(years)))]
    for scope in (scope for scope in scopes if f"{scope}.income_tax" in ledger):
        lines = {"numerator": f"{scope}.income_tax", "denominator": f"{scope}.pretax_income"}
        ledger.compute(f"{scope}.effective_tax_rate", ratio, **lines)
    return ledger.present(f"{scope}.effective_tax_rate" for scope in scopes)


def _statutory(snapshot: Snapshot) -> tuple[float, str]:
    if snapshot.is_american:
        if snapshot.as_of >= _US_RATE_CUT:
            return 0.21, "The US federal rate, as enacted in December 2017."
        return 0.35, "The US federal rate of the time."
    country = country_of(snapshot.company)
    if country is None or country.tax is None:
        return 0.25, "Its country is unknown; this is a usual statutory rate outside the US."
    if country.tax < _GLOBAL_MINIMUM:
        return _GLOBAL_MINIMUM, f"The OECD's global minimum of 2021, as the rate in {country.name} is lower."
    return country.tax, f"The statutory rate in {country.name} ({credit(published('countries'), snapshot.as_of)})."
