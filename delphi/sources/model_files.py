"""The analyst's own model, from a TOML file or a dict. It may be partial: what it lacks matters when it is valued."""

import difflib
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Literal

from delphi.errors import BadInput
from delphi.evidence.figures import major
from delphi.evidence.model_keys import (
    FORMAT,
    HEADING,
    KEYS,
    MIDPOINT,
    OPTIONAL_TABLES,
    SCALES,
    TIMINGS,
    YEARS,
    Approach,
    Key,
    Shape,
    Unit,
    key_name,
    keys_of,
)
from delphi.evidence.own_model import Anchor, Anchors, Convergence, OwnModel
from delphi.files import read_toml
from delphi.files.reading import without_text

_SETTINGS = "note."
_DICT = "the dict of assumptions"

MAX_DEPTH = 3

# In a list, 1,5 or 85,622 would pass for two numbers.
_COMMA_IN_A_NUMBER = re.compile(r"(?<![\w.,])(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d[\d.]*,\d+)(?![\d.]|,\d)")
_SPACED_COMMA = re.compile(r",\s")

# A comma before three digits may set off thousands, so it is taken as a decimal mark only before one or two.
_WRITTEN = re.compile(r"([-+]?(?:\d+(?:\.\d*|,\d\d?)?|\.\d+))\s*(%?)", re.ASCII)

_ANCHOR = re.compile(r"years?_(\d{1,2})(?:_(?:to_)?(\d{1,2}))?", re.ASCII)
_SEGMENT = re.compile(r"segments\.([1-9]\d?)\.", re.ASCII)
_LENGTHS = {"shape": (12,), "season": (4,), "revenue": (1, 4, 8), "income": (1, 4, 8), "written": (2, 3)}
_YEAR = Key("dcf.margin_year", Unit.WHOLE, 1, YEARS)


def read_own_model(given: str | PathLike[str] | Mapping[str, object], file: str | None = None) -> OwnModel:
    """From a TOML file, or a dict of the same shape. `file` names the one that the dict was read from."""
    if isinstance(given, Mapping):
        path, name, tables = file or _DICT.capitalize(), file or _DICT, given
    else:
        path, name = str(Path(given)), Path(given).name
        tables = read_toml(Path(given), "model", partial(_refuse_commas_in_numbers, Path(given)))
    try:
        others, periods = _without_periods(tables)
        model = _model(name, entries_of(path, others), tables)
        _require_whole_tables(model)
        if periods:
            from delphi.sources.model_pins import read_pins

            model = replace(model, pins=read_pins(periods, model.scale))
    except Refused as refusal:
        raise BadInput(f"{path}: {refusal}") from None
    return model


def _without_periods(tables: Mapping[str, object]) -> tuple[dict[str, object], list[tuple[str, Mapping[str, object]]]]:
    """The other tables, and those under `[estimates]` with their names."""
    others, periods = dict(tables), []
    for name, table in tables.items():
        if str(name).strip().lower() == "estimates" and isinstance(table, Mapping):
            periods += [(str(key), part) for key, part in table.items() if isinstance(part, Mapping)]
            others[name] = {key: part for key, part in table.items() if not isinstance(part, Mapping)}
    return (others if any(others.values()) or not periods else {"format": FORMAT}), periods


def _model(file: str, entries: Mapping[str, object], tables: Mapping[str, object]) -> OwnModel:
    _require_known_format(entries.get("format", FORMAT))
    method = Approach(_choice(entries, "method", Approach) or Approach.DCF)
    scale, timing = _choice(entries, "scale", SCALES), _choice(entries, "timing", TIMINGS)
    if timing and method is not Approach.DCF:
        raise Refused(f"timing is for a DCF, and {method} always counts from each year's end. Remove it.")
    numbered = {int(found[1]) for found in map(_SEGMENT.match, entries) if found and method is Approach.DCF}
    segments = {number: _text(entries, f"segments.{number}.name") for number in sorted(numbered)}
    keys = keys_of(method, segments)
    given = _by_key(entries, method, keys, {*HEADING, *(f"segments.{number}.name" for number in segments)})
    if not scale and (amount := next((name for name in given if keys[name].unit is Unit.AMOUNT), None)):
        raise Refused(
            f'{amount} is an amount, and the file has no scale. Add scale = "millions" or "units" at the top.'
        )
    factor = SCALES[scale or "units"]
    return OwnModel(
        file=file,
        method=method,
        name=_text(entries, "name"),
        ticker=_text(entries, "ticker"),
        as_of=day("as_of", entries.get("as_of")),
        currency=_currency(entries, "currency"),
        quote_currency=_currency(entries, "quote_currency"),
        scale=scale,
        mid_year=TIMINGS[timing] if timing else None,
        values={
            name: (numbers if keys[name].shape is Shape.LIST else number)(name, value, keys[name], factor)
            for name, value in given.items()
            if keys[name].shape is not Shape.PATH
        },
        paths={
            name: read_path(name, path, keys[name]) for name, path in given.items() if keys[name].shape is Shape.PATH
        },
        settings={
            name.removeprefix(_SETTINGS): float(value) if isinstance(value, bool) else str(value)
            for name, value in entries.items()
            if name.startswith(_SETTINGS)
        },
        segments=segments,
        tables=tables,
    )


