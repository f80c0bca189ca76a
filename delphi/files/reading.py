"""Reads a file within its limits, so that a damaged or oversized one is refused by name."""

import gzip
import json
import zlib
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from delphi.errors import BadInput

MAX_BYTES = 128 * 2**20
_GZIP_MAGIC = b"\x1f\x8b"
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")

Model = TypeVar("Model", bound=BaseModel)


def damaged(path: Path, cause: str) -> BadInput:
    return BadInput(f"{path} cannot be used: {cause}. Replace it with a complete copy.")


def _opened(path: Path) -> BufferedReader:
    return path.open("rb")


def read_bytes(path: Path) -> bytes:
    """A file's content, plain or gzipped whatever its name, up to `MAX_BYTES` once unpacked."""
    try:
        with _opened(path) as raw:
            packed = raw.peek(2)[:2] == _GZIP_MAGIC
            content = (gzip.GzipFile(fileobj=raw) if packed else raw).read(MAX_BYTES + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise damaged(path, "its gzip data is cut short or corrupt") from error
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    if len(content) > MAX_BYTES:
        raise BadInput(f"{path} holds more than the limit of {MAX_BYTES >> 20} MB. Check that it is the right file.")
    return content


def read_text(path: Path) -> str:
    """Text saved as UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark."""
    content = read_bytes(path)
    for encoding in ("utf-16",) if content[:2] in _UTF16_MARKS else ("utf-8-sig", "cp1252"):
        with suppress(UnicodeDecodeError):
            return content.decode(encoding)
    raise damaged(path, "it is not text")


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise damaged(path, f"it is cut short or is not JSON (line {error.lineno}, column {error.colno})") from error
    except (RecursionError, ValueError) as error:
        raise damaged(path, "its JSON is nested too deeply or holds an absurdly long number") from error


def read_model(path: Path, model: type[Model], noun: str) -> Model:
    """A saved note or snapshot, refused by name if it is something else or comes from a later Delphi."""
    document = read_json(path)
    version = document.get("schema_version") if isinstance(document, dict) else None
    if not isinstance(version, int):
        raise BadInput(f"{path} is not a Delphi {noun}: it has no schema_version. Check that it is the right file.")
    if version > model.model_fields["schema_version"].default:
        raise BadInput(f"{path} is a {noun} of format {version}, newer than this Delphi reads. Upgrade Delphi.")
    try:
        return model.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "top level"
        raise damaged(path, f"it is not a valid {noun} ({place}: {first['msg']})") from error
