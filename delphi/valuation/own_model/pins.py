"""A model file's pins as overrides: each segment found by its name, and figures a share on today's split basis."""

import math
import re
from collections.abc import Iterator, Mapping

from delphi.errors import BadInput
from delphi.evidence.ledger import Ledger, Override
from delphi.evidence.own_model import OwnModel, OwnPin
from delphi.evidence.parts import part_name, parts_in
from delphi.evidence.pins import FFO, OPERATING_LINES, PER_SHARE, UNLISTED
from delphi.evidence.snapshot import Snapshot
from delphi.text import listed


def pins_for_a_note(model: OwnModel, snapshot: Snapshot, desk: Ledger, family: str) -> dict[str, Override]:
    """`desk` holds the desk's own figures. An older file may name a segment that has since gone."""
    parts = {scope: part_name(desk.facts, scope) for scope in parts_in(desk.facts)}
    for own in model.pins:
        if lack := _lack(own, desk, family, list(parts)):
            raise BadInput(f"{model.file}: {own.key} cannot be pinned, as {lack}.")
    return pin_overrides(model, parts, _split(model, snapshot), is_older=model.as_of not in (None, snapshot.as_of))


def split_warnings(model: OwnModel, snapshot: Snapshot) -> Iterator[str]:
    if (split := _split(model, snapshot)) != 1 and any(own.pin.line in PER_SHARE for own in model.pins):
        yield (
            f"{model.file} is dated {model.as_of}, before a stock split, so its estimates a share are divided by "
            f"{split:g}. Once you restate them, change its as_of."
        )


def pin_overrides(
    model: OwnModel, parts: Mapping[str, str], split: float = 1.0, is_older: bool = False
) -> dict[str, Override]:
    """`parts` are the segments' names by scope, and `split` the shares that one of the file's day has become."""
    overrides, gone, keys = {}, dict[str, str](), dict[str, str]()
    for own in model.pins:
        pin, value, place = own.pin, own.value, model.place(own.key)
        if pin.part and not (scope := _scope_of(pin.part, parts)):
            if not is_older:
                choices = f"Choose from {listed(parts.values())}." if parts else "The forecast is not by segment."
                raise BadInput(f"{model.file}: {own.key} names no segment of the forecast. {choices}")
            pin = pin._replace(part=gone.setdefault(pin.part, f"{UNLISTED}.{len(gone) + 1}"))
        elif pin.part:
            pin = pin._replace(part=scope)
        if pin.line in PER_SHARE and split != 1:
            value, place = value / split, f"{place}, where it is {value:g} before a split of {split:g} for 1"
        if keys.setdefault(pin.fact, own.key) != own.key:
            raise BadInput(f"{model.file}: {keys[pin.fact]} and {own.key} are the same figure. Give it once.")
        overrides[pin.fact] = Override(value, place)
    return overrides


def _split(model: OwnModel, snapshot: Snapshot) -> float:
    splits = snapshot.market.splits if snapshot.market else {}
    return math.prod(ratio for day, ratio in splits.items() if day > (model.as_of or snapshot.as_of))


def _lack(own: OwnPin, desk: Ledger, family: str, parts: list[str]) -> str | None:
    if own.pin.line == FFO and family != "affo":
        return "only a REIT's estimates have FFO. Give eps"
    if own.pin.line in OPERATING_LINES and "ttm.normalised_margin" not in desk:
        return "this company's estimates have no operating income. Give eps or net_income"
    if own.pin.line in OPERATING_LINES and own.pin.part and parts and f"{parts[0]}.base_margin" not in desk:
        return "the segments' profit is not on file. Give the company's"
    return None


def _scope_of(name: str, parts: Mapping[str, str]) -> str | None:
    """By its words, whatever their case and marks, or else by its initials."""
    wanted = "".join(_words(name))
    for spelt in ("".join, lambda words: "".join(word[0] for word in words)):
        if len(found := [scope for scope, title in parts.items() if spelt(_words(title)) == wanted]) == 1:
            return found[0]
    return None


def _words(name: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", name.casefold()) if word not in ("and", "segment")]