def _require_known_format(given: object) -> None:
    if type(given) is int and given > FORMAT:
        raise Refused(f"it is a model of format {given}, newer than this Delphi reads. Upgrade Delphi.")
    if quoted(given).strip("'") not in (f"{FORMAT}", f"{FORMAT}.0"):
        raise Refused(f"format is {quoted(given)}, which is no version of the model file. Write format = {FORMAT}.")


def _by_key(
    entries: Mapping[str, object], method: Approach, keys: Mapping[str, Key], texts: set[str]
) -> dict[str, object]:
    """The entries of the method's keys, with a driver's anchors gathered under its name."""
    given = {name: value for name, value in entries.items() if name in keys}
    for name, value in entries.items():
        if name in given or name in texts or name.startswith(_SETTINGS):
            continue
        driver, _, anchor = name.rpartition(".")
        if driver not in keys:
            raise Refused(f"{name} is not a key of a model. {_suggestion(name, method, keys)}")
        anchors = given.setdefault(driver, {})
        if keys[driver].shape is not Shape.PATH or not isinstance(anchors, dict):
            raise Refused(f"{driver} takes no {anchor} here. Give it as {driver.partition('.')[2]} = VALUE.")
        anchors[anchor] = value
    return given


def _suggestion(name: str, method: Approach, own: Mapping[str, Key]) -> str:
    if name.rpartition(".")[2] in ("rating", "target", "thesis", "analyst"):
        return "Write it under [call]."
    for other, keys in KEYS.items():
        if name in keys:
            return f'It belongs to another method: write method = "{other}" at the top, or remove it.'
    known, last = [*HEADING, *own], name.rpartition(".")[2]
    close = (
        [key for key in known if key.replace(".", "_") == last]
        or difflib.get_close_matches(name, known, n=1, cutoff=0.85)
        or [key for key in known if key.rpartition(".")[2] == last][:1]
        or difflib.get_close_matches(name, known, n=1)
    )
    if not close:
        tables = dict.fromkeys(f"[{key.partition('.')[0]}]" for key in KEYS[method])
        return f"The tables are {', '.join(tables)} and [note]; docs/api.md lists their keys."
    table, _, key = close[0].rpartition(".")
    return f"Did you mean {key}, {f'under [{table}]' if table else 'above the first table'}?"


def _require_whole_tables(model: OwnModel) -> None:
    for table in OPTIONAL_TABLES:
        keys = {name: key for name, key in model.keys.items() if name.startswith(f"{table}.")}
        lacking = [name for name, key in keys.items() if key.needed and name not in model.values]
        if not keys.keys() & model.values.keys():
            continue
        if table == "record" and model.values.keys() & {"base.operating_income", "record.adjusted_margin"}:
            lacking += {"record.margin_shape"} - model.values.keys()
        if table in ("research", "leases") and "base.operating_income" not in model.values:
            lacking.append("base.operating_income")
        if lacking:
            raise Refused(f"[{table}] also needs {', '.join(lacking)}. Add what is lacking, or remove the table.")
    for name, listed in model.values.items():
        lengths = _LENGTHS.get(re.split("[._]", name)[-1])
        if isinstance(listed, tuple) and lengths and len(listed) not in lengths:
            raise Refused(f"{name} lists {len(listed)} figures, and needs {' or '.join(map(str, lengths))}.")
    life, past = model.values.get("research.life"), model.values.get("research.past")
    if isinstance(past, tuple) and len(past) != life:
        raise Refused(
            f"research.past lists {len(past)} years, and a life of {life:g} needs {life:g}. "
            "List one for each year before the current one, newest first."
        )
    if "leases.expense" in model.values and "bridge.operating_leases" in model.values:
        raise Refused("[leases] and bridge.operating_leases both give the lease debt. Remove one of them.")
    if model.currency and major(model.currency) != model.currency:
        raise Refused(f"currency is the accounts' own, so write {major(model.currency)}, and this as quote_currency.")


