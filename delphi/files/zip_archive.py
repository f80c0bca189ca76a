"""Reads a zip archive a member at a time, by PKWARE's APPNOTE, sections 4.3 and 4.5.3.

`zipfile` holds its whole directory in memory, which is half a gigabyte for the SEC's 900,000 filing lists.
"""

import os
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from zlib_ng import zlib_ng

from delphi.files.reading import Malformed

_END = struct.Struct("<4s6xH2L2x")
_END_64 = struct.Struct("<4s28x3Q")
_LOCATOR_64 = struct.Struct("<4s4xQ4x")
_ENTRY = struct.Struct("<4s4x2H4x3L3H8xL")
_LOCAL_HEADER = struct.Struct("<4s22x2H")
_LONGEST_COMMENT = 0xFFFF
_IN_ZIP_64 = 0xFFFFFFFF
_STORED, _DEFLATED = 0, 8
_CUT = "it is cut short or is not a zip archive"


class ZipMember(NamedTuple):
    name: str
    method: int
    crc: int
    size: int
    packed_size: int
    offset: int


class ZipArchive:
    """Raises `Malformed` for any damage. Iterating reads the directory, and each member may be read once, meanwhile."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._size = stream, stream.seek(0, os.SEEK_END)
        self._unread = self._size
        start = max(self._size - _END.size - _LONGEST_COMMENT, 0)
        if (found := self._read(start, self._size - start).rfind(b"PK\5\6")) < 0:
            raise Malformed(_CUT)
        end = start + found
        self.count, length, self._directory = self._record(_END, end, b"PK\5\6")
        if end >= _LOCATOR_64.size and self._read(end - _LOCATOR_64.size, 4) == b"PK\6\7":
            (end,) = self._record(_LOCATOR_64, end - _LOCATOR_64.size, b"PK\6\7")
            self.count, length, self._directory = self._record(_END_64, end, b"PK\6\6")
        self._directory_end = self._directory + length
        if self._directory_end != end:
            raise Malformed(_CUT)

    def __iter__(self) -> Iterator[ZipMember]:
        at = self._directory
        while at < self._directory_end:
            flags, method, crc, packed, size, named, extra, comment, offset = self._record(_ENTRY, at, b"PK\1\2")
            if flags & 1:
                raise Malformed("it is encrypted")
            text = self._read(at + _ENTRY.size, named + extra)
            if _IN_ZIP_64 in (size, packed, offset):
                size, packed, offset = _widened([size, packed, offset], text[named:])
            yield ZipMember(text[:named].decode(errors="replace"), method, crc, size, packed, offset)
            at += _ENTRY.size + named + extra + comment

    def read(self, member: ZipMember) -> tuple[bytes, bytes]:
        """Its content, and the same deflated. No more is unpacked than `member.size`, which the caller must limit."""
        if member.method not in (_STORED, _DEFLATED):
            raise Malformed("it is compressed by a method other than deflate")
        fault = Malformed(f"its member {member.name[-40:]!a} is damaged")
        named, extra = self._record(_LOCAL_HEADER, member.offset, b"PK\3\4")
        # Members that share their bytes could make a small archive endless.
        self._unread -= member.packed_size
        name = self._read(member.offset + _LOCAL_HEADER.size, named).decode(errors="replace")
        if name != member.name or self._unread < 0 or member.packed_size > 2 * member.size + 1024:
            raise fault
        content = packed = self._read(member.offset + _LOCAL_HEADER.size + named + extra, member.packed_size)
        if member.method == _DEFLATED:
            inflater = zlib_ng.decompressobj(-zlib_ng.MAX_WBITS)
            try:
                content = inflater.decompress(packed, member.size + 1)
            except zlib_ng.error:  # type: ignore[misc]
                raise fault from None
            if not inflater.eof or inflater.unused_data:
                raise fault
        if (len(content), zlib_ng.crc32(content)) != (member.size, member.crc):
            raise fault
        return content, packed if member.method == _DEFLATED else deflated(content)

    def _record(self, layout: struct.Struct, at: int, signature: bytes) -> list[int]:
        found, *fields = layout.unpack(self._read(at, layout.size))
        if found != signature:
            raise Malformed("its directory is damaged")
        return fields

    def _read(self, at: int, count: int) -> bytes:
        if at + count > self._size:
            raise Malformed(_CUT)
        self._stream.seek(at)
        if len(content := self._stream.read(count)) < count:
            raise Malformed(_CUT)
        return content


def deflated(content: bytes) -> bytes:
    return zlib_ng.compress(content, wbits=-zlib_ng.MAX_WBITS)


def _widened(fields: list[int], extra: bytes) -> list[int]:
    """Each field that is too large for four bytes follows, in order, in the extra block of kind 1."""
    try:
        while (header := struct.unpack_from("<2H", extra))[0] != 1:
            extra = extra[4 + header[1] :]
        wide = iter(struct.unpack_from(f"<{fields.count(_IN_ZIP_64)}Q", extra, 4))
    except struct.error:
        raise Malformed("its directory is damaged") from None
    return [next(wide) if field == _IN_ZIP_64 else field for field in fields]
