"""Several portfolios' values over time, above the first one's drawdown."""

from collections.abc import Mapping, Sequence
from datetime import date

from markupsafe import Markup

from delphi.render.charts.axes import bottom_axis, gutter_width, headline, level_ticks, panel
from delphi.render.charts.markup import chart, curve, key, tag, upright
from delphi.render.charts.price_line import calendar_ticks
from delphi.render.charts.scale import Format, Scale


def growth(
    dates: Sequence[date],
    values: Mapping[str, Sequence[float]],
    drawdown: Sequence[float],
    money: Format,
    share: Format,
    description: str,
    cutoff: date | None = None,
) -> Markup:
    """Up to three lines by name, with the first drawn on top. A `cutoff` among the dates is marked."""
    days = Scale(dates[0].toordinal(), dates[-1].toordinal())
    places = [days.x(day.toordinal()) for day in dates]
    worth = Scale.around((value for line in values.values() for value in line), 0.05)
    depth = Scale(min(*drawdown, -0.01) * 1.08, 0.0)
    levels, depths = level_ticks(worth, money, 7), level_ticks(depth, share, 4)
    gutter = gutter_width([*levels, *depths])
    looks = {name: f"line-{number}" for number, name in enumerate(values, 1)}
    marks = [upright("mark marker", days.x(cutoff.toordinal()))] if cutoff and dates[0] < cutoff < dates[-1] else []

    def drawn(look: str, scale: Scale, line: Sequence[float]) -> Markup:
        return curve(f"close {look}", list(zip(places, map(scale.y, line), strict=True)))

    plot = tag(
        "div",
        "",
        panel("worth", levels, *marks, *(drawn(looks[name], worth, values[name]) for name in reversed(looks))),
        headline("The strategy's drawdown"),
        panel("depth", depths, *marks, drawn("bad", depth, drawdown)),
        bottom_axis(calendar_ticks(dates[0], dates[-1], days, gutter)),
        style=f"--gutter:{gutter}px",
    )
    legend = key(*((look, name) for name, look in looks.items()), *[("marker", "Training cutoff")] * len(marks))
    return chart("growth", description, legend, plot)
