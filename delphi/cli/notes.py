"""`delphi note`: a note on each company, or an estimate of what the models would cost."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from delphi.api import notes as api
from delphi.cli.options import assignment_options
from delphi.cli.output import AUDIT_FAILED, complain, show, show_json, tell
from delphi.desk.assignment import Assignment
from delphi.errors import BadInput, DelphiError
from delphi.evidence.note import State, Usage
from delphi.files import write_all
from delphi.render.house import House
from delphi.sources.saved import names_a_file


def run(options: Namespace) -> int:
    formats, house = api.check_formats(options.format), House(options.house, options.templates)
    assignment = Assignment(**assignment_options(options))
    if len(options.tickers) > 1 and (assignment.feed.has_own_files or options.documents or options.assumptions):
        raise BadInput("Your own files describe one company. Give one ticker with them.")
    batch = _Batch(options)
    if options.dry_run:
        _estimate(assignment, batch)
    else:
        _write(assignment, batch, formats, house)
    if options.json and (batch.documents or len(options.tickers) > 1):
        show_json(batch.documents if len(options.tickers) > 1 else batch.documents[0])
    return batch.code


class _Batch:
    """One failed company does not stop the rest. The exit code is the worst."""

    def __init__(self, options: Namespace) -> None:
        self.options, self.code = options, 0
        self.tickers = list({one if names_a_file(one) else one.upper(): one for one in options.tickers}.values())
        self.documents: list[dict[str, object]] = []

    @contextmanager
    def one(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except Exception as error:
            if self.options.debug:
                raise
            complain(error)
            self.code = max(self.code, error.exit_code if isinstance(error, DelphiError) else DelphiError.exit_code)

    def report(self, document: Callable[[], dict[str, object]], words: str) -> None:
        if self.options.json:
            self.documents.append(document())
        else:
            show(words)


def _write(assignment: Assignment, batch: _Batch, formats: list[str], house: House) -> None:
    from delphi.render.index import entry, index

    folder, entries = Path(batch.options.out), []
    if assignment.staff:
        assignment.staff.check()
    for ticker in batch.tickers:
        with batch.one():
            note = api.note_for(assignment, ticker, partial(_say_state, ticker) if assignment.staff else None)
            paths = note.save(folder, formats, house)
            entries.append(entry(note, f"{note.ticker}.html"))
            if note.status == "vetoed":
                complain(f"The audit vetoed the note on {note.ticker}: {note.audits[-1].findings[0]}.")
                batch.code = AUDIT_FAILED
            batch.report(note.to_document, f"{note}\n  Wrote {', '.join(map(str, paths))}")
    if len(entries) > 1 and "html" in formats:
        write_all({folder / "index.html": index(entries, house)})
        if not batch.options.json:
            show(f"Wrote {folder / 'index.html'}")


def _estimate(assignment: Assignment, batch: _Batch) -> None:
    for ticker in batch.tickers:
        with batch.one():
            usage = assignment.estimate(ticker)
            cost = "its price is not known (give --price)" if usage.cost is None else f"about ${usage.cost:.3f}"
            words = (
                f"{usage.calls} calls to {usage.mind}, about {usage.input_tokens:,} tokens in and "
                f"{usage.output_tokens:,} out; {cost}. Re-asks and a model's own reasoning are extra."
            )
            document = {"ticker": ticker, "usage": usage.model_dump(mode="json", exclude_none=True)}
            batch.report(document.copy, f"{ticker}: {words if usage.calls else 'no model is used, so it is free.'}")


def _say_state(ticker: str, state: State, usage: Usage) -> None:
    spent = [f"{usage.calls} calls", f"{usage.input_tokens + usage.output_tokens:,} tokens"]
    spent += [*([f"${usage.cost:.3f}"] if usage.cost else []), *([f"{usage.cached} cached"] if usage.cached else [])]
    tell(f"{ticker} {state:<9}  {', '.join(spent) if usage.calls or usage.cached else ''}")
