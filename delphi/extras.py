"""Imports a library that only one of Delphi's extras installs."""

from importlib import import_module
from types import ModuleType

from delphi.errors import BadInput


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """`purpose` begins the error's sentence, as in "A Dask cluster"."""
    try:
        return import_module(module)
    except ImportError as error:
        raise BadInput(f"{purpose} needs the {extra} extra. Run pip install 'delphi-desk[{extra}]'.") from error
