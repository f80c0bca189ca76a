"""The DCF of `engines.value`, as rows."""

from collections.abc import Iterator, Mapping

from delphi.evidence.fact import Assumption, Fact
from delphi.evidence.glossary import term
from delphi.render.workbook.cells import NOT_MEANINGFUL
from delphi.render.workbook.kernel import LATE, TERMINAL, Kernel, Line, rolled

# What the engine takes where a note says nothing. Each is shown as an input, under the id `dcf.<name>`.
_DEFAULTS = {
    "margin_year": (5.0, "The margin reaches its target halfway through the forecast."),
    "mid_year": (1.0, "Cash comes in all through the year."),
}
_FAILURE_DEFAULTS = {"failure_proceeds": (0.0, "Nothing is recovered.")}

_HAS_VALUE = "[discount_rate#11]>[growth#11]"
_PERPETUITY = "[cash_flow#11]/([discount_rate#11]-[growth#11])*[timing#11]"
_FORECAST = "SUM([present_value#1:10])"
_EXIT = "{multiple}*[income#10]"


def kernel(drivers: dict[str, str], facts: dict[str, Fact]) -> Kernel:
    """A default that the engine applies unasked is added to `facts`, so that it has a cell."""
    for name, (value, reason) in (_DEFAULTS | (_FAILURE_DEFAULTS if "failure_probability" in drivers else {})).items():
        if name not in drivers:
            label, unit, _ = term(drivers.setdefault(name, f"dcf.{name}"), None)
            facts[drivers[name]] = Fact(
                value=value, unit=unit, label=label, assumption=Assumption(kind="default", reason=reason)
            )
    going_concern = _FORECAST + "+{terminal_present_value}"
    formula = facts["dcf.value_per_share"].formula
    is_first_version = formula is not None and formula.version == 1
    rate = "{roll_rate}" if "roll_rate" in drivers else "{wacc}"

    def sale(value: str) -> str:
        proceeds = "{failure_proceeds}*" + ("{failure_capital}" if "failure_capital" in drivers else f"({value})")
        return proceeds if is_first_version else f"MIN({proceeds},{value})"

    def per_share(value: str, rate: str) -> str:
        if "failure_probability" in drivers:
            value = f"({value})*(1-{{failure_probability}})+{{failure_probability}}*{sale(value)}"
        return rolled(drivers, f"({value}-{{net_debt}})/{{shares}}", rate)

    on_exit = per_share(f"{_FORECAST}+{_EXIT}*[factor#10]", rate)
    in_a_case = f"SUMPRODUCT([cash_flow#1:10],[factor#1:10],[timing#1:10])+{_PERPETUITY}*[factor#10]"
    feasible = f"AND({_HAS_VALUE},MIN([discount_rate#1:11])>0,MIN([growth#1:11])>=-1,MAX([margin#1:11])<=1)"
    whole = "{going_concern_value}" if "failure_probability" in drivers else "{enterprise_value}"
    outputs = {
        "value.compound_growth": "([revenue#10]/[revenue#0])^(1/10)-1",
        "value.terminal_cash_flow": "[cash_flow#11]",
        "value.terminal_value": f"IF({_HAS_VALUE},{_PERPETUITY},NA())",
        "value.terminal_present_value": "{terminal_value}*[factor#10]",
        "value.going_concern_value": going_concern,
        "value.failure_loss": "{failure_probability}*({going_concern_value}-" + sale("{going_concern_value}") + ")",
        "value.enterprise_value": "{going_concern_value}-{failure_loss}"
        if "failure_probability" in drivers
        else going_concern,
        "value.equity_value": "{enterprise_value}-{net_debt}",
        "value.value_per_share": rolled(drivers, "{equity_value}/{shares}", rate),
        "value.terminal_share": f"IF({whole}>0,{{terminal_present_value}}/{whole},{NOT_MEANINGFUL})",
        "value.implied_exit_multiple": f"IF([income#10]>0,{{terminal_value}}/[income#10],{NOT_MEANINGFUL})",
        "exit_value.value_per_share": f"IF([income#10]>0,{on_exit},{NOT_MEANINGFUL})",
        "exit_value.implied_growth": (
            f"IF([income#10]>0,[discount_rate#11]-[cash_flow#11]*[timing#11]/({_EXIT}),{NOT_MEANINGFUL})"
        ),
    }
    shocks = {
        "growth": {"growth": "{shift}*(1-[late])"},
        "terminal_growth": {"growth": "{shift}*[late]"},
        "profitability": {"margin": "{shift}*[reached]"},
        "discount_rate": {"discount_rate": "{shift}"},
    }
    shifted = "(" + rate + "+[discount_rate#1]-{{forecast.discount_rate#1}})"
    case = f"IF({feasible},MAX({per_share(in_a_case, shifted)},0),{NOT_MEANINGFUL})"
    lines = (*_profit(drivers, facts), *_reinvestment(drivers, is_first_version), *_DISCOUNTING)
    return Kernel("DCF", "Discounted cash flow", drivers, lines, outputs, shocks, case)


