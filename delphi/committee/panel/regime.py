"""The state of the market, from the index's trend and the price of risk."""

from delphi.committee.panel.measures import Sheet
from delphi.committee.panel.persona import Regime
from delphi.evidence.claim import Claim
from delphi.evidence.references import references

# The customary marks of fear in equity options, and of distress in credit.
STRESS = {"macro.volatility": 30.0, "macro.high_yield_spread": 0.07}
TREND = "trend.index_gap"
_TITLES = {
    Regime.RISING: "The market is above its long trend",
    Regime.FALLING: "The market is below its long trend",
    Regime.STRESSED: "The market is under stress",
}


def regime_of(sheet: Sheet) -> Regime | None:
    """None where there is no sign of stress and no index to give a trend."""
    if any((value := sheet.value(fact_id)) is not None and value > level for fact_id, level in STRESS.items()):
        return Regime.STRESSED
    gap = sheet.value(TREND)
    return None if gap is None else Regime.RISING if gap >= 0 else Regime.FALLING


def regime_claim(regime: Regime, sheet: Sheet) -> Claim:
    text = " ".join(sheet.says(fact_id) for fact_id in (TREND, *STRESS) if sheet.value(fact_id) is not None)
    return Claim(title=_TITLES[regime], text=text, citations=tuple(one.ids[0] for one in references(text)))
