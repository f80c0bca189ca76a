"""The guided figures of a table. Each cell is read as a sentence after its row's label, under its column's heading."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from delphi.filings.guidance.amounts import SCALES, amounts
from delphi.filings.guidance.periods import MONTH, MONTHS, PERIOD, Period, masked
from delphi.filings.guidance.prose import Setting, Stated, read_sentence
from delphi.filings.guidance.wording import BASES, EARLIER, METRIC, OUTLOOK, WORDS, normalised, words_of

_MOST_ROWS, _MOST_COLUMNS = 80, 24
_LONGEST_ROW = 160
_FORWARD = re.compile(rf"{OUTLOOK.pattern}|\b(?:projected|expected|target|forecasted)\b", re.IGNORECASE)
_CURRENT = re.compile(r"\b(?:updated|current|revised|new|now|low|high)\b", re.IGNORECASE)
_NOT_GUIDANCE = re.compile(
    r"\b(?:actuals?|results?|adjustments?|impact|variance|difference|mid-?(?:point)?|ytd|vs\.? (?:guid|pri"
    r"|prev)\w+)\b|\d\dA\b",
    re.IGNORECASE,
)
_CHANGE = re.compile(r"\b(?:change|growth|increase|y/y|yoy)\b", re.IGNORECASE)
_END = re.compile(r"\b(?:(?P<low>low(?:er)?|minimum|from)|high(?:er)?|upper|maximum|to$)\b(?:[- ]end)?", re.IGNORECASE)
_JOINS = re.compile(r"to\b|-(?: |$)|±|and$")
_SCALE = re.compile(r"(?:\bin |[$(] ?)(thousand|million|billion|mm?|bn?)s?\b", re.IGNORECASE)
_COLUMN_KIND = re.compile(rf"(?i)\b(?:prior|previous|updated|current|revised|non-gaap|gaap|low|high|{MONTH} 20\d\d)\b")
_UNCHANGED = re.compile(r"unchanged|no change|reaffirmed|maintained", re.IGNORECASE)
_SUB_ROW = WORDS["growth"] | BASES | WORDS["neutral"] | WORDS["links"] | {"vs", "year", "margin"}


def scale_in(text: str) -> float | None:
    return SCALES[found[1].lower()] if (found := _SCALE.search(text)) else None


def as_row(line: str) -> str | None:
    """A label and then only figures, as a PDF gives a table's row, with its cells parted by bars."""
    text = normalised(line)
    plain = masked(text)[0]
    figures = list(amounts(plain))
    if not figures or len(text) > _LONGEST_ROW or plain[figures[-1].end :].strip():
        return None
    gaps = [plain[left.end : right.start].strip() for left, right in pairwise(figures)]
    label = text[: figures[0].start].rstrip("~ ")
    if not set(gaps) <= {"", "/", "~"} or not label or re.search(r"(?i)\b(?:of|be|to|at|is|between)\b[a-z ]*$", label):
        return None
    starts = [figures[0].start, *(figure.start for gap, figure in zip(gaps, figures[1:], strict=True) if gap != "/")]
    return " | ".join([label, *(text[start:end].strip("~ ") for start, end in pairwise([*starts, len(text)]))])


def as_headings(line: str) -> list[str]:
    """The columns that a line such as "Prior Guidance Updated Guidance" or "Q3 2025 Full Year 2025" heads."""
    text = normalised(line)
    periods = [text[found.start() : found.end()] for found in re.finditer(f"{PERIOD}+", masked(text)[0])]
    kinds = _COLUMN_KIND.findall(text)
    columns = kinds if len(kinds) > 1 and len(periods) < 2 else periods if not kinds else []
    return columns if len(columns) > 1 and not re.search(r"(?i)\b(?:and|to|vs|versus)\b|&", text) else []