def _profit(drivers: Mapping[str, str], facts: Mapping[str, Fact]) -> Iterator[Line]:
    yield Line("late", "Progress to the steady state", "fraction", {1: LATE}, "Terminal rates phase in from year 6.")
    given = [year for year in (1, 2) if f"margin_{year}" in drivers]
    last = max(given, default=0)
    is_set = {year: "margin_3" in drivers or facts[drivers[f"margin_{year}"]].is_override for year in given}
    start = f"MIN({last},{{margin_year}}-1)" if given and not is_set[last] else last
    reached = f"MIN(MAX([year]-{start},0)/MAX({{margin_year}}-{start},1),1)" if given else "MIN([year]/{margin_year},1)"
    yield Line("reached", "Progress to the long-run margin", "fraction", {1: reached})
    growth = {
        1: "{growth_1}",
        2: "{growth_2}+({growth_5}-{growth_2})*([year]-2)/3",
        6: "{growth_5}+({terminal_growth}-{growth_5})*[late]",
        TERMINAL: "{terminal_growth}",
    }
    if "growth_3" in drivers:
        growth |= {2: "{growth_2}", 3: "{growth_3}+({growth_5}-{growth_3})*([year]-3)/2"}
    yield Line("growth", "Revenue growth", "fraction", growth, path="growth_path")
    yield Line("revenue", "Revenue", "money", {0: "{revenue}", 1: "[revenue-1]*(1+[growth])"}, is_total=True)
    margin = {0: "{margin}", 1: "{margin}+({target_margin}-{margin})*[reached]", TERMINAL: "[margin-1]"}
    if given:
        margin |= {
            1: "({margin}+{margin_2})/2",
            last + 1: f"[margin#{last}]+({{target_margin}}-[margin#{last}])*[reached]",
        }
        for year in given:  # The desk's own give way to a target that is to be reached by then.
            own = f"{{margin_{year}}}"
            margin[year] = own if is_set[year] else f"IF({{margin_year}}>{year},{own},{{target_margin}})"
    if "margin_3" in drivers:
        margin[3] = "{margin_3}+({target_margin}-{margin_3})*MIN(([year]-3)/MAX({margin_year}-3,1),1)"
    yield Line("margin", "Operating margin", "fraction", margin, "Normalised, after stock pay.", path="margin_path")
    yield Line("income", "Operating income", "money", {0: "[revenue]*[margin]"}, is_total=True)
    rate = {1: "{tax_rate}+({terminal_tax_rate}-{tax_rate})*[late]", TERMINAL: "{terminal_tax_rate}"}
    yield Line("tax_rate", "Tax rate", "fraction", rate, path="tax_path")
    tax = dict.fromkeys((1, TERMINAL), "MAX([income],0)*[tax_rate]")
    if "tax_losses" in drivers:
        losses = {0: "{tax_losses}", 1: "MAX([tax_losses-1]-[income],0)", TERMINAL: ""}
        yield Line("tax_losses", "Tax losses at the year's end", "money", losses, "Any left after year 10 lapse.")
        tax[1] = "MAX([income]-[tax_losses-1],0)*[tax_rate]"
    yield Line("tax", "Tax", "money", tax, "A loss earns no refund.")
    yield Line("nopat", "Operating profit after tax", "money", {1: "[income]-[tax]"}, is_total=True)


def _reinvestment(drivers: Mapping[str, str], releases_all: bool) -> Iterator[Line]:
    paid_for = {1: "[revenue+1]-[revenue]"}
    if "reinvestment_lag" in drivers:
        paid_for = {year: f"CHOOSE({{reinvestment_lag}}+1,{_added_from(year)})" for year in (1, 9, 10)}
    ahead = "Capacity is built before it is sold."
    yield Line("paid_for", "Added revenue to be paid for", "money", paid_for | {TERMINAL: ""}, ahead)
    turnover = {1: "{sales_to_capital}", TERMINAL: ""}
    yield Line("turnover", "Sales to capital", "turnover", turnover, path="sales_to_capital_path")
    spent = "[paid_for]/[turnover]"
    if not releases_all:
        spent = f"MAX({spent},MIN([paid_for],0)*MAX([margin],0)*(1-[tax_rate])/[discount_rate])"
    if "investment_rate" in drivers:
        extra = {1: f"MAX(6-[year],0)/5*({{investment_rate}}-{spent}/[revenue])", TERMINAL: ""}
        fades = "Today's rate, less what growth needs, fades out."
        yield Line("extra", "Other reinvestment, of revenue", "fraction", extra, fades, held=True)
        spent += "+[extra]*[revenue]"
    reinvestment = {1: spent, TERMINAL: "MAX([nopat],0)*MAX([growth],0)/{terminal_return}"}
    yield Line(
        "reinvestment",
        "Net reinvestment",
        "money",
        reinvestment,
        "Lost revenue frees no more than its profit was worth. Terminal: profit × growth / return.",
    )
    yield Line("cash_flow", "Free cash flow to the firm", "money", {1: "[nopat]-[reinvestment]"}, is_total=True)


def _added_from(year: int) -> str:
    """The revenue added in this year and in each of the next three. Past the last column, terminal growth goes on."""
    return ",".join(
        f"[revenue{lag:+}]-[revenue{lag - 1:+}]"
        if year + lag <= TERMINAL
        else "[revenue#11]*[growth#11]" + "*(1+[growth#11])" * (year + lag - TERMINAL - 1)
        for lag in range(4)
    )


_DISCOUNTING = (
    Line(
        "discount_rate",
        "Cost of capital",
        "rate",
        {1: "{wacc}+({terminal_wacc}-{wacc})*[late]", TERMINAL: "{terminal_wacc}"},
        path="discount_path",
    ),
    Line(
        "factor",
        "Discount factor, year-end",
        "factor",
        {1: "1/(1+[discount_rate])", 2: "[factor-1]/(1+[discount_rate])", TERMINAL: ""},
    ),
    Line("timing", "Mid-year adjustment", "factor", {1: "IF({mid_year}=1,SQRT(1+[discount_rate]),1)"}),
    Line("present_value", "Present value", "money", {1: "[cash_flow]*[factor]*[timing]", TERMINAL: ""}, is_total=True),
)
