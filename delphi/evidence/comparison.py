"""The same facts of several companies, side by side."""

from datetime import date
from typing import Literal

from delphi.evidence.fact import Value
from delphi.evidence.frozen import Frozen
from delphi.evidence.report import Document


class ComparedFact(Frozen):
    """`text` is the value as a note writes it."""

    value: Value
    unit: str
    label: str
    period: str | None = None
    text: str
    is_override: bool = False


class ComparedCompany(Frozen):
    """Each id is in `facts`, or in `absent` with the reason. `error` is what stopped the work, if anything did.

    `currency` is that of the quote. An amount from the accounts may be in another, which its unit names.
    """

    ticker: str
    name: str | None = None
    as_of: date | None = None
    currency: str | None = None
    facts: dict[str, ComparedFact] = {}
    absent: dict[str, str] = {}
    warnings: tuple[str, ...] = ()
    error: str | None = None


class Comparison(Document):
    """`as_of` is the latest of the companies' dates."""

    schema_version: Literal[1] = 1
    kind: Literal["comparison"] = "comparison"
    as_of: date
    facts: tuple[str, ...]
    companies: tuple[ComparedCompany, ...]

    def units(self, fact_id: str) -> list[str | None]:
        """One for each company."""
        return [fact.unit if (fact := company.facts.get(fact_id)) else None for company in self.companies]
