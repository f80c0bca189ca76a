"""Tells from a file's content whether Delphi wrote it, which result it holds, and whether it has been edited.

A page, a Markdown file or a workbook holds a seal: a hidden line with a digest of the rest of the file.
"""

import io
import re
import zipfile
import zlib
from contextlib import suppress
from datetime import date
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from pydantic_core import from_json

from delphi.dates import MONTHS
from delphi.hashing import digest

_SEAL = re.compile(rb"delphi-seal\?([\w.~%+=&-]*)&sha256=([0-9a-f]{64})")
_BLANK = "0" * 64
_ZIP = b"PK\x03\x04"
# A seal lies within this many bytes of the end of its file, as written.
TAIL = 16_384

# The fields that tell one result's JSON from another's lie within this many bytes of its start.
HEAD = 4096
_KIND_BY_FIELD = {
    "rating": "note",
    "universe": "screen",
    "months": "monthly run",
    "waiting": "track record",
    "company": "snapshot",
}
_PAGE_MARKS = (b"img-src data:; font-src data:; base-uri 'none'; form-action 'none'\">", b'<aside id="lineage"')
_MARKDOWN_MARK = " equity research · Data as of ".encode()
# A screen's, and a comparison's.
_CSV_HEADERS = (b'\xef\xbb\xbf"as_of","status","rank","ticker"', b'\xef\xbb\xbf"ticker","name","as_of","')
_ZIP_EPOCH = 1980
_DATELINE = re.compile(rb"(?:Data as of|Outcomes known on) (?:\d+ \w+ \d+ to )?(\d+) (\w+) (\d{4})")
_DAY = re.compile(rb"\d{4}-\d\d-\d\d")
_WORKBOOK_TIME = re.compile(rb"<dcterms:(created|modified)[^>]*>([^<]*)<")


class Seal(NamedTuple):
    """`result` is the digest of the JSON that the file shows, and `csv` that of the table written beside it.

    `listing` is what the folder's index says of a note.
    """

    kind: str
    as_of: date | None = None
    result: str = ""
    csv: str = ""
    listing: str = ""

    def on_page(self, page: str) -> str:
        body, end, rest = page.rpartition("</html>")
        comment = f"<!-- {self._line()} -->\n"
        return _signed((f"{body}{comment}{end}{rest}" if end else page + comment).encode()).decode()

    def on_markdown(self, text: str) -> str:
        return _signed(f"{text}\n[delphi]: #{self._line()}\n".encode()).decode()

    def on_workbook(self, workbook: bytes) -> bytes:
        file = io.BytesIO(workbook)
        with zipfile.ZipFile(file, "a") as archive:
            archive.comment = self._line().encode()
        return _signed(file.getvalue())

    def _line(self) -> str:
        fields = {name: value for name, value in self._asdict().items() if value}
        return f"delphi-seal?{urlencode(fields)}&sha256={_BLANK}"


def seal_in(content: bytes) -> Seal | None:
    """The file's end is enough."""
    if (found := _last_seal(content)) is None:
        return None
    fields = dict(parse_qsl(found[1].decode()))
    try:
        day = date.fromisoformat(fields["as_of"]) if "as_of" in fields else None
        return Seal(fields["kind"], day, *(fields.get(name, "") for name in ("result", "csv", "listing")))
    except (KeyError, ValueError):
        return None


def is_unbroken(content: bytes) -> bool:
    return _last_seal(content) is not None and _signed(content) == content


def _signed(content: bytes) -> bytes:
    """Line ends do not count, since version control changes them."""
    found = _last_seal(content)
    assert found is not None
    before, after = content[: found.start(2)], content[found.end(2) :]
    rest = before + after
    return before + digest(rest if rest.startswith(_ZIP) else rest.replace(b"\r\n", b"\n")).encode() + after


def _last_seal(content: bytes) -> re.Match[bytes] | None:
    return _SEAL.match(content, max(content.rfind(b"delphi-seal?"), 0))


class EditState(Enum):
    AS_WRITTEN = auto()
    EDITED = auto()
    UNKNOWN = auto()


class Authorship(NamedTuple):
    """`result` and `csv` are as in a seal. `kind` is None for a page or a table that has no seal to name it."""

    kind: str | None
    as_of: date | None
    condition: EditState = EditState.UNKNOWN
    result: str = ""
    csv: str = ""


def authorship(content: bytes) -> Authorship | None:
    """None if Delphi did not write it. JSON and CSV have no place for a seal, and version 0.1.0 sealed nothing."""
    if heading := json_heading(content):
        return heading._replace(result=digest(content))
    if seal := seal_in(content):
        condition = EditState.AS_WRITTEN if is_unbroken(content) else EditState.EDITED
        return Authorship(seal.kind, seal.as_of, condition, seal.result, seal.csv)
    if content.startswith(b"PK"):
        return _workbook(content)
    if content.startswith(_CSV_HEADERS):
        return Authorship(None, _day(content))
    if any(mark in content for mark in _PAGE_MARKS):
        return Authorship(None, _dateline(content))
    if content.startswith(b"# ") and _MARKDOWN_MARK in content[:HEAD]:
        return Authorship("note", _dateline(content))
    return None


def json_heading(content: bytes) -> Authorship | None:
    """The file's start is enough."""
    try:
        fields = from_json(content[:HEAD].decode("utf-8-sig", "ignore"), allow_partial=True)
    except ValueError:
        return None
    if not isinstance(fields, dict) or not isinstance(fields.get("schema_version"), int):
        return None
    kind = fields.get("kind") or next((kind for field, kind in _KIND_BY_FIELD.items() if field in fields), None)
    day = _day(str(fields.get("as_of") or fields.get("new_as_of") or fields.get("end")).encode())
    return Authorship(kind, day) if isinstance(kind, str) and (day or "kind" in fields) else None


def _workbook(content: bytes) -> Authorship | None:
    """Delphi dates it at midnight of the note's day, and its parts at the zip format's epoch.

    A spreadsheet that saves it drops the seal, and changes one of those dates.
    """
    with suppress(zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError):
        archive = zipfile.ZipFile(io.BytesIO(content))
        times = dict(_WORKBOOK_TIME.findall(archive.open("docProps/core.xml").read(HEAD)))
        sheets = archive.open("xl/workbook.xml").read(HEAD)
        if times[b"created"].endswith(b"T00:00:00Z") and b'name="Summary"' in sheets:
            was_saved = times[b"modified"] != times[b"created"] or archive.infolist()[0].date_time[0] != _ZIP_EPOCH
            condition = EditState.EDITED if was_saved else EditState.UNKNOWN
            return Authorship("note", _day(times[b"created"]), condition)
    return None


def _dateline(content: bytes) -> date | None:
    with suppress(ValueError):
        if found := _DATELINE.search(content):
            return date(int(found[3]), MONTHS.index(found[2].decode()) + 1, int(found[1]))
    return None


def _day(content: bytes) -> date | None:
    with suppress(ValueError):
        if found := _DAY.search(content):
            return date.fromisoformat(found[0].decode())
    return None
