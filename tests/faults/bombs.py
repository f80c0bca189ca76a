"""Files past every limit, and each place where a command takes a file."""

import io
import os
import zipfile
import zlib
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from pypdf import PdfWriter
from pypdf.generic import NameObject, StreamObject

from tests.faults.mutators import zipped
from tests.faults.seeds import FACTS, FILING, FORM4, SUBMISSIONS, XBRL
from tests.filings.reports import pdf

MB, GB = 2**20, 2**30
TOWER = 30_000
_SHEET = "xl/worksheets/sheet1.xml"
_LAUGHS = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 10))
ENTITIES = f'<!DOCTYPE a [<!ENTITY e0 "ha">{_LAUGHS}]><a>&e9;</a>'.encode()


class Place(NamedTuple):
    """The command is run in the folder of seeds, with `file` swapped for a bomb that suits its `syntax`."""

    command: str
    file: str
    syntax: str


PLACES = (
    Place("facts ACME --data .", FACTS, "JSON"),
    Place("facts ACME --data .", SUBMISSIONS, "JSON"),
    Place("facts ACME --data .", "sec/company_tickers.json", "JSON"),
    Place("facts ACME.L --data .", "yahoo_fundamentals/ACME.L.json", "JSON"),
    Place("facts ACME --data .", XBRL, "XML"),
    Place("facts ACME --data .", FORM4, "XML"),
    Place("facts ACME --data .", "prices/ACME.csv", "CSV"),
    Place("facts OWN --statements statements.csv", "statements.csv", "CSV"),
    Place("facts OWN --statements statements.xlsx", "statements.xlsx", "xlsx"),
    Place("facts ACME --data . --prices own-prices.csv", "own-prices.csv", "CSV"),
    Place("screen --data . --universe tickers.csv", "tickers.csv", "CSV"),
    Place(f"passages {FILING} revenue", FILING, "HTML"),
    Place("passages call.pdf revenue", "call.pdf", "PDF"),
    Place("note snapshot.json --document call.txt", "call.txt", "HTML"),
    Place("note snapshot.json", "snapshot.json", "JSON"),
    Place("verify note.json", "note.json", "JSON"),
    Place("explain note.json dcf.wacc", "note.json", "JSON"),
    Place("diff bank-note.json note.json", "note.json", "JSON"),
    Place("value model.toml", "model.toml", "TOML"),
    Place("note snapshot.json --assumptions model.toml", "model.toml", "TOML"),
    Place("personas --personas personas", "personas/mine.toml", "TOML"),
    Place("settings --config settings.toml", "settings.toml", "TOML"),
)


def bombs(syntax, unpacked=GB):
    """By name, what writes each to a path. `unpacked` is the size to which a packed one swells."""
    packed = {"gzip bomb": lambda path: path.write_bytes(_deflated(unpacked, zlib.MAX_WBITS | 16))}
    own = {
        "JSON": {"deep nesting": lambda path: path.write_bytes(b'{"a":[' * TOWER + b"]}" * TOWER)},
        "TOML": {"deep nesting": lambda path: path.write_bytes(b"a=" + b"[\n" * 15_000 + b"]\n" * 15_000)},
        "HTML": {"deep nesting": lambda path: path.write_bytes(b"<html>" + _tower(b"div") + b"</html>")},
        "XML": {
            "deep nesting": lambda path: path.write_bytes(_tower(b"a")),
            "entities": lambda path: path.write_bytes(ENTITIES),
        },
        "xlsx": {
            "deep nesting": lambda path: path.write_bytes(zipped([(_SHEET, _tower(b"a"))])),
            "entities": lambda path: path.write_bytes(zipped([(_SHEET, ENTITIES)])),
            "zip bomb": lambda path: _zip_bomb(path, unpacked),
        },
        "PDF": {
            "deep nesting": lambda path: path.write_bytes(drawn(zlib.compress(b"[" * TOWER + b"]" * TOWER + b" TJ"))),
            "stream bomb": lambda path: path.write_bytes(drawn(_deflated(unpacked, zlib.MAX_WBITS))),
        },
    }
    return {"1 GB": _sparse, **packed, **own.get(syntax, {})}


@contextmanager
def swapped(path, write):
    kept = path.rename(path.with_name(".kept"))
    try:
        write(path)
        yield
    finally:
        kept.replace(path)


def drawn(deflated, pages=1):
    """A PDF whose pages all share one packed drawing."""
    writer, drawing = PdfWriter(clone_from=io.BytesIO(pdf(*[["Widgets"]] * pages))), StreamObject()
    drawing.set_data(deflated)
    drawing[NameObject("/Filter")] = NameObject("/FlateDecode")
    shared = writer._add_object(drawing)
    for page in writer.pages:
        page[NameObject("/Contents")] = shared
    writer.write(content := io.BytesIO())
    return content.getvalue()


def _sparse(path):
    path.touch()
    os.truncate(path, GB)


def _tower(tag):
    return b"<%s>" % tag * TOWER + b"x" + b"</%s>" % tag * TOWER


@cache
def _deflated(size, wbits):
    packer = zlib.compressobj(9, wbits=wbits, strategy=zlib.Z_RLE)
    return b"".join([*(packer.compress(b" " * MB) for _ in range(size // MB)), packer.flush()])


def _zip_bomb(path, size):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book, book.open(_SHEET, "w") as sheet:
        for _ in range(size // MB):
            sheet.write(b" " * MB)
