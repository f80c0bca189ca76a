"""How a long run tells its caller where it has got to."""

from collections.abc import Callable

# The stage, then the items done in it and its total.
Progress = Callable[[str, int, int], None]


def unwatched(stage: str, done: int, total: int) -> None:
    """For a caller that does not ask."""
