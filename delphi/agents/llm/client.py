"""One question put to one model through instructor: cached, metered, held to the budget, and asked again if faulty.

A reply's limit counts its thinking, and starts at 8,000 tokens, or a fifth of the context if that is less. A limit that
thinking has raised is kept for the rest of the run. A reply that is cut short otherwise, or at the highest limit, is
asked for once more, shorter. A timeout grows in proportion to a limit above 8,000 tokens.

A prompt that overflows is cut for a context of 16,384 tokens, halving down to 2,048. A 400 or 422 that names no other
cause, such as Gemini's "invalid argument" for a large schema, moves on to the provider's next way of asking.

The budget takes a call's input at a quarter above the estimate, or more if the service has counted more.
"""

import json
import logging
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from pydantic import BaseModel

from delphi.agents.llm.connection import ReplySummary, SDKConnection, answer_of, is_mostly_thinking
from delphi.agents.llm.cost import Budget, Meter, TokenPrice, billed_tokens, most_tokens, reserved
from delphi.agents.llm.failures import ContextOverflow, CutShort, ModeRefused, OutputRefused, UnusableReply
from delphi.agents.llm.prompts import MOST_OUTPUT, Prompt
from delphi.agents.llm.providers import ModelEndpoint
from delphi.batch import KeptInDriver
from delphi.errors import BadInput, DelphiError, ModelUnavailable
from delphi.files import read_json, write_all
from delphi.hashing import checksum_of

CACHE_VERSION = 1

REASKS = 2
# The budget allows for a tokenizer that is this much finer than the estimate.
_MARGIN = 1.25
LEAST_REPLY = 300
# A limit that thinking fills is doubled, up to this.
MOST_RAISED = 32_000
# Seconds for a reply of up to MOST_OUTPUT tokens. A longer one has longer in proportion.
_HOSTED_TIMEOUT, _LOCAL_TIMEOUT = 180.0, 900.0

logging.getLogger("instructor").addHandler(logging.NullHandler())


def cache_key(endpoint: ModelEndpoint, request: Mapping[str, Any]) -> str:
    """The model, the prompt and the schema. The host keeps a stand-in's replies apart from the real service's."""
    return checksum_of([CACHE_VERSION, endpoint.label, urlsplit(endpoint.url).hostname, request])


class ReplyCache(KeptInDriver):
    """Replies that have been paid for, one file each, so that a rerun is free and a killed run resumes.

    With `fresh`, nothing is read, and new replies replace the old. Workers keep theirs on the driver's disk.
    """

    def __init__(self, folder: Path, fresh: bool = False) -> None:
        self._folder, self._fresh = folder, fresh

    def check(self) -> None:
        """Fail before anything is paid for that could not be kept."""
        self.put("probe", {})
        self.forget("probe")

    def get(self, key: str) -> dict[str, Any] | None:
        """A damaged entry is a miss."""
        with suppress(BadInput, KeyError, TypeError, ValueError):
            return None if self._fresh else dict(read_json(self._path(key))["reply"])
        return None

    def put(self, key: str, reply: Mapping[str, Any]) -> None:
        try:
            write_all({self._path(key): json.dumps({"schema_version": CACHE_VERSION, "reply": reply})})
        except BadInput as error:
            raise BadInput(f"The model's replies cannot be kept in {self._folder}. Set DELPHI_HOME.") from error

    def forget(self, *keys: str) -> None:
        for key in keys:
            with suppress(OSError):
                self._path(key).unlink()

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.json"


