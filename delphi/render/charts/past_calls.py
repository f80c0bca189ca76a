"""The price with past ratings and targets, as a sell-side note discloses them. `templates/history.css` styles it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

from markupsafe import Markup

from delphi.render.charts.drawing import (
    Format,
    Scale,
    bottom_axis,
    chart,
    curve,
    gutter_width,
    level_ticks,
    line,
    panel,
    percent,
    tag,
)
from delphi.render.charts.time_series import calendar_ticks

_LEAD_IN = timedelta(days=91)
_TARGET_LASTS = timedelta(days=365)
# A shape for each rating, so that none is told by its colour alone.
_SHAPES = {
    "OVERWEIGHT": ("good", "M0-6l6 10h-12z"),
    "EQUAL-WEIGHT": ("even", "M-4.5-4.5h9v9h-9z"),
    "UNDERWEIGHT": ("bad", "M0 6l6-10h-12z"),
    "NOT RATED": ("unrated", "M0-5l5 5-5 5-5-5z"),
}

Targets = Sequence[tuple[date, float | None]]


def call_chart(
    closes: Sequence[tuple[date, float]],
    ratings: Sequence[tuple[date, float, str]],
    targets: Mapping[str, Targets],
    today: date,
    tick: Format,
    description: str,
) -> Markup:
    """Each rating stands at its day's price. An author's target runs until their next note, or for twelve months."""
    shown = [(day, close) for day, close in closes if day >= ratings[0][0] - _LEAD_IN]
    first = min([ratings[0][0], *(day for day, _ in shown)])
    days = Scale(first.toordinal() - 3, today.toordinal() + 3)
    levels = [level for series in (shown, *targets.values()) for _, level in series]
    prices = Scale.around([*levels, *(price for _, price, _ in ratings)], 0.08)
    prices = Scale(max(prices.low, 0.0), prices.high)

    def point(day: date, price: float) -> tuple[float, float]:
        return days.x(day.toordinal()), prices.y(price)

    marks = [curve("close", [point(*close) for close in shown])]
    for by, given in targets.items():
        marks += (
            line(f"target {by}", *point(start, level), *point(end, level)) for start, end, level in _runs(given, today)
        )
    for day, price, rating in ratings:
        x, y = map(percent, point(day, price))
        marks.append(tag("svg", "", _shape(rating), x=x, y=y))
    samples = [(_shape(rating), rating.capitalize()) for rating in _SHAPES if rating in (word for *_, word in ratings)]
    samples += [(tag("path", f"target {by}", d="M-9 0h18"), f"The {by}’s target") for by in targets]
    legend = (
        tag("span", "", tag("svg", "sample", mark, viewBox="-10 -7 20 14", aria_hidden="true"), name)
        for mark, name in samples
    )
    ticks = level_ticks(prices, tick, 6)
    gutter = gutter_width(ticks)
    axis = bottom_axis(calendar_ticks(first, today, days, gutter))
    plot = tag("div", "", panel("", ticks, *marks), axis, style=f"--gutter:{gutter}px")
    return chart("calls", description, plot, tag("div", "key", *legend))


def _shape(rating: str) -> Markup:
    look, outline = _SHAPES[rating]
    return tag("path", f"rating {look}", d=outline)


def _runs(targets: Targets, today: date) -> Iterator[tuple[date, date, float]]:
    for (day, target), (following, _) in zip(targets, [*targets[1:], (today, None)], strict=True):
        if target is not None:
            yield day, min(following, day + _TARGET_LASTS), target
