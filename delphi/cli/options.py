"""Flags as the library's arguments."""

from argparse import Namespace
from collections.abc import Iterable
from typing import cast

from delphi.desk.assignment import Options, Sources
from delphi.errors import BadInput


def sources(flags: Namespace) -> Sources:
    return cast(Sources, _given(flags, Sources.__annotations__))


def assignment_options(flags: Namespace) -> Options:
    options = _given(flags, Options.__annotations__)
    if "set" in flags:
        options["overrides"] = settings(flags.set)
    if "model" in options:
        options["model"] = _models(flags.model)
    if "price" in options:
        options["price"] = _price(flags.price)
    return cast(Options, options)


def settings(given: Iterable[str]) -> dict[str, str]:
    overrides: dict[str, str] = {}
    for setting in given:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise BadInput(f"--set takes NAME=VALUE, not {setting!r}. Write it like --set wacc=0.09.")
        if overrides.setdefault(name, value) != value:
            raise BadInput(f"{name} is set twice, to different values. Set it once.")
    return overrides


def _given(flags: Namespace, names: Iterable[str]) -> dict[str, object]:
    return {name: value for name in names if (value := getattr(flags, name, None)) is not None}


def _models(given: Iterable[str]) -> dict[str, str]:
    models: dict[str, str] = {}
    for choice in given:
        role, _, model = (part.strip() for part in choice.rpartition("="))
        if models.setdefault(role.lower() or "default", model) != model:
            raise BadInput(f"Two models are given for {role[:40] or 'all roles'}. Give one, or use ROLE=PROVIDER/NAME.")
    return models


def _price(given: str) -> tuple[float, ...]:
    try:
        return tuple(float(part.strip().removeprefix("$")) for part in given.split(","))
    except ValueError:
        raise BadInput(
            f"--price takes IN,OUT in dollars a million tokens, not {given!r}. Write it like 3,15."
        ) from None
