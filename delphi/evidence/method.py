"""The valuation method as a note records it."""

from pydantic import Field

from delphi.evidence.fact import Facts, ancestry
from delphi.evidence.frozen import Frozen
from delphi.evidence.judgments import AND_PEERS, Plan, Topic
from delphi.evidence.parts import OF_A_SEGMENT

# A note of format 1 names its method only in its plan.
_FIRST_FAMILIES = {
    "DCF": "dcf",
    "residual income": "residual_income",
    "regulated return": "residual_income",
    "discounted AFFO": "affo",
}


class DriverRecord(Frozen):
    """The fact `driver.<name>`. It is stressed under its `topic`, and `table` takes it from a `judgment`."""

    name: str
    topic: Topic | None = None
    judgment: str | None = None
    table: dict[str, float] = {}


class MethodRecord(Frozen):
    """`family` is the folder of `delphi.valuation` that holds the method's rules, labels, tables and workbook rows.

    Only the user's method has `drivers`, and `built_in`: the family that it takes the place of.
    """

    name: str
    family: str
    built_in: str | None = None
    drivers: tuple[DriverRecord, ...] = Field(default=(), exclude_if=lambda drivers: not drivers)

    @property
    def intrinsic(self) -> str:
        """The id of the base case's value a share, before any blend with peers."""
        return "dcf.value_per_share" if self.family == "dcf" else "equity.value_per_share"

    def unused(self, facts: Facts) -> set[str]:
        """The built-in method's workings on which the user's value and target do not rest."""
        if not self.built_in:
            return set()
        ends = (
            "default.value_per_share",
            self.intrinsic,
            "valuation.value_per_share",
            "valuation.target",
            "model.target",
            "rest.income",
        )
        used = {needed for end in ends for needed in ancestry(facts, end)}
        scopes = ("dcf.", "equity.", "record.", "default.", "parts.")
        workings = {fact_id for fact_id in facts if fact_id.startswith(scopes) or OF_A_SEGMENT.fullmatch(fact_id)}
        workings -= {fact_id for fact_id in workings if fact_id.startswith("equity.part_")}
        return (
            workings - used - {"dcf.comps_weight", "default.comps_weight", "default.peer_fit", "default.blended_value"}
        )


def method_in(plan: Plan) -> MethodRecord | None:
    name = plan.method.removesuffix(AND_PEERS)
    return MethodRecord(name=name, family=_FIRST_FAMILIES[name]) if name in _FIRST_FAMILIES else None
