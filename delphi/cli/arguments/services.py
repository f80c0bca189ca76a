"""The commands that talk to a broker or an assistant, and those that describe Delphi itself."""

from delphi.cli.arguments.groups import Command, add_sources


def declare(command: Command) -> None:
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
