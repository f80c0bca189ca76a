"""Words joined as English joins them."""

from collections.abc import Iterable


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
