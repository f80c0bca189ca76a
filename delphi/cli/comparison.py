"""The command that sets any facts of many companies side by side."""

from typing import Any

from delphi.cli import options
from delphi.cli.command import argument, command, option, switch
from delphi.cli.output import complain, emit, moved_text, progress_bars, show, show_json
from delphi.errors import BadInput, exit_code_of


@command(
    "NVDA MSFT --facts ratio.return_on_capital,reverse.growth",
    "AAPL MSFT JPM --data data --facts market.pe,valuation.upside --out out",
)
@argument("tickers", "TICKER...", "a ticker, a CIK, or a saved snapshot")
@option("--facts --fact facts", "ID,ID", "ids of a note's facts; may be repeated", multiple=True, required=True)
@options.data
@options.as_of
@options.overrides
@switch("--csv", "print CSV in place of the table")
@option("--out", "DIR", "write compare.json, compare.csv and compare.xlsx there")
@options.workers
def compare(tickers: tuple[str, ...], facts: tuple[str, ...], csv: bool, out: str | None, **flags: Any) -> int:
    """Set any facts of many companies side by side, doing only the work that they need."""
    from delphi.api.comparison import compared
    from delphi.api.results import check_folder, inputs_of, rendered, seal_of
    from delphi.batch import Workers
    from delphi.files import located
    from delphi.files.outputs import Output, write_outputs
    from delphi.render.comparison import as_csv, as_xlsx, text

    if csv and flags["as_json"]:
        raise BadInput("--csv and --json are two forms of the same answer. Give one of them, or --out for both.")
    output, inputs = Output("comparison", ("compare.json", "compare.csv", "compare.xlsx")), inputs_of(tickers, {})
    check_folder(out, inputs, output)
    workers = Workers(flags["jobs"], flags["scheduler"])
    with progress_bars() as progress:
        found, errors = compared(tickers, facts, options.research_options(flags), workers, progress)
    for ticker, error in errors.items():
        if flags["debug"]:
            raise error
        complain(error, about=ticker)
    wrote = []
    if out:
        json, table = found.to_json(), as_csv(found).encode("utf-8-sig")
        workbook = seal_of(output.kind, found.as_of, json, table).on_workbook(as_xlsx(found))
        written = write_outputs(located(out), [rendered(output, found.as_of, json, table, workbook)], inputs)
        wrote = ["", *moved_text(written.moved), f"Wrote {', '.join(map(str, written))}"]
    if flags["as_json"]:
        show_json(found.to_document())
    elif csv:
        emit(as_csv(found), end="")
    else:
        show("\n".join([text(found), *wrote]))
    return max(map(exit_code_of, errors.values()), default=0)
