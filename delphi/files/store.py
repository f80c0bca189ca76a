"""What Delphi has parsed or worked out before: a file each in `DELPHI_HOME/store`, found again only by the same code.

The store only saves time. An entry that is absent, damaged or another user's is a miss, and a failed write is let go.
"""

import hashlib
import logging
import os
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import Enum
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

from pydantic import BaseModel

from delphi.errors import BadInput
from delphi.files.limits import MB
from delphi.files.writing import draft_of
from delphi.hashing import digest, fingerprint
from delphi.installation import code_digest, home

DEFAULT_MB = 4000
# A full store is cut to this share of its limit, so that it is seldom listed.
_AFTER_PRUNING = 0.8
# The length of this file is the store's size in blocks. Any number of processes can add to it without a lock.
_TALLY, _BLOCK = "size", 4096
_ENTRY_OR_DRAFT = re.compile(r"[0-9a-f]{40}|\.[0-9a-f]{40}\.[\d.]+part")
_CHECKSUM_BYTES = 32
_WRITABLE_BY_OTHERS = 0o022

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")

log = logging.getLogger(__name__)
_is_bypassed = ContextVar("is_bypassed", default=False)
_storable = set[object]()


class Store(Generic[Value]):
    """The entries of one kind. A key is made of plain values, and a value of those that `storable` describes."""

    def __init__(self, kind: str) -> None:
        self._kind, self._folder, self._limit = kind, home() / "store", size_limit()

    @property
    def is_on(self) -> bool:
        return self._limit > 0

    def get(self, key: object) -> Value | None:
        return next(self._read(key), None)

    def remember(self, key: object, make: Callable[[], Value]) -> Value:
        """The stored value, or else what `make` gives, which is then stored."""
        for value in self._read(key):
            return value
        self.put(key, value := make())
        return value

    def put(self, key: object, value: Value) -> None:
        if not self.is_on:
            return
        path, content = self._path(key), pickle.dumps(value, protocol=5)
        if len(content) > self._limit * (1 - _AFTER_PRUNING):
            return
        draft = draft_of(path)
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            self._make_room(_blocks(_CHECKSUM_BYTES + len(content)))
            with open(draft, "xb", opener=_private) as stream:
                stream.writelines((_checksum(path, content), content))
            draft.replace(path)
        except OSError as error:
            log.debug("Nothing was added to %s: %s", self._folder, error.strerror)
            with suppress(OSError):
                draft.unlink()

    def forget(self, key: object) -> None:
        with suppress(OSError):
            self._path(key).unlink()

    def _path(self, key: object) -> Path:
        return self._folder / fingerprint((code_digest(), _libraries(), self._kind, key))[:40]

    def _read(self, key: object) -> Iterator[Value]:
        """One value, or none."""
        if not self.is_on:
            return
        path = self._path(key)
        with suppress(OSError, pickle.UnpicklingError), open(path, "rb", opener=_private) as stream:
            if _is_own(status := os.fstat(stream.fileno())) and 0 < status.st_size <= self._limit:
                checksum, content = stream.read(_CHECKSUM_BYTES), stream.read()
                if checksum == _checksum(path, content):
                    with suppress(OSError):
                        os.utime(path)
                    yield _DataUnpickler(BytesIO(content)).load()

    def _make_room(self, blocks: int) -> None:
        """Those that were used longest ago go first. A tally that has just been started is checked by a count."""
        with open(self._folder / _TALLY, "ab", buffering=0, opener=_private) as tally:
            tally.write(bytes(blocks))
            if blocks < tally.tell() <= self._limit // _BLOCK:
                return
            entries = sorted(self._entries())
            held = blocks + sum(size for _, size, _ in entries)
            for _, size, path in entries:
                if held * _BLOCK <= self._limit * _AFTER_PRUNING:
                    break
                path.unlink(missing_ok=True)
                held -= size
            tally.truncate(held)

    def _entries(self) -> Iterator[tuple[int, int, Path]]:
        """When each was last used, its blocks and its place."""
        for path in self._folder.iterdir():
            with suppress(OSError):
                if _ENTRY_OR_DRAFT.fullmatch(path.name) and path.is_file():
                    status = path.stat()
                    yield status.st_mtime_ns, _blocks(status.st_size), path


def remembered(work: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
    """`work(*args, **kwargs)`, which must depend on nothing but its arguments, done once for the same ones."""
    store, call = Store[Value]("call"), partial(work, *args, **kwargs)
    return store.remember(key, call) if store.is_on and (key := call_key(call)) else call()


def call_key(work: Callable[..., object]) -> str | None:
    """A digest of a function's name and of the data bound to it. None for a lambda, a closure or a method."""
    from msgspec.msgpack import encode

    def plain(part: Any) -> object:
        if isinstance(part, partial):
            return part.func, part.args, part.keywords
        if isinstance(part, BaseModel):
            return vars(part)
        if getattr(sys.modules.get(part.__module__), part.__qualname__) is not part:
            raise TypeError(part)
        return part.__module__, part.__qualname__

    try:
        return digest(encode(work, enc_hook=plain))
    except (AttributeError, TypeError, UnicodeError):
        return None


def storable(maker: Value) -> Value:
    """Lets an entry name this class or function. Delphi's named tuples, models and enums need no such leave."""
    _storable.add(maker)
    return maker


@contextmanager
def bypassed() -> Iterator[None]:
    """Inside it, everything is read from its source."""
    token = _is_bypassed.set(True)
    try:
        yield
    finally:
        _is_bypassed.reset(token)


def size_limit() -> int:
    """In bytes. Zero turns the store off."""
    written = os.environ.get("DELPHI_STORE_MB", "").strip() or str(DEFAULT_MB)
    if not re.fullmatch(r"[0-9]{1,9}", written):
        raise BadInput(f"DELPHI_STORE_MB is {written[:20]!r}. Set it to a whole number of megabytes, or 0 for none.")
    return 0 if _is_bypassed.get() else int(written) * MB


class _DataUnpickler(pickle.Unpickler):
    """Builds data, and can be made to call nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        if module == "datetime" and name in ("date", "datetime", "timedelta", "timezone"):
            return super().find_class(module, name)
        if module.startswith(("delphi.", "engines.")) and "__" not in module and "." not in name:
            with suppress(ImportError, AttributeError):
                found = super().find_class(module, name)
                is_record = isinstance(found, type) and issubclass(found, tuple | BaseModel | Enum)
                if is_record or (callable(found) and found in _storable):
                    return found
        raise pickle.UnpicklingError(f"{module}.{name} is not data")


@cache
def _libraries() -> str:
    """A digest of the versions of Python and of all that is installed, since parsers rest on libraries."""
    names = [sys.version]
    for folder in sys.path:
        with suppress(OSError):
            names += (name for name in os.listdir(folder) if name.endswith(".dist-info"))  # noqa: PTH208
    return fingerprint(sorted(set(names)))


def _private(path: str, flags: int) -> int:
    """Opens for this user alone, and neither follows a link nor waits on a pipe."""
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0), 0o600)


def _is_own(status: os.stat_result) -> bool:
    return sys.platform == "win32" or (status.st_uid == os.geteuid() and not status.st_mode & _WRITABLE_BY_OTHERS)


def _checksum(path: Path, content: bytes) -> bytes:
    """Of the name too, so that one entry cannot pass for another."""
    checksum = hashlib.sha256(path.name.encode())
    checksum.update(content)
    return checksum.digest()


def _blocks(size: int) -> int:
    return -(-size // _BLOCK)
