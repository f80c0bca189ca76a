"""The commands over many companies: `screen`, `monthly`, `backtest` and `trade`."""

from contextlib import ExitStack
from dataclasses import fields
from typing import Any

import click

import delphi
from delphi.cli import options
from delphi.cli.command import argument, command, option, switch, together
from delphi.cli.output import complain, estimate_of, progress_bars, report, show, show_json, tell, wants_json
from delphi.errors import BadInput, SourceUnavailable

_screening = together(
    argument("companies", "[TICKER]...", "tickers, snapshots or folders (default: the S&P 500, or the bundled six)"),
    option("--universe", "FILE", "your list of tickers, as text, CSV or xlsx; or all, for every company in --data"),
    options.encoding,
    option("--top", "N", "how many to keep", type=options.COUNT, default=10),
    switch("--within-sector", "compare each company with its own sector"),
    option("--weights", "SIGNAL=W,…", "of value, quality, growth and momentum; one left out is 0 (default: equal)"),
    options.house,
    options.data,
    options.as_of,
)
_limits = together(
    option("--max-position", "X", "the most in one name, as a fraction of equity (default: 0.25)", type=float),
    option("--position-risk", "X", "the yearly volatility that one position may bring (default: 0.05)", type=float),
    option("--max-gross", "X", "the most in all holdings together, as a fraction of equity (default: 1)", type=float),
    option("--min-cash", "X", "the least in cash, as a fraction of equity (default: 0.02)", type=float),
    option("--cluster-correlation", "X", "names this correlated share their risk (default: 0.6)", type=float),
)


@command(
    "",
    "--data data --top 20 --within-sector --out out",
    "--data data --universe watchlist.xlsx --weights value=2,quality=1",
    "snapshots --json",
)
@_screening
@option("--out", "DIR", "write screen.html, screen.csv and screen.json there")
@options.workers
def screen(out: str | None, **flags: Any) -> None:
    """Rank companies on value, quality, growth and momentum."""
    from delphi.api.results import check_folder, inputs_of
    from delphi.api.screens import OUTPUT
    from delphi.portfolio.screen.screener import require_any

    house, given = options.house_of(flags), options.arguments_of(delphi.screen, flags)
    given["weights"] = _weights(flags["weights"])
    check_folder(out, inputs_of(flags["companies"], flags), OUTPUT)
    with progress_bars() as progress:
        result = delphi.screen(progress=progress, **given)
    report(result, result.save(out, house) if out else ())
    require_any(result)


@command(
    "",
    "--live --universe watchlist.csv --out reports",
    "--data data --from 2024-03 --to 2026-02 --journal replay.sqlite",
)
@_screening
@option("--from start", "YYYY-MM", "replay the first Friday of each month from this month or day")
@option("--to end", "YYYY-MM", "the replay's last month or day (default: --as-of)")
@option("--out", "DIR", "write each month's page and CSV, and the track record, there")
@options.journal
@options.models
@options.dry_run
@options.embeddings
@options.workers
def monthly(companies: tuple[str, ...], start: str | None, end: str | None, out: str | None, **flags: Any) -> int:
    """Score past calls, screen, and debate the best; once a month, however often it is run."""
    from delphi.api import monthly as api
    from delphi.api.results import inputs_of
    from delphi.batch import Workers
    from delphi.journal.monthly.replay import estimate
    from delphi.portfolio.screen.result import criteria

    house, chosen = options.house_of(flags), criteria(flags["top"], flags["within_sector"], _weights(flags["weights"]))
    workers, given = Workers(flags["jobs"], flags["scheduler"]), options.research_options(flags)
    with progress_bars() as progress:
        context = api.monthly_context(companies, flags["universe"], chosen, workers, progress, given)
        if flags["dry_run"]:
            show(estimate_of(estimate(context, api.run_days(context, start, end)[0])))
            return 0
        result = api.run_months(context, start, end, flags["journal"], inputs_of(companies, flags), out)
    paths = result.save(out, house) if out else []
    report(result, paths, f"{len(paths)} files in {out}")
    missed = [company for month in result.months for company in month.undebated]
    for company in missed:
        complain(f"{company.ticker} was not debated: {company.reason}")
    if not result.changed and not missed:
        tell(f"This was done already, as of {result.months[-1].as_of}. No debate was held again.")
    return max((company.exit_code for company in missed), default=0)


