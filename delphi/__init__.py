"""An equity-research desk whose every figure traces to a filing or an engine.

>>> import delphi
>>> note = delphi.research("NVDA")
>>> note.facts["fy.revenue"].value
215938000000.0
"""

import logging
from importlib import import_module
from typing import TYPE_CHECKING

from delphi.errors import AuditFailed, BadInput, BudgetSpent, DelphiError, ModelUnavailable, SourceUnavailable

if TYPE_CHECKING:
    from delphi.api.backtests import Backtest, backtest
    from delphi.api.committee import Debate, Panel, debate, panel
    from delphi.api.comparison import compare
    from delphi.api.coverage import Coverage, coverage
    from delphi.api.data_folder import DataUpdate, update_data
    from delphi.api.desk import Desk, estimate, research
    from delphi.api.journal import Scorecard, copy_journal, record, review, review_queue, score
    from delphi.api.monthly import Monthly, monthly
    from delphi.api.notes import Note, OwnValue, facts, snapshot, value
    from delphi.api.outlook import guidance
    from delphi.api.screens import Screen, screen
    from delphi.api.trading import Trade, trade
    from delphi.api.updates import Diff, Preview, diff, preview
    from delphi.evidence.guidance import Guidance
    from delphi.evidence.report import Finding
    from delphi.evidence.section import FactTable, Section
    from delphi.evidence.snapshot import Company, Snapshot
    from delphi.evidence.user_fact import UserFact
    from delphi.portfolio.risk import Limits
    from delphi.render.house import House
    from delphi.sources.loader import Vendor
    from delphi.valuation.custom.definition import Driver, ValuationMethod
    from delphi.valuation.sum_of_parts import SumOfParts

__all__ = [
    "AuditFailed",
    "Backtest",
    "BadInput",
    "BudgetSpent",
    "Company",
    "Coverage",
    "DataUpdate",
    "Debate",
    "DelphiError",
    "Desk",
    "Diff",
    "Driver",
    "FactTable",
    "Finding",
    "Guidance",
    "House",
    "Limits",
    "ModelUnavailable",
    "Monthly",
    "Note",
    "OwnValue",
    "Panel",
    "Preview",
    "Scorecard",
    "Screen",
    "Section",
    "Snapshot",
    "SourceUnavailable",
    "SumOfParts",
    "Trade",
    "UserFact",
    "ValuationMethod",
    "Vendor",
    "backtest",
    "compare",
    "copy_journal",
    "coverage",
    "debate",
    "diff",
    "estimate",
    "facts",
    "guidance",
    "monthly",
    "panel",
    "preview",
    "record",
    "research",
    "review",
    "review_queue",
    "score",
    "screen",
    "snapshot",
    "trade",
    "update_data",
    "value",
]

_HOMES = {
    "api.backtests": ("Backtest", "backtest"),
    "api.committee": ("Debate", "Panel", "debate", "panel"),
    "api.coverage": ("Coverage", "coverage"),
    "api.comparison": ("compare",),
    "api.data_folder": ("DataUpdate", "update_data"),
    "api.journal": ("Scorecard", "copy_journal", "record", "review", "review_queue", "score"),
    "api.monthly": ("Monthly", "monthly"),
    "api.notes": ("Note", "OwnValue", "facts", "snapshot", "value"),
    "api.updates": ("Diff", "Preview", "diff", "preview"),
    "api.outlook": ("guidance",),
    "evidence.guidance": ("Guidance",),
    "api.desk": ("Desk", "estimate", "research"),
    "evidence.report": ("Finding",),
    "evidence.section": ("FactTable", "Section"),
    "evidence.user_fact": ("UserFact",),
    "api.screens": ("Screen", "screen"),
    "api.trading": ("Trade", "trade"),
    "portfolio.risk": ("Limits",),
    "evidence.snapshot": ("Company", "Snapshot"),
    "sources.loader": ("Vendor",),
    "render.house": ("House",),
    "valuation.custom.definition": ("Driver", "ValuationMethod"),
    "valuation.sum_of_parts": ("SumOfParts",),
}


logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> object:
    """Loads each subject on first use, so that `delphi --help` does not wait for numpy."""
    if name == "__version__":
        from importlib.metadata import version

        return version("delphi-desk")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"delphi.{module}"), name)
    raise AttributeError(f"module 'delphi' has no attribute {name!r}")
