"""Local workers. Each is a fresh interpreter on a pair of pipes, and ends the moment that the driver does.

A process pool would not do: one death breaks all its work without saying which item was the cause, its workers
outlive a killed driver, and it runs the user's script again in each of them.
"""

import gc
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, cast

from delphi.batch.job import Hand, Job, lost_with

ATTEMPTS = 3
_START = f"from {__name__} import serve; serve()"

log = logging.getLogger(__name__)


class Processes:
    """One thread of the driver attends to each worker, and replaces it if it dies."""

    def __init__(self, job: Job, count: int) -> None:
        self._job, self._count = job, count
        self._threads = ThreadPoolExecutor(count)
        self._workers: dict[int, subprocess.Popen[bytes]] = {}
        self._lock, self._closed = threading.Lock(), False

    def width(self) -> int:
        return self._count

    def submit(self, item: bytes) -> Callable[[], bytes]:
        """Starts on a packed item. The call that it returns waits for the packed reply."""
        return self._threads.submit(self._run, item).result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            self._bury(worker)

    def _run(self, item: bytes) -> bytes:
        for _ in range(ATTEMPTS):
            if (worker := self._own_worker()) is None:
                break
            try:
                return self._converse(worker, item)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._bury(worker)
                with self._lock:
                    del self._workers[threading.get_ident()]
                if not self._closed:
                    log.warning("Worker %d died with code %d.", worker.pid, worker.returncode)
        return lost_with(ATTEMPTS)

    def _own_worker(self) -> subprocess.Popen[bytes] | None:
        with self._lock:
            if not self._closed and threading.get_ident() not in self._workers:
                path = os.pathsep.join(map(os.path.abspath, sys.path))
                # In a session of its own, a worker leaves Ctrl-C to the driver.
                self._workers[threading.get_ident()] = subprocess.Popen(
                    [sys.executable, "-P", "-c", _START],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": path},
                    start_new_session=True,
                )
            return None if self._closed else self._workers[threading.get_ident()]

    def _converse(self, worker: subprocess.Popen[bytes], message: bytes) -> bytes:
        while True:
            _send(cast(IO[bytes], worker.stdin), message)
            done, message = pickle.load(cast(IO[bytes], worker.stdout))
            if done:
                return bytes(message)
            message = self._job.answer(str(worker.pid), message)

    def _bury(self, worker: subprocess.Popen[bytes]) -> None:
        with suppress(OSError), worker:
            worker.kill()
        self._job.lose(str(worker.pid))


def serve() -> None:
    """A worker's life. Whatever it prints goes to stderr, clear of its pipe."""
    outbox = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # As the command line does: parsed filings are many small objects with no cycles.
    gc.set_threshold(200_000)
    inbox: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            while True:
                inbox.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    def exchange(message: bytes, done: bool = False) -> bytes:
        with suppress(BrokenPipeError):
            _send(outbox, (done, message))
        return inbox.get()

    threading.Thread(target=listen, daemon=True).start()
    hand, item = Hand(exchange), inbox.get()
    while True:
        item = exchange(hand.perform(item), done=True)


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
