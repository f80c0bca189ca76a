"""Parses a filing's own XBRL, inline in its HTML or as an instance document."""

import re
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal, DecimalException
from html.parser import HTMLParser
from typing import NamedTuple
from xml.parsers.expat import ExpatError

from delphi.files.limits import XBRL_DEPTH, XBRL_VALUE
from delphi.files.markup import TooDeep, check_html, stream_xml
from delphi.sources.replies import Malformed, day, number

Dimensions = tuple[tuple[str, str], ...]  # (axis without its prefix, member), sorted

_CONTEXT_PARTS = frozenset({"startdate", "enddate", "instant", "explicitmember", "typedmember", "measure"})


class Tagged(NamedTuple):
    """A number in a filing. With no dimensions it is about the whole company."""

    tag: str
    unit: str
    value: float
    start: date | None
    end: date
    dimensions: Dimensions


def parse_xbrl(document: str) -> tuple[Tagged, ...]:
    """Every numeric fact, once, in the order of the document. A report from before inline XBRL has none."""
    try:
        stream_xml(document.lstrip(), collector := _Collector())
    except (ExpatError, TooDeep) as error:
        if not re.search(r"</html\s*>", document[-4000:], re.IGNORECASE):
            cause = f"it is cut short or is not XBRL (line {error.lineno})" if isinstance(error, ExpatError) else error
            raise Malformed(cause) from error
        collector = _collect_loosely(document)
    return collector.facts()


@dataclass
class _Element:
    name: str
    attributes: dict[str, str]
    text: str = ""
    parts: list["_Element"] = field(default_factory=list)


class _Collector:
    """Keeps contexts, units and numbers as a parser streams past them."""

    def __init__(self) -> None:
        self._open: list[_Element] = []
        self._definitions: dict[tuple[str, str], _Element] = {}
        self._numbers: list[_Element] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        local = _local(name)
        if "unitRef" in attributes or "unitref" in attributes:
            self._numbers.append(self._begin(name, attributes))
        elif local in ("context", "unit"):
            self._definitions[local, attributes.get("id", "")] = self._begin(name, attributes)
        elif local in _CONTEXT_PARTS and self._open:
            self._open[0].parts.append(self._begin(name, attributes))

    def end(self, name: str) -> None:
        if self._open and self._open[-1].name == name:
            self._open.pop()

    def data(self, content: str) -> None:
        for element in self._open:
            element.text += content
            if len(element.text) > XBRL_VALUE:
                raise Malformed(f"one of its tagged values is over the limit of {XBRL_VALUE:,} characters")

    def facts(self) -> tuple[Tagged, ...]:
        found: dict[tuple[object, ...], Tagged] = {}
        for element in self._numbers:
            context = self._definitions.get(("context", element.attributes.get("contextref", "")))
            unit = self._definitions.get(("unit", element.attributes["unitref"]))
            value = _value(element)
            if context is None or unit is None or value is None:
                continue
            dates = {_local(part.name): part.text for part in context.parts}
            if not (end := dates.get("enddate") or dates.get("instant")):
                continue
            fact = Tagged(
                tag=element.attributes.get("name", element.name),
                unit="/".join(part.text.strip().rpartition(":")[2] for part in unit.parts),
                value=value,
                start=day(dates["startdate"], "a period's start") if "startdate" in dates else None,
                end=day(end, "a period's end"),
                dimensions=_dimensions(context),
            )
            # The text repeats a table's figure rounded ("$2.3 billion"); the one with more digits is kept.
            kept = found.setdefault(key := fact._replace(value=0.0), fact)
            if kept.value != fact.value and _digits(fact.value) > _digits(kept.value):
                found[key] = fact
        return tuple(found.values())

    def _begin(self, name: str, attributes: dict[str, str]) -> _Element:
        if len(self._open) == XBRL_DEPTH:
            raise Malformed(f"its tagged values are nested deeper than the limit of {XBRL_DEPTH}")
        self._open.append(_Element(name, {key.lower(): value for key, value in attributes.items()}))
        return self._open[-1]


class _LooseParser(HTMLParser):
    def __init__(self, collector: _Collector) -> None:
        super().__init__()
        self._collector = collector

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._collector.start(tag, {name: value or "" for name, value in attrs})

    def handle_endtag(self, tag: str) -> None:
        self._collector.end(tag)

    def parse_marked_section(self, i: int, report: object = True) -> int:
        """A browser takes `<![anything]>` for a comment. Some versions of Python raise on it."""
        return self.parse_bogus_comment(i)

    def handle_data(self, data: str) -> None:
        self._collector.data(data)


def _collect_loosely(page: str) -> _Collector:
    """A filing saved from a browser is whole, but no longer XML."""
    check_html(page)
    _LooseParser(collector := _Collector()).feed(page)
    return collector


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()


def _digits(value: float) -> int:
    return len(f"{abs(value):.0f}".rstrip("0"))


def _dimensions(context: _Element) -> Dimensions:
    members = (part for part in context.parts if "dimension" in part.attributes)
    return tuple(sorted((part.attributes["dimension"].rpartition(":")[2], part.text.strip()) for part in members))


def _value(element: _Element) -> float | None:
    """None for a nil fact or a number spelt in words."""
    style = element.attributes.get("format", "").replace("-", "")
    written = "0" if style.endswith(("fixedzero", "zerodash")) else "".join(element.text.split())
    written = written.replace(".", "").replace(",", ".") if "commadecimal" in style else written.replace(",", "")
    try:
        value = float(Decimal(written).scaleb(int(element.attributes.get("scale", "0"))))
    except (DecimalException, ValueError):
        return None
    return number(-value if element.attributes.get("sign") == "-" else value, "a tagged number")