@dataclass
class LLMClient:
    """`price` is None where it is unknown, and `context` where the model's is taken to be ample.

    `timeout` and `max_output` are the user's, if given.
    """

    endpoint: ModelEndpoint
    price: TokenPrice | None
    context: int | None
    timeout: float | None
    cache: ReplyCache
    budget: Budget
    max_output: int | None = None
    # What a run's replies have shown of the model, so that its later calls do not pay to learn it again.
    output_needed: int = 0
    output_refused: float = math.inf
    margin: float = _MARGIN

    @cached_property
    def connection(self) -> SDKConnection:
        return SDKConnection(self.endpoint)

    def __getstate__(self) -> dict[str, object]:
        """A worker opens its own connection."""
        return {name: value for name, value in vars(self).items() if name != "connection"}

    def ask(
        self, prompt: Prompt, reply: type[BaseModel], meter: Meter, kept: list[str], may_reask: Callable[[int], bool]
    ) -> None:
        """Returns once `reply` has validated an answer. `kept` gains the cache key of each answer given.

        `may_reask` is given the tokens of each re-ask before it is sent.
        """
        *preferred, last = self.endpoint.provider.modes
        for mode in preferred:
            with suppress(ModeRefused):
                return _Exchange(self, prompt, meter, kept, may_reask).ask(mode, reply)
        return _Exchange(self, prompt, meter, kept, may_reask).ask(last, reply)


