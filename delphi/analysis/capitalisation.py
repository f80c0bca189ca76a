"""The two accounting options: research as an investment, and operating leases as debt.

Each writes its adjustments for the company, its past years and its peers. `accounts` then takes them into every sum.

Both apply to operating companies without a finance arm. A year or a peer whose record is too short is left out, and a
peer with no research or no leases stays as it is. The forecast taxes the whole restated margin, as Damodaran's
`fcffsimpleginzu` workbook does.

Research over N years needs N + 1 fiscal years on file. EBITDA gains the spending, invested capital the part not yet
written off, and reinvestment spending − amortisation. The trailing cash flow does not change.

The lease liability is the reported one. IFRS filers have none, as their leases are debt already. Its interest is at the
risk-free rate + the investment-grade spread, or 5% without them. EBITDA gains the lease cost, invested capital and net
debt the liability, and reinvestment its rise. The trailing cash flow gains the interest after tax, less that rise.
"""

from collections.abc import Sequence

from delphi.analysis.fundamentals import ALL_YEARS
from delphi.analysis.reported import earlier, yearly
from delphi.dates import QUARTER_DAYS
from delphi.errors import BadInput
from delphi.evidence.ledger import Ledger
from delphi.evidence.snapshot import Snapshot
from delphi.evidence.statements import Period
from engines.arithmetic import product, total
from engines.cash_flow import capitalised_research, earlier_twelve_months

LIFE, LEASES, LEASE_RATE = "option.research_life", "option.leases", "option.lease_rate"


def add_capitalisation(ledger: Ledger, snapshot: Snapshot) -> None:
    if ledger.admit([LIFE]) and ledger[LIFE]:
        _research(ledger, snapshot)
    if ledger.admit([LEASES]) and ledger[LEASES]:
        _leases(ledger, snapshot)


def _research(ledger: Ledger, snapshot: Snapshot) -> None:
    """A peer that reports no research has none to capitalise."""
    for peer in snapshot.peers:
        scope = f"peer.{peer.company.ticker}"
        if f"{scope}.research" in ledger:
            record = yearly(ledger, "research", ALL_YEARS, f"{scope}.fy")[::-1]
            _add_elapsed(ledger, scope, peer.ttm, peer.years)
            _trailing_research(ledger, scope, scope, record)
    record = yearly(ledger, "research", ALL_YEARS)[::-1]
    ttm = snapshot.statements.ttm
    if not ttm or "ttm.research" not in ledger:
        raise BadInput(
            f"No research spending of {snapshot.company.name} is on file for the trailing year. "
            "Leave out capitalise_research, or give the figures with --statements."
        )
    if len(record) <= ledger[LIFE]:
        longest = len(record) - 1
        remedy = f"Set capitalise_research to {longest} or less" if longest > 0 else "Leave out capitalise_research"
        raise BadInput(
            f"A life of {ledger[LIFE]:g} needs research spending for {ledger[LIFE] + 1:g} fiscal years, and "
            f"{snapshot.company.name} has {len(record)} on file. {remedy}, or give more with --statements."
        )
    _add_elapsed(ledger, "ttm", ttm, snapshot.statements.years)
    _trailing_research(ledger, "ttm", "balance", record)
    _trailing_research(ledger, "ttm", "balance", record[1:], ".prior")
    for back in range(ALL_YEARS):
        scope = earlier("fy", back)
        if past := record[back + 1 :]:
            spending = {"current": f"{scope}.research", "past": past, "life": LIFE}
            ledger.compute(f"{scope}.research_adjustment", capitalised_research, "adjustment", **spending)
        else:
            ledger.miss(f"{scope}.research_adjustment", "the research of the years before is not on file")


def _add_elapsed(ledger: Ledger, scope: str, ttm: Period, years: Sequence[Period]) -> None:
    quarters = round((ttm.end - years[-1].end).days / QUARTER_DAYS) if years else 0
    ledger.assume(f"{scope}.year_elapsed", quarters / 4, "The quarters reported since the last fiscal year ended.")


def _trailing_research(ledger: Ledger, flows: str, balance: str, record: Sequence[str], suffix: str = "") -> None:
    past = f"{flows}.earlier_research{suffix}"
    if record:
        ledger.compute(past, earlier_twelve_months, fiscal_years=record, elapsed=f"{flows}.year_elapsed")
    spending = {"current": f"{flows}.research{suffix}", "past": past, "life": LIFE}
    for scope, name in ((balance, "asset"), (flows, "amortisation"), (flows, "adjustment")):
        ledger.compute(f"{scope}.research_{name}{suffix}", capitalised_research, name, **spending)


def _leases(ledger: Ledger, snapshot: Snapshot) -> None:
    """The reported liability is already a present value. IFRS filers have none: their leases are debt as it is."""
    ledger.compute(LEASE_RATE, total, add=["macro.risk_free", "macro.credit_spread"])
    ledger.fall_back(LEASE_RATE, 0.05, "No bond yields are on file; this is a usual rate in lease notes.")
    places = [(scope, scope, "") for scope in (f"peer.{peer.company.ticker}" for peer in snapshot.peers)]
    places = [place for place in places if f"{place[0]}.operating_leases" in ledger]
    if "balance.operating_leases" in ledger:
        places += [("ttm", "balance", suffix) for suffix in ("", ".prior")]
        places += [(scope, scope, "") for scope in (earlier("fy", back) for back in range(ALL_YEARS))]
    for flows, balance, suffix in places:
        debt = f"{balance}.lease_debt{suffix}"
        ledger.compute(debt, total, add=[f"{balance}.operating_leases{suffix}"])
        ledger.compute(f"{flows}.lease_interest{suffix}", product, factors=[debt, LEASE_RATE])