def _text(entries: Mapping[str, object], name: str) -> str | None:
    given = entries.get(name)
    if given is not None and not isinstance(given, str):
        raise Refused(f"{name} must be text in quotation marks, not {quoted(given)}.")
    return " ".join(given.split()) if given else None


def _choice(entries: Mapping[str, object], name: str, choices: Iterable[str]) -> str | None:
    if (given := _text(entries, name)) is None:
        return None
    for choice in choices:
        if re.sub(r"[\W_]|s$", "", given.lower()) == re.sub(r"\W|s$", "", choice):
            return choice
    raise Refused(f"{name} is {quoted(given)}. Choose from {', '.join(repr(str(choice)) for choice in choices)}.")


def _currency(entries: Mapping[str, object], name: str) -> str | None:
    given = _text(entries, name)
    if given and not re.fullmatch("[A-Za-z]{3}", given):
        raise Refused(f'{name} is {quoted(given)}. Write its three-letter code, like "USD".')
    return given if not given or major(given) != given else given.upper()


def day(name: str, given: object) -> date | None:
    if given is None or isinstance(given, date):
        return given.date() if isinstance(given, datetime) else given
    try:
        return date.fromisoformat(str(given).strip())
    except ValueError:
        raise Refused(f"{name} is {quoted(given)}, which is not a date. Write it like 2026-03-13.") from None


def entries_of(path: str, document: Mapping[str, object]) -> dict[str, object]:
    """Each value under its dotted key, in small letters and with underscores for spaces and hyphens."""
    entries: dict[str, object] = {}
    figures = {name: table for name, table in document.items() if key_name(name) != "call"}
    for key, value in _flattened(path, figures, ()):
        if key in entries:
            raise BadInput(f"{path} gives {key} twice, in different spellings. Give it once.")
        entries[key] = value
    if not entries and len(figures) == len(document):
        raise BadInput(f"{path} holds no assumptions. Start from 'delphi assumptions TICKER --out FILE'.")
    return entries


def _refuse_commas_in_numbers(path: Path, text: str) -> None:
    bare = without_text(text)
    for found in _COMMA_IN_A_NUMBER.finditer(bare):
        opened = bare.rfind("[", 0, found.start())
        in_a_list = opened > bare.rfind("]", 0, found.start())
        if not in_a_list or _SPACED_COMMA.search(bare[opened:].partition("]")[0]):
            number = bare.count("\n", 0, found.start()) + 1
            raise BadInput(
                f"{path}, line {number}: {found[0]} has a comma in a number. Write decimals with a point (1.5), "
                "thousands with nothing or an underscore (85_622), and a space after each comma of a list."
            )


def _flattened(path: str, table: Mapping[str, object], above: tuple[str, ...]) -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        parts = (*above, key_name(name))
        if len(parts) > MAX_DEPTH:
            raise BadInput(f"{path} is nested too deeply at {'.'.join(parts)}. A key has {MAX_DEPTH} parts at most.")
        if isinstance(value, Mapping):
            yield from _flattened(path, value, parts)
        elif value is not None:
            yield (
                ".".join(parts),
                [plain(item) for item in value] if isinstance(value, list | tuple) else plain(value),
            )


def plain(value: object) -> object:
    """numpy's and pandas' numbers and arrays as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else float(value) if isinstance(value, Decimal) else value


class Refused(ValueError):
    """A value that cannot be used. The message goes after the file's name."""


def quoted(given: object) -> str:
    text = str(given).lower() if isinstance(given, bool) else repr(given) if isinstance(given, str) else str(given)
    return text if len(text) <= 60 else f"{text[:60]}…"


def number(name: str, given: object, key: Key, scale: float = 1.0) -> float:
    """In whole units, or as a fraction."""
    value, is_percentage = _read(name, given, key)
    if key.unit is Unit.RATE and not is_percentage and abs(value) >= 1 and not value == key.high == 1:
        raise Refused(f'{name} is {value:g}, which would be {value:,.0%}. Write "{value:g}%" or {value / 100:g}.')
    if key.unit is Unit.WHOLE and not value.is_integer():
        raise Refused(f"{name} must be a whole number from {key.low:g} to {key.high:g}, not {quoted(given)}.")
    value *= scale if key.unit is Unit.AMOUNT else 1.0
    if not key.low <= value <= key.high:
        raise Refused(f"{name} is {quoted(given)}, but must {_range(key, value)}")
    return value


