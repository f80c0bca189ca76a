"""The analyst's pins on a note's calendar: which of them are in force, and what the note says of the others."""

import math
from collections.abc import Iterable, Iterator, Sequence

from delphi.errors import BadInput
from delphi.evidence.fact import Facts
from delphi.evidence.figures import write, written
from delphi.evidence.formulas import Argument, Engine
from delphi.evidence.ledger import Ledger
from delphi.evidence.pins import (
    EARNINGS_LINES,
    FFO,
    IN_FORCE,
    OPERATING_LINES,
    REVENUE_LINES,
    TOPIC,
    UNLISTED,
    Pin,
    pins_in,
)
from delphi.evidence.snapshot import Gap
from delphi.grouping import grouped
from delphi.text import listed
from delphi.valuation.estimates.reported import ELAPSED, Calendar
from engines.arithmetic import total
from engines.quarters import YEARS

FISCAL_YEAR, ON_FILE = "estimate.fiscal_year", "pin.quarters_on_file"
AMOUNT_OF = {"revenue_growth": "revenue", "operating_margin": "operating_income"}
_MET = 1e-9
# A figure this near its pin differs by the rounding of the analyst's other figures.
_NEARLY = 0.005
# How far a year's open quarters may move to meet it, and any period's revenue, before the note warns.
_ODD_REVENUE, _ODD_PROFIT, _FAR = 0.2, 0.5, 2.0
_LARGE_GAP = 0.05
# A year's pin that moves its revenue by less is not what puts a quarter outside guidance.
_MOVED = 0.01
_WHOSE = "analyst's "
_REPORTED = "Results have taken the place of these estimates"
_BEYOND = "These estimates are for periods beyond the three fiscal years that are forecast, and are not yet used"


def add_pins(ledger: Ledger, fact_ids: Iterable[str], calendar: Calendar | None) -> None:
    """Writes those that are waiting as overrides, and marks the ledger if any is on a period of the forecast."""
    pins = pins_in(fact_ids)
    for pin in pins:
        name_scope(ledger, pin)
    ledger.admit(pin.fact for pin in pins)
    if pins and calendar:
        ledger.fall_back(FISCAL_YEAR, float(calendar.year), "The first that is not reported in full.")
        ledger.assume(ON_FILE, float(len(calendar.quarters)), "Without them, only years are estimated.")
        if count := sum(horizon_of(ledger.facts, pin) is not None for pin in pins):
            ledger.assume(IN_FORCE, float(count), "Those on periods that are forecast.")


def name_scope(ledger: Ledger, pin: Pin) -> None:
    words = f"{_WHOSE}{pin.period} {part_words(ledger, pin.part) if pin.part else ''}"
    ledger.name_scope(pin.fact.rpartition(".")[0], words.strip(), pin.period)


def part_words(ledger: Ledger, part: str) -> str:
    return "former segment" if part.startswith(UNLISTED) else ledger.label(f"{part}.revenue").removesuffix(" revenue")


def horizon_of(facts: Facts, pin: Pin) -> str | None:
    """`q1` to `q12`, or `fy1` to `fy3`. None for a pin that is not in force."""
    if _why_not_used(facts, pin):
        return None
    years = pin.year - int(facts[FISCAL_YEAR].number)
    return f"q{4 * years + pin.quarter - int(facts[ELAPSED].number)}" if pin.quarter else f"fy{years + 1}"


def in_force(ledger: Ledger, line: str, part: str | None = None) -> dict[str, str]:
    """The ids of one line's pins, by horizon."""
    pins = (pin for pin in pins_in(ledger.facts) if (pin.line, pin.part) == (line, part))
    return {horizon: pin.fact for pin in pins if (horizon := horizon_of(ledger.facts, pin))}


def add_estimate(
    ledger: Ledger, fact_id: str, engine: Engine, output: str | None = None, /, **arguments: Argument
) -> None:
    """As `ledger.compute`. An estimate that has met its pin is that pin, to the last digit."""
    _, horizon, *part, line = fact_id.split(".")
    if not (pin := in_force(ledger, line, "".join(part).replace("_", ".") or None).get(horizon)):
        return ledger.compute(fact_id, engine, output, **arguments)
    ledger.compute(summed := f"{fact_id}.pinned", engine, output, **arguments)
    is_met = math.isclose(ledger.get(summed, math.nan), ledger[pin], rel_tol=_MET, abs_tol=_MET)
    return ledger.compute(fact_id, total, add=[pin if is_met else summed])


