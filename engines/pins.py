"""An analyst's figures for fiscal periods, met in twelve forecast quarters and carried to the valuation's years.

Quarters, `last_year` and `elapsed` are as in `engines.quarters`. The first `settled` quarters are known, and stay.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

from engines import require
from engines.errors import InvalidInput, checked
from engines.quarters import AHEAD, YEARS, fiscal_spans, sized, years_of

Path = Sequence[float]
FREE, BY_YEAR, BY_QUARTER = range(3)


@dataclass(frozen=True)
class Pins:
    """A figure for any of the forecast's quarters and fiscal years."""

    q1: float | None = None
    q2: float | None = None
    q3: float | None = None
    q4: float | None = None
    q5: float | None = None
    q6: float | None = None
    q7: float | None = None
    q8: float | None = None
    q9: float | None = None
    q10: float | None = None
    q11: float | None = None
    q12: float | None = None
    fy1: float | None = None
    fy2: float | None = None
    fy3: float | None = None

    def __post_init__(self) -> None:
        require.finite(**{name: value for name, value in vars(self).items() if value is not None})


NO_PINS = Pins()


@checked
def pinned_revenue(
    forecast: Path,
    last_year: Path,
    elapsed: float,
    amounts: Pins = NO_PINS,
    growths: Pins = NO_PINS,
    year_before: Path = (),
    settled: float = 0,
) -> tuple[float, ...]:
    """A pinned quarter as it is given. A pinned year's other open quarters share what is left of it, as the forecast
    shares them. Every other quarter is the forecast × the last pins / the forecast for their periods.

    Growth is on the same period a year before, and `year_before` adds up to the last reported year. Where all of a
    pinned year's open quarters are pinned too, they are scaled to it.
    >>> pinned_revenue([100] * 12, [100] * 4, 0, Pins(q1=140, fy1=500))[:5]
    (140, 120.0, 120.0, 120.0, 125.0)
    """
    sized(AHEAD, forecast=forecast)
    sized(4, last_year=last_year)
    require.all_finite(year_before=year_before)
    require.meaningful(a_quarter_of_revenue=min(forecast))
    path, level, before = list(forecast), 1.0, sum(year_before)
    for year, span, opened in _years(elapsed, settled):
        reported, held = sum(last_year[len(span) :]), list[int]()
        for at in opened:
            prior = [*last_year, *path][at]
            if (amount := _pinned(f"q{at + 1}", amounts, growths, prior, 1)) is None:
                path[at] = forecast[at] * level
            else:
                path[at], held = amount, [*held, at]
                level = _sum(path, held) / _sum(forecast, held)
        if opened and (amount := _pinned(year, amounts, growths, before, 1)) is not None:
            free = [at for at in opened if at not in held]
            shape, free = (forecast, free) if free else (list(path), held)
            scale = (amount - reported - _sum(path, [at for at in span if at not in free])) / _sum(shape, free)
            for at in free:
                path[at] = shape[at] * scale
            level = amount / (reported + _sum(forecast, span))
        before = reported + _sum(path, span)
    require.meaningful(the_revenue_left_for_a_quarter=min(path))
    return tuple(path)


@checked
def added_income(
    forecast: Path,
    last_year: Path,
    revenue: Path,
    past_revenue: Path,
    elapsed: float,
    amounts: Pins = NO_PINS,
    margins: Pins = NO_PINS,
    settled: float = 0,
    lasting: float = 0,
    divisor: float = 1,
    shares: Path = (),
    today: float = 1,
) -> tuple[float, ...]:
    """The income that each quarter needs beyond the forecast to meet its pin. A pinned year's other open quarters
    share what is left of it by their revenue. With `lasting`, later years keep the year's change in margin.

    A forecast a share is the income / (`divisor` × `shares` / `today`). Where all of a pinned year's open quarters are
    pinned too, they all share what is left.
    >>> added_income([20] * 12, [20] * 4, [100] * 12, [100] * 4, 0, margins=Pins(fy1=0.25), lasting=1)[3:5]
    (5.0, 5.0)
    """
    sized(AHEAD, forecast=forecast, revenue=revenue, **({"shares": shares} if shares else {}))
    sized(4, last_year=last_year, past_revenue=past_revenue)
    require.between(0, 1, lasting=lasting)
    require.positive(divisor=divisor, today=today)
    counts = [divisor * count / today for count in shares] or [divisor] * AHEAD
    added, carried = [0.0] * AHEAD, 0.0
    for year, span, opened in _years(elapsed, settled):
        free, sold = list[int](), sum(past_revenue[len(span) :]) + _sum(revenue, span)
        for at in opened:
            if (amount := _pinned(f"q{at + 1}", amounts, margins, revenue[at])) is None:
                added[at], free = carried * revenue[at], [*free, at]
            else:
                added[at] = (amount - forecast[at]) * counts[at]
        if opened and (amount := _pinned(year, amounts, margins, sold)) is not None:
            left = amount - sum(last_year[len(span) :]) - sum(forecast[at] + added[at] / counts[at] for at in span)
            step = left / sum(revenue[at] / counts[at] for at in free or opened)
            for at in free or opened:
                added[at] += step * revenue[at]
        carried = lasting * _sum(added, span) / sold
    return tuple(added)


