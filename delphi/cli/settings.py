"""Flags that the user has set once: in the environment, in a command's table of `delphi.toml`, or at its top level.

click's `envvar` and `default_map` settle each flag by itself. Here one flag displaces another and pairs merge across
the layers, so the layers are weighed in this file, and click converts the values.
"""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, cast

import click
from click.core import ParameterSource

from delphi.errors import BadInput
from delphi.installation import expanded

Commands = Mapping[str, click.Command]

_PREFIX = "DELPHI_"
_FOUND = Path("delphi.toml")
_ENVIRONMENT_ONLY = ("home", "mirror", "sec_contact", "store_mb")
_SECRET = re.compile(r"""^[ \t"']*[\w.-]*(key|key[_-]id|secret|token|password)["' \t]*[=:]""", re.I | re.M)
# A switch such as --submit or --force is an act, asked for each time. Only these ones describe a way of working.
_SWITCHES = {"anonymise", "by_regime", "live", "verbose", "within_sector"}
_ACTS = {"annotate", "config"}
# These reach another machine, lift the budget, or run a template's code.
_NEED_TRUST = {"auditor", "embeddings", "live", "model", "price", "scheduler", "templates"}
_REMOTE = re.compile(r"://|\w\w:/|::|^[/\\]{2}")
_PATH_METAVAR = re.compile(r"DIR|FILE|PATH|\.[a-z]+$")
_REMEDIES = {"boolean": "Write true or false.", "float": "Give a number.", "integer": "Give a whole number."}
# Ways to say one thing, of which the stronger layer's stands.
_RIVALS = ({"data", "live"}, {"jobs", "scheduler"})
# They describe the model beside them. Carried over to another, they would send its key to the wrong server.
_OF_THE_MODEL = {"auditor", "base_url", "context", "max_output", "price"}
_NEED_A_MODEL = _OF_THE_MODEL | {"anonymise"}
# A saved snapshot or a document is read by itself, and so is a folder of snapshots to screen.
_OF_A_TICKER = {"as_of", "data", "live"}
# A `format` that is set for every command is that of notes, and may name one that these do not write.
_OWN_FORMATS = ("diff", "preview")
_SUBJECTS = dict.fromkeys(("ticker", "tickers", "subject"), os.path.isfile) | {"companies": os.path.exists}


class Setting(NamedTuple):
    value: Any
    origin: str


class SettingsLayer(NamedTuple):
    """With no `file` it is the environment. A file that the user did not name is not `trusted`."""

    values: Mapping[str, object]
    file: Path | None = None
    table: str | None = None
    trusted: bool = True

    def origin(self, name: str) -> str:
        if self.file is None:
            return _PREFIX + name.upper()
        return f"[{self.table}] of {self.file}" if self.table else str(self.file)

    def read(self, name: str, flag: click.Option) -> Any:
        place = f"{name} in {self.origin(name)}" if self.file else self.origin(name)
        try:
            value = _flag_value(flag, self.values[name], self.file.parent if self.file else Path())
        except click.BadParameter as error:
            raise BadInput(f"{place} cannot be used. {_REMEDIES.get(flag.type.name, error.message)}") from None
        guarded = name in _NEED_TRUST or name.endswith("_url")
        words = value if isinstance(value, tuple) else [value]
        if not self.trusted and (value if guarded else any(_REMOTE.search(str(word)) for word in words)):
            raise BadInput(
                f"{place} could reach the network, spend money or run code, and the file was only found here. "
                f"If you trust it, add --config {self.file} or set {_PREFIX}CONFIG to it. If not, add --no-config."
            )
        return value


