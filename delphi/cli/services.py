"""`delphi settings` and `delphi schema`."""

from argparse import Namespace

from delphi.cli.arguments import parsers
from delphi.cli.output import show, show_json, without_secrets
from delphi.cli.settings.layers import read_layers
from delphi.cli.settings.resolution import Choice, choices
from delphi.cli.settings.setting import flags_of
from delphi.errors import BadInput
from delphi.render.columns import columns


def settings(options: Namespace) -> int:
    _, commands = parsers()
    if options.of not in (None, *commands):
        raise BadInput(f"{options.of[:40]!r} is not a command. Choose from {', '.join(commands)}.")
    layers = [] if options.no_config else read_layers(commands, options.config)
    users: dict[tuple[str, str | None, str], list[str]] = {}
    for command in [options.of] if options.of else commands:
        flags = flags_of(commands[command]) if options.of else {}
        defaults = {name: Choice(one.default, "default") for name, one in flags.items() if one.is_settable}
        for name, choice in (defaults | choices(command, commands[command], layers, {})).items():
            users.setdefault((name, _written(choice.value), choice.origin), []).append(command)
    rows = sorted(users, key=lambda row: row[0])
    if options.json:
        fields = ("name", "value", "origin", "commands")
        show_json({"settings": [dict(zip(fields, (*row, users[row]), strict=True)) for row in rows]})
    elif rows:
        table = [(name, value or "-", origin) for name, value, origin in rows]
        show("\n".join(columns([("Setting", "Value", "From"), *table], left=(0, 1, 2))))
    else:
        show("Nothing is set. 'delphi settings COMMAND' lists what can be, as DELPHI_NAME or in delphi.toml.")
    return 0


def schema(options: Namespace) -> int:
    from delphi.evidence.note_schema import note_schema

    show_json(note_schema())
    return 0


def _written(value: object) -> str | None:
    if value in (None, []):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    return without_secrets(" ".join(map(str, value)) if isinstance(value, list) else str(value))
