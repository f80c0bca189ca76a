"""The commands that talk to a broker or an assistant, and those that describe Delphi itself."""

from delphi.cli.arguments.groups import Command


def declare(command: Command) -> None:
    settings = command(
        "settings",
        "services.settings",
        "show each setting and where it comes from",
        "",
        "note --config team/delphi.toml",
    )
    settings.add_argument("of", nargs="?", metavar="COMMAND", help="list all that this command takes, with defaults")

    command("schema", "services.schema", "print the JSON Schema of a note", "> note.schema.json")
