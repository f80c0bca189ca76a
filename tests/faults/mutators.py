"""Ways to damage a file. Most keep its syntax and change what it says, so that the mutant gets past the parser."""

import gzip
import io
import json
import re
import warnings
import zipfile
from collections import defaultdict
from datetime import date, timedelta

from pypdf import PdfWriter
from pypdf.generic import StreamObject

NUMBERS = (0, 0, -0.0, 1, -1, 0.5, 7, 1e-9, 1e-29, 1e-200, 5e-324, 2**31, 2**63, 1e15, 9e29, -9e29)
WILD_NUMBERS = (10**400, 1e200, 1.7e308, -1.7e308, float("nan"), float("inf"), float("-inf"))
FACTORS = (-1, 0, 1e-6, 0.01, 0.5, 0.99, 2, 100, 1e6)
NUMERALS = ("NaN", "inf", "1e999", "1e-999", "0e999999999", "1,5", "1.000,5", "(3)", "5%", "²", "٣", "0x10", "9" * 5000)
DATES = ("1801-01-01", "8999-12-31", "1900-01-01", "2099-12-31", "2020-02-29", "0001-01-01", "9999-12-31")
WILD_DATES = ("0001-12-31", "2023-02-29", "0000-00-00", "2024-W01-1", "20240229", "01/02/2024")
SHIFTS = (-3650, -366, -365, -91, -7, -1, 1, 7, 91, 365, 3650)
WORDS = (
    "",
    " ",
    ".",
    "-",
    "/",
    "..",
    "../..",
    "a" * 300,
    "\ud800",
    "\0",
    "\n",
    "\x1b[2J",
    "\u202e",
    "İß",
    "😀",
    "²",
    "٣",
)
WORDS += (
    "{",
    "{}",
    "{0}",
    "{a.b}",
    "%s",
    "(",
    "[",
    "*",
    "\\",
    '"',
    "'",
    "=1+1",
    "<b>",
    "&",
    "{{ 1 }}",
    "a.b",
    "a:b",
    "a b",
)
OTHER_TYPES = (None, True, False, 0, 1.5, "", "x", [], [None], [[]], [1.5], [[1.5]], ["x"], {}, {"x": None})
MARKUP = (
    "&a;",
    "&#0;",
    "&#xD800;",
    "&#99999999999;",
    "&nbsp;",
    "<![CDATA[<]]>",
    "<!--",
    "<![x[",
    "<?x?>",
    "<x:y/>",
    "<",
)
DOCTYPES = ('<!DOCTYPE x [<!ENTITY a "b">]>', '<!DOCTYPE x [<!ATTLIST x a CDATA "b">]>', "<!DOCTYPE x>", "<!x")
DOCTYPES += ('<?xml version="1.0" encoding="utf-32"?>', '<?xml version="1.0" encoding="none"?>')
DEPTHS = (3, 30, 199, 250, 1200)

_DATE = r"\d{4}-\d\d-\d\d"
_NUMBER = r"(?<![\w.-])-?\d[\d_]*(?:\.\d+)?(?![\w-])"
_WORD = r"[A-Za-z][\w.:-]*"
_ODDS = {_DATE: 2, _NUMBER: 5, _WORD: 1.5}
_ELEMENT = re.compile(r"<([\w:]+)[^<>]*>")


def raw(rng, content):
    """Damage in transit, blind to the format."""
    start = rng.randrange(len(content) + 1)
    end = start + rng.choice((1, 2, 16, 256))
    packed = gzip.compress(content, 1, mtime=0)
    return rng.choice(
        (
            content[:start],
            content[:start] + content[end:],
            content[:end] + content[start:],
            content[:start] + rng.randbytes(end - start) + content[end:],
            content[:start] + rng.randbytes(1) + content[start + 1 :],
            content[:start] + rng.choice((b"\0", b"\r", b'"', b"\xed\xa0\x80", b"\xef\xbb\xbf")) + content[start:],
            content.decode("latin-1").encode(rng.choice(("utf-16", "utf-16-be", "utf-32", "utf-8-sig"))),
            rng.choice((packed, packed[:start], packed + packed, packed + b"x")),
        )
    )


