"""The work of `delphi note`: a note on each company, or an estimate of what the models would cost.

A batch keeps a note whose receipt still holds. Budgets, the timeout and the workers are no part of a receipt. A single
company is always written afresh, and so is a note whose Auditor failed.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from datetime import date
from pathlib import Path
from textwrap import indent
from typing import TypeVar

from delphi.api.desk import estimate_for
from delphi.api.note_batch import FinishedNote, NoteRequest, Receipts, write_notes
from delphi.api.note_index import INDEX, update_index
from delphi.api.notes import check_formats
from delphi.api.records import remember
from delphi.api.results import inputs_of
from delphi.batch import ItemResult, Progress, Workers, unwatched
from delphi.cli.options import Flags, house_of, research_options
from delphi.cli.output import AUDIT_FAILED, complain, emit, estimate_of, moved_text, progress_bars, show, tell
from delphi.desk.earlier_files import HistoryOption
from delphi.desk.request import Request
from delphi.errors import BadInput, exit_code_of
from delphi.evidence.judgments import DESK_ROLES
from delphi.evidence.note import State
from delphi.evidence.usage import Usage
from delphi.files import is_url, located
from delphi.files.outputs import Occupied, check_outputs
from delphi.sources.loader import Place
from delphi.sources.saved import names_a_file, no_snapshots, snapshots_in

Result = TypeVar("Result")


def run(tickers: Sequence[str], flags: Flags) -> int:
    formats, house = check_formats(flags["format"]), house_of(flags)
    if flags["scheduler"] and house.templates:
        house = replace(house, templates=Path(house.templates).absolute())
    given = research_options(flags)
    request, batch = Request(DESK_ROLES, (), flags["method"], _history(flags), **given), _Batch(tickers, flags)
    if not (flags["no_history"] or flags["history"]):
        request.history.append(located(flags["out"]))
    if batch.is_list and (request.loader.has_own_files or flags["documents"] or flags["assumptions"]):
        raise BadInput("Your own files describe one company. Give one ticker with them.")
    # Where lines are already scrolling by on the terminal, a bar would only be in their way.
    is_told = sys.stdout.isatty() or request.router or not batch.is_list
    with closing(batch), nullcontext(unwatched) if is_told else progress_bars() as progress:
        if flags["dry_run"]:
            _estimate(request, batch, progress)
        else:
            if request.router:
                request.router.check()
            folder, on_state = located(flags["out"]), _say_state if request.router else None
            inputs = inputs_of((), given)
            check_outputs(folder, [INDEX] if len(batch.subjects) > 1 and "html" in formats else [], inputs)
            receipts = Receipts(folder, given, request, formats, house) if batch.is_list else None
            wanted = NoteRequest(request, folder, formats, house, batch.as_json, receipts, on_state, inputs)
            _write(wanted, batch, progress)
        batch.is_finished = True
    return batch.code


class _Batch:
    """One failed company does not stop the rest. The exit code is the worst. JSON is printed as it comes."""

    def __init__(self, tickers: Sequence[str], flags: Flags) -> None:
        self.as_json, self.debug, self.journal = flags["as_json"], flags["debug"], flags["journal"]
        self.workers = Workers(flags["jobs"], flags["scheduler"])
        folders = {word: saved for word in tickers if (saved := _folder(word))}
        named = (subject for word in tickers for subject in folders.get(word) or [_subject(word)])
        self.subjects = list({name if names_a_file(name) else str(name).upper(): name for name in named}.values())
        self.is_list, self.is_finished = len(tickers) > 1 or bool(folders), False
        self.code, self._printed = 0, 0

    def successes(self, outcomes: Iterator[ItemResult[Place, Result]]) -> Iterator[tuple[Place, Result]]:
        for outcome in outcomes:
            if (error := outcome.error) is None or self.debug:
                yield outcome.item, outcome.result()
                continue
            complain(error, about=str(outcome.item) if self.is_list else "")
            self.code = max(self.code, exit_code_of(error))

    def report(self, document: str, words: str) -> None:
        if not self.as_json:
            show(words)
        elif self.is_list:
            emit(("," if self._printed else "[") + "\n" + indent(document, " "), end="")
        else:
            emit(document)
        self._printed += 1

    def close(self) -> None:
        if self.as_json and self.is_list and (self._printed or self.is_finished):
            emit("\n]" if self._printed else "[]")


def _history(flags: Flags) -> HistoryOption:
    if flags["no_history"]:
        return False
    if (named := flags["history"]) and not is_url(named) and not Path(named).exists():
        raise BadInput(f"{named} does not exist. Give --history a folder of earlier notes.")
    return named or None


def _folder(word: str) -> Sequence[Place] | None:
    """Only a word with a slash in it, so that a folder called NVDA does not hide the ticker."""
    saved = snapshots_in(located(word)) if "/" in word or os.sep in word else None
    if saved == []:
        raise no_snapshots(located(word))
    return saved


def _subject(word: str) -> Place:
    """A worker with another disk could not tell a file from a ticker."""
    return Path(word) if os.path.isfile(word) else word  # noqa: PTH113


def _write(wanted: NoteRequest, batch: _Batch, progress: Progress) -> None:
    made_from: dict[str, tuple[Place, date]] = {}
    try:
        with closing(write_notes(wanted, batch.subjects, batch.workers, progress)) as outcomes:
            for subject, made in batch.successes(outcomes):
                ticker, as_of = made.receipt.ticker, made.receipt.call.as_of
                earlier, earlier_day = made_from.get(ticker, (None, None))
                if earlier_day == as_of and not made.moved:
                    complain(f"The note from {subject} replaces the one from {earlier}. Give each its own --out.")
                made_from[ticker] = subject, as_of
                _report(wanted, batch, made)
    finally:
        # An interrupted run has moved and replaced notes too.
        if made_from:
            _index(wanted, batch)


def _report(wanted: NoteRequest, batch: _Batch, made: FinishedNote) -> None:
    receipt = made.receipt
    # A kept note's call is offered again, for the run that wrote it may have been killed before it got here.
    if warning := remember([receipt.call], batch.journal):
        complain(warning)
    if receipt.veto:
        complain(f"The audit vetoed the note on {receipt.ticker}: {receipt.veto}.")
        batch.code = AUDIT_FAILED
    paths = ", ".join(str(wanted.folder / name) for name in receipt.digests)
    ending = f"Wrote {paths}" if made.files else f"Kept {paths}, as nothing has changed (--fresh writes it again)"
    batch.report(made.document, "\n  ".join([receipt.summary, *moved_text(made.moved), ending]))


def _index(wanted: NoteRequest, batch: _Batch) -> None:
    try:
        place = update_index(wanted.folder, wanted.house, "html" in wanted.formats, wanted.inputs)
    except Occupied as error:
        complain(f"No index was written: {error}")
    else:
        if place and not batch.as_json:
            show(f"Wrote {place}")


def _estimate(request: Request, batch: _Batch, progress: Progress) -> None:
    estimates = batch.workers.map(estimate_for, batch.subjects, request, progress=progress, stage="estimates")
    with closing(estimates):
        for ticker, usage in batch.successes(estimates):
            estimate = estimate_of(usage, ticker=str(ticker))
            batch.report(estimate, estimate)


def _say_state(ticker: str, state: State, usage: Usage) -> None:
    spent = [f"{usage.calls} calls", f"{usage.input_tokens + usage.output_tokens:,} tokens"]
    spent += [*([f"${usage.cost:.3f}"] if usage.cost else []), *([f"{usage.cached} cached"] if usage.cached else [])]
    tell(f"{ticker} {state:<9}  {', '.join(spent) if usage.calls or usage.cached else ''}")
