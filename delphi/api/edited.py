"""A saved result that was edited, or damaged, so that its parts no longer fit together."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from delphi.errors import BadInput, DelphiError


@contextmanager
def unless_edited(noun: str, is_intact: Callable[[], bool]) -> Iterator[None]:
    """Renderers take a result's shape on trust. If one trips, the audit says whether the file or Delphi is at fault."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        if isinstance(error, DelphiError) or is_intact():
            raise
        raise BadInput(
            f"The {noun} cannot be shown, as it has changed since it was written and no longer holds together. "
            "See where with 'delphi verify', and make it again."
        ) from error
