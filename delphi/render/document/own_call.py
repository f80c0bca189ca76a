"""An analyst's own call: their words, their scenarios and conditions, and the desk's view beside theirs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from delphi.evidence.debate import Rating
from delphi.evidence.own_call import OwnCall, OwnCondition
from delphi.evidence.own_text import OwnText, TextFigure
from delphi.render.document.blocks import (
    ListBlock,
    ListItem,
    MissingFigure,
    OpinionText,
    OwnTitle,
    Paragraph,
    Piece,
    Row,
    TableBlock,
    Text,
    joined,
)
from delphi.render.document.writer import NoteWriter
from delphi.render.words import long_date, sentence_case

_TARGET, _VALUE = "valuation.target", "valuation.value_per_share"
_ESTIMATED = {"revenue": "revenue", "eps": "EPS"}


@dataclass(frozen=True)
class OwnFront:
    """What the first screen holds of it. `whose` says whose call it is, and when it was set."""

    headline: str
    whose: str
    basis: Text
    thesis: tuple[Text, ...]
    beside: TableBlock
    scenarios: TableBlock | None
    conditions: ListBlock | None

    @property
    def blocks(self) -> tuple[TableBlock | ListBlock, ...]:
        return tuple(filter(None, (self.beside, self.scenarios, self.conditions)))


def own_front(writer: NoteWriter, call: OwnCall) -> OwnFront:
    conditions = tuple(_condition(writer, condition) for condition in call.conditions)
    return OwnFront(
        headline(writer, call),
        whose(call),
        _basis(writer, call),
        tuple(words(writer, paragraph) for paragraph in call.thesis),
        _beside(writer, call),
        _scenarios(writer, call),
        ListBlock("What would prove the analyst wrong", conditions, "list") if conditions else None,
    )


def headline(writer: NoteWriter, call: OwnCall) -> str:
    """A figure in it is not checked, so it is then marked as the analyst's."""
    if call.headline and any(map(str.isdigit, call.headline)):
        return OwnTitle.of(call.headline, "Analyst’s own words")
    return call.headline or f"The analyst’s call: {writer.note.rating.capitalize()}"


def whose(call: OwnCall) -> str:
    return (
        f"This is the analyst’s own call, set{f' by {call.analyst}' * bool(call.analyst)} on {long_date(call.set_on)}."
    )


def words(writer: NoteWriter, text: OwnText) -> Text:
    """As they were typed. The figures that are not the ledger's are named after them."""
    pieces: list[Piece] = []
    own: dict[str, Text] = {}
    position = 0
    for figure in text.figures:
        typed = text.text[figure.start : figure.end]
        if figure.fact:
            shown = replace(writer.figure(figure.fact), overridden=False)
            pieces += [text.text[position : figure.start], shown if typed[0] == "{" else replace(shown, text=typed)]
            position = figure.end
        else:
            own.setdefault(typed, (typed, *_in_the_ledger(writer, figure)))
    marked = (
        (" ", OpinionText(joined(own.values(), "; "), f"Analyst’s own figure{'s' * (len(own) > 1)}")) if own else ()
    )
    return tuple(piece for piece in (*pieces, text.text[position:], *marked) if piece)


def desk_reading(writer: NoteWriter) -> Iterator[Paragraph | ListBlock]:
    """The desk's own points, which give up the first screen to the analyst's."""
    story = writer.note.synthesis
    whose_words = (
        "From here on the words are the desk’s, and “we” is the desk. Its figures are those of the model, which takes "
        "the analyst’s assumptions where they gave any."
    )
    yield Paragraph((whose_words,), "standfirst")
    # The rules' summary only says whose call it is.
    claims = (*([story.summary] if story.summary and story.summary.author else []), *story.thesis)
    if claims:
        yield ListBlock("", tuple(map(writer.point, claims)), "view")


def unheard_answers(writer: NoteWriter, call: OwnCall) -> ListBlock:
    answers = tuple(ListItem(answer.objection, words(writer, answer.text)) for answer in call.unheard)
    raised = ", ".join(objection.id for objection in writer.note.objections) or "none"
    return ListBlock(
        "The analyst’s answers to objections that were not raised",
        answers,
        "list",
        note=(f"This note raises {raised}.",),
    )


def _shown(writer: NoteWriter, fact_id: str) -> Text:
    """A target that was typed with no cents is shown with none."""
    is_round = fact_id.endswith(".target") and writer.has(fact_id) and writer.values(fact_id).is_integer()
    return (writer.figure(fact_id, rounded=True) if is_round else writer.shown(fact_id),)


def _in_the_ledger(writer: NoteWriter, figure: TextFigure) -> Text:
    if figure.differs_from is None:
        return ()
    label = writer.facts[figure.differs_from].label.removeprefix("our ")
    return f", where the note has {label} of ", writer.figure(figure.differs_from)


