"""What several pieces of work by the same staff came to."""

from collections.abc import Sequence

from delphi.evidence.note import Usage

_COUNTS = ("calls", "reasks", "cached", "input_tokens", "output_tokens", "withdrawn")


def total_usage(parts: Sequence[Usage]) -> Usage:
    costs = [one.cost for one in parts]
    return parts[0].model_copy(
        update={
            **{name: sum(getattr(one, name) for one in parts) for name in _COUNTS},
            "tokens_estimated": any(one.tokens_estimated for one in parts),
            "cost": None if None in costs else round(sum(filter(None, costs)), 6),
        }
    )
