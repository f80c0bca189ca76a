"""The analysis in the order that the desk needs it."""

from collections.abc import Sequence

from delphi.analysis import market
from delphi.analysis.gate import mismatch, not_rated_because, stale_statements
from delphi.analysis.measures import add_product_margins
from delphi.analysis.ratios import add_ratios
from delphi.analysis.reported import open_ledger
from delphi.analysis.yardsticks import table
from delphi.errors import BadInput
from delphi.evidence.fact import Facts
from delphi.evidence.judgments import AND_PEERS, Method, Plan, View
from delphi.evidence.ledger import Ledger, Overrides
from delphi.evidence.pins import IN_FORCE, pins_in
from delphi.evidence.snapshot import Snapshot
from delphi.valuation.base_rates import add_base_rates
from delphi.valuation.call import add_blend, add_call, add_value, explains_price
from delphi.valuation.equity import EquityMethod
from delphi.valuation.estimates.reported import calendar_of
from delphi.valuation.estimates.shape import revenue_shape
from delphi.valuation.estimates.statements import financing_of
from delphi.valuation.guidance.record import add_guidance_record
from delphi.valuation.multiples import add_comps_weight, add_peer_multiples
from delphi.valuation.protocol import BaseMethod
from delphi.valuation.reruns import add_reruns
from delphi.valuation.segments import add_parts, add_rest_of_price, require_known_parts
from engines.arithmetic import growth
from engines.reverse_dcf import implied_cost_of_equity

# Closer than this, the terminal value runs away.
LEAST_SPREAD = 0.01


def reported_facts(snapshot: Snapshot, overrides: Overrides | None = None, alike: Facts | None = None) -> Ledger:
    """The reported and market figures, and the ratios that need no assumption."""
    ledger = open_ledger(snapshot, overrides, alike)
    add_ratios(ledger, snapshot)
    add_parts(ledger, snapshot)
    add_product_margins(ledger)
    if pins_in(overrides or ()):
        from delphi.valuation.estimates.pins import add_pins

        is_unsound = mismatch(snapshot, ledger) or stale_statements(snapshot)
        add_pins(ledger, overrides or (), None if is_unsound else calendar_of(ledger, snapshot.statements))
    return ledger


def prepare(snapshot: Snapshot, ledger: Ledger, method: BaseMethod) -> str | None:
    """Adds the peers' multiples and the default case. Returns why the company cannot be rated, if it cannot."""
    for peer in snapshot.peers:
        add_peer_multiples(ledger, peer.company.ticker)
        scope = f"peer.{peer.company.ticker}"
        market.add_equity_multiples(ledger, scope, scope, scope, snapshot.company.kind)
    add_base_rates(ledger, snapshot)
    add_guidance_record(ledger, snapshot)
    method.add_inputs(ledger, snapshot)
    require_known_parts(ledger)
    if IN_FORCE in ledger and (calendar := calendar_of(ledger, snapshot.statements)):
        from delphi.valuation.estimates.pinned import add_basis

        add_basis(ledger, revenue_shape(ledger, snapshot, calendar), financing_of(ledger, snapshot))
    if reason := not_rated_because(snapshot, ledger) or method.not_rated_because(ledger):
        return reason
    if method.terminal_rate:
        _require_room_for_growth(ledger, method.terminal_rate)
    method.add_default_case(ledger)
    return None


def follow_plan(ledger: Ledger, method: BaseMethod, plan: Plan) -> Plan:
    """Adds the multiples of the peers that the Director kept, and the neutral value that the specialists start from.

    Returns the plan under the name of the method, with peers only if they give a value.
    """
    if plan.peers:
        method.add_comps(ledger, plan.peers)
    if plan.method is Method.NONE:
        return plan
    # A multiple that leaves nothing for the shares says that the peers are not comparable.
    with_peers = plan.with_peers and method.blend_peers and ledger.get("comps.value_per_share", 0.0) > 0
    if with_peers:
        add_comps_weight(ledger, "default", {})
    add_blend(ledger, "default.blended_value", "default.value_per_share", case="default")
    return Plan.model_validate(vars(plan) | {"method": method.name + AND_PEERS * with_peers})


