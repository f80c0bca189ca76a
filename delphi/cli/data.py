"""The commands on a company's inputs: `facts`, `snapshot`, `template`, `passages`, `guidance` and `data`."""

import textwrap
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from delphi.cli import options
from delphi.cli.command import argument, command, option
from delphi.cli.output import answer, complain, moved_text, progress_bars
from delphi.errors import BadInput, SourceUnavailable

if TYPE_CHECKING:
    from delphi.evidence.passage import Passage
    from delphi.evidence.snapshot import Snapshot

_PASSAGE_FIELDS = {"id", "section", "text", "title", "form", "model_written"}
_WIDTH = 110


@command("AAPL --json")
@options.ticker
@options.sources
def facts(ticker: str, **flags: Any) -> None:
    """Print a company's reported and market figures."""
    from delphi.render.text import fact_table
    from delphi.valuation.stages import reported_facts

    taken = _snapshot(ticker, flags)
    ledger = reported_facts(taken)
    heading = {"ticker": taken.company.ticker, "as_of": str(taken.as_of)}
    gaps = [gap.model_dump() for gap in taken.gaps]
    dumped = {name: fact.model_dump(mode="json", exclude_none=True) for name, fact in ledger.facts.items()}
    answer({**heading, "facts": dumped, "absent": dict(ledger.absent), "gaps": gaps}, fact_table(taken, ledger.facts))


@command("MSFT --out msft.json.gz")
@options.ticker
@option("--out", "FILE", "the file or s3:// address to write", required=True)
@options.sources
@options.peers
def snapshot(ticker: str, out: str, **flags: Any) -> None:
    """Save a run's inputs, for delphi note to read later."""
    from delphi.api.results import check_folder, inputs_of, rendered
    from delphi.files import located
    from delphi.files.outputs import SNAPSHOT, Output, write_outputs

    place, inputs = located(out), inputs_of([ticker], flags)
    output = Output(SNAPSHOT, [place.name])
    check_folder(place.parent, inputs, output)
    taken = _snapshot(ticker, flags, text=True)
    written = write_outputs(place.parent, [rendered(output, taken.as_of, taken.to_json())], inputs)
    saved = f"Saved {taken.company.name} ({taken.company.ticker}) as of {taken.as_of} to {out}"
    document = {"ticker": taken.company.ticker, "as_of": str(taken.as_of), "path": out}
    answer(document, "\n".join([*moved_text(written.moved), saved]))


@command("statements.xlsx AAPL")
@argument("file", "FILE", "a new .csv or .xlsx file")
@argument("ticker", "[TICKER]", "the company whose figures to fill in")
@options.sources
def template(file: str, ticker: str | None, **flags: Any) -> None:
    """Write a statements file to fill in, blank or with a company's figures."""
    from delphi.files.outputs import check_new
    from delphi.sources.user_files import write_template

    check_new(Path(file), ())
    write_template(Path(file), _snapshot(ticker, flags) if ticker else None)
    answer({"path": file}, f"Wrote {file}. Edit it, then give it to delphi note with --statements.")


@command('NVDA "export controls" --top 3')
@argument("subject", "FILE_OR_TICKER", "an HTML, PDF or text file, or a ticker")
@argument("question", "QUESTION", "what to look for, in quotes")
@option("--top", "K", "how many passages to give", type=options.COUNT, default=5)
@options.embedder
@option("--embeddings-url --base-url", "URL", "an OpenAI-compatible server for the embeddings")
@options.sources
def passages(subject: str, question: str, top: int, embeddings: str | None, **flags: Any) -> None:
    """Search a filing, a document or a company's latest reports."""
    from delphi.filings.embedders import embedder_named
    from delphi.filings.search import PassageIndex

    if not any(map(str.isalnum, question)):
        raise BadInput('The question is empty. Ask one in quotes, like "What drove margins?".')
    embedder = None if embeddings is None else embedder_named(embeddings, flags["embeddings_url"])
    hits = PassageIndex(_passages_of(subject, flags), embedder).search(question, top)
    found = [hit.passage.model_dump(include=_PASSAGE_FIELDS) | {"score": round(hit.score, 4)} for hit in hits]
    text = "\n\n".join(_passage_text(hit.passage, hit.score) for hit in hits)
    answer(found, text or "No passage has a word of the question.")


@command("examples/acme-release.txt --json")
@argument("subject", "FILE_OR_TICKER", "a release, a report or a call as HTML, PDF or text, or a ticker")
@options.sources
def guidance(subject: str, **flags: Any) -> None:
    """Print the guidance in a document, or a company's guidance now in force."""
    from delphi.api import outlook
    from delphi.render.text import guidance_list

    items = outlook.guidance(subject, as_of=flags["as_of"], **options.sources_of(flags))
    found = [item.model_dump(mode="json", exclude={"in_force"}) | {"period": item.period} for item in items]
    answer(
        [{name: value for name, value in item.items() if value or name != "segment"} for item in found],
        guidance_list(items),
    )


@command("market", "market --archives downloads")
@argument("folder", "DIR", "the data folder to build or update")
@option("--archives", "DIR", "a folder with companyfacts.zip and submissions.zip, so that nothing is downloaded")
def data(folder: str, archives: str | None, **_: Any) -> None:
    """Build or update a data folder of every filer, from the SEC's nightly archives (3 GB)."""
    from delphi.api.data_folder import update_data

    with progress_bars() as progress:
        update = update_data(folder, archives=archives, progress=progress)
    answer(update.model_dump(mode="json"), str(update))


def _snapshot(ticker: str, flags: options.Flags, text: bool = False) -> "Snapshot":
    """Peers are read only for a command that has `--peers`."""
    from delphi.desk.request import check_date, check_peers
    from delphi.sources.loader import Loader

    loader = Loader(**options.sources_of(flags))
    return loader.snapshot(ticker, check_date(flags["as_of"]), check_peers(flags.get("peers", ())), text=text)


def _passages_of(subject: str, flags: options.Flags) -> "Sequence[Passage]":
    from delphi.filings.reading import read_document
    from delphi.sources.documents import names_a_document
    from delphi.sources.loader import Loader

    if names_a_document(subject):
        if flags["as_of"] or Loader(**options.sources_of(flags)).is_given:
            raise BadInput(f"{subject} is searched by itself. Leave out --as-of and the sources, or give a ticker.")
        return read_document(Path(subject), date.min, encoding=flags["encoding"])
    taken = _snapshot(subject, flags, text=True)
    reasons = [gap.reason for gap in taken.gaps if gap.topic in ("filing", "documents")]
    ticker = taken.company.ticker
    remedy = "Give a file" if flags["live"] else "Give a file, --live, or --data with a folder that holds its reports"
    if not taken.passages:
        raise SourceUnavailable(" ".join([f"There is no text of {ticker} to search.", *reasons, f"{remedy}."]))
    own_words = [passage for passage in taken.passages if not passage.model_written]
    if not own_words:
        reasons.append(f"These are model-written digests of {ticker}'s annual report, not its words. {remedy}.")
    for reason in reasons:
        complain(reason)
    return own_words or taken.passages


def _passage_text(passage: "Passage", score: float) -> str:
    lines = (
        f"  {line}" if " | " in line else textwrap.fill(line, _WIDTH, initial_indent="  ", subsequent_indent="  ")
        for line in passage.text.split("\n")
    )
    return "\n".join([f"{passage.id}  {passage.section}  (score {score:.2f})", *lines])
