"""Writes files so that an interrupted write leaves nothing behind."""

import gzip
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from threading import get_ident

from delphi.errors import BadInput


def write_all(contents: Mapping[Path, str | bytes]) -> None:
    """Write every file beside its place, and move them in only when all are whole. A `.gz` name is gzipped."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.{get_ident()}.part") for path in contents}
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise BadInput(f"{path} is a folder, so it cannot be written. Move it or choose another place.")
            path.parent.mkdir(parents=True, exist_ok=True)
            given = contents[path]
            content = given.encode() if isinstance(given, str) else given
            draft.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}. Choose another folder or free space.") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
