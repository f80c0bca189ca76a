"""The reruns that serve every method: the tornado, the bear and bull cases, the grids and the simulation.

The DCF's spreads are below. The bear and bull cases scale the whole value as the intrinsic value moves.

- Growth: the base rates' standard error for year five's revenue, over the five years.
- Margin: their standard error for year five's margin, and at most 35% of the margin.
- Reinvestment: the deviation of log capex / revenue, held to 10%..35%.
- The lasting excess return: 50%. Terminal growth: half a point. The peer multiple: the peers' quartile.
- The discount rate: beta's standard error × the premium, combined with 0.7 points for the premium itself.

The priors of growth's correlation are 0.3 with the margin and 0 with reinvestment, the mean records of large companies.
Their weight of ten years is a judgment. With under four years on file, the prior serves alone.
"""

from collections.abc import Mapping
from typing import NamedTuple

from delphi.evidence.formulas import Argument, Engine
from delphi.evidence.judgments import Topic
from delphi.evidence.ledger import Ledger
from engines import sensitivity, uncertainty

DRAWS = 10_000
SEED = 1
PRIOR_MOVES = 10
# The engine that measures each pair's record, its prior, and the reason for that.
_PAIRS: dict[str, tuple[Engine, float, str]] = {
    "growth_margin": (
        uncertainty.margin_comovement,
        0.3,
        "Fixed costs make margins rise with sales; about the average of large listed companies.",
    ),
    "growth_reinvestment": (
        uncertainty.reinvestment_comovement,
        0.0,
        "The model already charges growth for its capital, so no further link is presumed.",
    ),
    "growth_return": (
        uncertainty.margin_comovement,
        0.0,
        "Good years fund growth, while new shares and mergers dilute returns, so no link is presumed.",
    ),
}
_ESTIMATED = ("mean", "p5", "p25", "median", "p75", "p95", "above_price")
_SIMULATED = (*_ESTIMATED, *(f"{name}_error" for name in _ESTIMATED), "wiped_out", "held", "bin_edges", "bin_shares")
SHORT_RECORD = "A short record can be too calm or too wild to trust."


class Axis(NamedTuple):
    """A side of a grid: the facts `grid.<name>.shifts`, a `step` apart, and about a `centre`, `grid.<name>.levels`."""

    name: str
    step: str
    centre: str | None = None


class Reruns(NamedTuple):
    """A method's value under shocks, as the formulas that a note names. Each takes the `drivers`.

    `shocks` gives the formulas' name for the shock on each topic. `scenarios` and `simulate` come with their other
    arguments, and each of the `grids`, by its id, with the axis for each of its parameters.
    """

    drivers: Mapping[str, str]
    shocks: Mapping[Topic, str]
    swing: Engine
    scenarios: tuple[Engine, Mapping[str, Argument]]
    simulate: tuple[Engine, Mapping[str, Argument]]
    grids: Mapping[str, tuple[Engine, Mapping[str, Axis]]]

    def add_swing(self, ledger: Ledger, fact_id: str, topic: Topic, end: str, **scale: str) -> None:
        """The `low` or `high` intrinsic value with one driver moved by a spread, or by `scale` of them."""
        shock = {self.shocks[topic]: f"spread.{topic}"}
        ledger.compute(fact_id, self.swing, end, drivers=self.drivers, shocks=shock, **scale)


def add_reruns(ledger: Ledger, reruns: Reruns) -> None:
    for topic in reruns.shocks:
        for end in ("low", "high"):
            reruns.add_swing(ledger, f"tornado.{topic}.{end}", topic, end)
    engine, spreads = reruns.scenarios
    for case in ("bear", "bull"):
        ledger.name_scope(case, f"{case}-case")
        ledger.compute(f"{case}.dcf_value", engine, case, drivers=reruns.drivers, **spreads)
    for fact_id, (engine, axes) in reruns.grids.items():
        shifts = {parameter: _add_axis(ledger, axis) for parameter, axis in axes.items()}
        ledger.compute(fact_id, engine, drivers=reruns.drivers, **shifts)
    _add_simulation(ledger, reruns)