@dataclass
class _Exchange:
    """Stands where instructor expects the SDK, so that every attempt passes the cache, the budget and the meter."""

    client: LLMClient
    prompt: Prompt
    meter: Meter
    kept: list[str]
    may_reask: Callable[[int], bool]
    _attempts: int = 0
    _question: list[Any] = field(default_factory=list)
    _answer: str = ""
    _fault: str = ""

    def ask(self, mode: str, reply: type[BaseModel]) -> None:
        from instructor import Mode, Provider, patch
        from instructor.core import Hooks, InstructorRetryException

        endpoint = self.client.endpoint
        create = cast(Any, patch)(create=self.create, mode=Mode[mode], provider=Provider(endpoint.provider.sdk))
        messages = [{"role": "system", "content": self.prompt.system}, {"role": "user", "content": self.prompt.user}]
        hooks = Hooks()
        hooks.on("parse:error", self._note_fault)
        try:
            # No `context` is passed, for with one instructor would run the filings' text as a template.
            create(model=endpoint.name, messages=messages, response_model=reply, max_retries=REASKS, hooks=hooks)
        except InstructorRetryException as error:
            cause = error.__cause__
        else:
            return
        if isinstance(cause, DelphiError):
            raise cause
        raise UnusableReply(f"{endpoint.label} gave no readable reply in {REASKS + 1} tries. Use another model.")

    def _note_fault(self, error: Exception) -> None:
        self._fault = str(error)

    def create(self, *, messages: list[Any], **request: Any) -> Any:
        client = self.client
        self._attempts += 1
        self._question = self._question or list(messages)
        request["messages"] = self._question + (self._reask() if self._attempts > 1 else [])
        key = cache_key(client.endpoint, request | {"attempt": self._attempts})
        size = most_tokens(request, client.endpoint.name)
        if self._attempts > 1 and not self.may_reask(size):
            raise UnusableReply(f"The note has no calls or tokens to spare for asking {client.endpoint.label} again.")
        reply = self._reply(key, request)
        self.kept.append(key)
        outcome = ReplySummary.of(reply)
        self.meter.allowance.count(outcome.tokens[0] if outcome.tokens else size)
        if outcome.ended == "cut short":
            raise self._cut_short(reply)
        self._answer = answer_of(reply)
        return client.connection.typed(reply)

    def _reask(self) -> list[dict[str, str]]:
        """The latest answer and its faults as plain turns, in place of instructor's replay of every earlier turn.

        A replayed tool call must come with its signed thinking, which Claude refuses once an earlier turn is dropped.
        """
        return [
            {"role": "assistant", "content": self._answer.strip() or "(no answer)"},
            {"role": "user", "content": f"Correct these faults, and answer in the same JSON form:\n{self._fault}"},
        ]

    def _reply(self, key: str, request: Mapping[str, Any]) -> dict[str, Any]:
        """From the cache or the service, and asked for again with a higher limit for as long as thinking fills it."""
        client = self.client
        if (reply := client.cache.get(key)) is not None:
            self.meter.count(cached=1)
        while True:
            if filled := self._filled_by_thinking(reply):
                client.output_needed = max(client.output_needed, 2 * filled)
            limit = self._output_limit(request)
            if reply is not None and not 0 < filled < limit:
                return reply
            try:
                reply = self._buy(request, limit, is_reask=bool(self.kept or reply)) | {"output_limit": limit}
            except (ContextOverflow, OutputRefused):
                if limit <= self.prompt.most_output:
                    raise
                client.output_refused = min(client.output_refused, limit)
            else:
                client.cache.put(key, reply)

    def _filled_by_thinking(self, reply: Mapping[str, Any] | None) -> int:
        """The limit at which thinking cut the reply short, or 0 if it did not."""
        if reply is None or ReplySummary.of(reply).ended != "cut short":
            return 0
        limit: int = reply.get("output_limit", self.prompt.most_output)
        return limit if is_mostly_thinking(reply, limit) else 0

    def _output_limit(self, request: Mapping[str, Any]) -> int:
        """The prompt's usual limit, or more where that is wanted and both the context and the service allow it."""
        client, usual = self.client, self.prompt.most_output
        if client.max_output and client.max_output <= usual:
            return round(client.max_output)
        limit = min(client.max_output or min(client.output_needed, MOST_RAISED), client.output_refused / 2)
        if client.context:
            limit = min(limit, client.context - billed_tokens(request, client.endpoint.name))
        return max(round(limit), usual)

    def _cut_short(self, reply: Mapping[str, Any]) -> CutShort:
        client, label = self.client, self.client.endpoint.label
        if not (limit := self._filled_by_thinking(reply)):
            remedy = "Raise --max-output, or use" if client.max_output else "Use"
            return CutShort(f"The replies of {label} keep being cut short. {remedy} another model.")
        remedy = "Raise --max-output, or use"
        if client.output_refused <= 2 * limit:
            remedy = "Its service allows no more, so use"
        elif client.context and limit < (client.max_output or MOST_RAISED):
            remedy = "Give it a larger context, on its server and with --context, or use"
        return CutShort(f"Thinking cut short the replies of {label} at {limit:,} tokens. {remedy} another model.")

    def _buy(self, request: Mapping[str, Any], limit: int, is_reask: bool) -> dict[str, Any]:
        client, endpoint = self.client, self.client.endpoint
        price, size = client.price or TokenPrice(0.0, 0.0), billed_tokens(request, endpoint.name)
        if self.kept and client.context and billed_tokens(request["messages"], endpoint.name) + limit > client.context:
            raise ContextOverflow(
                f"A re-ask does not fit the context of {endpoint.label}. Use a model with a larger one."
            )
        usual_timeout = _LOCAL_TIMEOUT if endpoint.provider.is_local else _HOSTED_TIMEOUT
        with reserved(client.budget, price, round(size * client.margin), min(LEAST_REPLY, limit), limit) as allowed:
            timeout = client.timeout or usual_timeout * max(1.0, allowed / MOST_OUTPUT)
            reply = client.connection.send(request, allowed, timeout, self.meter.closed)
            outcome = ReplySummary.of(reply)
            uncounted = allowed if outcome.ended == "cut short" else billed_tokens(reply, endpoint.name)
            read, written = outcome.tokens or (size, uncounted)
            client.margin = max(client.margin, read / size)
            client.budget.charge(price, read, written, outcome.cache_writes)
        self.meter.pay(
            client.price and price.of(read, written, outcome.cache_writes),
            reasks=int(is_reask),
            input_tokens=read,
            output_tokens=written,
            tokens_estimated=int(outcome.tokens is None),
        )
        if outcome.ended == "refused":
            raise ModelUnavailable(
                f"{endpoint.label} declined to answer. Run again, or give that role to another model."
            )
        if outcome.ended == "cut short" and allowed < limit:
            raise client.budget.spent()
        return reply
