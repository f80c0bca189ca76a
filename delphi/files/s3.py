"""Objects on S3, through fsspec. The keys, region and server are found as every AWS client finds them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from mimetypes import guess_type
from pathlib import PurePosixPath
from typing import Any

from delphi.errors import BadInput, DelphiError, SourceUnavailable
from delphi.installation import require

_KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
# s3fs and botocore each try again, and their defaults would wait for minutes on a server that is down.
_ATTEMPTS = 2


class Url(str):
    """`s3://bucket/key`, with as much of a path's behaviour as Delphi needs."""

    __slots__ = ()

    def __truediv__(self, name: str) -> "Url":
        return Url(f"{self}/{name}")

    @property
    def name(self) -> str:
        return PurePosixPath(self).name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self).suffix

    @property
    def parent(self) -> "Url":
        self._refuse_bucket()
        return Url(self.rpartition("/")[0])

    def absolute(self) -> "Url":
        return self

    def read(self, most: int) -> bytes:
        """No more than `most` bytes are fetched."""
        with _bucket(self, "read") as store:
            if (found := store.info(self))["type"] != "file":
                raise BadInput(f"{self} is a folder, not a file. Name a file in it.")
            return bytes(store.cat_file(self, start=0, end=most)) if found["size"] else b""

    def write(self, content: bytes) -> None:
        """S3 shows an object only once it is whole. Its type lets a browser open a page straight from the bucket."""
        kind, packing = guess_type(self.name)
        self._refuse_bucket()
        with _bucket(self, "written") as store:
            store.pipe_file(self, content, **({"ContentType": kind} if kind and not packing else {}))

    def read_end(self, count: int) -> bytes:
        with _bucket(self, "read") as store:
            return bytes(store.cat_file(self, start=max(store.info(self)["size"] - count, 0)))

    def exists(self) -> bool:
        with _bucket(self, "read") as store:
            try:
                return bool(store.info(self)["type"] == "file")
            except FileNotFoundError:
                return False

    def move(self, destination: "Url") -> None:
        with _bucket(self, "moved") as store:
            store.cp_file(self, destination)
            store.rm_file(self)

    def listing(self) -> dict[str, str | None]:
        """Each name, with its ETag. A subfolder's is None. A folder exists only once it holds something."""
        with _bucket(self, "read") as store, suppress(FileNotFoundError):
            return {
                found["name"].rstrip("/").rpartition("/")[2]: found.get("ETag") if found["type"] == "file" else None
                for found in store.ls(self, detail=True)
            }
        return {}

    def inside(self) -> list["Url"]:
        """What a folder holds, by name."""
        with _bucket(self, "read") as store:
            return sorted(Url(f"s3://{name}") for name in store.ls(self, detail=False))

    def stamp(self) -> str:
        with suppress(BadInput), _bucket(self, "read") as store:
            found = store.info(self)
            return f"{self} {found['size']} {found['ETag']}" if found.get("ETag") else ""
        return ""

    def _refuse_bucket(self) -> None:
        if self.count("/") < len("///"):
            raise BadInput(f"{self} is a bucket, so it cannot be written. Name a file in it.")


@contextmanager
def _bucket(url: str, verb: str) -> Iterator[Any]:
    """The libraries' errors can quote a key, so they are neither repeated nor chained."""
    require("s3fs", "s3", "An s3:// address")
    try:
        yield _store(tuple(item for item in os.environ.items() if item[0].startswith("AWS_")))
    except DelphiError:
        raise
    except Exception as error:  # noqa: BLE001 - s3fs, botocore and aiohttp have no base in common
        raise _explained(f"{url} cannot be {verb}", error) from None


def _explained(what: str, error: Exception) -> DelphiError:
    from botocore import exceptions

    if isinstance(error, FileNotFoundError):
        return BadInput(f"{what}: there is no such bucket or file. Check the address.")
    if isinstance(error, PermissionError):
        return BadInput(f"{what}: S3 refused access. Check {_KEYS}, and what the bucket allows them.")
    if isinstance(error, exceptions.NoCredentialsError | exceptions.PartialCredentialsError):
        return BadInput(f"{what}: no keys are set. Set {_KEYS}, or AWS_PROFILE.")
    if isinstance(error, ValueError | exceptions.ProfileNotFound | exceptions.ParamValidationError):
        return BadInput(f"{what}: a setting for S3 is not valid. Check AWS_ENDPOINT_URL, AWS_PROFILE and the keys.")
    return SourceUnavailable(
        f"{what}: S3 is out of reach or failing ({type(error).__name__}). Check AWS_ENDPOINT_URL, or try again later."
    )


@lru_cache(maxsize=1)
def _store(settings: tuple[tuple[str, str], ...]) -> Any:
    """One connection for as long as the settings stand. It remembers no listing, for others write there too."""
    import fsspec

    retries = {"retries": {"total_max_attempts": _ATTEMPTS, "mode": "standard"}}
    own = fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
    store = fsspec.filesystem("s3", skip_instance_cache=True, use_listings_cache=False, config_kwargs=retries | own)
    store.retries = _ATTEMPTS
    return store