def rate_axes(rate: str) -> dict[str, Axis]:
    return {
        "rate_shocks": Axis("rate", "grid.step", rate),
        "growth_shocks": Axis("terminal_growth", "grid.step", "dcf.terminal_growth"),
    }


def add_rate_spread(ledger: Ledger) -> None:
    """The spreads of terminal growth and of the discount rate, and the step of their grid."""
    ledger.assume("spread.terminal_growth", 0.005, "No record can size growth in perpetuity.")
    ledger.assume("spread.premium", 0.007, "The implied premium's standard deviation over recent decades, rounded.")
    ledger.compute(
        "spread.discount_rate",
        uncertainty.rate_uncertainty,
        beta_error="market.beta_error",
        premium="market.premium",
        premium_spread="spread.premium",
    )
    ledger.fall_back("spread.discount_rate", 0.01, "With no regression beta, its error is unknown.")
    ledger.assume("grid.step", 0.005, "The usual step of a sensitivity table.")


def add_correlation(ledger: Ledger, pair: str, base: list[str], **series: list[str]) -> None:
    """Of the growth in a yearly base with the moves in another series: the record's, drawn towards a prior."""
    fact_id, (engine, prior, reason) = f"correlation.{pair}", _PAIRS[pair]
    record, moves = f"{fact_id}_record", f"{fact_id}_moves"
    if not all([base, *series.values()]):
        ledger.miss(record, "the yearly figures are not on file")
    else:
        ledger.compute(record, engine, "correlation", revenues=base, **series)
    if record not in ledger:
        ledger.assume(fact_id, prior, f"The company's own figure is not available: {ledger.absent[record]}. {reason}")
        return
    ledger.compute(moves, engine, "moves", revenues=base, **series)
    ledger.assume(f"{fact_id}_prior", prior, reason)
    ledger.fall_back("correlation.prior_moves", PRIOR_MOVES, "A correlation of under ten yearly moves is mostly noise.")
    weights = {"moves": moves, "prior_moves": "correlation.prior_moves"}
    ledger.compute(fact_id, uncertainty.shrunk_correlation, record=record, prior=f"{fact_id}_prior", **weights)


def _add_axis(ledger: Ledger, axis: Axis) -> str:
    scope = f"grid.{axis.name}"
    ledger.name_scope(scope, axis.name.replace("_", " "))
    ledger.compute(f"{scope}.shifts", sensitivity.ladder, step=axis.step)
    if axis.centre:
        ledger.compute(f"{scope}.levels", sensitivity.ladder, step=axis.step, centre=axis.centre)
    return f"{scope}.shifts"


def _add_simulation(ledger: Ledger, reruns: Reruns) -> None:
    ledger.assume("simulation.draws", DRAWS, "Enough to fix the median to about a tenth of a percent.")
    ledger.assume("simulation.seed", SEED, "Fixed, so that the simulation can be repeated.")
    engine, correlations = reruns.simulate
    spreads = {shock: f"spread.{topic}" for topic, shock in reruns.shocks.items()}
    arguments: dict[str, Argument] = {"drivers": reruns.drivers, "spreads": spreads, **correlations}
    arguments |= {"price": "market.price", "draws": "simulation.draws", "seed": "simulation.seed"}
    for name in _SIMULATED:
        ledger.compute(f"simulation.{name}", engine, name, **arguments)
    for topic, shock in reruns.shocks.items():
        ledger.name_scope(f"variance.{topic}", f"{topic.replace('_', ' ')}'s")
        ledger.compute(f"variance.{topic}.variance_share", engine, f"variance_shares.{shock}", **arguments)
    ledger.compute("variance.unexplained", engine, "unexplained", **arguments)
