"""Writes the SEC's replies into a data folder, each gzipped, whole, and only if it has changed.

A gzip file is a header, a deflated stream as in a zip archive, and the content's checksum and size. So nothing is
compressed again, and a file itself says whether it is Delphi's and whether it is current: a killed run needs no record.
"""

import os
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from zlib_ng import zlib_ng

from delphi.batch import Progress
from delphi.files import limits, sweep
from delphi.files.reading import Malformed
from delphi.files.writing import write_packed
from delphi.files.zip_archive import ZipArchive, ZipMember, deflated
from delphi.sources.folder_store import FolderStore

FACTS, FILING_LISTS = "companyfacts", "submissions"
# Only a member whose name, without its folders, has one of these shapes is read. So none can leave the folder.
_NAMES = {FACTS: r"CIK([0-9]{10})\.json", FILING_LISTS: r"CIK([0-9]{10})(-submissions-[0-9]{1,6})?\.json"}
# RFC 1952, with no time and with a comment. A file that begins otherwise is the user's.
_HEADER = b"\x1f\x8b\x08\x10\0\0\0\0\0\xffdelphi data 1\0"
_TRAILER = struct.Struct("<2L")
_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])


@dataclass
class SecFiles:
    """The `sec` folder of `root`, and what one run did there. `own` are the user's files that stood in the way."""

    root: Path
    written: int = 0
    own: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def save(self, name: str, content: bytes) -> None:
        trailer = _TRAILER.pack(zlib_ng.crc32(content), len(content))
        if self._is_due(name, trailer):
            self._write(name, deflated(content), trailer)

    def unpack(self, path: Path, kind: str, progress: Progress) -> None:
        """Raises `Malformed` if the archive is damaged. The files that were written before then are sound."""
        sweep(self.root / "sec" / kind)
        with_facts = self.ciks()
        listed = FolderStore(self.root).listed_ciks if kind == FILING_LISTS else frozenset()
        pattern, is_of_its_kind = re.compile(_NAMES[kind]), False
        with path.open("rb") as stream:
            archive = ZipArchive(stream)
            for done, member in enumerate(archive, 1):
                if named := pattern.fullmatch(member.name.rpartition("/")[2]):
                    is_of_its_kind, name, cik = True, f"{kind}/{named[0]}", int(named[1])
                    if kind == FACTS:
                        self._take(archive, member, name, _has_facts)
                    elif cik in with_facts:
                        self._take(archive, member, name, _is_filing_list)
                    elif cik in listed:
                        self._take(archive, member, name, _is_of_a_successor)
                progress(f"unpacking {kind}.zip", done, max(done, archive.count))
        if not is_of_its_kind:
            raise Malformed("it holds none of the SEC's files")

    def names(self, kind: str) -> list[str]:
        return [name for name in FolderStore(self.root).names(f"sec/{kind}") if re.fullmatch(_NAMES[kind], name)]

    def ciks(self) -> set[int]:
        """The companies that have facts."""
        return {int(name[3:13]) for name in self.names(FACTS)}

    def _take(self, archive: ZipArchive, member: ZipMember, name: str, is_wanted: Callable[[bytes], bool]) -> None:
        if member.size > limits.JSON.size:
            self.skipped.append(f"sec/{name} is over the limit of {limits.JSON.size // limits.MB} MB")
        elif member.size > limits.GZIP_RATIO * max(member.packed_size, limits.GZIP_SMALL):
            self.skipped.append(f"sec/{name} swells more than {limits.GZIP_RATIO} times when unpacked")
        elif self._is_due(name, trailer := _TRAILER.pack(member.crc, member.size)):
            content, packed = archive.read(member)
            if exceeded := limits.JSON.exceeded_by(content):
                self.skipped.append(f"sec/{name} is over the limit of {exceeded}")
                return
            try:
                if is_wanted(content):
                    self._write(name, packed, trailer)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                self.skipped.append(f"sec/{name} is not a JSON object")

    def _is_due(self, name: str, trailer: bytes) -> bool:
        plain, packed = self.root / "sec" / name, self.root / "sec" / f"{name}.gz"
        if os.path.lexists(plain):
            self.own.append(f"sec/{name}")
            return False
        if not os.path.lexists(packed):
            return True
        if packed.is_file() and not packed.is_symlink():
            with packed.open("rb") as stream:
                # A cut in power can leave a file empty.
                if _HEADER.startswith(stream.read(len(_HEADER))):
                    stream.seek(max(stream.seek(0, os.SEEK_END) - _TRAILER.size, 0))
                    return stream.read() != trailer
        self.own.append(f"sec/{name}.gz")
        return False

    def _write(self, name: str, packed: bytes, trailer: bytes) -> None:
        write_packed(self.root / "sec" / f"{name}.gz", _HEADER + packed + trailer)
        self.written += 1


def _has_facts(content: bytes) -> bool:
    """Many registrants have an empty reply."""
    fields = _FIELDS.decode(content)
    if "filings" in fields:
        raise Malformed("it holds filing lists, not company facts")
    return "facts" in fields and bool(_FIELDS.decode(fields["facts"]))


def _is_filing_list(content: bytes) -> bool:
    fields = _FIELDS.decode(content)
    if "facts" in fields:
        raise Malformed("it holds company facts, not filing lists")
    return bool(fields)


def _is_of_a_successor(content: bytes) -> bool:
    """Until it first reports, its facts are its predecessor's, and only its filing list leads there."""
    return b'"8-K12' in content and _is_filing_list(content)
