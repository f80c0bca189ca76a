"""The commands that talk to a broker or an assistant, and those that describe Delphi itself."""

from delphi.cli.arguments.backtest import add_limits
from delphi.cli.arguments.groups import Command, add_models, add_sources
from delphi.cli.arguments.journal import add_journal
from delphi.cli.arguments.panel import add_roster


def declare(command: Command) -> None:
    trade = command(
        "trade",
        "trading.run",
        "plan orders for an Alpaca paper account, and send them only with --submit",
        "NVDA MSFT BRK-B --live",
        "NVDA MSFT BRK-B --live --max-position 0.1 --submit",
    )
    add = trade.add_argument
    add("tickers", nargs="*", metavar="TICKER", help="the names to manage (default: the bundled companies)")
    add("--submit", action="store_true", help="send the orders; the keys are APCA_API_KEY_ID and APCA_API_SECRET_KEY")
    add("--broker-url", metavar="URL", help="a server on this machine, in place of Alpaca's paper host")
    add("--broker-timeout", type=float, default=15.0, metavar="SECONDS", help="for each request (default: 15)")
    add_sources(trade, own_files=False)
    add_limits(trade)
    add_roster(trade)
    add_journal(trade)
    add_models(trade, dry_run=False, embeddings=False)

    mcp = command(
        "mcp", "assistant.run", "serve notes, facts, lineage and valuations to an assistant over stdio", "", "--live"
    )
    add_sources(mcp, own_files=False)

    settings = command(
        "settings",
        "services.settings",
        "show each setting and where it comes from",
        "",
        "note --config team/delphi.toml",
    )
    settings.add_argument("of", nargs="?", metavar="COMMAND", help="list all that this command takes, with defaults")

    command("schema", "services.schema", "print the JSON Schema of a note", "> note.schema.json")
