"""A company's history: past ratings and targets against the price, and past estimates against results."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from delphi.evidence.figures import write
from delphi.evidence.history import EARLIER, SPANS, History, PastCall, PastNote
from delphi.render.charts.past_calls import call_chart
from delphi.render.document.blocks import Block, Exhibit, MissingFigure, Row, ShownFigure, TableBlock, Text, joined
from delphi.render.document.exhibits import share_tick
from delphi.render.document.writer import NoteWriter
from delphi.render.words import counted, short_date

_CLOSES = "market.weekly_closes"
_AUTHORS = ("analyst", "desk")


def blocks(writer: NoteWriter, history: History) -> Iterator[Block]:
    yield from filter(None, (_chart(writer, history), _calls(writer, history), _estimates(writer, history)))


def _chart(writer: NoteWriter, history: History) -> Exhibit | None:
    notes, today = [past for past in history.notes if writer.has(f"{past.scope}.price")], writer.note.as_of
    if not notes or not writer.has(_CLOSES):
        return None
    closes = list(zip(writer.facts[_CLOSES].dates or (), writer.values(_CLOSES), strict=False))
    ratings = [(past.as_of, writer.values(f"{past.scope}.price"), past.calls[0].rating.value) for past in notes]
    ids = {by: [f"{past.scope}.{by}.target" for past in notes] for by in _AUTHORS}
    targets = {
        by: [
            (past.as_of, writer.values(key) if writer.has(key) else None) for past, key in zip(notes, keys, strict=True)
        ]
        for by, keys in ids.items()
        if any(map(writer.has, keys))
    }
    first, last = _quoted(writer, f"{notes[0].scope}.price"), writer.figure(_CLOSES, len(closes) - 1)
    rows = (Row(short_date(notes[0].as_of), ((first,),)), Row(short_date(closes[-1][0]), ((last,),)))
    return Exhibit(
        (f"Since the note of {short_date(notes[0].as_of)}, the shares have gone from ", first, " to ", last),
        ("Weekly closes, with each earlier note’s rating and twelve-month target, on today’s shares",),
        lambda _, text: call_chart(closes, ratings, targets, today, share_tick(writer), text),
        TableBlock("price_since_first_call", "Closing price", (), rows),
        sources=writer.sources([_CLOSES, f"{notes[0].scope}.price"]),
    )


def _calls(writer: NoteWriter, history: History) -> TableBlock:
    rows = tuple(_call(writer, past, call) for past in reversed(history.notes) for call in past.calls)
    splits = {writer.values(split) if writer.has(split := f"{past.scope}.split") else 0 for past in history.notes}
    note = [
        "The later price is the close twelve months on or, until then, the last. Its change leaves out dividends.",
        "Figures a share are restated for splits and spin-offs since." * bool(splits - {0, 1}),
        "Where today’s prices do not reach a note’s day, its figures are as written." * (0 in splits),
        "Each date is that of the note’s data, whenever the note was run.",
        f"For want of room, this leaves out {counted(len(history.passed_over), 'note')}." * bool(history.passed_over),
    ]
    columns = ("By", "Rating", "Target", "Price then", "Later price", "On", "Change")
    title, words = "Ratings and targets", joined((sentence,) for sentence in note if sentence)
    return TableBlock("past_calls", title, columns, rows, words, worded=("By", "Rating", "On"))


def _call(writer: NoteWriter, past: PastNote, call: PastCall) -> Row:
    scope, day = past.scope, short_date(past.as_of)
    target = writer.first(f"{scope}.{call.by}.target|{scope}.{call.by}.target.written")
    cells: tuple[Text, ...] = (
        (call.name or call.by.capitalize(),),
        (call.rating.capitalize(),),
        (writer.figure(target) if writer.has(target) else MissingFigure("the note gave no target"),),
        (_quoted(writer, writer.first(f"{scope}.price|{scope}.price.written")),),
    )
    if not writer.has(change := f"{scope}.price_change"):
        return Row(day, (*cells, (), (), ()), tag="" if writer.has(f"{scope}.price") else "as written")
    close = (writer.facts[change].inputs or ("",))[0]
    return Row(day, (*cells, (writer.figure(close),), (writer.period(close),), _signed(writer, change)))


def _estimates(writer: NoteWriter, history: History) -> TableBlock | None:
    rows = tuple(
        Row(writer.period(f"{scope}.revenue"), _scored(writer, past.as_of, call, scope))
        for span in SPANS
        for past in reversed(history.notes)
        for call in past.calls
        if writer.has(f"{(scope := f'{past.scope}.{call.by}.{span}')}.revenue.error")
    )
    if not rows:
        return None
    rules = "An error above zero is an estimate that was too high. The range was meant to hold four results in five."
    is_short = any(isinstance(cell[0], MissingFigure) for row in rows for cell in row.cells[-2:-1] if cell)
    rules += " An EPS result needs a note that was made while its period was the latest." * is_short
    note = joined([*(_typical_miss(writer, by) for by in _AUTHORS), (rules,)])
    columns = ("Made on", "By", "Revenue", "Result", "Error", "In range", "EPS", "EPS result", "EPS error")
    title = "Estimates against results"
    return TableBlock("past_estimates", title, columns, rows, note, worded=("Made on", "By", "In range"))


def _typical_miss(writer: NoteWriter, by: str) -> Text:
    misses = joined((writer.say(f"{{{EARLIER}{by}.{span}.typical_miss}} for a {span}") for span in SPANS), " and ")
    return (f"The {by}’s median miss on revenue is ", *misses, ".") if misses else ()


def _scored(writer: NoteWriter, made_on: date, call: PastCall, scope: str) -> tuple[Text, ...]:
    revenue, eps, held = f"{scope}.revenue", f"{scope}.eps", f"{scope}.revenue.in_range"
    return (
        *((short_date(made_on),), (call.name or call.by.capitalize(),)),
        *_against_result(writer, revenue),
        ("Yes" if writer.values(held) else "No",) if writer.has(held) else (MissingFigure("it had no range"),),
        *_against_result(writer, eps),
    )


def _against_result(writer: NoteWriter, estimate: str) -> tuple[Text, Text, Text]:
    if not writer.has(error := f"{estimate}.error"):
        reason = "no note was made while this was the latest period, and only then is its share count on file"
        missing = MissingFigure(writer.result.absent.get(error, reason))
        return (writer.shown(estimate),), (missing,) if writer.has(estimate) else (), ()
    return (writer.figure(estimate),), (writer.figure((writer.facts[error].inputs or ())[1]),), _signed(writer, error)


def _quoted(writer: NoteWriter, fact_id: str) -> ShownFigure:
    """With its cents, which a restated figure would otherwise lose."""
    fact = writer.facts[fact_id]
    return replace(writer.figure(fact_id), text=write(fact.number, fact.unit, estimate=False))


def _signed(writer: NoteWriter, fact_id: str) -> Text:
    figure = writer.figure(fact_id)
    return (replace(figure, text=f"+{figure.text}") if figure.value > 0 else figure,)
