"""One question put to one model through instructor: cached, metered, held to the budget, and asked again if faulty."""

import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from delphi.agents.model.budget import Budget, Price
from delphi.agents.model.cache import ReplyCache, cache_key
from delphi.agents.model.meter import Meter
from delphi.agents.model.prompts import Prompt
from delphi.agents.model.providers import Endpoint
from delphi.agents.model.tokens import estimate_tokens
from delphi.agents.model.wire import ContextOverflow, ModeRefused, Outcome, Wire
from delphi.errors import DelphiError, ModelUnavailable

REASKS = 2
# The budget allows for a tokenizer that is this much finer than the estimate.
_MARGIN = 1.25
_LEAST_REPLY = 300

logging.getLogger("instructor").addHandler(logging.NullHandler())


class CutShort(ModelUnavailable):
    """The reply ran into its length limit."""


class Unusable(ModelUnavailable):
    """No reply passed its validation."""


@dataclass(frozen=True)
class Speaker:
    """`price` is None where it is unknown, and `context` where the model's is taken to be ample."""

    endpoint: Endpoint
    price: Price | None
    context: int | None
    timeout: float
    cache: ReplyCache
    budget: Budget

    @cached_property
    def wire(self) -> Wire:
        return Wire(self.endpoint, self.timeout)

    def __getstate__(self) -> dict[str, object]:
        """A worker opens its own connection."""
        return {name: value for name, value in vars(self).items() if name != "wire"}

    def ask(self, prompt: Prompt, reply: type[BaseModel], meter: Meter, kept: list[str]) -> None:
        """Returns once `reply` has validated an answer. `kept` gains the cache key of each answer given."""
        *preferred, last = self.endpoint.provider.modes
        for mode in preferred:
            try:
                return self._ask(mode, _Exchange(self, prompt, meter, kept), reply)
            except ModeRefused:
                continue
        return self._ask(last, _Exchange(self, prompt, meter, kept), reply)

    def _ask(self, mode: str, exchange: "_Exchange", reply: type[BaseModel]) -> None:
        import instructor
        from instructor.core import InstructorRetryException

        patch: Callable[..., Any] = instructor.patch
        create = patch(
            create=exchange.create, mode=instructor.Mode[mode], provider=instructor.Provider(self.endpoint.provider.sdk)
        )
        messages = [
            {"role": "system", "content": exchange.prompt.system},
            {"role": "user", "content": exchange.prompt.user},
        ]
        try:
            # No `context` is passed, for with one instructor would run the filings' text as a template.
            create(model=self.endpoint.name, messages=messages, response_model=reply, max_retries=REASKS)
        except InstructorRetryException as error:
            cause = error.__cause__
        else:
            return
        if isinstance(cause, DelphiError):
            raise cause
        raise Unusable(f"{self.endpoint.label} gave no readable reply in {REASKS + 1} tries. Use another model.")


@dataclass
class _Exchange:
    """Stands where instructor expects the SDK, so that every attempt passes the cache, the budget and the meter."""

    speaker: Speaker
    prompt: Prompt
    meter: Meter
    kept: list[str]
    _lengths: list[int] = field(default_factory=list)

    def create(self, *, messages: list[Any], **request: Any) -> Any:
        speaker, lengths = self.speaker, self._lengths
        # A re-ask needs the question and the latest attempt, not those between.
        request["messages"] = messages[: lengths[0]] + messages[lengths[-1] :] if lengths else list(messages)
        lengths.append(len(messages))
        key = cache_key(speaker.endpoint, request | {"attempt": len(lengths)})
        if (reply := speaker.cache.get(key)) is None:
            reply = self._buy(request)
            speaker.cache.put(key, reply)
        else:
            self.meter.count(cached=1)
        self.kept.append(key)
        if Outcome.of(reply).ended == "cut short":
            raise CutShort(f"The replies of {speaker.endpoint.label} keep being cut short. Use another model.")
        return speaker.wire.typed(reply)

    def _buy(self, request: Mapping[str, Any]) -> dict[str, Any]:
        speaker, most = self.speaker, self.prompt.most_output
        price, label = speaker.price or Price(0.0, 0.0), speaker.endpoint.label
        size = estimate_tokens(_words(request))
        if self.kept and speaker.context and estimate_tokens(_words(request["messages"])) + most > speaker.context:
            raise ContextOverflow(f"A re-ask does not fit the context of {label}. Use a model with a larger one.")
        with speaker.budget.hold(price, round(size * _MARGIN), min(_LEAST_REPLY, most), most) as allowed:
            reply = speaker.wire.send(request, allowed, self.meter.closed)
            outcome = Outcome.of(reply)
            read, written = outcome.tokens or (size, estimate_tokens(_words(reply)))
            speaker.budget.charge(price, read, written)
        self.meter.pay(
            speaker.price and price.of(read, written),
            reasks=int(bool(self.kept)),
            input_tokens=read,
            output_tokens=written,
            tokens_estimated=int(outcome.tokens is None),
        )
        if outcome.ended == "refused":
            raise ModelUnavailable(f"{label} declined to answer. Run again, or give that role to another model.")
        if outcome.ended == "cut short" and allowed < most:
            raise speaker.budget.spent()
        return reply


def _words(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("\\n", "\n").replace('\\"', '"')
