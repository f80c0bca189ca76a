"""Makes a public call name the argument at fault, where Python would fail somewhere deep inside it."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import wraps
from numbers import Integral, Real
from os import PathLike
from types import UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, Unpack, get_args, get_origin

from delphi.errors import BadInput, DelphiError

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_NUMBERS: dict[type, type] = {int: Integral, float: Real}


class WrongArgument(BadInput, TypeError):
    """It is a `TypeError` too, as Python's own would have been."""


def public(call: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """The arguments are held against their annotations only after a failure, so all that works is still accepted."""

    @wraps(call)
    def checked(*args: Parameters.args, **options: Parameters.kwargs) -> Result:
        try:
            return call(*args, **options)
        except (AttributeError, TypeError, ValueError) as error:
            if not isinstance(error, DelphiError) and (fault := _fault(inspect.signature(call), args, options)):
                raise WrongArgument(f"{call.__qualname__}: {fault}") from error
            raise

    return checked


def _fault(signature: inspect.Signature, args: tuple[object, ...], options: Mapping[str, object]) -> str | None:
    try:
        given = signature.bind(*args, **options).arguments
    except TypeError as error:
        return f"{error}. It takes {', '.join(name for name in signature.parameters if name != 'self')}."
    kinds: dict[str, Any] = {}
    for name, parameter in signature.parameters.items():
        if get_origin(parameter.annotation) is Unpack:
            kinds |= get_args(parameter.annotation)[0].__annotations__
            given |= given.pop(name, {})
        else:
            kinds[name] = parameter.annotation
    for name, value in given.items():
        if name not in kinds:
            return f"{name!r} is not an option. Choose from {', '.join(one for one in kinds if one != 'self')}."
        if not _fits(value, kinds[name]):
            wanted = re.sub(r"\b(\w+\.)+", "", inspect.formatannotation(kinds[name]))
            return f"{name} cannot be {ascii(value)[:40]}. Give {wanted}."
    return None


def _fits(value: object, kind: Any) -> bool:
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if origin is Literal:
        return any(value == part for part in parts if isinstance(value, type(part)))
    if isinstance(value, str | PathLike) and _NOT_TEXT.search(str(value)):
        return False
    if not isinstance(origin, type) or origin in (Any, inspect.Parameter.empty):
        return True
    if issubclass(origin, Mapping) and parts:
        pairs = value.items() if isinstance(value, Mapping) else None
        return pairs is not None and all(_fits(key, parts[0]) and _fits(one, parts[1]) for key, one in pairs)
    if issubclass(origin, Iterable) and parts:
        members = value if isinstance(value, Collection) else ()
        return isinstance(value, Iterable) and all(_fits(one, parts[0]) for one in members)
    return isinstance(value, _NUMBERS.get(origin, origin))