def passed(part: str | None) -> str:
    """The id that marks this year's pin on revenue as one that results have already passed."""
    return f"pin.{(part or 'company').replace('.', '_')}.passed"


def refusal(ledger: Ledger, fact_ids: Iterable[str], problem: str) -> BadInput:
    reasons = filter(None, (ledger.facts[fact_id].assumption for fact_id in fact_ids))
    places = [given.reason.removeprefix("Set in ").removesuffix(".") for given in reasons]
    more = f" and {len(places) - 3} more" * (len(places) > 3)
    return BadInput(f"{problem} See {', '.join(places[:3])}{more}.")


def pin_gaps(facts: Facts) -> Iterator[Gap]:
    """What the reader must know of pins that are not simply met."""
    pins = pins_in(facts)
    for reason, same in grouped(pins, lambda pin: _why_not_used(facts, pin)).items():
        if reason:
            figures = listed(_beside_its_result(facts, pin) for pin in same)
            yield _gap(f"{reason}: {figures}.", warning=reason not in (_REPORTED, _BEYOND))
    used = [pin for pin in pins if horizon_of(facts, pin)]
    yield from _unmet(facts, used)
    for pin in used:
        yield from _doubts(facts, pin)
    yield from _outside_guidance(facts, used)
    if "quarters.other_items" in facts:
        yield from _beyond_the_margin(facts, used)
    if (
        "equity.value" in facts
        and "equity.return_shift_1" not in facts
        and any(p.line in OPERATING_LINES for p in used)
    ):
        yield _gap("The analyst's operating income moves the estimates, and not the value, which rests on earnings.")
    if "quarters.revenue_of_segments" in facts and (
        "release.revenue" in facts or (facts[ELAPSED].number and "parts.revenue_to_date" not in facts)
    ):
        yield _gap("This year's results are not all on file by segment, and the rest are taken at the usual shares.")


def _why_not_used(facts: Facts, pin: Pin) -> str | None:
    if ON_FILE not in facts:
        return "The statements on file are no base for a forecast, so these estimates are not used"
    years = pin.year - int(facts[FISCAL_YEAR].number)
    if 4 * years + (pin.quarter or 4) <= facts[ELAPSED].number + ("release.revenue" in facts):
        return _REPORTED
    if years >= YEARS:
        return _BEYOND
    if pin.part and pin.part.startswith(UNLISTED):
        return "These estimates are of segments that the forecast no longer has, and are not used"
    if not years and not pin.quarter and pin.line in REVENUE_LINES and passed(pin.part) in facts:
        return "The year's revenue so far leaves nothing of these estimates for its open quarters, so they are not used"
    if pin.quarter and not facts[ON_FILE].number:
        return "No quarters are on file, so these estimates are not used"
    return None


def _named(facts: Facts, pin: Pin) -> str:
    return f"{facts[pin.fact].label.removeprefix(_WHOSE)} of {written(facts[pin.fact])}"


def _beside_its_result(facts: Facts, pin: Pin) -> str:
    result = pin.result_in(facts)
    return _named(facts, pin) + (f" (reported: {written(facts[result])})" if result else "")


def _figure(facts: Facts, pin: Pin) -> float | None:
    """The note's own. Past the fourth quarter it is in the series alone."""
    if estimate := pin.estimate_in(facts):
        return facts[estimate].number
    series = facts.get(f"quarters.{pin.name}") if pin.quarter else None
    return series.numbers[int(str(horizon_of(facts, pin))[1:]) - 1] if series else None


