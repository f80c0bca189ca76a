"""How a number is written, and the minor units in which some exchanges quote."""

import re

from delphi.evidence.fact import Fact

# The case matters: GBp is a hundredth of GBP.
_MINOR_UNITS = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ILA": "ILS"}
MINOR_UNIT = 0.01
_SYMBOLS = {
    "USD": "$",
    "EUR": "€",
    "GBP": "£",
    "JPY": "¥",
    "INR": "₹",
    "KRW": "₩",
    "AUD": "A$",
    "BRL": "R$",
    "CAD": "C$",
    "HKD": "HK$",
    "TWD": "NT$",
}
_PENCE = ("GBp", "GBX")
_QUOTED_WHOLE = (*_PENCE, "JPY", "KRW")
_SCALES = ((1e12, "tn", 2), (1e9, "bn", 1), (1e6, "m", 0))
_PLAIN = {"days": "{:,.0f} days", "count": "{:,.0f}", "number": "{:,.2f}"}
# An estimate of a share's value above this is written in whole units: cents would claim a precision it lacks.
_WHOLE_FROM = 20
# Accounting figures a share keep their cents, to stand beside reported ones and the consensus.
_ACCOUNTING = re.compile(r"EPS|FFO|book value|dividend")
# Only an edited file holds more, and as a percentage it could overflow.
_ABSURD = 1e300
_CURRENCY = re.compile(r"[A-Z]{3}")
_IN_MILLIONS_BELOW = 1e10
_IDLE_ZEROS = re.compile(r"\.0+(?!\d)")


def major(currency: str) -> str:
    """The currency itself or, for a minor unit, the one it is a part of."""
    return _MINOR_UNITS.get(currency, currency)


def written(fact: Fact) -> str:
    """A fact's value as a reader sees it. A path that someone chose is written by its ends."""
    match fact.value:
        case (float(first), *_, float(last)) if fact.assumption:
            return f"{write(first, fact.unit, False)} to {write(last, fact.unit, False)}"
    if not isinstance(fact.value, float):
        return f"{len(fact.value)} {'rows' if fact.value and isinstance(fact.value[0], tuple) else 'values'}"
    text = write(fact.value, fact.unit, estimate=fact.formula is not None and not _ACCOUNTING.search(fact.label))
    # A judgment is a round figure from a table, and a decimal would make it look measured.
    return text.replace(".0%", "%") if fact.assumption and fact.assumption.kind == "judgment" else text


def write(value: float, unit: str, estimate: bool = True) -> str:
    text = _magnitude(abs(value), unit, estimate)
    return f"−{text}" if value < 0 and any(digit in text for digit in "123456789") else text


def write_millions(value: float, currency: str) -> str:
    """An amount in whole millions, for a table whose neighbouring figures would look alike in billions."""
    return f"{'−' * (value <= -5e5)}{_SYMBOLS.get(currency, f'{currency} ')}{abs(value) / 1e6:,.0f}m"


def write_beside(value: float, unit: str, largest: float | None = None) -> str:
    """A reported or estimated figure, finely enough to tell it from others of which the `largest` is given."""
    is_coarse = bool(_CURRENCY.fullmatch(unit)) and abs(value) >= 1e8 and abs(largest or value) < _IN_MILLIONS_BELOW
    return write_millions(value, unit) if is_coarse else write(value, unit, estimate=False)


def with_sign(figure: str) -> str:
    return figure if figure.startswith("−") or not any(digit in figure for digit in "123456789") else f"+{figure}"


def write_tick(value: float, unit: str) -> str:
    """A round value on a chart's scale, with no idle zeros."""
    return _IDLE_ZEROS.sub("", write(value, unit, estimate=False))


def _magnitude(size: float, unit: str, estimate: bool) -> str:
    match unit:
        case _ if size > _ABSURD:
            return f"{size:.3g}"
        case "fraction":
            return f"{size:,.1%}"
        case "rate":
            return f"{size:.2%}"
        case "points":
            return f"{size * 100:.1f} points"
        case "multiple":
            return f"{size:,.{2 if size < 1 else 1 if size < 100 else 0}f}×"
        case "shares" if size < 1e6:
            return f"{size:,.0f}"
        case "shares":
            return f"{size / 1e6:,.{0 if size >= 1e8 else 1}f}m"
        case "number" if size >= 10:
            return f"{size:,.1f}"
        case "days" if round(size) == 1:
            return "1 day"
        case _ if unit in _PLAIN:
            return _PLAIN[unit].format(size)
        case _ if " per " in unit:
            return f"{size:,.4f} {unit}"
    currency, per_share, _ = unit.partition("/")
    symbol = _SYMBOLS.get(currency, f"{currency} ")
    if per_share:
        amount = f"{size:,.{0 if estimate and size >= _WHOLE_FROM else 2}f}"
        amount = amount.removesuffix(".00") if currency in _QUOTED_WHOLE else amount
        return f"{amount}p" if currency in _PENCE else f"{symbol}{amount}"
    for scale, suffix, places in _SCALES:
        if size >= scale * 0.9995:
            return f"{symbol}{size / scale:,.{places if size >= 1e7 else 1}f}{suffix}"
    return f"{symbol}{size:,.0f}"