class TableReader:
    """Reads the tables under one heading. A page or a PDF often breaks one, so its headings hold until new ones "
    "come."""

    def __init__(self, columns: Sequence[str] = ()) -> None:
        self._heads, self._in_body, self._above = ["", *columns], bool(columns), ""

    def read(self, text: str, setting: Setting) -> Iterator[tuple[Stated, str]]:
        """Each figure with its row and its column's heading."""
        lines = [line for line in text.split("\n") if any(map(str.isalnum, line))]
        if not 0 < len(lines) <= _MOST_ROWS or not (
            _FORWARD.search(text) or (setting.is_outlook and not _are_results(lines))
        ):
            self._heads, self._in_body, self._above = [""], False, ""
            return
        section = setting = _under(self._heads[0], setting, is_caption=True) if self._heads[0] else setting
        for cells in (cells for cells in map(_cells, lines) if len(cells) <= _MOST_COLUMNS):
            label = cells[0]
            is_metric = METRIC.search(label) and not _FORWARD.search(label)
            if any(_has_figure(cell) for cell in cells[1:]):
                self._in_body = True
                yield from self._row(cells, section._replace(scale=scale_in(label) or section.scale, is_cell=True))
            elif len(cells) > 1 and (_are_headings(cells) or not (self._in_body or is_metric)):
                self._heads, self._in_body = _respanned(cells if self._in_body else _stacked(self._heads, cells)), False
                section = setting = _under(self._heads[0], setting, is_caption=True)
            elif is_metric or len(cells) > 1:
                self._above = label
            else:
                self._above, is_caption = "", not self._in_body and not any(self._heads[1:])
                section = _under(label, section._replace(segment=setting.segment), is_caption)

    def _row(self, cells: Sequence[str], setting: Setting) -> Iterator[tuple[Stated, str]]:
        label, columns = cells[0], _aligned(self._heads, cells)
        if not METRIC.search(label) and any(METRIC.search(head) for head, _ in columns):
            # The metrics run across the top, and the periods or the segments down the side.
            is_guided = not _NOT_GUIDANCE.search(f"{setting.segment or ''} {label}")
            setting = _under(label, setting, is_caption=False)
            for head, cell in columns if setting.is_outlook and is_guided else ():
                found = read_sentence(f"{head} {cell}", setting._replace(scale=scale_in(head) or setting.scale))
                yield from ((stated, f"{label} | {head} | {cell}") for stated in found)
            return
        owner, _, measure = label.partition(" - ")
        if METRIC.search(measure) and not METRIC.search(owner) and not _FORWARD.search(owner):
            named = set(words_of(masked(owner)[0])) - _SUB_ROW - WORDS["headings"] - {"less", "plus", "add"}
            label, setting = (measure, setting._replace(segment=owner)) if named else (label, setting)
        if not METRIC.search(label) and set(words_of(masked(label)[0])) <= _SUB_ROW:
            label = _inherited(self._above, label)
        else:
            self._above = label
        for head, cell, column in _guided(columns, self._heads[1:], setting):
            sentence = f"{_SCALE.sub('', label) if '(' not in label else label} {cell}"
            quoted = " | ".join(filter(None, [cells[0], head, cell]))
            yield from ((stated, quoted) for stated in read_sentence(sentence, column))


def _are_results(lines: Sequence[str]) -> bool:
    """A table that does not call itself guidance, and sets exact figures against those of another period."""
    periods = list(masked(normalised(" ".join(lines[:2])))[1].values())
    compares = _CHANGE.search(lines[0]) or any(not period.horizon for period in periods)
    compares = compares or len(set(periods)) > len({period.horizon for period in periods})
    return bool(compares) and not re.search(
        r"(?i)\blow\b|approx|~|±|\+/-|[\d%)BMn] ?(?:[-–]|to) ?[$(]*\d", " ".join(lines)
    )


def _cells(line: str) -> list[str]:
    """Markdown closes a row with a bar, and its empty cells keep no place."""
    cells = [
        cell.strip() if cell.strip() in "-–—" else normalised(cell.replace("- ", "– ", 1)) for cell in line.split("|")
    ]
    cells = [re.sub("^[–—]$", "-", cell) for cell in cells]
    return (list(filter(None, cells)) or [""]) if line.endswith("|") else cells