@checked
def shared_revenue(
    company: Path, parts: Sequence[Path], held: Sequence[Path], elapsed: float
) -> dict[str, tuple[float, ...]]:
    """The company's quarters among its segments. A segment keeps a quarter or a fiscal year that is pinned, and the
    others share the rest as they shared it before. Where none is free to, all are scaled to the company.

    `held` is 2 in a quarter that is pinned or known, 1 in the rest of a pinned year, and otherwise 0. The segments are
    keyed by number, from 1.
    >>> shared_revenue([100] * 12, [[70] * 12, [50] * 12], [[2] * 12, [0] * 12], 0)["2"][0]
    30.0
    """
    require.count(1, parts)
    if len(held) != len(parts):
        raise InvalidInput(f"held must hold {len(parts)} paths, not {len(held)}")
    for part, flags in zip(parts, held, strict=True):
        sized(AHEAD, company=company, parts=part, held=flags)
    kinds, paths = [list(map(int, flags)) for flags in held], [list(part) for part in parts]
    for _, span, _ in _years(elapsed, 0):
        waiting = {at: [number for number, kind in enumerate(kinds) if kind[at] != BY_QUARTER] for at in span}
        room = {
            at: company[at] - sum(part[at] for number, part in enumerate(parts) if number not in waiting[at])
            for at in span
        }
        # One with a quarter of its own pinned has the fewest quarters to meet its year in.
        order = sorted(
            range(len(parts)), key=lambda number: [FREE in (own := kinds[number][span[0] : span[-1] + 1]), -sum(own)]
        )
        for number in order:
            opened = [at for at in span if number in waiting[at]]
            usual = {at: room[at] * parts[number][at] / sum(parts[other][at] for other in waiting[at]) for at in opened}
            is_held = any(kinds[number][at] == BY_YEAR for at in opened)
            scale = _sum(parts[number], opened) / sum(usual.values()) if is_held else 1.0
            for at in opened:
                paths[number][at] = usual[at] * scale
                room[at] -= paths[number][at]
                waiting[at].remove(number)
    require.meaningful(the_revenue_left_for_a_segment=min(chain(*paths)))
    scales = [whole / sum(quarter) for whole, *quarter in zip(company, *paths, strict=True)]
    return {
        str(number): tuple(amount * scale for amount, scale in zip(path, scales, strict=True))
        for number, path in enumerate(paths, 1)
    }


@checked
def period_totals(forecast: Path, last_year: Path, elapsed: float) -> Pins:
    """A forecast quarter, or the sum of a fiscal year's reported and forecast quarters."""
    sized(AHEAD, forecast=forecast)
    sized(4, last_year=last_year)
    return Pins(*forecast, *(sum(last_year[len(span) :]) + _sum(forecast, span) for span in fiscal_spans(elapsed)))


@checked
def first_revenues(
    revenue: float, growth_1: float, growth_2: float, growth_5: float, growth_path: Path = ()
) -> tuple[float, ...]:
    """The revenue of the DCF's first three years. Year three's growth is a third of the way to year five's."""
    require.finite(revenue=revenue, growth_1=growth_1, growth_2=growth_2, growth_5=growth_5)
    require.all_finite(growth_path=growth_path)
    rates = growth_path[:YEARS] or [growth_1, growth_2, growth_2 + (growth_5 - growth_2) / 3]
    return tuple(accumulate(rates, lambda sold, rate: sold * (1 + rate), initial=revenue))[1:]


@checked
def first_margins(
    margin: float,
    target_margin: float,
    margin_year: float = 5,
    margin_1: float | None = None,
    margin_2: float | None = None,
    margin_path: Path = (),
) -> tuple[float, ...]:
    """The margins of the DCF's first three years: those that are given, and then a straight line to the target."""
    given = {name: level for name, level in (("margin_1", margin_1), ("margin_2", margin_2)) if level is not None}
    require.finite(margin=margin, target_margin=target_margin, margin_year=margin_year, **given)
    require.all_finite(margin_path=margin_path)
    known = [margin, *([(margin + margin_2) / 2] if margin_1 is None and margin_2 is not None else []), *given.values()]
    span = max(margin_year - len(known) + 1, 1)
    line = (known[-1] + (target_margin - known[-1]) * min(step / span, 1) for step in range(1, YEARS + 1))
    return tuple((margin_path or [*known[1:], *line])[:YEARS])


@dataclass(frozen=True)
class FirstEquityYears:
    base: tuple[float, ...]
    returns: tuple[float, ...]
    earnings: tuple[float, ...]
    distributions: tuple[float, ...]