def _unmet(facts: Facts, pins: Sequence[Pin]) -> Iterator[Gap]:
    missed, is_far = [], False
    for pin in pins:
        own, ours = facts[pin.fact], _figure(facts, pin)
        if ours is None and f"estimate.fy1.{pin.name}" not in facts:
            yield _gap(f"These estimates have no line for the analyst's {_named(facts, pin)}.", warning=True)
        elif ours is not None and not math.isclose(ours, own.number, rel_tol=_MET, abs_tol=_MET):
            missed.append(f"{_named(facts, pin)} is {write(ours, own.unit)}")
            is_far |= not math.isclose(ours, own.number, rel_tol=_NEARLY)
    if missed:
        rule = "A year comes before its quarters, the company before its segments, and a driver set by name before all"
        yield _gap(f"Not all of the analyst's estimates can hold. {rule}, so {listed(missed)}.", warning=is_far)


def _doubts(facts: Facts, pin: Pin) -> Iterator[Gap]:
    amount, horizon = pin._replace(line=AMOUNT_OF.get(pin.line, pin.line)), horizon_of(facts, pin)
    before, after = facts.get(f"{amount.fact}.unpinned"), _figure(facts, amount)
    if not before or after is None:
        return
    settled, elapsed = int("release.revenue" in facts), int(facts[ELAPSED].number)
    if horizon == "fy1" and elapsed + settled:
        ours = sum(facts[(before.inputs or [""])[0]].numbers[settled : 4 - elapsed])
        left = ours + after - before.number
        if abs(left - ours) > abs(ours) * (_ODD_REVENUE if amount.line == "revenue" else _ODD_PROFIT):
            yield _gap(
                f"After the quarters reported, the analyst's {_named(facts, pin)} leaves {write(left, before.unit)} "
                f"for the rest of the year, against {write(ours, before.unit)} without it. It may be out of date.",
                warning=True,
            )
    elif _is_valued(facts, amount.line) and before.number > 0 and not 1 / _FAR < after / before.number < _FAR:
        yield _gap(
            f"The analyst's {_named(facts, pin)} is far from the forecast without it, which is "
            f"{written(before)}. Check its period and its scale.",
            warning=True,
        )


def _outside_guidance(facts: Facts, pins: Sequence[Pin]) -> Iterator[Gap]:
    """A pinned year takes each beat or miss out of its open quarters, whatever the company has since guided."""
    coming = "q2" if "release.revenue" in facts else "q1"
    ours = facts.get(f"estimate.{coming}.revenue")
    low, high = (facts.get(f"guidance.{coming}.{end}.revenue") for end in ("low", "high"))
    on_revenue = {pin.period: pin for pin in pins if pin.line in REVENUE_LINES and not pin.part}
    if not (ours and low and high) or ours.period in on_revenue or not (pin := on_revenue.get(str(ours.period)[-6:])):
        return
    year = pin._replace(line="revenue")
    if not (before := facts.get(f"{year.fact}.unpinned")) or (after := _figure(facts, year)) is None:
        return
    is_lowered, is_raised = after < before.number * (1 - _MOVED), after > before.number * (1 + _MOVED)
    if (is_lowered and ours.number < low.number) or (is_raised and ours.number > high.number):
        guided = " to ".join(dict.fromkeys(map(written, (low, high))))
        yield _gap(
            f"The analyst's {_named(facts, pin)} leaves {written(ours)} for {ours.period}, "
            f"{'below' if is_lowered else 'above'} the company's guidance of {guided}.",
            warning=True,
        )


def _is_valued(facts: Facts, line: str) -> bool:
    """Whether the line is the first that the value rests on."""
    return line in ("revenue", FFO) or (line in EARNINGS_LINES and "quarters.added_income" in facts)


def _beyond_the_margin(facts: Facts, pins: Sequence[Pin]) -> Iterator[Gap]:
    forecasts = {pin: facts.get(f"{pin.fact}.unpinned") for pin in pins if pin.line in EARNINGS_LINES}
    if apart := [
        f"{_named(facts, pin)} against {written(ours)}"
        for pin, ours in forecasts.items()
        if ours and not math.isclose(ours.number, facts[pin.fact].number, rel_tol=_LARGE_GAP)
    ]:
        yield _gap(
            f"The analyst's earnings are far from what the operating forecast gives: {listed(apart)}. The gap is shown "
            "as other items, and is no part of the value.",
            warning=True,
        )


def _gap(reason: str, warning: bool = False) -> Gap:
    return Gap(topic=TOPIC, reason=reason, warning=warning)