def _has_figure(cell: str) -> bool:
    return any(amounts(masked(cell)[0]))


def _are_headings(cells: Sequence[str]) -> bool:
    text = " ".join(cells[1:])
    names_columns = (
        masked(text)[1] or METRIC.search(text) or _FORWARD.search(text) or _CURRENT.match(text) or "GAAP" in text
    )
    names_columns = names_columns or _month(text) is not None
    return bool(names_columns) and not METRIC.fullmatch(cells[0]) and not re.search(r"(?i)digit|teens", text)


def _stacked(heads: Sequence[str], cells: Sequence[str]) -> list[str]:
    """One heading over several below it, as a period stands over "Low" and "High", is shared out evenly."""
    upper = [head for head in heads if head]
    if len(heads) == len(cells):
        return [f"{head} {cell}".strip() for head, cell in zip(heads, cells, strict=True)]
    if upper and len(cells) % len(upper) == 0:
        return [f"{upper[at * len(upper) // len(cells)]} {cell}" for at, cell in enumerate(cells)]
    return list(cells)


def _respanned(heads: list[str]) -> list[str]:
    """Headings that have lost their spans slide to the left. Each pair of "Low" and "High" gets its own back."""
    ends = [end[0] for head in heads if (end := _END.search(head))]
    upper = [rest for head in heads if (rest := _END.sub("", head).strip())]
    pairs = len(ends) // 2
    is_paired = pairs > 1 and ends == ends[:2] * pairs and len(heads) - len(ends) < 2
    if not is_paired or not _END.fullmatch(heads[-1]) or len(upper) - pairs not in (0, 1):
        return heads
    corner = upper[0] if len(upper) > pairs or scale_in(upper[0]) else ""
    return [corner, *(f"{upper[at // 2 - pairs]} {end}" for at, end in enumerate(ends))]


def _under(label: str, setting: Setting, is_caption: bool) -> Setting:
    """The setting below a caption or a row that is only a label. Any other name than an outlook's is a segment's."""
    text, periods = masked(label)
    words = set(words_of(re.sub(r"\([^()]*\)", "", text)))
    if len(periods) == 1:
        setting = setting._replace(period=next(iter(periods.values())).within(setting.period))
    if _FORWARD.search(text) or EARLIER.search(text) or "actual" in words:
        setting = setting._replace(is_outlook=not EARLIER.search(text) and "actual" not in words)
    elif not is_caption and not words <= WORDS["headings"] | _SUB_ROW | {"adjustments", "less", "plus", "add", "other"}:
        setting = setting._replace(segment=label.rstrip(":"))
    is_one_basis = not (words & WORDS["gaap"] and words & WORDS["adjusted"]) and "reconciliation" not in words
    basis = " ".join(words & BASES) if is_one_basis else ""
    return setting._replace(scale=scale_in(label) or setting.scale, words=basis)


def _inherited(above: str, label: str) -> str:
    """A row such as "Growth" or "Non-GAAP" is of the metric above it."""
    if not METRIC.search(above):
        return label
    above = re.sub(r"\([^()]*(?:illion|\$)[^()]*\)", "", above)
    if BASES & set(words_of(label)) and (metric := METRIC.search(above)):
        kept = [word for word in above[: metric.start()].split() if not set(words_of(word)) <= BASES]
        above = " ".join([*kept, metric[0]])
    return f"{above} {label.lower().replace('margin', '¤').replace('%', '')}"