@command(
    "AAPL MSFT NVDA JPM --data data --start 2021-03-01 --end 2026-03-01 --out out",
    "AAPL MSFT --data data --start 2025-01-01 --frequency weekly --max-position 0.5 --position-risk 0.15",
    "NVDA --data data --start 2024-01-01 --model openai/gpt-4o --cutoff 2024-06 --dry-run",
)
@argument("tickers", "TICKER...", "the names that may be held")
@option("--start", "YYYY-MM-DD", "the first decision is at the first close from this day", required=True)
@option("--end", "YYYY-MM-DD", "the last day (default: the index's last on file)")
@option(
    "--frequency", None, "how often to decide (default: monthly)", type=click.Choice(["daily", "weekly", "monthly"])
)
@option("--analyst", "ID", "the one analyst to compare with the panel (default: buffett)")
@option("--cutoff", "YYYY-MM[-DD]", "the end of the model's training data, where results are split")
@option("--seed", "N", "of the bootstrap (default: 0)", type=int)
@option("--out", "DIR", "write backtest.json and the tear sheet, backtest.html, there")
@options.house
@options.data
@option("--cash", "DOLLARS", "to begin with (default: 100000)", type=float)
@option("--commission", "X", "as a fraction of the value traded (default: 0.0005)", type=float)
@option("--slippage", "X", "as a fraction of the open (default: 0.0005)", type=float)
@option("--delisting-loss", "X", "the fraction of its last close that is lost (default: 0)", type=float)
@_limits
@options.roster
@options.models
@options.dry_run
@options.workers
def backtest(out: str | None, **flags: Any) -> None:
    """Replay the panel, the risk limits and the manager on past prices."""
    from delphi.api.backtests import OUTPUT
    from delphi.api.results import check_folder

    house, given = options.house_of(flags), options.arguments_of(delphi.backtest, flags)
    check_folder(None if flags["dry_run"] else out, (), OUTPUT)
    with progress_bars() as progress:
        result = delphi.backtest(limits=_limits_of(flags), progress=progress, **given)
    if flags["dry_run"]:
        show(estimate_of(result.usage, tickers=result.tickers))
    else:
        report(result, result.save(out, house) if out else ())


@command("NVDA MSFT BRK-B --live", "NVDA MSFT BRK-B --live --max-position 0.1 --submit")
@argument("tickers", "[TICKER]...", "the names to manage (default: the bundled companies)")
@switch("--submit", "send the orders; the keys are APCA_API_KEY_ID and APCA_API_SECRET_KEY")
@option("--broker-url", "URL", "a server on this machine, in place of Alpaca's paper host")
@option("--broker-timeout", "SECONDS", "for each request", type=float, default=15.0)
@options.data
@options.as_of
@_limits
@options.roster
@options.journal
@options.models
def trade(journal: str | None, **flags: Any) -> int:
    """Plan orders for an Alpaca paper account, and send them only with --submit."""
    from delphi.journal.inbox import journal_in_use
    from delphi.portfolio.broker.plan import OrderOutcome
    from delphi.render.trading import orders_text

    def show_plan(planned: delphi.Trade) -> None:
        bars.close()
        if not wants_json():
            show(str(planned))

    given = options.arguments_of(delphi.trade, flags)
    given |= {"limits": _limits_of(flags), "journal": journal_in_use(journal)}
    with ExitStack() as bars:
        result = delphi.trade(on_plan=show_plan, progress=bars.enter_context(progress_bars()), **given)
    if wants_json():
        show_json(result.to_document())
    elif result.submitted and result.orders:
        show(f"\n{orders_text(result)}")
    elif any(order.outcome is OrderOutcome.PLANNED for order in result.orders):
        show("\nNothing was sent. Add --submit to send these orders.")
    if failed := ", ".join(f"{order.symbol} ({order.outcome})" for order in result.orders if order.has_failed):
        complain(f"Not every order was placed: {failed}. It is safe to run again: no order is repeated.")
    return SourceUnavailable.exit_code if failed else 0


def _limits_of(flags: options.Flags) -> "delphi.Limits":
    return delphi.Limits(**options.given(flags, (limit.name for limit in fields(delphi.Limits))))


def _weights(text: str | None) -> dict[str, str] | None:
    if text is None:
        return None
    pairs = [part.partition("=") for part in text.split(",")]
    if not all(equals for _, equals, _ in pairs) or len({name.strip().lower() for name, _, _ in pairs}) < len(pairs):
        raise BadInput(f"--weights takes each SIGNAL=WEIGHT once, not {text[:60]!r}. Write it like value=2,quality=1.")
    return {name: weight.strip() for name, _, weight in pairs}
