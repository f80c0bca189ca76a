"""`delphi backtest`."""

from argparse import Namespace
from dataclasses import fields
from typing import Any

from delphi.api.backtests import backtest
from delphi.cli.options import assignment_options
from delphi.cli.output import show, show_json
from delphi.cli.progress import progress_bars
from delphi.portfolio.backtest.terms import Terms
from delphi.portfolio.risk import Limits
from delphi.render.house import House
from delphi.render.usage_text import estimate_text

_PASSED_ON = ("personas", "analysts", "by_regime", "dry_run", "jobs", "scheduler")


def run(options: Namespace) -> int:
    house = House(options.house, options.templates)
    given: dict[str, Any] = {**assignment_options(options), **_given(options, Terms)}
    given |= {name: getattr(options, name) for name in _PASSED_ON}
    with progress_bars() as progress:
        result = backtest(
            options.tickers, options.start, options.end, limits=limits_of(options), progress=progress, **given
        )
    if options.dry_run:
        estimate = {"tickers": result.tickers, "usage": result.usage.model_dump(mode="json", exclude_none=True)}
        show_json(estimate) if options.json else show(estimate_text(result.usage))
        return 0
    paths = result.save(options.out, house) if options.out else []
    if options.json:
        show_json(result.to_document())
    else:
        show(f"{result}\n\nWrote {', '.join(map(str, paths))}" if paths else str(result))
    return 0


def limits_of(options: Namespace) -> Limits:
    return Limits(**_given(options, Limits))


def _given(options: Namespace, kind: type) -> dict[str, Any]:
    return {one.name: value for one in fields(kind) if (value := getattr(options, one.name)) is not None}