def _aligned(heads: Sequence[str], cells: Sequence[str]) -> list[tuple[str, str]]:
    """Each figure under its heading, with a range that is spread over several cells put together."""
    if len(cells) > 2 and all(re.match(r"(?i)(?:non-)?gaap|adjusted", cell) for cell in cells[1:]):
        return [(heads[-1] if len(set(heads[1:])) < 2 else "", cell) for cell in cells[1:]]
    if len(cells) == 3 and (kept := [cell for cell in cells[1:] if not _UNCHANGED.fullmatch(cell)]) != cells[1:]:
        is_revision = any(EARLIER.search(head) or _month(head) is not None for head in heads)
        cells = [cells[0], *kept * 2] if is_revision else cells
    if len(cells) > len(heads):
        values = [cell for _, cell in _ranges([("", cell) for cell in cells[1:]])]
        if len(values) == 1 and len(heads) == 1:
            return [(heads[0], values[0])]
        if len(values) not in (len(heads), len(heads) - 1):
            return []
        return _ranges(list(zip(heads[len(heads) - len(values) :], values, strict=True)))
    return _ranges(list(zip(heads[1:], cells[1:], strict=False)))


def _ranges(columns: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    joined: list[tuple[str, str]] = []
    for head, cell in columns:
        if not cell or re.search(r"(?i)\bmid-?(?:point)?$", head):
            continue
        before, written = joined[-1] if joined else ("", "")
        is_same = not head or set(words_of(_END.sub("", head))) <= set(words_of(before))
        low, high = _END.search(before), _END.search(head)
        if written and is_same and (_JOINS.match(cell) or re.search(r"(?: to| -|±| and)$", written)):
            joined[-1] = (before, f"{written} {cell}")
        elif written and is_same and low and low["low"] and high and not high["low"]:
            joined[-1] = (_END.sub("", before).strip() + " range", f"{written} to {cell}")
        else:
            joined.append((head, cell))
    return joined


def _guided(
    columns: Sequence[tuple[str, str]], heads: Sequence[str], setting: Setting
) -> Iterator[tuple[str, str, Setting]]:
    """The columns that hold today's guidance, and not earlier guidance or results."""
    some_say_so = any(_FORWARD.search(head) and not EARLIER.search(head) for head in heads)
    latest = _latest_month(heads)
    years = [period.year or 0 for head in heads for period in masked(head)[1].values() if period.horizon == "year"]
    for head, cell in columns:
        text, periods = masked(head)
        if not some_say_so and any(0 < (period.year or 0) < max(years, default=0) for period in periods.values()):
            continue
        if EARLIER.search(text) or _NOT_GUIDANCE.search(head) or _month(head) not in (None, latest):
            continue
        if (_CHANGE.search(text) and "%" not in cell) or _END.search(text) or cell.endswith((" -", " to")):
            continue
        is_forward = _FORWARD.search(text) or _CURRENT.search(text) or (not some_say_so or not periods)
        if not (_FORWARD.search(text) or (setting.is_outlook and is_forward)):
            continue
        named = sorted(periods.values(), key=lambda period: period.horizon != "quarter")
        period = Period(named[0].horizon, named[0].year or named[-1].year, named[0].quarter) if named else None
        words = " ".join(set(words_of(text)) & (BASES | {"sequential"})) or setting.words
        changes = {"words": words, "scale": scale_in(head) or setting.scale, "is_outlook": True}
        column = setting._replace(period=period.within(setting.period) if period else setting.period, **changes)  # type: ignore[arg-type]
        if not _CHANGE.search(text) or not re.search(r"(?i)margin|rate", head):
            yield head, cell, column


def _month(head: str) -> int | None:
    """The month in which a column's guidance was given."""
    found = re.search(rf"(?i)\b{MONTH}(?! quarter)|\b\d\d?(?=/\d\d?/\d\d)", head)
    if not found or re.search(r"(?i)\bend(?:ing|ed)\b", head[: found.start()]):
        return None
    return int(found[0]) - 1 if found[0].isdigit() else MONTHS.index(found[0][:3].lower())


def _latest_month(heads: Sequence[str]) -> int | None:
    """Guidance is given every few months, so the latest is the one after which the longest gap comes."""
    months = {month for month in map(_month, heads) if month is not None}
    return max(months, key=lambda month: min((other - month - 1) % 12 for other in months), default=None)
