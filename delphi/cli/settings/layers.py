"""The places that hold settings: the environment, then the file's table for a command, then its top level."""

import difflib
import os
import re
from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from delphi.cli.settings.setting import Setting, flags_of
from delphi.errors import BadInput
from delphi.home import expanded

PREFIX = "DELPHI_"
_FOUND = Path("delphi.toml")
_SECRET = re.compile(r"""^[ \t"']*[\w.-]*(key|key[_-]id|secret|token|password)["' \t]*[=:]""", re.I | re.M)
_ENVIRONMENT_ONLY = ("home", "mirror", "sec_contact")

Commands = Mapping[str, ArgumentParser]


@dataclass(frozen=True)
class Layer:
    """With no `file` it is the environment. A file that the user did not name is not `trusted`."""

    values: Mapping[str, object]
    file: Path | None = None
    table: str | None = None
    trusted: bool = True

    def origin(self, name: str) -> str:
        if self.file is None:
            return PREFIX + name.upper()
        return f"[{self.table}] of {self.file}" if self.table else str(self.file)

    def value(self, setting: Setting) -> object:
        place = f"{setting.name} in {self.origin(setting.name)}" if self.file else self.origin(setting.name)
        try:
            value = setting.read(self.values[setting.name], self.file.parent if self.file else Path())
        except ValueError as error:
            raise BadInput(f"{place} cannot be used. {error}.") from None
        if not self.trusted and setting.needs_trust(value):
            raise BadInput(
                f"{place} could reach the network, spend money or run code, and the file was only found here. "
                f"If you trust it, add --config {self.file} or set {PREFIX}CONFIG to it. If not, add --no-config."
            )
        return value


def read_layers(commands: Commands, named: str | None) -> list[Layer]:
    """Strongest first. The file is the one `named`, or that of `DELPHI_CONFIG`, or the current folder's."""
    variables = {
        name.removeprefix(PREFIX).lower(): value.strip()
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and name.isupper() and value.strip()
    }
    named = named or variables.get("config")
    if not named and not os.path.lexists(_FOUND):
        return [Layer(variables)]
    path = expanded(named) if named else _FOUND
    return [Layer(variables), *_file_layers(path, commands, trusted=bool(named))]


def _file_layers(path: Path, commands: Commands, trusted: bool) -> list[Layer]:
    from delphi.files import read_toml

    def without_keys(text: str) -> str:
        """Checked before the syntax, whose errors quote the line."""
        if found := _SECRET.search(text):
            line = text.count("\n", 0, found.start()) + 1
            raise BadInput(f"{path}, line {line}, seems to hold a key. Remove it: keys are read from the environment.")
        return text

    document = read_toml(path, "settings file", without_keys)
    tables = {name: table for name, table in document.items() if name in commands and isinstance(table, dict)}
    top = {key: value for key, value in document.items() if key not in tables}
    layers = [Layer(_checked(table, path, name, commands), path, name, trusted) for name, table in tables.items()]
    return [*layers, Layer(_checked(top, path, None, commands), path, None, trusted)]


def _checked(values: Mapping[str, object], path: Path, table: str | None, commands: Commands) -> dict[str, object]:
    """A key may be spelt as its flag is, with hyphens."""
    flags = [flag for name in ([table] if table else commands) for flag in flags_of(commands[name]).values()]
    known = {flag.name for flag in flags if flag.is_settable}
    checked: dict[str, object] = {}
    for key, value in values.items():
        name, place = key.lower().replace("-", "_"), Layer({}, path, table).origin(key)
        if name in checked:
            raise BadInput(f"{place} sets {name} twice. Set it once.")
        if name not in known:
            choices = known | (set(commands) if isinstance(value, dict) and not table else set())
            remedy = _remedy(name, choices, {flag.name for flag in flags}, table)
            raise BadInput(f"{key[:40]!r} in {place} is not a setting. {remedy}")
        checked[name] = value
    return checked


def _remedy(name: str, choices: set[str], flags: set[str], table: str | None) -> str:
    if name in flags:
        return f"Remove it, and give --{name.replace('_', '-')} each time that you mean it."
    if name in _ENVIRONMENT_ONLY:
        return f"Set {PREFIX}{name.upper()} in the environment."
    if close := difflib.get_close_matches(name, choices, n=1, cutoff=0.7):
        return f"Did you mean {close[0]}?"
    if table:
        return f"'delphi settings {table} --no-config' lists them; one for all commands goes above the first table."
    return "'delphi settings COMMAND --no-config' lists each command's."
