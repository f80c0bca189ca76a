"""Workers on a Dask cluster. Their calls to the driver go through the scheduler, so they need share no disk with it."""

import logging
import re
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from functools import partial
from typing import Any

from delphi.batch.job import Hand, Job, lost_with
from delphi.errors import BadInput, SourceUnavailable
from delphi.extras import require
from delphi.version import code_digest

# In seconds: to reach the scheduler, for a cluster to be without workers, and for the driver to answer one.
CONNECT, NO_WORKERS, ANSWER = 10.0, 120.0, 60.0
_GLANCE = 1.0
_ADDRESS = re.compile(r"((tcp|tls)://)?(\[[0-9A-Fa-f:]+\]|[\w.-]+):[0-9]{1,5}")
# What each thread of this Dask worker has in hand: the run, and its end of it.
_hands: dict[int, tuple[str, Hand]] = {}

log = logging.getLogger(__name__)


class Cluster:
    """Dask gives a dead worker's items to another, and gives up on an item as its `allowed-failures` says."""

    def __init__(self, job: Job, address: str) -> None:
        if not _ADDRESS.fullmatch(address):
            raise BadInput("That is not the address of a Dask scheduler. Write it like tcp://10.0.0.5:8786.")
        self._dask = require("distributed", "dask", "A Dask cluster")
        self._job, self._address, self._run = job, address, f"delphi-{uuid.uuid4().hex}"
        try:
            self._client = self._dask.Client(address, timeout=CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise self._gone() from error
        self._requests = self._dask.Queue(self._run, self._client)
        self._threads: dict[str, int] = self._client.nthreads()
        self._staffed, self._closed = time.monotonic(), False
        log.info("The cluster at %s has %d workers.", address, len(self._threads))
        threading.Thread(target=self._attend, daemon=True).start()

    def width(self) -> int:
        return sum(self._threads.values()) or 1

    def submit(self, item: bytes) -> Callable[[], bytes]:
        if self._client.status != "running":
            raise self._gone()
        return partial(self._wait, self._client.submit(_perform, self._run, code_digest(), item, pure=False))

    def close(self) -> None:
        self._closed = True
        if self._client.status == "running":
            with suppress(OSError):
                self._requests.close()
                self._client.run(_forget, self._run, on_error="ignore")
        self._client.close()
        for worker in self._threads:
            self._job.lose(worker)

    def _wait(self, future: Any) -> bytes:
        while self._client.status == "running":
            try:
                reply: bytes = future.result(timeout=_GLANCE)
            except TimeoutError:
                if time.monotonic() - self._staffed > NO_WORKERS:
                    raise SourceUnavailable(
                        f"The Dask cluster at {self._address} has had no worker for {NO_WORKERS:g} seconds. Start one."
                    ) from None
            except self._dask.KilledWorker as killed:
                return lost_with(killed.allowed_failures + 1)
            except (CancelledError, OSError):
                break
            else:
                return reply
        raise self._gone()

    def _attend(self) -> None:
        """Answers the workers, and notices those that have gone. If the scheduler goes, `_wait` says so."""
        looked, callers = time.monotonic(), set[str]()
        with suppress(Exception):
            while not self._closed:
                with suppress(TimeoutError):
                    worker, reply_to, request = self._requests.get(timeout=_GLANCE)
                    callers.add(worker)
                    with closing(self._dask.Queue(reply_to, self._client)) as replies:
                        replies.put(self._job.answer(worker, request))
                if time.monotonic() - looked >= _GLANCE:
                    self._threads, looked = self._client.nthreads(), time.monotonic()
                    self._staffed = looked if self._threads else self._staffed
                    for worker in callers - self._threads.keys():
                        self._job.lose(worker)
                        callers.remove(worker)

    def _gone(self) -> SourceUnavailable:
        return SourceUnavailable(f"No Dask scheduler answers at {self._address}. Check the address, and run again.")


def _perform(run: str, code: str, item: bytes) -> bytes:
    if code != code_digest():
        raise BadInput("A Dask worker has another version of Delphi. Install the same one on every worker.")
    thread = threading.get_ident()
    if _hands.get(thread, ("",))[0] != run:
        from distributed import get_client, get_worker

        _hands[thread] = run, Hand(partial(_exchange, get_client(), get_worker().address, run))
    return _hands[thread][1].perform(item)


def _exchange(client: Any, worker: str, run: str, request: bytes) -> bytes:
    queue, reply_to = require("distributed", "dask", "A Dask worker").Queue, f"{run}-{uuid.uuid4().hex}"
    with closing(queue(run, client)) as requests, closing(queue(reply_to, client)) as replies:
        requests.put((worker, reply_to, request))
        try:
            reply: bytes = replies.get(timeout=ANSWER)
        except TimeoutError:
            raise SourceUnavailable(f"A Dask worker had no answer from Delphi in {ANSWER:g} seconds.") from None
    return reply


def _forget(run: str) -> None:
    for thread, (held, _) in list(_hands.items()):
        if held == run:
            _hands.pop(thread, None)
