"""The sum of the parts, as rows. It is the one method of this family whose arithmetic Delphi knows."""

from collections.abc import Iterator

from delphi.evidence.fact import Fact
from delphi.evidence.parts import part_name, parts_in
from delphi.render.workbook.kernel import LATE, TERMINAL, Kernel, Line, rolled


def kernel(drivers: dict[str, str], facts: dict[str, Fact]) -> Kernel:
    parts = {scope: scope.replace(".", "_") for scope in parts_in(facts)}
    of_segments = "+".join(f"{{{part}_share}}*{{{part}_margin}}" for part in parts.values())
    lines = [
        Line("late", "Progress to the steady state", "fraction", {1: LATE}, "Terminal rates phase in from year 6."),
        Line("tax_rate", "Tax rate", "fraction", {1: "{tax_rate}+({terminal_tax_rate}-{tax_rate})*[late]"}),
        Line("of_segments", "The segments' profit, of revenue", "fraction", {0: of_segments, 1: ""}),
    ]
    for scope, part in parts.items():
        for line in _segment(part_name(facts, scope)):
            own = {year: template.replace("PART", part) for year, template in line.templates.items()}
            lines.append(Line(f"{part}_{line.name}", line.label, line.unit, own, line.note, is_total=line.is_total))
    values = {scope: f"SUM([{part}_value#1:11])/{{shares}}" for scope, part in parts.items()}
    values["cash and investments, less claims"] = "-{net_debt}/{shares}"
    opening = f"({'+'.join(values.values()).replace('+-', '-')})"
    today = rolled(drivers, opening, "{roll_rate}")
    values["return since the balance sheet, less dividends"] = f"{today}-{opening}"
    outputs = {f"method.parts..{key}": formula for key, formula in values.items()} | {"method.value": today}
    return Kernel("Parts", "Sum of the parts", drivers, tuple(lines), outputs, {}, today)


def _segment(name: str) -> Iterator[Line]:
    growth = {
        1: "{PART_growth_1}",
        2: "{PART_growth_2}+({growth}-{PART_growth_2})*([year]-2)/3",
        6: "{growth}+({terminal_growth}-{growth})*[late]",
    }
    revenue = {0: "{PART_share}*{revenue}", 1: "[PART_revenue-1]*(1+[PART_growth])"}
    yield Line("revenue", f"{name}: revenue", "money", revenue, is_total=True)
    yield Line("growth", "Growth", "fraction", growth)
    margin = {
        0: "{PART_margin}+{margin_today}-[of_segments#0]",
        1: "[PART_margin#0]+({PART_target_margin}+{margin}-[of_segments#0]-[PART_margin#0])*MIN([year]/5,1)",
    }
    yield Line("margin", "Margin", "fraction", margin, "After its share of the costs that all bear.")
    nopat = "[PART_revenue]*([PART_margin]-MAX([PART_margin],0)*[tax_rate])"
    yield Line("nopat", "Operating profit after tax", "money", {1: nopat})
    added = "([PART_revenue+1]-[PART_revenue])"
    spent = {
        1: f"MAX({added}/{{PART_turnover}},MIN({added},0)*MAX([PART_margin],0)*(1-[tax_rate])/[PART_rate])",
        TERMINAL: "MAX([PART_nopat],0)*MAX([PART_growth],0)/{terminal_return}",
    }
    yield Line("reinvestment", "Net reinvestment", "money", spent)
    yield Line(
        "rate", "Cost of capital", "rate", {1: "{early_rate}+({discount_rate}-{early_rate})*[late]+{PART_premium}"}
    )
    factor = {1: "1/(1+[PART_rate])", 2: "[PART_factor-1]/(1+[PART_rate])", TERMINAL: ""}
    yield Line("factor", "Discount factor, year-end", "factor", factor)
    cash = "([PART_nopat]-[PART_reinvestment])*SQRT(1+[PART_rate])"
    value = {
        1: f"{cash}*[PART_factor]",
        TERMINAL: f"IF([PART_rate]>[PART_growth],{cash}*[PART_factor-1]/([PART_rate]-[PART_growth]),NA())",
    }
    yield Line("value", "Present value", "money", value, "Cash comes in all through the year.")
