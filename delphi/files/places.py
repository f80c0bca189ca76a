"""Where a file is, on a disk or in an S3 bucket, and what a folder there holds."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from stat import S_ISDIR

from delphi.errors import BadInput
from delphi.files.s3 import Url
from delphi.hashing import fingerprint

# A `Path` made of an S3 address has lost a slash, and must not pass for a folder called "s3:".
_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+(?=://)|s3):(/.*)", re.DOTALL)
_BUCKET_AND_KEY = re.compile(r"//[\w.-]{1,255}(/[^\x00-\x1f\x7f?]{1,1024})?", re.ASCII)
# Deeper than any folder that Delphi reads, and an end to a link that leads in a circle.
_DEEPEST = 6


Location = Path | Url


def is_url(place: str | os.PathLike[str]) -> bool:
    return _URL.fullmatch(os.fspath(place)) is not None


def located(place: str | os.PathLike[str]) -> Location:
    """A refusal does not repeat the URL, which may hold a key."""
    if (url := _URL.fullmatch(os.fspath(place))) is None:
        return Path(place)
    scheme, rest = url.groups()
    if scheme.lower() != "s3":
        raise BadInput(
            f"Delphi keeps files in a folder or on S3, not on {scheme[:20]}://. Give a path or s3://BUCKET/KEY."
        )
    if not rest.startswith("//"):
        raise BadInput("Only snapshots and results can be on S3, named by text like s3://BUCKET/KEY. Give a path here.")
    if not _BUCKET_AND_KEY.fullmatch(rest := rest.rstrip("/")):
        raise BadInput(
            "That is not an S3 address. Write it like s3://BUCKET/KEY, and put any keys in AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY and the server in AWS_ENDPOINT_URL."
        )
    return Url(f"s3:{rest}")


def stamp(place: Location) -> str:
    """It changes whenever the file does or, for a folder, anything in it. It is empty where there is nothing."""
    if isinstance(place, Url):
        return place.stamp()
    found = statuses(os.path.realpath(place))
    return fingerprint(found) if found else ""


def statuses(path: str, depth: int = _DEEPEST) -> dict[str, str]:
    """Of a file, or of a folder and all in it. A program can set the time of writing back, but not that of change."""
    found: dict[str, str] = {}
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116 - pathlib would take most of the time in a folder of thousands
        found[path] = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if depth and S_ISDIR(status.st_mode):
            for name in sorted(os.listdir(path)):  # noqa: PTH208
                found |= statuses(f"{path}{os.sep}{name}", depth - 1)
    return found


def is_taken(place: Location) -> bool:
    """By anything, a link that leads nowhere included."""
    return place.exists() if isinstance(place, Url) else os.path.lexists(place)


def is_same_file(first: Location, second: Location) -> bool:
    """Through links and any spelling of the paths."""
    if isinstance(first, Url) or isinstance(second, Url):
        return first == second
    try:
        return first.samefile(second)
    except (OSError, ValueError):
        return False


def mark_of(place: Location) -> str:
    """It changes when the file does, and survives a move. It is empty where there is no file."""
    if isinstance(place, Url):
        return place.stamp().removeprefix(place)
    with suppress(OSError, ValueError):
        return _mark(place.stat()) if place.is_file() else ""
    return ""


def _mark(status: os.stat_result) -> str:
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


def listing(folder: Location, files: bool = True) -> dict[str, str | None]:
    """Each name, with its file's mark. A subfolder's is None. Without `files`, a disk's files are not looked at."""
    if isinstance(folder, Url):
        return folder.listing()
    found: dict[str, str | None] = {}
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if entry.is_dir():
                    found[entry.name] = None
                elif files and entry.is_file():
                    found[entry.name] = _mark(entry.stat())
    return found


def last_bytes(place: Location, count: int) -> bytes:
    if isinstance(place, Url):
        return place.read_end(count)
    try:
        with place.open("rb") as stream:
            stream.seek(max(stream.seek(0, os.SEEK_END) - count, 0))
            return stream.read(count)
    except OSError as error:
        raise BadInput(f"{place} cannot be read: {error.strerror}. Check the path.") from error


def require_writable(folder: Location) -> None:
    if isinstance(folder, Path):
        nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            cause = "is read-only" if nearest.is_dir() else "is not a folder"
            raise BadInput(f"{folder} cannot be written: {nearest} {cause}. Choose another folder.")


@contextmanager
def locked(folder: Location) -> Iterator[None]:
    """Runs that share a folder take turns. S3, Windows and some network disks have no such lock."""
    with ExitStack() as stack:
        if isinstance(folder, Path):
            with suppress(ImportError, OSError):
                import fcntl

                folder.mkdir(parents=True, exist_ok=True)
                stack.callback(os.close, handle := os.open(folder, os.O_RDONLY))
                fcntl.flock(handle, fcntl.LOCK_EX)
        yield