def apply_settings(context: click.Context) -> dict[str, Setting]:
    """Fill in the flags that the command line left out, and say which were filled."""
    root, values = context.find_root(), context.params
    typed = {name for name in values if context.get_parameter_source(name) is ParameterSource.COMMANDLINE}
    values |= {name: value for name, value in root.params.items() if name not in typed}
    if values["no_config"]:
        return {}
    typed |= {name for name, value in root.params.items() if value}
    flags = _flags(context.command)
    layers = read_layers(cast(click.Group, root.command).commands, values["config"])
    flagged = {name: values[flag.name] for name, flag in flags.items() if flag.name in typed}
    settings = settings_for(context.command, layers, flagged, _OF_A_TICKER if _reads_only_files(values) else ())
    values |= {flags[name].name: setting.value for name, setting in settings.items()}
    return settings


def settings_for(
    command: click.Command, layers: Sequence[SettingsLayer], flagged: Mapping[str, Any], spared: Collection[str] = ()
) -> dict[str, Setting]:
    """What the layers add to the values that were `flagged` on the command line. They set nothing that is `spared`."""
    flags = {name: flag for name, flag in settable_flags(command).items() if name not in spared}
    standing, chosen = dict(flagged), dict[str, Setting]()
    for layer in (layer for layer in layers if layer.table in (None, command.name)):
        beaten = {rival for rivals in _RIVALS for name in rivals if standing.get(name) for rival in rivals - {name}}
        if command.name in _OWN_FORMATS and layer.table is None:
            beaten.add("format")
        if "model" in layer.values and "default" in map(_key, standing.get("model", ())):
            beaten |= _OF_THE_MODEL
        for name in (name for name in layer.values if name in flags and name not in beaten):
            flag, origin = flags[name], layer.origin(name)
            if name not in standing:
                standing[name] = layer.read(name, flag)
            # `--model NAME` speaks for every role, where `--model judge=NAME` leaves the others to a weaker layer.
            elif flag.multiple and "=" in str(flag.metavar) and "default" not in (keys := {*map(_key, standing[name])}):
                standing[name] += tuple(pair for pair in layer.read(name, flag) if _key(pair) not in keys)
            else:
                continue
            chosen[name] = Setting(standing[name], f"{chosen[name].origin} and {origin}" if name in chosen else origin)
    if "model" in flags and not standing.get("model"):
        return {name: setting for name, setting in chosen.items() if name not in _NEED_A_MODEL}
    _check_server(standing, chosen)
    return chosen


def settable_flags(command: click.Command) -> dict[str, click.Option]:
    return {
        name: flag
        for name, flag in _flags(command).items()
        if (name in _SWITCHES if flag.is_flag else not (flag.required or name in _ACTS))
    }


def read_layers(commands: Commands, named: str | None) -> list[SettingsLayer]:
    """Strongest first. The file is the one `named`, or that of `DELPHI_CONFIG`, or the current folder's."""
    variables = {
        name.removeprefix(_PREFIX).lower(): value.strip()
        for name, value in os.environ.items()
        if name.startswith(_PREFIX) and name.isupper() and value.strip()
    }
    named = named or variables.get("config")
    if not named and not os.path.lexists(_FOUND):
        return [SettingsLayer(variables)]
    from delphi.files import read_toml

    def refuse_keys(text: str) -> None:
        """Checked before the syntax, whose errors quote the line."""
        if found := _SECRET.search(text):
            line = text.count("\n", 0, found.start()) + 1
            raise BadInput(f"{path}, line {line}, seems to hold a key. Remove it: keys are read from the environment.")

    path = expanded(named) if named else _FOUND
    document = read_toml(path, "settings file", refuse_keys)
    tables = {name: table for name, table in document.items() if name in commands and isinstance(table, dict)}
    top = {key: value for key, value in document.items() if key not in tables}
    layers = [SettingsLayer(values, path, table, bool(named)) for table, values in [*tables.items(), (None, top)]]
    return [SettingsLayer(variables), *(_with_known_keys(layer, commands) for layer in layers)]


