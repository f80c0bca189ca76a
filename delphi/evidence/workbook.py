"""What a workbook carries on a hidden sheet so that it can come back, and what is found in it when it does.

The sheet's first column holds `MARK`, then the record, packed. Its second holds formulas that refer to each of the
record's cells in turn. A spreadsheet keeps those up to date, so they find a cell wherever it has been moved.
"""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from delphi.evidence.fact import Fact
from delphi.evidence.frozen import Frozen
from delphi.evidence.method import MethodRecord
from delphi.evidence.own_call import OwnInputs

MARK = "Delphi reads this sheet when the workbook comes back. Leave it as it is."
CALL_RATING, CALL_TARGET, CALL_HEADLINE, CALL_THESIS = "call.rating", "call.target", "call.headline", "call.thesis"
CALL_SPLIT = "call.split"
DELETED = "has been deleted"
# A cell holds 32,767 characters at most.
_CHUNK = 32_000


class WrittenCell(NamedTuple):
    """`key` is a fact's id, or `id#n` for an entry of a series, and 1 in the cell stands for `size` of the fact.

    A formula's `content` is its fingerprint.
    """

    key: str
    place: str
    kind: Literal["input", "formula", "constant"]
    content: float | str
    size: float = 1.0

    @property
    def is_of_the_call(self) -> bool:
        return self.key.partition("#")[0] in (CALL_RATING, CALL_TARGET, CALL_HEADLINE, CALL_THESIS)


class WorkbookRecord(Frozen):
    """`facts` are those that have cells, and all that they rest on. `method` is None where there is no value.

    `paths` gives, for a yearly row of the forecast, the driver that can set it year by year.
    """

    schema_version: Literal[1] = 1
    ticker: str
    name: str
    as_of: date
    currency: str
    scale: str
    method: MethodRecord | None = None
    own_inputs: OwnInputs | None = None
    paths: dict[str, str]
    cells: tuple[WrittenCell, ...]
    facts: dict[str, Fact]

    def packed(self) -> list[str]:
        text = base64.b64encode(zlib.compress(self.model_dump_json(exclude_none=True).encode())).decode()
        return [text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK)]


class ChangedCell(NamedTuple):
    """`place` is where it is now, or was until it was deleted. `fault` says why it has no result, if it has none."""

    written: WrittenCell
    place: str
    fault: str | None = None

    @property
    def is_deleted(self) -> bool:
        return self.fault == DELETED


@dataclass(frozen=True)
class ReturnedWorkbook:
    """`shown` is what a spreadsheet shows in each fact's cells, in whole units, and `places` where they are now."""

    file: str
    record: WorkbookRecord
    shown: Mapping[str, float | str | None]
    places: Mapping[str, str]
    changed: tuple[ChangedCell, ...]