@checked
def first_equity_years(
    base: float, growth: float, current_return: float, target_return: float, funded: float = 1
) -> FirstEquityYears:
    """The first three years of the equity-side model: the base grows, and its return goes a fifth of the way to the
    target each year. What growth does not take is paid out."""
    require.finite(base=base, growth=growth, current_return=current_return, target_return=target_return, funded=funded)
    bases = tuple(accumulate([1 + growth] * (YEARS - 1), lambda size, factor: size * factor, initial=base))
    returns = tuple(current_return + (target_return - current_return) * year / 5 for year in range(1, YEARS + 1))
    earnings = tuple(size * earned for size, earned in zip(bases, returns, strict=True))
    paid = tuple(earned - funded * size * growth for size, earned in zip(bases, earnings, strict=True))
    return FirstEquityYears(bases, returns, earnings, paid)


@dataclass(frozen=True)
class FirstYears:
    year_1: float
    year_2: float
    year_3: float


@checked
def yearly_growth(base: float, revenue: Path) -> FirstYears:
    """The revenue of a year's four quarters / that of the year before − 1."""
    require.meaningful(base=base)
    sized(AHEAD, revenue=revenue)
    one, two, three = map(sum, years_of(revenue))
    return FirstYears(one / base - 1, two / one - 1, three / two - 1)


@checked
def yearly_rates(amounts: Path, bases: Path, lost: float = 0) -> FirstYears:
    """A year's four quarters, less a part that is lost, / its base, which is a yearly figure or four quarters."""
    sized(AHEAD, amounts=amounts)
    sized(AHEAD if len(bases) > YEARS else YEARS, bases=bases)
    require.finite(lost=lost)
    yearly = map(sum, years_of(bases)) if len(bases) > YEARS else bases
    return FirstYears(*(sum(four) * (1 - lost) / base for four, base in zip(years_of(amounts), yearly, strict=True)))


@checked
def with_first_years(path: Path, first: Path) -> tuple[float, ...]:
    """The yearly path with its first years replaced."""
    require.all_finite(path=path, first=first)
    return (*first, *path[len(first) :])


@checked
def moved_shares(shares: Path, first: Path) -> tuple[float, ...]:
    """A segment's share of revenue: its first years as given, and the later ones moved in the ratio of the last."""
    require.all_finite(shares=shares)
    sized(YEARS, first=first)
    require.count(YEARS, shares)
    return (*first, *(share * first[-1] / shares[YEARS - 1] for share in shares[YEARS:]))


@checked
def seasonal_shares(shares: Path, last_year: Path, elapsed: float, today: float, to_date: float) -> tuple[float, ...]:
    """A segment's share of each year × its share in that part of last year / its share of the whole of it.

    Last year has two parts: the fiscal year so far, in which its share was `to_date`, and the quarters before that.
    >>> seasonal_shares([0.25] * 3, [100, 100, 100, 200], 1, today=0.25, to_date=0.15625)[2:4]
    (0.3125, 0.15625)
    """
    require.all_finite(shares=shares)
    sized(4, last_year=last_year)
    require.finite(today=today, to_date=to_date)
    require.count(YEARS, shares)
    earlier = len(fiscal_spans(elapsed)[0])
    before = (today * sum(last_year) - to_date * sum(last_year[earlier:])) / sum(last_year[:earlier])
    seasons = [before / today] * earlier + [to_date / today] * (4 - earlier) if min(before, to_date) > 0 else [1.0] * 4
    return tuple(share * season for share in shares[:YEARS] for season in seasons)


@checked
def at_yearly_rates(amounts: Path, rates: Path) -> tuple[float, ...]:
    """Each quarter × its year's rate."""
    require.all_finite(amounts=amounts, rates=rates)
    require.count(math.ceil(len(amounts) / 4), rates)
    return tuple(amount * rates[at // 4] for at, amount in enumerate(amounts))


@checked
def path_total(add: Sequence[Path], subtract: Sequence[Path] = ()) -> tuple[float, ...]:
    """Σ add − Σ subtract, period by period."""
    require.all_finite(add=chain(*add), subtract=chain(*subtract))
    return tuple(sum(period[: len(add)]) - sum(period[len(add) :]) for period in zip(*add, *subtract, strict=True))


@checked
def path_ratio(numerator: Path, denominator: Path) -> tuple[float, ...]:
    """numerator / denominator, period by period."""
    sized(len(denominator), numerator=numerator, denominator=denominator)
    return tuple(above / below for above, below in zip(numerator, denominator, strict=True))


def _years(elapsed: float, settled: float) -> list[tuple[str, range, list[int]]]:
    """Each fiscal year's name, its forecast quarters and the open ones. What follows the third year has no name."""
    require.finite(settled=settled)
    require.one_of((0, 1), settled=settled)
    spans, known = fiscal_spans(elapsed), int(settled)
    named = zip(("fy1", "fy2", "fy3", ""), [*spans, range(spans[-1].stop, AHEAD)], strict=True)
    return [(name, span, [at for at in span if at >= known]) for name, span in named if span]


def _pinned(period: str, amounts: Pins, rates: Pins, base: float, start: int = 0) -> float | None:
    """The amount that is pinned, or else the base × (start + the rate that is)."""
    amount: float | None = vars(amounts).get(period)
    rate: float | None = vars(rates).get(period)
    return base * (start + rate) if amount is None and rate is not None else amount


def _sum(path: Path, quarters: Sequence[int]) -> float:
    return sum(path[at] for at in quarters)