def _with_known_keys(layer: SettingsLayer, commands: Commands) -> SettingsLayer:
    """A key may be spelt as its flag is, with hyphens."""
    from difflib import get_close_matches

    users = [commands[layer.table]] if layer.table else commands.values()
    known = {name for command in users for name in settable_flags(command)}
    values: dict[str, object] = {}
    for key, value in layer.values.items():
        name = key.lower().replace("-", "_")
        if name in values:
            raise BadInput(f"{layer.origin(key)} sets {name} twice. Set it once.")
        values[name] = value
        if name in known:
            continue
        tables = set(commands) if isinstance(value, dict) and not layer.table else set()
        if any(name in _flags(command) for command in users):
            remedy = f"Remove it, and give --{name.replace('_', '-')} each time that you mean it."
        elif name in _ENVIRONMENT_ONLY:
            remedy = f"Set {_PREFIX}{name.upper()} in the environment."
        elif close := get_close_matches(name, known | tables, n=1, cutoff=0.7):
            remedy = f"Did you mean {close[0]}?"
        else:
            remedy = f"'delphi settings {layer.table or 'COMMAND'} --no-config' lists them"
            remedy += "; one for all commands goes above the first table." if layer.table else "."
        raise BadInput(f"{key[:40]!r} in {layer.origin(key)} is not a setting. {remedy}")
    return layer._replace(values=values)


def _flags(command: click.Command) -> dict[str, click.Option]:
    """Every flag by its name as a setting, in which `--as-of` is `as_of`."""
    return {
        next(name for name in flag.opts if name.startswith("--"))[2:].replace("-", "_"): flag
        for flag in command.params
        if isinstance(flag, click.Option)
    }


def _flag_value(flag: click.Option, given: object, folder: Path) -> object:
    """What the flag would have held. Paths are taken from `folder`."""
    if flag.is_flag:
        return flag.type(str(given))
    metavar = flag.metavar or ""
    if isinstance(given, dict) and "=" in metavar:
        given = [f"{key}={_text(value)}" for key, value in given.items()]
    words = [_text(word) for word in (given if isinstance(given, list) else [given])]
    if not flag.multiple:
        if isinstance(given, list) and not re.search(",|LIST", metavar):
            raise click.BadParameter("Give one value, not a list.")
        words = [",".join(words)]
    values = tuple(flag.type(_path(word, folder) if _PATH_METAVAR.search(metavar) else word) for word in words)
    return values if flag.multiple else values[0]


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | date):
        raise click.BadParameter("Give text in quotes, or a number.")
    return str(value).strip()


def _path(word: str, folder: Path) -> str:
    if _REMOTE.search(word):
        return word
    if not word or not word.isprintable():
        raise click.BadParameter("Give a path, with forward slashes or in single quotes.")
    return str(folder / expanded(word))


def _key(pair: str) -> str:
    return pair.rpartition("=")[0].strip().lower() or "default"


def _check_server(standing: Mapping[str, Any], chosen: Mapping[str, Setting]) -> None:
    """A base URL that was set for the models must not take in an auditor of another provider, named somewhere else."""
    provider, is_model, _ = standing.get("auditor", "").strip().lower().partition("/")
    if not is_model or provider.startswith("local:") or not standing.get("base_url"):
        return
    models = (pair.rpartition("=")[2] for pair in standing.get("model", ()))
    auditor, base_url = (chosen[key].origin if key in chosen else "the command line" for key in ("auditor", "base_url"))
    together = auditor == base_url or (auditor.startswith(_PREFIX) and base_url.startswith(_PREFIX))
    if not together and provider not in (model.strip().lower().partition("/")[0] for model in models):
        raise BadInput(
            f"The auditor, from {auditor}, is of another provider than the model, so the base URL, from {base_url}, "
            "could take a key to the wrong server. Give --auditor and --base-url together, or add --auditor none."
        )


def _reads_only_files(values: Mapping[str, Any]) -> bool:
    for name, is_there in _SUBJECTS.items():
        if given := values.get(name):
            return all(map(is_there, [given] if isinstance(given, str) else given))
    return False
