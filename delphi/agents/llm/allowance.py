"""Keeps a note within its calls and input tokens, by rationing those that it could do without: tools and re-asks.

A cached reply counts as much as a bought one, and shares are fixed before a stage's agents start. So a rerun, a
resumed desk and agents at work side by side all make the same requests.

Room is kept for every first draft. What the note cannot do without is sent regardless: a first draft, or a new try
after a reply that was unreadable, cut short or too long for the context.
"""

import math
import threading
from dataclasses import dataclass
from typing import NamedTuple

from delphi.evidence.judgments import Role
from delphi.evidence.usage import Requests

MOST = Requests(calls=30, tokens=150_000)


class Stage(NamedTuple):
    """Its first drafts with the Auditor's, and the share of what is spare that each role may use in it."""

    calls: int
    tokens: int
    share: float
    for_fundamentals: float = 0.0


STAGES = {
    "plan": Stage(1, 3_200, 0.2),
    "research": Stage(5, 20_000, 0.135, 0.46),
    "challenge": Stage(1, 6_800, 0.75),
    "rebut": Stage(3, 8_000, 0.2, 0.4),
    "answer": Stage(1, 3_200, 0.5),
    "synthesise": Stage(1, 8_000, 0.9),
    "audit": Stage(1, 6_000, 0.5),
    "revise": Stage(2, 4_000, 0.15),
}


@dataclass
class Share:
    """What one role may still use in one stage."""

    calls: float = math.inf
    tokens: float = math.inf

    def take(self, tokens: float, leaving: float = 0.0) -> bool:
        """One call of this size, if that leaves so many tokens, and with them a call."""
        if self.calls < 1 + (leaving > 0) or self.tokens < tokens + max(leaving, 0):
            return False
        self.calls, self.tokens = self.calls - 1, self.tokens - tokens
        return True


class Allowance:
    """It sets no limit until a desk begins a stage, so a debate or a panel has none."""

    def __init__(self) -> None:
        self.requested, self._before = Requests(), Requests()
        self._stage: str | None = None
        self._shares: dict[str, Share] = {}
        self._lock = threading.Lock()

    def begin(self, stage: str, requested: Requests) -> None:
        self._stage, self._before, self.requested, self._shares = stage, requested, requested, {}

    def count(self, tokens: int) -> None:
        with self._lock:
            self.requested = Requests(calls=self.requested.calls + 1, tokens=self.requested.tokens + tokens)

    def share_of(self, role: str, scale: float) -> Share:
        """`scale` is how many tokens its model counts for each that Delphi estimates."""
        if self._stage is None:
            return Share()
        stage, *later = list(STAGES.values())[list(STAGES).index(self._stage) :]
        part = (role == Role.FUNDAMENTALS and stage.for_fundamentals) or stage.share
        calls = MOST.calls - self._before.calls - sum(ahead.calls for ahead in (stage, *later))
        tokens = MOST.tokens - self._before.tokens - scale * sum(ahead.tokens for ahead in (stage, *later))
        return self._shares.setdefault(role, Share(part * calls, part * tokens))