def value_company(ledger: Ledger, method: BaseMethod, plan: Plan, views: Sequence[View]) -> str | None:
    """Values and rates the company on the specialists' judgments. Returns why it cannot be rated, if it cannot."""
    if reason := add_base_case(ledger, method, plan, views):
        return reason
    method.add_spreads(ledger)
    add_reruns(ledger, method.reruns(ledger))
    if reason := method.untested_because(ledger):
        return reason
    add_value(ledger, method.intrinsic)
    add_call(ledger, method)
    if not explains_price(ledger.facts) and ledger["valuation.upside"] < 0:
        add_rest_of_price(ledger, method.intrinsic)
    add_method_error(ledger, method.measured_as)
    return None


def add_base_case(ledger: Ledger, method: BaseMethod, plan: Plan, views: Sequence[View]) -> str | None:
    by_role = {view.role: view for view in views}
    if plan.with_peers:
        add_comps_weight(ledger, "dcf", by_role)
    return method.add_base_case(ledger, by_role)


def add_first_pass(snapshot: Snapshot, ledger: Ledger, method: BaseMethod) -> str | None:
    """The default case against the price, for a debate or a panel. Returns why there is no value, if there is none."""
    if reason := _first_value(snapshot, ledger, method):
        ledger.miss("default.upside", reason)
        return reason
    ledger.compute("default.upside", growth, current="default.value_per_share", prior="market.price")
    if isinstance(method, EquityMethod):
        drivers = method.drivers("default")
        ledger.compute("default.implied_return", implied_cost_of_equity, drivers=drivers, price="market.price")
    return None


def add_method_error(ledger: Ledger, method: str | None) -> None:
    """How far the method has been from the price, as `benchmarks/forecast.py` last measured it.

    It is for the reader alone: no value or rating rests on it, so it is the same whatever the note's date.
    """
    measured = table("method_error")
    if (row := measured["methods"].get(method)) is None:
        ledger.miss("error.typical", "the error of this method has not been measured")
        return
    sample = f"Measured on {row['companies']} large US companies, each March from {measured['span']}"
    reasons = {
        "typical": (
            f"{sample}, with no analysts' estimates for most. The 95% interval is {row['low']:.0%} to "
            f"{row['high']:.0%}. It is distance from the price, and says nothing of later returns."
        ),
        "median": f"{sample}.",
        "ratio": f"{sample}.",
        "cases": f"{sample}.",
        "baseline": "The same measure of the median P/E of each company's sub-industry, where it has one.",
    }
    for name, reason in reasons.items():
        if name in row:
            ledger.assume(f"error.{name}", row[name], reason)


def _require_room_for_growth(ledger: Ledger, terminal_rate: str) -> None:
    rate, growth = ledger[terminal_rate], ledger["dcf.terminal_growth"]
    if rate - growth < LEAST_SPREAD - 1e-12:
        option = terminal_rate.removeprefix("dcf.").removeprefix("terminal_")
        raise BadInput(
            f"The terminal discount rate ({rate:.2%}) must exceed terminal growth ({growth:.2%}) by a point or more. "
            f"Set a higher {option} or a lower terminal_growth."
        )


def _first_value(snapshot: Snapshot, ledger: Ledger, method: BaseMethod) -> str | None:
    if "market.price" not in ledger:
        return f"There is no price on or before {snapshot.as_of}."
    try:
        if reason := prepare(snapshot, ledger, method):
            return reason
    except BadInput:
        return "The discount rate is too close to terminal growth to give a value."
    if "default.value_per_share" not in ledger:
        return f"The valuation has no result: {ledger.absent['default.value_per_share']}."
    if ledger["default.value_per_share"] <= 0:
        return "The cash flows leave nothing for the shares, which are then an option that we cannot price."
    return None
