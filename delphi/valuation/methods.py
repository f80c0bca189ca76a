"""The built-in methods, and which of them values a company.

The kind of company decides, and the Director chooses only whether peers count. An insurer's equity is taken before
accumulated other comprehensive income, where its record is on file. A utility counts as operating if it sells power at
market prices: its filings show no regulatory balance or regulated revenue, and over 1% of its assets are derivatives.

A price is in doubt after a fivefold break in the last 20 closes, or where the user's own file is far from the source or
is marked with another symbol.
"""

from collections.abc import Sequence
from typing import Any

from delphi.analysis.judgments import JudgedDriver
from delphi.errors import BadInput
from delphi.evidence.ledger import Ledger
from delphi.evidence.method import MethodRecord
from delphi.evidence.note import NoteData
from delphi.evidence.snapshot import Company, Gap
from delphi.valuation.affo import DiscountedAffo
from delphi.valuation.custom import CustomMethod, judged_in
from delphi.valuation.custom.definition import Driver, ValuationMethod, drivers_for, require_a_method
from delphi.valuation.dcf import FirmCashFlow
from delphi.valuation.protocol import BaseMethod
from delphi.valuation.residual_income import FinanceArm, Insurer, RegulatedReturn, ResidualIncome
from delphi.valuation.sum_of_parts import SumOfParts

# The first that suits a company values it.
METHODS = (FinanceArm(), Insurer(), ResidualIncome(), DiscountedAffo(), RegulatedReturn(), FirmCashFlow())
# These come in by the door for a user's method. A note names one, so any process can verify it.
SHIPPED: dict[str, ValuationMethod] = {SumOfParts.name: SumOfParts()}


def method_for(company: Company) -> BaseMethod:
    return next(method for method in METHODS if method.suits(company))


def own_method(given: ValuationMethod | str | None) -> ValuationMethod | None:
    """The user's method, or one that comes with Delphi and is asked for by name."""
    if isinstance(given, str):
        if (name := given.lower().replace("-", " ")) not in SHIPPED:
            names = ", ".join(shipped.replace(" ", "-") for shipped in SHIPPED)
            raise BadInput(f"{given[:40]!r} is not a method. Choose {names}, or leave it out for the usual one.")
        return SHIPPED[name]
    if given is not None:
        require_a_method(given)
        if (shipped := SHIPPED.get(given.name)) and (type(given) is not type(shipped) or vars(given)):
            raise BadInput(f"A method of yours cannot be named {given.name!r}. Give it a name of its own.")
    return given


def choose(company: Company, ledger: Ledger, own: ValuationMethod | None) -> tuple[BaseMethod, tuple[Gap, ...]]:
    """The user's method if it suits the company, and otherwise the built-in one; and what the note says of that."""
    usual = method_for(company)
    if own is None:
        _require_known_drivers(ledger, (), usual.name)
        return usual, ()
    figures = {fact_id: fact.value for fact_id, fact in ledger.facts.items() if isinstance(fact.value, float)}
    is_shipped = own.name in SHIPPED
    if not own.suits(company, figures):
        _require_known_drivers(ledger, (), usual.name)
        named = (
            f"The {own.name}, which needs each segment's latest profit,"
            if is_shipped
            else f"The user’s method, {own.name},"
        )
        reason = f"{named} does not suit this company, so {usual.name} is used."
        return usual, (Gap(topic="Method", reason=reason, warning=True),)
    drivers = drivers_for(own, company, figures)
    _require_known_drivers(ledger, drivers, own.name)
    method = CustomMethod(own, drivers, usual, f"The {own.name}" if is_shipped else "The user’s method")
    method.name_facts(ledger)
    named = f"At the user’s choice, a {own.name}" if is_shipped else f"The user’s own method, {own.name},"
    reason = f"{named} is used in place of {usual.name}. Its error has not been measured."
    return method, (Gap(topic="Method", reason=reason, warning=True),)


def _require_known_drivers(ledger: Ledger, drivers: Sequence[Driver], method: str) -> None:
    known = [f"driver.{driver.name}" for driver in drivers]
    for fact_id in ledger.unused_overrides():
        if fact_id.startswith("driver.") and fact_id not in known:
            remedy = (
                f"Choose from {', '.join(known)}." if known else "Only a method given as an option has such drivers."
            )
            raise BadInput(f"{fact_id} cannot be set, as this company is valued by {method}. {remedy}")


def judged_by(record: MethodRecord | None) -> tuple[JudgedDriver, ...]:
    method = record and _built_in(record)
    return method.judged if method else judged_in(record) if record else ()


def drivers_of(note: NoteData) -> Any:
    """The base case, read from the call that gave the note its intrinsic value."""
    record = note.valued_by
    value = note.facts.get(record.intrinsic) if record else None
    if not (record and value and value.formula and value.inputs):
        raise BadInput(f"The note on {note.ticker} has no base case, and so no drivers. {note.not_rated_because}")
    arguments = value.arguments
    fields = {parameter.removeprefix("drivers."): note.facts[fact_id].value for parameter, fact_id in arguments}
    method = _built_in(record)
    return method.drivers_type(**fields) if method else fields


def _built_in(record: MethodRecord) -> BaseMethod | None:
    return next((method for method in METHODS if method.record == record), None)