def _basis(writer: NoteWriter, call: OwnCall) -> Text:
    """Which of the box's figures are the analyst's, and how a multiple gives the target."""
    target = writer.facts.get(_TARGET)
    is_theirs = {"rating": call.rating is not None, "target": bool(target and target.inputs != ("model.target",))}
    theirs = [name for name, is_own in is_theirs.items() if is_own]
    said = f"The {' and the '.join(theirs)} {'are' if theirs[1:] else 'is'} the analyst’s." if theirs else ""
    rest = f"{{?{_VALUE}}}{'The rest is' if theirs else 'The analyst leaves the rating and the target to'} the model"
    multiple: Text = ()
    if writer.has("call.multiple"):
        base = (writer.facts.get("call.enterprise_value") or writer.facts[_TARGET]).inputs or ("",)
        on = f" {writer.facts[base[-1]].label} of "
        bridge = writer.say("{?call.enterprise_value}, less net debt of {balance.net_debt}")
        multiple = ("The target is ", writer.figure("call.multiple"), on, writer.figure(base[-1]), *bridge, ".")
    return joined([(said,) if said else (), multiple, writer.say(f"{rest}{'’s' * bool(theirs)}.")])


def _beside(writer: NoteWriter, call: OwnCall) -> TableBlock:
    """The model has a column only where the analyst's figures set it apart from the desk."""
    note = writer.note

    def desks(fact_id: str) -> Text:
        return (writer.shown(held) if (held := note.desk_id(fact_id)) else MissingFigure("the desk has none"),)

    ids = {"Value today": _VALUE} | {
        f"{writer.period(fact_id)} {word}": fact_id
        for line, word in _ESTIMATED.items()
        for year in ("fy1", "fy2")
        if writer.has(fact_id := f"estimate.{year}.{line}")
    }
    apart = {label: key for label, key in ids.items() if _differs(writer, key)}
    ratings = (note.rating, call.model_rating, call.desk_rating)
    cells: dict[str, tuple[Text, ...]] = {
        "Rating": tuple((rated.capitalize(),) for rated in ratings),
        "12-month target": (_shown(writer, _TARGET), (writer.shown("model.target"),), desks(_TARGET)),
        **{label: ((), (writer.shown(key),), desks(key)) for label, key in apart.items()},
    }
    shown = (0, 1, 2) if apart else (0, 2)
    rows = tuple(Row(label, tuple(row[at] for at in shown)) for label, row in cells.items())
    about = "The desk’s view takes none of the analyst’s figures."
    about += " The model is the desk’s, with them." if apart else ""
    if call.desk_rating is Rating.NOT_RATED is not call.model_rating and not apart:
        about += f" Its value points to {call.model_rating.capitalize()}, with too little conviction to publish."
    columns = tuple(("Analyst", "Model", "Desk")[at] for at in shown)
    return TableBlock("beside_the_desk", "Beside the desk’s view", columns, rows, (about,))


def _differs(writer: NoteWriter, fact_id: str) -> bool:
    desks = writer.note.desk_id(fact_id)
    return writer.has(fact_id) and (desks is None or writer.values(desks) != writer.values(fact_id))


def _scenarios(writer: NoteWriter, call: OwnCall) -> TableBlock | None:
    if not call.scenarios:
        return None
    rows = [
        Row(case.name, tuple(_shown(writer, f"{case.scope}.{name}") for name in ("probability", "target", "upside")))
        for case in call.scenarios
    ]
    weighted = ((), (writer.shown("call.weighted_target"),), (writer.shown("call.weighted_upside"),))
    is_rerun = any(writer.has(f"{case.scope}.value") for case in call.scenarios)
    stories = [(f"{case.name}: ", *words(writer, case.text)) for case in call.scenarios if case.text]
    rule = ("A rerun moves the target as far as it moves the value.",) * is_rerun
    note = joined([rule, ("In the analyst’s words:",) * bool(stories), *stories])
    rows.append(Row("Weighted", weighted, total=True))
    return TableBlock("own_scenarios", "The analyst’s scenarios", ("Chance", "Target", "Upside"), tuple(rows), note)


def _condition(writer: NoteWriter, condition: OwnCondition) -> ListItem:
    text = words(writer, condition.text)
    if not condition.threshold:
        return ListItem("", text)
    watched = " ".join(filter(None, [condition.period, condition.label]))
    test = (f"{sentence_case(watched)} {condition.side} ", writer.figure(condition.threshold), ": ")
    outcome: Text = ("not reported yet.",)
    if condition.level:
        outcome = ("met, at " if condition.met else "not met, at ", writer.figure(condition.level), ".")
    return ListItem("", (*text, " ", OpinionText((*test, *outcome), "Watched")))
