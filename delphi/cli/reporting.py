"""How a command ends: with its result or, in a dry run, with what that would cost."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Protocol

from delphi.cli.output import show, show_json
from delphi.evidence.note import Usage
from delphi.files import Location
from delphi.render.usage_text import estimate_text


class Result(Protocol):
    """Its `str` is its text."""

    def to_document(self) -> dict[str, object]: ...


def report(options: Namespace, result: Result, written: Sequence[Location] = ()) -> None:
    if options.json:
        show_json(result.to_document())
    else:
        show(f"{result}\n\nWrote {', '.join(map(str, written))}" if written else str(result))


def report_estimate(options: Namespace, usage: Usage, **subject: object) -> None:
    if options.json:
        show_json(estimate_document(usage, **subject))
    else:
        show(f"{subject['ticker']}: {estimate_text(usage)}" if "ticker" in subject else estimate_text(usage))


def estimate_document(usage: Usage, **subject: object) -> dict[str, object]:
    return {**subject, "usage": usage.model_dump(mode="json", exclude_none=True)}