def tree(rng, content):
    """JSON. Each kind of field is as likely as any other, however many rows share it."""
    holder = [json.loads(content)]
    places = defaultdict(list)
    _gather(holder, "", places)
    # Figures and dates reach furthest.
    odds = [_odds(parent[key]) for (parent, key), *_ in places.values()]
    (alike,) = rng.choices(list(places.values()), odds)
    parent, key = rng.choice(alike)
    node, roll = parent[key], rng.random()
    if roll < 0.76:
        changed = _other_value(rng, node, [one[at] for one, at in alike])
        for one, at in alike if rng.random() < 0.25 else [(parent, key)]:
            one[at] = changed
    elif roll < 0.82:
        parent[key] = rng.choice(OTHER_TYPES)
    elif roll < 0.83:
        parent[key], depth = "<nest>", rng.choice(DEPTHS)
        return json.dumps(holder[0]).replace('"<nest>"', "[" * depth + "]" * depth).encode()
    elif roll < 0.94 and parent is not holder:
        del parent[key]
    elif isinstance(parent, list):
        parent.insert(key, node)
    else:
        parent[_other_text(rng, key, [*parent, *places])] = node if rng.random() < 0.5 else parent.pop(key)
    return json.dumps(holder[0]).encode()


def text(rng, content):
    """Any text: a number, date or word becomes another, or lines are dropped, repeated or moved."""
    written = content.decode(errors="replace")
    return _encoded(_token(rng, written) if rng.random() < 0.75 else _lines(rng, written))


def table(rng, content):
    rows = [line.split(",") for line in content.decode(errors="replace").split("\n")]
    if rng.random() < 0.8:
        return text(rng, content)
    row = rng.choice(rows)
    column, roll = rng.randrange(len(row)), rng.random()
    other = _other_token(rng, row[column], rng.choice(rows))
    for one in [row] if roll < 0.5 else rows[rng.randrange(2) :]:
        one[column : column + 1] = [other] if roll < 0.8 else one[column : column + 1] * (2 * (roll < 0.9))
    return _encoded("\n".join(map(rng.choice(",,,,,,,;\t").join, rows)))


def toml(rng, content):
    written = content.decode(errors="replace")
    if rng.random() < 0.85 or not (entries := list(re.finditer(r"(?<== )[^\n]+", written))):
        return text(rng, content)
    depth = rng.choice(DEPTHS)
    values = ["true", '""', "[]", "{}", "[[1]]", '[1, "a"]', "[{ a = 1 }]", "12:00:00", "0001-01-01T00:00:00+23:00"]
    values += ["[\n" * depth + "]\n" * depth, *(rng.choice(entries)[0] for _ in range(9))]
    return _encoded(_spliced(written, *rng.choice(entries).span(), rng.choice(values)))


def markup(rng, content):
    """XML or HTML: an element is dropped, repeated, emptied, left open, moved or nested; or its text changes."""
    written = content.decode(errors="replace")
    tags = list(_ELEMENT.finditer(written))
    if not tags or rng.random() < 0.1:
        return text(rng, content)
    if rng.random() < 0.55:
        start, end = rng.choice([*re.finditer(r'(?<=>)[^<>]+(?=<)|(?<==")[^"]*', written), tags[0]]).span()
        return _encoded(_spliced(written, start, end, _token(rng, written[start:end], written)))
    tag, depth = rng.choice(tags), rng.choice(DEPTHS)
    closing = f"</{tag[1]}>"
    start, end = tag.start(), max(written.find(closing, tag.end()) + len(closing), tag.end())
    whole = written[start:end]
    if rng.random() < 0.2:
        place = rng.choice(tags).end()
        return _encoded(_spliced(written, place, place, rng.choice((whole, rng.choice(MARKUP)))))
    if rng.random() < 0.05:
        return _encoded(rng.choice(DOCTYPES) + written)
    nested = tag[0] * depth + whole + closing * depth
    unadorned = re.sub(r' [\w:]+="[^"]*"', "", whole, count=1)
    others = ("", "", whole * 2, tag[0] + closing, whole.removesuffix(closing), nested, unadorned)
    return _encoded(_spliced(written, start, end, rng.choice(others)))


def workbook(rng, content):
    """A member of the zip file is changed, dropped, repeated or swapped for another."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [(name, archive.read(name)) for name in archive.namelist()]
    at = rng.choices(range(len(members)), [12 if "sheets/" in name else 1 for name, _ in members])[0]
    name, part = members[at]
    others = [[], [(name, part)] * 2, [(name, rng.choice(members)[1])], [(f"../{name}", part)]]
    members[at : at + 1] = rng.choice(others) if rng.random() < 0.1 else [(name, markup(rng, part))]
    with warnings.catch_warnings(action="ignore"):
        return zipped(members)


def bulk_archive(rng, content):
    """A member's JSON or name is changed, or else a byte of the archive, most often in its directory."""
    if rng.random() < 0.5:
        at = len(content) - 1 - int(len(content) * rng.random() ** 4)
        return content[:at] + bytes([rng.choice([0, 255, rng.randrange(256)])]) + content[at + 1 :]
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [(name, archive.read(name)) for name in archive.namelist()]
    name, part = members[at := rng.randrange(len(members))]
    members[at] = (f"../{name}", rng.choice(members)[1]) if rng.random() < 0.2 else (name, tree(rng, part))
    return zipped(members, zipfile.ZIP_DEFLATED)


