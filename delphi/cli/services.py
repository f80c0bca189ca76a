"""`delphi mcp`, and the commands that describe Delphi itself: `doctor`, `settings` and `schema`."""

from typing import Any, cast

import click

from delphi.cli import options
from delphi.cli.command import argument, command, option, switch
from delphi.cli.output import answer, show_json, without_secrets
from delphi.cli.settings import Setting, read_layers, settable_flags, settings_for
from delphi.errors import BadInput, SourceUnavailable
from delphi.installation import require


@command("", "--live --folder out")
@options.data
@options.as_of
@option("--folder", "DIR", "the folder of your notes and workbooks, which the assistant may read")
def mcp(data: str | None, live: bool, as_of: str | None, folder: str | None, **_: Any) -> None:
    """Serve notes, facts, updates and coverage to an assistant over stdio."""
    require("mcp.server.mcpserver", "mcp", "The MCP server")
    from delphi.cli.mcp_server import AssistantServer
    from delphi.cli.mcp_tools import AssistantTools
    from delphi.desk.request import check_date

    AssistantServer(AssistantTools(data, live, check_date(as_of), folder)).run("stdio")


@command("--live")
@switch("--live", "also try each source over the network")
def doctor(live: bool, **_: Any) -> int:
    """Say which keys and libraries are set up."""
    from delphi.agents.llm.providers import keys_set
    from delphi.sources.live.doctor import Check, checkup

    ready = ", ".join(keys_set())
    models = f"Keys are set for {ready}." if ready else "No key is set. The rules and local models need none."
    checks = [*checkup(live), Check("Language models", True if ready else None, models)]
    marks, width = {True: "ok", False: "FAIL", None: "-"}, max(len(check.name) for check in checks)
    lines = (f"{marks[check.ok]:5}{check.name:{width}}  {check.detail}" for check in checks)
    answer({"checks": [check._asdict() for check in checks]}, "\n".join(lines))
    return SourceUnavailable.exit_code if live and any(check.ok is False for check in checks) else 0


@command("", "note --config team/delphi.toml")
@argument("only", "[COMMAND]", "list all that this command takes, with defaults")
def settings(only: str | None, config: str | None, no_config: bool, **_: Any) -> None:
    """Show each setting and where it comes from."""
    from delphi.render.tables import columns

    commands = cast(click.Group, click.get_current_context().find_root().command).commands
    if only is not None and only not in commands:
        raise BadInput(f"{only[:40]!r} is not a command. Choose from {', '.join(commands)}.")
    layers = [] if no_config else read_layers(commands, config)
    users: dict[tuple[str, str | None, str], list[str]] = {}
    for user in [only] if only else commands:
        flags = settable_flags(commands[user]) if only else {}
        defaults = {name: Setting(flag.to_info_dict()["default"], "default") for name, flag in flags.items()}
        for name, setting in (defaults | settings_for(commands[user], layers, {})).items():
            users.setdefault((name, _setting_text(setting.value), setting.origin), []).append(user)
    rows = sorted(users, key=lambda row: row[0])
    listed = [dict(zip(("name", "value", "origin", "commands"), (*row, users[row]), strict=True)) for row in rows]
    table = [("Setting", "Value", "From"), *((name, value or "-", origin) for name, value, origin in rows)]
    nothing = "Nothing is set. 'delphi settings COMMAND' lists what can be, as DELPHI_NAME or in delphi.toml."
    answer({"settings": listed}, "\n".join(columns(table, left=(0, 1, 2))) if rows else nothing)


@command("> note.schema.json")
def schema(**_: Any) -> None:
    """Print the JSON Schema of a note."""
    from delphi.evidence.note import note_schema

    show_json(note_schema())


def _setting_text(value: object) -> str | None:
    if value in (None, ()):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    return without_secrets(" ".join(map(str, value)) if isinstance(value, tuple) else str(value))
