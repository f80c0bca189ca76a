"""Downloads one large archive, going on from where an earlier attempt stopped (RFC 9110, sections 13 and 14)."""

import re
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from requests import Response

from delphi.batch import Progress
from delphi.errors import BadInput
from delphi.files import limits, read_model, write_all
from delphi.hashing import fingerprint
from delphi.sources.live.transport import SEC, UNREADABLE, HttpReply, ServiceFailure, TransientFailure, Transport

_NOT_MODIFIED, _PARTIAL, _BAD_RANGE = 304, 206, 416


class DownloadRecord(BaseModel):
    """Which archive was last fetched. `source` is a fingerprint, as a mirror's address may hold a password.

    Once it is unpacked, `unpacked` is a fingerprint of the names that the folder then held.
    """

    schema_version: Literal[1] = 1
    source: str = ""
    etag: str = ""
    modified: str = ""
    size: int = 0
    unpacked: str = ""


class Download:
    """`path` holds what has come so far, and the record lies beside it."""

    def __init__(self, path: Path, url: str, web: Transport, progress: Progress) -> None:
        self.path, self._url, self._web, self._progress = path, url, web, progress
        self._record = DownloadRecord(source=fingerprint(web.settings.address(url)))
        with suppress(BadInput):
            saved = read_model(record_of(path), DownloadRecord, "record of a download")
            if saved.source == self._record.source and (saved.etag + saved.modified).isprintable():
                self._record = saved

    def fetch(self, names: str) -> bool:
        """False if the archive is the one that was unpacked, and the folder still has those `names`."""

        def send() -> HttpReply:
            return self._web.send(SEC, self._url, self._headers(names), self._receive)

        return self._web.request(SEC, send, (200, _PARTIAL, _NOT_MODIFIED)).status != _NOT_MODIFIED

    def finish(self, names: str) -> None:
        self._save(self._record.model_copy(update={"unpacked": names}))
        self.path.unlink(missing_ok=True)

    def _headers(self, names: str) -> dict[str, str]:
        record, headers = self._record, {"Accept-Encoding": "identity"}
        # A weak tag does not promise the same bytes.
        validator = record.modified if record.etag.startswith("W/") else record.etag or record.modified
        if record.unpacked == names:
            headers |= {"If-None-Match": record.etag, "If-Modified-Since": record.modified}
        elif validator and (start := self._start()):
            headers |= {"Range": f"bytes={start}-", "If-Range": validator}
        return {name: value for name, value in headers.items() if value}

    def _start(self) -> int:
        """The last byte is asked for again, so that a whole archive still has a range to ask for."""
        return max(self.path.stat().st_size - 1, 0) if self.path.exists() else 0

    def _receive(self, response: Response) -> bytes:
        status, headers, record = response.status_code, response.headers, self._record
        etag, modified = headers.get("ETag", ""), headers.get("Last-Modified", "")
        if status == _NOT_MODIFIED and not {"If-None-Match", "If-Modified-Since"} & set(response.request.headers):
            raise TransientFailure(UNREADABLE)
        if status not in (200, _PARTIAL, _BAD_RANGE):
            return b""
        chunks = iter(lambda: response.raw.read1(limits.MB, decode_content=False), b"")
        start = 0
        if status == 200:
            # What has come so far is given up only for another archive, and not for a page that reports a fault.
            if (signature := response.raw.read(2, decode_content=False)) != b"PK":
                raise ServiceFailure("sent something other than a zip archive")
            chunks = chain([signature], chunks)
            length = re.fullmatch(r"[0-9]{1,18}", headers.get("Content-Length", ""))
            self.path.unlink(missing_ok=True)
            size = int(length[0]) if length else 0
            self._save(DownloadRecord(source=record.source, etag=etag, modified=modified, size=size))
        else:
            start = self._start()
            is_same = etag in ("", record.etag) and modified in ("", record.modified)
            span = f"bytes {start}-{record.size - 1}/{record.size}"
            if status == _BAD_RANGE or not is_same or headers.get("Content-Range") != span:
                self.path.unlink(missing_ok=True)
                raise TransientFailure("sent a part of another archive")
        size = self._record.size
        with self.path.open("ab") as stream:
            stream.truncate(done := start)
            for chunk in chunks:
                if max(done := done + len(chunk), size) > limits.BULK_ARCHIVE:
                    raise ServiceFailure(f"sent more than the limit of {limits.BULK_ARCHIVE // limits.MB:,} MB")
                stream.write(chunk)
                self._progress(f"downloading {self.path.name}, MB", done // limits.MB, max(done, size) // limits.MB)
        return b""

    def _save(self, record: DownloadRecord) -> None:
        write_all({record_of(self.path): record.model_dump_json()})
        self._record = record


def record_of(archive: Path) -> Path:
    return archive.with_suffix(".json")