def zipped(members, method=zipfile.ZIP_STORED):
    """With no clock time, so that a case is the same bytes on every run."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, part in members:
            archive.writestr(zipfile.ZipInfo(name), part, method)
    return packed.getvalue()


def pdf(rng, content):
    """Its objects are changed in place, or a page's drawing is changed and the file built again around it."""
    if rng.random() < 0.5:
        return _token(rng, content.decode("latin-1")).encode("latin-1", "replace")
    writer = PdfWriter(clone_from=io.BytesIO(content))
    page, drawing = rng.choice(list(writer.pages)), StreamObject()
    drawing.set_data(text(rng, page.get_contents().get_data()))
    page.replace_contents(drawing)
    writer.write(rebuilt := io.BytesIO())
    return rebuilt.getvalue()


def _gather(parent, name, places):
    for key, node in enumerate(parent) if isinstance(parent, list) else parent.items():
        kind = f"{name}[]" if isinstance(parent, list) else key
        # Fact ids and dates are keys too, and would crowd out the fields.
        places["*" if "." in kind or "-" in kind else kind].append((parent, key))
        if isinstance(node, list | dict):
            _gather(node, kind, places)


def _odds(node):
    return 6 if isinstance(node, int | float) else 2 if re.match(_DATE, node if isinstance(node, str) else "") else 1


def _other_value(rng, node, alike):
    if isinstance(node, bool):
        return not node
    if isinstance(node, int | float):
        return _other_number(rng, node)
    if isinstance(node, str):
        return _other_text(rng, node, [one for one in alike if isinstance(one, str)])
    if isinstance(node, list):
        return rng.choice(([], node[:1], node[::-1], node[1:], node * 2))
    return json.loads(json.dumps(rng.choice(({}, None, rng.choice(alike)))))


def _other_number(rng, number):
    if rng.random() < 0.4 and abs(number) < 1e300:
        return number * rng.choice(FACTORS)
    return _extreme(rng, NUMBERS, WILD_NUMBERS)


def _extreme(rng, tame, wild):
    return rng.choice(wild if rng.random() < 0.2 else tame)


def _other_text(rng, written, alike):
    if re.match(_DATE, written) and rng.random() < 0.95:
        try:
            shifted = str(date.fromisoformat(written[:10]) + timedelta(rng.choice(SHIFTS)))
        except (ValueError, OverflowError):
            shifted = DATES[0]
        return rng.choice((shifted, shifted, _extreme(rng, DATES, WILD_DATES))) + written[10:]
    word = rng.choice(WORDS)
    return rng.choice(
        (word, word, written + word, word + written, written.swapcase(), *rng.choices(alike or [word], k=2))
    )


def _other_token(rng, token, alike):
    if re.fullmatch(_NUMBER, token):
        return rng.choice(NUMERALS) if rng.random() < 0.08 else repr(_other_number(rng, float(token.replace("_", ""))))
    return _other_text(rng, token, alike)


def _token(rng, written, context=None):
    kinds = [(kind, found) for kind in (_DATE, _NUMBER, _WORD) if (found := list(re.finditer(kind, written)))]
    if not kinds:
        return rng.choice(WORDS)
    ((kind, found),) = rng.choices(kinds, [_ODDS[kind] for kind, _ in kinds])
    match = rng.choice(found)
    other = _other_token(rng, match[0], re.findall(kind, context or written) or [""])
    if rng.random() < 0.2:
        return re.sub(kind, lambda one: other if one[0] == match[0] else one[0], written)
    return _spliced(written, *match.span(), other)


def _lines(rng, written):
    lines = written.split("\n")
    at, to = rng.randrange(len(lines)), rng.randrange(len(lines))
    head, line, tail = lines[:at], lines[at], lines[at + 1 :]
    others = (head + tail, head + tail, [*head, line], [*lines[:to], line, *lines[to:]], lines[:1] + lines[:0:-1])
    return "\n".join(rng.choice(others))


def _spliced(written, start, end, other):
    return written[:start] + other + written[end:]


def _encoded(written):
    return written.encode(errors="surrogatepass")
