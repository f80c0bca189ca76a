"""The earnings update, as a bulletin and in a terminal."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date

from delphi.evidence.debate import Rating
from delphi.evidence.figures import with_sign, write, write_beside
from delphi.evidence.update import CheckedCondition, Move, Result, Revision, Trigger, Update
from delphi.grouping import grouped
from delphi.render import charts
from delphi.render.bulletin import (
    Bulletin,
    Columns,
    block_lines,
    by_period,
    change,
    comparison_table,
    condition_test,
    figure,
    section,
    summary_lines,
    theses,
)
from delphi.render.document.blocks import Exhibit, ListBlock, ListItem, OpinionText, Paragraph, Row, TableBlock, Text
from delphi.render.document.claims import journal_text
from delphi.render.tables import ABSENT, columns
from delphi.render.words import counted, long_date, sentence_case, short_date
from delphi.text import printable

CALL = {
    "valuation.target": "Target",
    "market.price": "Price",
    "valuation.target_upside": "To the target",
    "valuation.value_per_share": "Value today",
    "conviction": "Conviction",
    "desk.valuation.target": "The desk’s target",
    "desk.valuation.value_per_share": "The desk’s value",
}
STATES = {True: "met", False: "not met", None: "unknown"}
_RESULTS = Columns(
    "Reported",
    {
        "year_before": ("", "On the year"),
        "ours": ("Our estimate", "Against us"),
        "desk": ("The desk’s", "Against the desk"),
        "consensus": ("Consensus", "Against consensus"),
        "guidance": ("Guidance", "Against its midpoint"),
    },
    keeps_dashes=True,
)
_GUIDANCE = Columns(
    "Guided",
    {
        "previous": ("Guided before", "Change"),
        "old_estimate": ("We had", "Midpoint against that"),
        "ours": ("We now have", ""),
        "consensus": ("Consensus", "Midpoint against it"),
    },
)
_KINDS = {True: "New information", False: "Source or method"}
_MOST_MOVES = 2
# Drivers under this part of the largest are drawn as one bar.
_SMALL = 0.05
# The page has the new periods themselves, which say all that these trailing figures would.
_REPEATED = ("ttm.revenue", "ttm.normalised_margin", "ttm.normalised_income", "ttm.operating_income", "ttm.net_income")


def update_bulletin(update: Update) -> Bulletin:
    value, mind = _Value(update), update.byline.mind
    quote = Paragraph(("Management: ", *journal_text(update.management, mind))) if update.management else None
    conditions = (*_own_conditions(update), _triggers(update))
    old, new = long_date(update.old_as_of), long_date(update.new_as_of)
    return Bulletin(
        kind="Earnings update" if update.reported or update.results else "Update",
        name=update.name,
        ticker=update.ticker,
        as_of=update.new_as_of,
        byline=update.byline,
        headline=update.headline,
        summary=update.summary,
        remarks=update.remarks,
        rating=update.new_rating,
        call=_call(update),
        sections=[
            *section("results", "Results", *([table] for table in _reported(update)), [_trailing(update)], [quote]),
            *section("guidance", "Guidance", [_guidance(update)]),
            *section("estimates", "Estimates", [_estimates(update)], [_segment_estimates(update)]),
            *section("value", "Value", [value.chart(), value.by_cause()], [value.by_driver()]),
            *section(
                "thesis",
                "Thesis",
                *([block] for block in conditions),
                theses(update.own_thesis, update.thesis, update.byline),
            ),
        ],
        basis=f"Every figure is from our notes of {old} and {new}, which hold its source, or is computed from them.",
    )


def earnings_update(update: Update) -> str:
    unchanged = update.old_rating is update.new_rating
    rating = f"{update.new_rating}, unchanged" if unchanged else f"{update.old_rating} to {update.new_rating}"
    call = [
        [sentence_case(move.label), *(figure(end, move.unit, "none") for end in (move.old, move.new))]
        for move in update.call
    ]
    value = _Value(update)
    sections = [
        [f"{update.name} ({update.ticker}), {update.old_as_of} to {update.new_as_of}: {rating}", *update.remarks],
        summary_lines(update.headline, update.summary),
        columns([["", "Old", "New"], *call]),
        *map(list, map(block_lines, _reported(update))),
        list(_result_lines(update)),
        list(block_lines(_guidance(update))),
        list(_revision_lines("Estimates", [*update.estimates, *update.other_estimates])),
        list(_revision_lines("Segments, in years from the new trailing one", update.segments)),
        *map(list, map(block_lines, _own_conditions(update))),
        list(_trigger_lines(update.conditions)),
        list(block_lines(value.by_cause())),
        list(value.lines()),
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)


def rating_name(rating: Rating | None) -> str:
    return rating.capitalize() if rating else ABSENT


def call_figure(fact_id: str, value: float | None, unit: str) -> str:
    if value is None:
        return ABSENT
    return change(value) if unit == "fraction" else write(value, unit, estimate=fact_id.endswith("target"))


def trigger_rule(trigger: Trigger) -> str:
    level = figure(trigger.threshold, trigger.watched.unit)
    return f"{trigger.change.capitalize()}: {trigger.watched.label} {trigger.side} {level}"


def _call(update: Update) -> TableBlock:
    moves = {move.fact: move for move in (*update.call, *update.beside)}
    rows = [Row("Rating", ((rating_name(update.new_rating),), (rating_name(update.old_rating),)), total=True)]
    for fact_id, label in CALL.items():
        if fact_id == "desk.valuation.target" and update.byline.desk_rating:
            ratings = (update.byline.desk_rating, update.old_desk_rating)
            rows.append(Row("The desk’s rating", tuple((rating_name(rating),) for rating in ratings)))
        if move := moves.get(fact_id):
            cells = tuple((call_figure(fact_id, end, move.unit),) for end in (move.new, move.old))
            rows.append(Row(label, cells, total=fact_id == "valuation.target"))
    return TableBlock("call", "The call", ("Now", short_date(update.old_as_of)), tuple(rows))


def _reported(update: Update) -> Iterator[TableBlock | Paragraph | None]:
    """The latest period and its segments, and then any others."""
    periods = [
        comparison_table("results", f"{period} results", rows, _RESULTS)
        for period, rows in by_period(update.reported).items()
    ]
    yield from periods[:1]
    for period, rows in by_period(update.segment_results).items():
        yield comparison_table("segment_results", f"{period} by segment", rows, _RESULTS)
    if update.reported and update.segments and not update.segment_results:
        yield Paragraph(("The segments’ results are not yet on file. They come with the quarter’s report.",), "small")
    yield from periods[1:]


def _trailing_results(update: Update) -> list[Result]:
    return [result for result in update.results if not (update.reported and result.fact.startswith(("q.", "q-", "fy")))]


def _trailing(update: Update) -> TableBlock | None:
    is_estimated = any(row.against["ours"].value is not None for row in update.reported)
    results = [result for result in _trailing_results(update) if not (is_estimated and result.fact in _REPEATED)]
    if not any(result.forecast is not None for result in results) and (update.reported or not results):
        return None
    rows = tuple(Row(label, tuple((cell or ABSENT,) for cell in cells)) for label, *cells in map(_result, results))
    note = ("Our forecast is by the year, and is read at the point that the results have reached.",)
    return TableBlock("trailing", "Against our forecast", ("Before", "Reported", "Forecast", "Surprise"), rows, note)


def _guidance(update: Update) -> TableBlock | None:
    periods = list(by_period(update.guidance))
    title = f"Guidance for {periods[0]}" if len(periods) == 1 else "Guidance in force"
    return comparison_table("guidance", title, update.guidance, _GUIDANCE)


def _estimates(update: Update) -> TableBlock | None:
    """The next quarter and the next two years. Adjusted EPS is there to stand beside the consensus."""
    coming = [
        entry
        for entry in (*update.estimates, *update.other_estimates)
        if entry.period not in by_period(update.reported)
    ]
    if not any(entry.label == "consensus EPS" for entry in coming):
        coming = [entry for entry in coming if entry.label != "adjusted EPS"]
    periods = list(dict.fromkeys(entry.period for entry in coming))
    quarters, years = ([period for period in periods if period.startswith(mark)] for mark in ("Q", "FY"))
    shown = [*quarters[:1], *years[: 2 if quarters else 3]]
    return _revisions("revisions", "New and old estimates", coming, {period: f"{period}E" for period in shown})


def _segment_estimates(update: Update) -> TableBlock | None:
    headings = {"Year 1": "Next twelve months", "Year 2": "The year after"}
    return _revisions("segment_revisions", "By segment", update.segments, headings)


def _revisions(name: str, title: str, revisions: Sequence[Revision], headings: dict[str, str]) -> TableBlock | None:
    shown = [entry for entry in revisions if entry.period in headings]
    largest = min((entry.new for entry in shown if entry.label == "revenue"), default=None)
    largest = largest or max((entry.new for entry in shown), default=None)
    rows = []
    for label, line in grouped(shown, lambda entry: entry.label).items():
        by_name = {entry.period: _revision(entry, largest) for entry in line}
        cells = tuple((cell,) for period in headings for cell in by_name.get(period, ("", "", "")))
        rows.append(Row(sentence_case(label), cells, total=label in ("revenue", "EPS")))
    note = ("A dash is a figure that the old note did not have.",) * any(entry.old is None for entry in shown)
    heads = tuple(words for heading in headings.values() for words in (heading, "Old", "Change"))
    return TableBlock(name, title, heads, tuple(rows), note) if rows else None


def _revision(entry: Revision, largest: float | None = None) -> tuple[str, str, str]:
    new, old = (ABSENT if end is None else write_beside(end, entry.unit, largest) for end in (entry.new, entry.old))
    return new, old, change(entry.change)


def _own_conditions(update: Update) -> Iterator[ListBlock]:
    titles = {
        "What the analyst said would prove the call wrong": update.own_conditions,
        "Conditions that the analyst has added": update.new_conditions,
    }
    for title, conditions in titles.items():
        if points := tuple(ListItem("", (entry.text, *_outcome(entry)), entry.state) for entry in conditions):
            yield ListBlock(title, points, "register")


def _outcome(condition: CheckedCondition) -> Text:
    if not (test := condition_test(condition)):
        return ()
    found = condition.why if condition.level is None else f"it is {write_beside(condition.level, condition.unit or '')}"
    touched = (
        f", {'first' if condition.met else 'though'} reached on {long_date(condition.touched)}"
        if condition.touched
        else ""
    )
    return " ", OpinionText((f"{test}: {found}{touched}.",), "Watched")


def _triggers(update: Update) -> ListBlock | None:
    points = tuple(
        ListItem(
            "", (f"{trigger_rule(trigger)}. {sentence_case(_standing(trigger, long_date))}.",), STATES[trigger.met]
        )
        for trigger in update.conditions
    )
    title = f"The desk’s conditions for changing {'the model’s' if update.byline.desk_rating else 'the'} rating"
    return ListBlock(title, points, "register") if points else None


def _standing(trigger: Trigger, dated: Callable[[date], str] = str) -> str:
    now = trigger.watched.new
    touched = f", {'first' if trigger.met else 'though'} reached on {dated(trigger.touched)}" if trigger.touched else ""
    return ("not in the new note" if now is None else f"now {figure(now, trigger.watched.unit)}") + touched


def _result_lines(update: Update) -> Iterator[str]:
    if update.quarters is None:
        yield "A note has no trailing year to compare."
    elif update.quarters <= 0 and not update.reported:
        yield "No new results were reported."
    elif results := _trailing_results(update):
        count = counted(update.quarters, "quarter")
        is_forecast = any(result.forecast is not None for result in results)
        yield f"Results, {count} on" + (", against the old forecast for that point" if is_forecast else "")
        rows = [["", "Old", "Reported", "Forecast", "Surprise"], *map(_result, results)]
        yield from columns([row if is_forecast else row[:3] for row in rows])


def _result(result: Result) -> list[str]:
    figures = [figure(value, result.unit, "") for value in (result.old, result.actual, result.forecast)]
    surprise = change(result.surprise, "points" if result.unit == "fraction" else "fraction")
    return [sentence_case(result.label), *figures, surprise]


def _revision_lines(title: str, revisions: Sequence[Revision]) -> Iterator[str]:
    """A period to a column, and three rows to a line that the old note had too."""
    periods = list(dict.fromkeys(revision.period for revision in revisions))
    rows = []
    for label, line in grouped(revisions, lambda revision: revision.label).items():
        cells = {revision.period: _revision(revision, max(entry.new for entry in line)) for revision in line}
        names = [sentence_case(label), *["  old", "  change"] * any(entry.old is not None for entry in line)]
        rows += [[name, *(cells.get(period, [""] * 3)[at] for period in periods)] for at, name in enumerate(names)]
    if rows:
        yield from (title, *columns([["", *periods], *rows]))


def _trigger_lines(triggers: Sequence[Trigger]) -> Iterator[str]:
    if triggers:
        rows = [
            ["MET" if entry.met else STATES[entry.met], trigger_rule(entry), _standing(entry)] for entry in triggers
        ]
        yield from ("The old note's conditions for changing the call", *columns(rows, left=(0, 1, 2)))


class _Value:
    """The change in value. Every table adds up the same rounded cents, so that each foots and they all agree."""

    def __init__(self, update: Update) -> None:
        self._update, self._unit = update, f"{update.currency}/share"
        self._cents = list(zip(update.causes, update.causes_in_cents(), strict=True))
        self._kinds = [kind for kind in _KINDS if any(entry.is_news is kind for entry in update.causes)]
        self._moves = {part.driver: "; ".join(map(_moved, _visible(part.moves))) for part in update.parts}

    def lines(self) -> Iterator[str]:
        if self._update.value_change is None:
            yield "There is no change in value to explain, as a note has no value."
        elif not self._moves:
            yield "The value is unchanged, as are all of its drivers."
        else:
            rows = [
                [sentence_case(driver), self._signed(self._sum(driver=driver)), moves]
                for driver, moves in self._moves.items()
            ]
            yield "Change in value a share, by driver"
            yield from columns([*rows, ["Total", self._signed(self._sum())]], left=(0, 2))

    def by_cause(self) -> TableBlock | None:
        rows = []
        for kind in self._kinds:
            causes = dict.fromkeys(entry.cause for entry in self._update.causes if entry.is_news is kind)
            rows += [Row(sentence_case(cause), ((self._signed(self._sum(cause=cause)),),)) for cause in causes]
            rows.append(Row(_KINDS[kind], ((self._signed(self._sum(is_news=kind)),),), total=True))
        if not rows:
            return None
        rows += [Row(_KINDS[False], (("none",),), total=True)] * (False not in self._kinds)
        rows.append(Row("Change in value", ((self._signed(self._sum()),),), total=True))
        notes = ["Time passing is the return that the old value was due to earn."] * any(
            entry.cause == "time passing" for entry in self._update.causes
        )
        notes += [
            "A figure whose source or method changed counts as that in full, though news may have moved it too."
        ] * (len(self._kinds) > 1)
        return TableBlock(
            "causes", "Change in value a share, by cause", (), tuple(rows), (" ".join(notes),) * bool(notes)
        )

    def by_driver(self) -> TableBlock | None:
        kinds = [{"is_news": kind} for kind in self._kinds if len(self._kinds) > 1]

        def cells(**driver: str) -> tuple[tuple[str], ...]:
            return tuple(
                (self._signed(cents) if (cents := self._sum(**driver, **kind)) or not kind else "",)
                for kind in (*kinds, {})
            )

        rows = [Row(sentence_case(driver), (*cells(driver=driver), (moves,))) for driver, moves in self._moves.items()]
        heads = (*(_KINDS[kind["is_news"]] for kind in kinds), "A share", "What moved")
        total = Row("Total", (*cells(), ()), total=True)
        return TableBlock("drivers", "Change in value a share, by driver", heads, (*rows, total)) if rows else None

    def chart(self) -> Exhibit | None:
        steps, reached = [], 0
        largest = max(
            (abs(self._sum(driver=driver, is_news=kind)) for driver in self._moves for kind in _KINDS), default=0
        )
        if not largest:
            return None
        for kind in self._kinds:
            cents = {sentence_case(driver): self._sum(driver=driver, is_news=kind) for driver in self._moves}
            small = [name for name, amount in cents.items() if 0 < abs(amount) < _SMALL * largest]
            if len(small) > 1:
                cents["Smaller drivers"] = sum(map(cents.pop, small))
            for name, amount in cents.items():
                if amount:
                    label = name if kind or len(self._kinds) == 1 else f"{name} (not news)"
                    steps.append(
                        charts.WaterfallStep(label, reached / 100, (reached := reached + amount) / 100, amount)
                    )
            label = "Change in value" if kind is self._kinds[-1] else _KINDS[kind]
            steps.append(charts.WaterfallStep(label, None, reached / 100, reached))
        (value,) = (move for move in self._update.call if move.fact == "valuation.value_per_share")
        rows = tuple(Row(step.label, ((self._signed(step.shown),),), step.start is None) for step in steps)
        return Exhibit(
            (f"Our value moves from {figure(value.old, value.unit)} to {figure(value.new, value.unit)}",),
            ("Change in value a share, by driver",),
            lambda _, text: charts.waterfall(steps, 0, self._signed, text),
            TableBlock("bridge", "Change in value", (), rows),
        )

    def _sum(self, **having: object) -> int:
        return sum(cents for entry, cents in self._cents if having.items() <= vars(entry).items())

    def _signed(self, cents: float) -> str:
        return with_sign(figure(cents / 100, self._unit))


def _visible(moves: Sequence[Move]) -> list[Move]:
    """One that a note lacks is shown only if nothing else moved."""
    moved = [move for move in moves if figure(move.old, move.unit) != figure(move.new, move.unit)]
    return ([move for move in moved if None not in (move.old, move.new)] or moved)[:_MOST_MOVES]


def _moved(move: Move) -> str:
    return f"{move.label} {figure(move.old, move.unit, 'none')} to {figure(move.new, move.unit, 'none')}"
