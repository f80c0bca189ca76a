"""The commands on one company and its note."""

from delphi.cli.arguments.groups import (
    EMBEDDINGS,
    EMBEDDINGS_URL,
    Command,
    add_house,
    add_models,
    add_peers,
    add_settings,
    add_sources,
    count,
)
from delphi.cli.arguments.journal import add_journal
from delphi.cli.arguments.workers import add_workers


def declare(command: Command) -> None:
    note = command(
        "note",
        "notes.run",
        "write a research note on each company",
        "NVDA --out out",
        "AAPL MSFT --set wacc=0.09 --set terminal_growth=0.03",
        "NVDA --model anthropic/claude-sonnet-5-5 --budget 0.50",
        "snapshots/ --jobs all --format json --out s3://research/notes",
    )
    note.add_argument(
        "tickers", nargs="+", metavar="TICKER", help="a ticker, a CIK, a saved snapshot, or a folder/ of them"
    )
    add_sources(note)
    note.add_argument(
        "--out", default="out", metavar="DIR", help="the folder or s3:// address to write into (default: out)"
    )
    note.add_argument(
        "--format", default="json,html", metavar="LIST", help="any of json,html,md,xlsx (default: json,html)"
    )
    add_house(note)
    note.add_argument("--assumptions", metavar="MODEL.toml", help="your own model; see delphi assumptions")
    add_settings(note)
    add_peers(note)
    add_models(note)
    add_workers(note)
    add_journal(note)

    passages = command(
        "passages",
        "passages.run",
        "search a filing, a document or a company's latest reports",
        'NVDA "export controls" --top 3',
    )
    passages.add_argument("subject", metavar="FILE_OR_TICKER", help="an HTML, PDF or text file, or a ticker")
    passages.add_argument("question", metavar="QUESTION")
    passages.add_argument("--top", type=count, default=5, metavar="K", help="how many passages to give (default: 5)")
    passages.add_argument("--embeddings", metavar="NAME", help=EMBEDDINGS)
    passages.add_argument("--embeddings-url", "--base-url", dest="base_url", metavar="URL", help=EMBEDDINGS_URL)
    add_sources(passages)

    assumptions = command(
        "assumptions",
        "modelling.assumptions",
        "write a company's current assumptions as a model file to edit",
        "MSFT --out msft.toml",
    )
    assumptions.add_argument("ticker", metavar="TICKER")
    assumptions.add_argument("--out", required=True, metavar="MODEL.toml", help="the file to write")
    assumptions.add_argument("--force", action="store_true", help="replace the file if it exists")
    add_sources(assumptions)
    add_settings(assumptions)
    add_peers(assumptions)

    value = command("value", "modelling.value", "value a model file of your own assumptions", "msft.toml")
    value.add_argument("model", metavar="MODEL.toml")

    diff = command(
        "diff",
        "modelling.diff",
        "say what changed between two notes, and why the value moved",
        "old/NVDA.json out/NVDA.json",
    )
    diff.add_argument("old", metavar="OLD.json")
    diff.add_argument("new", metavar="NEW.json")

    facts = command("facts", "commands.facts", "print a company's reported and market figures", "AAPL --json")
    facts.add_argument("ticker", metavar="TICKER")
    add_sources(facts)

    verify = command(
        "verify",
        "commands.verify",
        "audit a saved note, debate or panel again and, given data, its sources",
        "out/NVDA.json",
    )
    verify.add_argument("note", metavar="NOTE.json")
    add_sources(verify, dated=False)

    explain = command(
        "explain",
        "commands.explain",
        "trace a figure in a saved note, debate or panel down to its sources",
        "out/NVDA.json dcf.wacc",
    )
    explain.add_argument("note", metavar="NOTE.json")
    explain.add_argument("fact", metavar="FACT_ID")

    snapshot = command(
        "snapshot", "commands.snapshot", "save a run's inputs, for delphi note to read later", "MSFT --out msft.json.gz"
    )
    snapshot.add_argument("ticker", metavar="TICKER")
    snapshot.add_argument("--out", required=True, metavar="FILE", help="the file or s3:// address to write")
    add_sources(snapshot)
    add_peers(snapshot)

    template = command(
        "template",
        "commands.template",
        "write a statements file to fill in, blank or with a company's figures",
        "statements.xlsx AAPL",
    )
    template.add_argument("file", metavar="FILE", help="a new .csv or .xlsx file")
    template.add_argument("ticker", nargs="?", metavar="TICKER")
    add_sources(template)

    doctor = command("doctor", "commands.doctor", "say which keys and libraries are set up", "--live")
    doctor.add_argument("--live", action="store_true", help="also try each source over the network")
