"""What passes between the driver and a worker, whatever carries it. Both ends are the user's own processes."""

import io
import logging
import pickle
import threading
import traceback
from collections.abc import Callable
from contextvars import copy_context
from functools import cached_property, partial
from operator import methodcaller
from typing import Any

from delphi.batch.driver import Central, at_driver, caller, in_worker, line
from delphi.errors import BadInput, DelphiError

# A value and no error, or an error.
Reply = tuple[Any, Exception | None]


class _Relay(logging.Handler):
    """A worker's log goes wherever the driver's does."""

    def emit(self, record: logging.LogRecord) -> None:
        if in_worker():
            at_driver(logging.getLogger(record.name).log, record.levelno, "%s", self.format(record))


_LOG, _RELAY = logging.getLogger("delphi"), _Relay()


class Job:
    """The driver's end. It packs the work, and answers the workers' calls."""

    def __init__(self, function: Callable[..., object], context: object) -> None:
        self._centrals: dict[int, Central] = {}
        self._work = self.pack((function, context, _LOG.getEffectiveLevel()))

    def pack(self, cargo: object) -> bytes:
        packed = io.BytesIO()
        try:
            _Packer(packed, self._centrals).dump(cargo)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise _unsendable(error) from error
        return packed.getvalue()

    @staticmethod
    def unpack(reply: bytes) -> Reply:
        unpacked: Reply = pickle.loads(reply)
        return unpacked

    def answer(self, worker: str, request: bytes) -> bytes:
        def run() -> object:
            caller.set(worker)
            target, call = pickle.loads(request)
            if call is None:
                return self._work
            return call() if target is None else call(self._centrals[target])

        return copy_context().run(_reply, run)

    def lose(self, worker: str) -> None:
        for central in list(self._centrals.values()):
            central.forfeit(worker)


class Hand:
    """A worker's end. `exchange` carries one request to the driver and brings back its answer."""

    def __init__(self, exchange: Callable[[bytes], bytes]) -> None:
        self._exchange, self._lock = exchange, threading.Lock()

    def perform(self, item: bytes) -> bytes:
        def run() -> object:
            line.set(partial(self.ask, None))
            function, context = self._work
            return function(context, self._unpack(item))

        return copy_context().run(_reply, run)

    def ask(self, target: int | None, call: Callable[..., object] | None) -> Any:
        """A method of a `Central` object, a plain call or, with neither, the work to be done."""
        with self._lock:
            value, error = Job.unpack(self._exchange(pickle.dumps((target, call))))
        if error is not None:
            raise error
        return value

    @cached_property
    def _work(self) -> Any:
        function, context, level = self._unpack(self.ask(None, None))
        _LOG.setLevel(level)
        _LOG.addHandler(_RELAY)
        return function, context

    def _unpack(self, packed: bytes) -> Any:
        try:
            return _Unpacker(io.BytesIO(packed), self).load()
        except (ImportError, AttributeError) as error:
            raise _unsendable(error) from error


def lost_with(attempts: int) -> bytes:
    """The reply for an item that no worker survived."""
    message = f"Its worker died each of the {attempts} times that it was tried. Give it more memory, or run it alone."
    return pickle.dumps((None, DelphiError(message)))


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, centrals: dict[int, Central]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._centrals = centrals

    def persistent_id(self, obj: object) -> int | None:
        if not isinstance(obj, Central):
            return None
        self._centrals[id(obj)] = obj
        return id(obj)


class _Unpacker(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, hand: Hand) -> None:
        super().__init__(file)
        self._hand = hand

    def persistent_load(self, pid: int) -> "_StandIn":
        return _StandIn(self._hand, pid)


class _StandIn:
    """Takes the place of a `Central` object in a worker."""

    def __init__(self, hand: Hand, target: int) -> None:
        self._hand, self._target = hand, target

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method.startswith("_"):
            raise AttributeError(method)
        return lambda *args, **kwargs: self._hand.ask(self._target, methodcaller(method, *args, **kwargs))


def _reply(run: Callable[[], object]) -> bytes:
    try:
        return pickle.dumps((run(), None), pickle.HIGHEST_PROTOCOL)
    except Exception as error:  # noqa: BLE001 - raised again at the other end
        return _failure(error)


def _failure(error: Exception) -> bytes:
    """Pickling drops an error's traceback, and some errors cannot be made again from their arguments."""
    trace = "".join(traceback.format_exception(error))
    try:
        sent = pickle.loads(pickle.dumps(error))
    except Exception:  # noqa: BLE001 - an error's own constructor may raise anything
        sent = None
    if sent is None or str(sent) != str(error):
        kind = next((kind for kind in type(error).__mro__ if kind.__module__ == DelphiError.__module__), None)
        sent = kind(str(error)) if kind else RuntimeError(f"{type(error).__name__}: {error}")
    sent.add_note(f"In the other process:\n{trace}")
    return pickle.dumps((None, sent))


def _unsendable(error: Exception) -> BadInput:
    return BadInput(
        f"The work cannot be sent to another process ({error}). "
        "Define your own agents in a module that the workers can import, or leave out jobs and scheduler."
    )
