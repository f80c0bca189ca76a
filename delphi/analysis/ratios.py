"""Every figure that follows from the reports and the market alone, as far as it suits the kind of company.

A ratio with a denominator at or below zero is absent. Margins, returns and scores leave out discontinued operations.

- A large charge is restructuring, or acquired research written off, above half the size of operating income.
  Restructuring counts less the impairment, which it often includes.
- Income to the common shares is net income − discontinued operations − preferred dividends. Normalised, it takes the
  adjustments of operating income, less gains on securities, after tax at the terminal rate. Impairments and acquired
  research bear no tax, and the usual tax rate replaces an unusual one.
- Invested capital is common equity + net debt − associates − businesses held for sale. Cash is left out because it
  earns no operating income. Operating capital also leaves out goodwill and intangibles.
- The return on common equity is on average equity less preferred stock. Tangible equity is less goodwill and
  intangibles too.
- The cash cycle is on closing balances, so that two balance sheets give this year and last.
- Cost of risk is provisions / average net loans, and cost-to-income is non-interest expense / revenue. The interest
  margin is on average total assets, so it is below a bank's own. The loss ratio is claims / earned premiums, where
  premiums are over half of revenue.
- FFO takes all depreciation. Where no gain is tagged and it is over 1.15 times operating cash flow, that stands in.

For the company's own past multiples, each of up to ten fiscal years is priced at the first close after its annual
report, on what was known that day. Five positive multiples give a range and today's percentile. They are P/E and
EV/EBIT (only P/E with a finance arm or an accounting option), P/E and P/B for a bank, an insurer or a utility, and
P/FFO for a REIT.
"""

from delphi.analysis import fundamentals, market, scores
from delphi.analysis.capitalisation import add_capitalisation
from delphi.analysis.claims import add_dividend_paid_since
from delphi.analysis.common_shares import add_common_returns
from delphi.analysis.gate import check_basis
from delphi.analysis.market import add_own_history
from delphi.analysis.reported import breakdowns, splits
from delphi.analysis.scores import add_profit_bridge
from delphi.analysis.taxes import add_tax_record
from delphi.evidence.ledger import Ledger
from delphi.evidence.snapshot import Kind, Snapshot


def add_groundwork(ledger: Ledger, snapshot: Snapshot) -> None:
    """What any ratio of the price to the statements needs first."""
    check_basis(ledger, snapshot)
    add_tax_record(ledger, snapshot)
    add_dividend_paid_since(ledger)


def add_ratios(ledger: Ledger, snapshot: Snapshot) -> None:
    kind = snapshot.company.kind
    add_groundwork(ledger, snapshot)
    fundamentals.add_growth(ledger, splits(snapshot))
    for scope, breakdown in breakdowns(snapshot).items():
        fundamentals.add_segment_margins(ledger, scope, breakdown)
    fundamentals.add_dupont(ledger)
    fundamentals.add_release_ratios(ledger)
    market.add_market(ledger, market.price_is_suspect(snapshot, ledger))
    market.add_equity_multiples(ledger, "market", "ttm", "balance", kind)
    market.add_surroundings(ledger)
    add_common_returns(ledger, kind)
    if kind is Kind.OPERATING and not snapshot.company.finance_arm:
        add_capitalisation(ledger, snapshot)
    if not kind.is_financial:
        fundamentals.add_operating_ratios(ledger)
        scores.add_piotroski(ledger)
    if kind in (Kind.OPERATING, Kind.UTILITY):
        market.add_enterprise_multiples(ledger, "market", "ttm", "balance")
        add_profit_bridge(ledger)
    if kind is Kind.OPERATING:
        market.add_yields(ledger)
    scores.add_warning_scores(ledger, snapshot.company)
    add_own_history(ledger, snapshot)