def numbers(name: str, given: object, key: Key, scale: float = 1.0) -> tuple[float, ...]:
    if not isinstance(given, list) or not given:
        raise Refused(f"{name} must be a list of yearly figures, like [120, 110, 95], not {quoted(given)}.")
    return tuple(number(f"entry {at} of {name}", entry, key, scale) for at, entry in enumerate(given, 1))


def _read(name: str, given: object, key: Key) -> tuple[float, bool]:
    example = '0.09 or "9%"' if key.unit is Unit.RATE else "1234.5"
    written = written_number(given) if isinstance(given, str) else None
    if written and (key.unit is Unit.RATE or not written[1]):
        value = written[0]
    elif isinstance(given, int | float) and not isinstance(given, bool):
        value = float(Decimal(given))
    else:
        raise Refused(f"{name} must be one number, not {quoted(given)}. Write it like {example}.")
    if not math.isfinite(value):
        raise Refused(f"{name} must be a finite number, not {quoted(given)}. Write it like {example}.")
    return value, bool(written and written[1])


def written_number(text: str) -> tuple[float, bool] | None:
    """The number that a text spells, and whether it is a percentage."""
    if (written := _WRITTEN.fullmatch(text.strip().replace("−", "-"))) is None:
        return None
    return float(Decimal(written[1].replace(",", ".")) / (100 if written[2] else 1)), bool(written[2])


def _range(key: Key, value: float) -> str:
    if key.unit is Unit.RATE:
        return f'lie between {key.low * 100:g}% and {key.high * 100:g}%. A rate is written 0.09 or "9%".'
    if key.unit is not Unit.AMOUNT:
        return f"lie between {key.low:g} and {key.high:g}."
    if abs(value) > key.high:
        return "be within the range of a real figure. Check it against the file's scale."
    return "be above zero." if key.low else "be zero or more. Write it with no sign, whether it is added or taken away."


def read_path(name: str, given: object, key: Key) -> Anchors | Convergence:
    """`given` is a number, a list, or the driver's anchors by their own names."""
    if isinstance(given, dict):
        converges = name == "forecast.margin" and {"target", "target_year"} & set(given)
        return _convergence(name, given, key) if converges else _anchors(name, given, key)
    if not isinstance(given, list):
        return dict.fromkeys((1, YEARS), Anchor(number(name, given, key), name))
    if len(given) != YEARS:
        raise Refused(
            f"{name} lists {len(given)} years, and needs {YEARS}. "
            "To give only some, name them: { year_1 = …, year_2 = …, year_5 = … }."
        )
    return {year: Anchor(level, name) for year, level in enumerate(numbers(name, given, key), 1)}


def _anchors(name: str, given: Mapping[str, object], key: Key) -> Anchors:
    anchors: dict[int, Anchor] = {}
    covered: dict[int, str] = {}
    for label, level in given.items():
        place, found = f"{name}.{label}", _ANCHOR.fullmatch(label)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= YEARS:
            others = ", or target and target_year" if name == "forecast.margin" else ""
            raise Refused(
                f"{place} is not an anchor. Name a year or a run of years from 1 to {YEARS}, like year_1 or "
                f"years_2_to_5{others}. What follows year {YEARS} goes under [terminal]."
            )
        for year in range(first, last + 1):
            if covered.setdefault(year, place) != place:
                raise Refused(f"{covered[year]} and {place} both give year {year}. Give it once.")
        anchors |= dict.fromkeys((first, last), Anchor(number(place, level, key), place))
    return dict(sorted(anchors.items()))


def _convergence(name: str, given: Mapping[str, object], key: Key) -> Convergence:
    if "target" not in given:
        raise Refused(f"{name}.target_year needs {name}.target, the margin reached in that year.")
    for label in given:
        if label not in ("year_1", "year_2", "target", "target_year"):
            raise Refused(
                f"{name}.{label} cannot go with a target, which takes only year_1, year_2 and target_year. "
                "For other years, give the target as an anchor too, like year_5."
            )
    first: float | Literal["base"] | None = None
    if "year_1" in given:
        is_base = str(given["year_1"]).strip().lower() == "base"
        first = "base" if is_base else number(f"{name}.year_1", given["year_1"], key)
    year = number(f"{name}.target_year", given.get("target_year", MIDPOINT), _YEAR)
    if f"year_{year:g}" in given:
        raise Refused(f"{name}.year_{year:g} and a target_year of {year:g} both give year {year:g}. Give it once.")
    if "year_2" in given and not isinstance(first, float):
        raise Refused(f"{name}.year_2 needs a number for {name}.year_1 too. Add it.")
    second = number(f"{name}.year_2", given["year_2"], key) if "year_2" in given else None
    return Convergence(first, number(f"{name}.target", given["target"], key), year, second)
