"""The equity-side model of `engines.equity_value`, as rows: on book value, or on a REIT's revenue."""

from collections.abc import Mapping

from delphi.render.workbook.cells import NOT_MEANINGFUL
from delphi.render.workbook.kernel import LATE, TERMINAL, Kernel, Line, rolled

_HAS_VALUE = "[discount_rate#11]>MAX([growth#11],0)"
_SPREAD = "([discount_rate#11]-[growth#11])"
_OUTPUTS = {
    "equity_value.terminal_return": "[returns#11]",
    "equity_value.terminal_value": f"IF({_HAS_VALUE},[distributions#11]/{_SPREAD},NA())",
    "equity_value.terminal_present_value": "{terminal_value}*[factor#10]",
    "equity_value.forecast_present_value": "SUM([present_value#1:10])",
    "equity_value.value": "{forecast_present_value}+{terminal_present_value}",
    "equity_value.residual_present_value": "SUMPRODUCT([residual_income#1:10],[factor#1:10])",
    "equity_value.residual_terminal_value": f"IF({_HAS_VALUE},[residual_income#11]/{_SPREAD}*[factor#10],NA())",
    "equity_value.residual_value": "{funded}*{base}+{residual_present_value}+{residual_terminal_value}",
}
_FADED = "[late]*(1-{excess_kept})"
_SHOCKS = {
    "growth": {"growth": "{shift}*(1-[late])"},
    "terminal_growth": {"growth": "{shift}*[late]"},
    "profitability": {"returns": f"{{shift}}*([reached]-{_FADED})"},
    "discount_rate": {"discount_rate": "{shift}", "returns": f"{{shift}}*{_FADED}"},
}
_VALUE = f"SUMPRODUCT([distributions#1:10],[factor#1:10])+[distributions#11]/{_SPREAD}*[factor#10]"


def equity_kernel(drivers: Mapping[str, str], words: Mapping[str, str], on_book: bool) -> Kernel:
    returns = (
        f"{{current_return}}+[reached]*({{target_return}}-{{current_return}})"
        f"-{_FADED}*({{target_return}}-{{cost_of_equity}})"
    )
    growth = "{growth}+({terminal_growth}-{growth})*[late]"
    growths, rates = {1: growth}, {1: returns}
    if "growth_shift_1" in drivers:
        growths = {**{year: f"{growth}+{{growth_shift_{year}}}" for year in (1, 2)}, 3: growth}
    if "return_shift_1" in drivers:
        rates = {year: f"{returns}+{{return_shift_{year}}}" for year in (1, 2, 3)}
        rates |= {4: f"{returns}+{{return_shift_3}}/2", 5: returns}
    fades = "Part of its excess over its cost fades from year 6." if on_book else ""
    factor = {1: "1/(1+[discount_rate])", 2: "[factor-1]/(1+[discount_rate])", TERMINAL: ""}
    residual = {1: "[earnings]-[discount_rate]*{funded}*[base]"}
    lines = [
        Line("late", "Progress to the steady state", "fraction", {1: LATE}, "Terminal rates phase in from year 6."),
        Line("reached", "Progress to the long-run level", "fraction", {1: "MIN([year]/5,1)"}),
        Line("base", words["base"], "money", {1: "{base}", 2: "[base-1]*(1+[growth-1])"}, is_total=True),
        Line("growth", words["growth"], "fraction", growths),
        Line("returns", words["returns"], "fraction", rates, fades),
        Line("earnings", words["earnings"], "money", {1: "[base]*[returns]"}, is_total=True),
        Line("retained", "Equity that growth takes", "money", {1: "{funded}*[base]*[growth]"}),
        Line("distributions", words["distributions"], "money", {1: "[earnings]-[retained]"}, is_total=True),
        Line("discount_rate", "Cost of equity", "rate", {1: "{cost_of_equity}"}),
        Line("factor", "Discount factor", "factor", factor, "Payments arrive at each year's end."),
        Line("present_value", "Present value", "money", {1: "[distributions]*[factor]", TERMINAL: ""}, is_total=True),
    ]
    if on_book:
        lines.append(Line("residual_income", "Residual income", "money", residual, "Earnings less the cost of equity."))
    outputs = _OUTPUTS | {"equity_value.value_per_share": rolled(drivers, "{value}/{shares}", "{cost_of_equity}")}
    in_a_case = rolled(drivers, f"({_VALUE})/{{shares}}", "[discount_rate#1]")
    case = f"IF(AND({_HAS_VALUE},MIN([growth#1:11])>=-1),MAX({in_a_case},0),{NOT_MEANINGFUL})"
    return Kernel(words["sheet"], words["title"], drivers, tuple(lines), outputs, _SHOCKS, case)
