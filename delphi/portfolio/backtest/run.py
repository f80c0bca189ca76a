"""A backtest from end to end: prices, polls of the panel, decisions, accounts, and what they come to."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from delphi.batch import Progress, Workers
from delphi.errors import BadInput
from delphi.evidence.usage import total_usage
from delphi.files.store import Store
from delphi.portfolio.allocation import PanelSetup, PollHistory, poll_history
from delphi.portfolio.backtest import caveats, statement
from delphi.portfolio.backtest.decisions import STRATEGY, DecisionDay, decide
from delphi.portfolio.backtest.market import MarketPrices, read_market
from delphi.portfolio.backtest.result import BacktestData, BacktestTerms, Event, Fill
from delphi.portfolio.manager import PortfolioManager, target_of
from delphi.portfolio.risk import Limits, portfolio_risk
from engines.backtest import AccountHistory, simulate_account
from engines.position_limits import Mandate, TargetWeight
from engines.sharpe_ratio import drawdowns

LABELS = {
    STRATEGY: "Moderated panel",
    "buy_and_hold": "Buy and hold",
    "index": "Index (SPY)",
    "panel": "Moderated panel, managed by the rules",
    "weighted_vote": "Vote weighted by record",
    "vote": "Plain vote",
    "analyst": "One analyst",
    "always_buy": "Always buy, within the limits",
}
_log = logging.getLogger(__name__)


def run_backtest(
    setup: PanelSetup,
    tickers: Sequence[str],
    period: tuple[date, date | None],
    terms: BacktestTerms,
    limits: Limits,
    workers: Workers,
    progress: Progress,
) -> BacktestData:
    market = read_market(setup.request.loader, tickers, *period)
    unpriced, sessions = len(market.skipped), market.sessions
    days = terms.decision_days(sessions)
    _log.info("Backtest of %d names on %d decision days", len(market.bars), len(days))
    checkpoints, keys = Store[PollHistory]("backtest"), _checkpoint_keys(setup, market, days)
    histories, unread = _poll_all(setup, market, days, checkpoints, keys, workers, progress)
    bars = {ticker: market.bars[ticker] for ticker in histories}
    market, decided = replace(market, bars=bars, skipped=market.skipped | unread), dict[date, DecisionDay]()
    with setup.request.session(setup.dry_run) as session:
        for day, made in decide(market, histories, days, PortfolioManager(session), limits, terms.analyst):
            decided[day] = made
            progress("Decisions", len(decided), len(days))
        usage = total_usage([session.usage(), *(history.usage for history in histories.values())])
    found = dict(_managed(market, decided, terms, limits)) | dict(_passive(market, terms))
    books, ours = {name: found[name] for name in LABELS if name in found}, found[STRATEGY]
    analyst = f"{LABELS['analyst']}: {setup.roster[terms.analyst].title}".replace(": In the", ", in the")
    labels, decisions = LABELS | {"analyst": analyst}, tuple(statement.decisions(decided, limits))
    entries = list(statement.entries(ours, market, decided))
    trades = tuple(entry for entry in entries if isinstance(entry, Fill))
    values = dict(zip(market.bars, ours.values, strict=True))
    for key in keys.values():
        checkpoints.forget(key)
    return BacktestData(
        tickers=tuple(market.bars),
        start=sessions[0],
        end=sessions[-1],
        terms=terms,
        limits=limits,
        metrics=statement.metrics_of(ours, 0, len(sessions) - 1),
        equity=tuple(zip(sessions, ours.equity, strict=True)),
        cash=ours.cash,
        drawdown=drawdowns(ours.equity),
        lines={name: statement.line_of(labels[name], account, ours, terms.seed) for name, account in books.items()},
        years=tuple(statement.calendar_years(books, sessions)),
        cutoff=caveats.on_cutoff(terms.cutoff, usage, sessions),
        cutoff_periods=tuple(statement.split_at(terms.cutoff, books, sessions)) if terms.cutoff else (),
        survivorship=caveats.survivorship(market, unpriced, setup.request.loader.store),
        decisions=decisions,
        trades=trades,
        events=tuple(entry for entry in entries if isinstance(entry, Event)),
        costs=sum(trade.commission + trade.slippage for trade in trades),
        dividends=sum(entry.cash for entry in ours.entries if entry.kind == "dividend"),
        holdings=statement.stakes(ours, market),
        risk=portfolio_risk(market.bars, sessions[-1], values, ours.cash[-1]) if ours.equity[-1] > 0 else None,
        analysts=statement.standings(decided[days[-1]].record, setup.roster),
        skipped=market.skipped,
        warnings=tuple(caveats.warnings(market, period, histories, decisions, trades)),
        method=caveats.method(terms, limits),
        usage=usage,
    )


def _checkpoint_keys(setup: PanelSetup, market: MarketPrices, days: Sequence[date]) -> dict[str, object]:
    """By ticker. Only the rules' polls of a folder are kept, since a model's replies have their own cache."""
    if setup.request.router or not (store := setup.request.loader.store) or not store.stamp():
        return {}
    run = (store.stamp(), dict(setup.roster), setup.by_regime, days)
    return {ticker: (run, ticker) for ticker in market.bars}


def _poll_all(
    setup: PanelSetup,
    market: MarketPrices,
    days: Sequence[date],
    checkpoints: Store[PollHistory],
    keys: Mapping[str, object],
    workers: Workers,
    progress: Progress,
) -> tuple[dict[str, PollHistory], dict[str, str]]:
    """A name whose statements cannot be read is left out, with the reason. Any other failure stops the run."""
    items = [(name, [day for day in days if bars.place(day) is not None]) for name, bars in market.bars.items()]
    histories = {ticker: kept for ticker, key in keys.items() if (kept := checkpoints.get(key))}
    unread: dict[str, str] = {}
    waiting = [item for item in items if item[0] not in histories]
    for outcome in workers.map(poll_history, waiting, setup, progress=progress, stage="Panel"):
        if isinstance(outcome.error, BadInput):
            unread[outcome.item[0]] = str(outcome.error)
        else:
            histories[outcome.item[0]] = outcome.result()
            if key := keys.get(outcome.item[0]):
                checkpoints.put(key, outcome.result())
    if not histories:
        raise BadInput(next(iter(unread.values())))
    return {ticker: histories[ticker] for ticker in market.bars if ticker in histories}, unread


def _managed(
    market: MarketPrices, decided: Mapping[date, DecisionDay], terms: BacktestTerms, limits: Limits
) -> Iterator[tuple[str, AccountHistory]]:
    prices = [market.daily_prices(bars) for bars in market.bars.values()]
    mandate = Mandate(limits.max_gross, limits.min_cash, terms.commission, terms.slippage, lot=1)
    for name in (name for name in LABELS if name not in ("buy_and_hold", "index")):
        aims = {
            day: [target_of(made.rulings[ticker][name], made.allowances[ticker], limits) for ticker in market.bars]
            for day, made in decided.items()
        }
        plans = [aims.get(day, ()) for day in market.sessions]
        yield name, simulate_account(terms.cash, prices, plans, mandate, terms.delisting_loss)


def _passive(market: MarketPrices, terms: BacktestTerms) -> Iterator[tuple[str, AccountHistory]]:
    mandate = Mandate(commission=terms.commission, slippage=terms.slippage)
    for name, held in (("buy_and_hold", list(market.bars.values())), ("index", [market.index] if market.index else [])):
        if held:
            plans = [[TargetWeight(1 / len(held), 1.0)] * len(held), *[()] * (len(market.sessions) - 1)]
            prices = [market.daily_prices(bars, reinvested=True) for bars in held]
            loss = terms.delisting_loss if name == "buy_and_hold" else 0.0
            yield name, simulate_account(terms.cash, prices, plans, mandate, loss)
