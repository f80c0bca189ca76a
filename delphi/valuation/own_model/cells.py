"""The edits of a workbook's cells as the overrides of a note, and how long each stays in force."""

from collections.abc import Iterator

from delphi.analysis.overrides import OVERRIDABLE
from delphi.evidence.ledger import Override, Overrides
from delphi.evidence.own_call import CellEdit, Lifetime, OwnInputs
from delphi.evidence.parts import OF_A_SEGMENT, parts_in
from delphi.evidence.pins import MOVED, PER_SHARE, pins_in, unpinned
from delphi.evidence.snapshot import Gap, Snapshot
from delphi.grouping import grouped
from delphi.text import listed
from delphi.valuation import stages
from delphi.valuation.own_model.adoption import last_filed

_OF_THE_DAY = (
    *(f"market.{name}" for name in ("price", "cap", "home_cap", "exchange_rate", "dividends_since")),
    *(f"{scope}.{name}" for scope in ("dcf", "driver") for name in ("years_since", "dividends_since")),
    "peer.",
    "consensus.",
)
# The scopes whose rates and multiples are assumptions. Their amounts, and all other figures, are of a period.
_ASSUMED = ("dcf", "default", "equity", "driver", "market", "macro", "comps", "valuation", "call")
_PURE_NUMBERS = ("fraction", "rate", "points", "multiple", "number", "count")
_FIRST_PASS = {
    setting.fact_ids[0]: other for setting in OVERRIDABLE.values() for other in setting.fact_ids if "default." in other
}


def lifetime(fact_id: str, unit: str) -> Lifetime:
    if fact_id.startswith(_OF_THE_DAY):
        return "day"
    is_assumed = fact_id.partition(".")[0] in _ASSUMED and unit in _PURE_NUMBERS
    return "always" if is_assumed or OF_A_SEGMENT.fullmatch(fact_id) or pins_in([fact_id]) else "results"


def adopt_cells(own: OwnInputs, snapshot: Snapshot, beneath: Overrides) -> tuple[Snapshot, dict[str, Override]]:
    """The snapshot with the remarks as warnings, and the overrides. A driver is set for the first pass too."""
    first_pass = {_FIRST_PASS[cell.fact]: cell for cell in own.cells if cell.fact in _FIRST_PASS and not cell.is_held}
    cells = first_pass | {cell.fact: cell for cell in own.cells}
    gaps = (Gap(topic="Workbook", reason=remark, warning=True) for remark in own.remarks)
    overrides = {fact_id: Override(cell.value, cell.place) for fact_id, cell in cells.items()}
    if before_pins := [fact_id for fact_id in overrides if fact_id.removesuffix(".unpinned") in set(MOVED) - {fact_id}]:
        pinned = stages.reported_facts(snapshot, beneath)  # Every pinned period may have been reported since.
        overrides = {
            unpinned(pinned.facts, key.removesuffix(".unpinned")): overrides.pop(key) for key in before_pins
        } | overrides
    return snapshot.model_copy(update={"gaps": (*snapshot.gaps, *gaps)}), overrides


def without_stale_cells(own: OwnInputs, snapshot: Snapshot, split: float) -> OwnInputs:
    """For inputs that are carried to a later date. Their remarks then say which edits have lapsed, and why."""
    kept, lapsed, filed = [], [], last_filed(snapshot)
    for cell in own.cells:
        is_overtaken = filed is not None and filed > cell.as_of
        if cell.lasts == "day":
            cause = f"held only for {cell.as_of}"
        elif cell.lasts == "results" and (is_overtaken or split != 1):
            cause = f"came before the {f'results known on {filed}' if is_overtaken else 'stock split'}"
        elif found := _in_its_segment(cell, snapshot):
            kept.append(_after_a_split(found, split))
            continue
        else:
            cause = "set a segment that the forecast no longer has"
        lapsed += [] if cell.is_held else [(cause, cell)]
    remarks = list(_lapsed(lapsed))
    if filed and any(cell.as_of < filed and ("growth_" in cell.fact or "margin_" in cell.fact) for cell in kept):
        remarks.append(
            f"The edits of the yearly forecast were made before the results known on {filed}, and now count from the "
            "new trailing year."
        )
    return own.model_copy(update={"cells": tuple(kept), "remarks": tuple(remarks)})


def _lapsed(lapsed: list[tuple[str, CellEdit]]) -> Iterator[str]:
    for cause, entries in grouped(lapsed, lambda entry: entry[0]).items():
        edits = listed(f"the {cell.label} in {cell.place}" for _, cell in entries)
        yield f"The edit of {edits} {cause}, so the desk's figure is used."


def _in_its_segment(cell: CellEdit, snapshot: Snapshot) -> CellEdit | None:
    """A segment is found by its name, since filings renumber them."""
    pins = [pin for pin in pins_in([cell.fact]) if pin.part]
    if not (driver := OF_A_SEGMENT.fullmatch(cell.fact)) and not pins:
        return cell
    desk = stages.reported_facts(snapshot)
    if not driver:
        moved = [pin._replace(part=scope) for pin in pins for scope in parts_in(desk.facts)]
        desk = stages.reported_facts(snapshot, dict.fromkeys((pin.fact for pin in moved), 1.0))
    ids = [f"{scope}.{driver[1]}" for scope in parts_in(desk.facts)] if driver else [pin.fact for pin in moved]
    return next((cell.model_copy(update={"fact": key}) for key in ids if desk.label(key) == cell.label), None)


def _after_a_split(cell: CellEdit, split: float) -> CellEdit:
    if isinstance(cell.value, float) and any(pin.line in PER_SHARE for pin in pins_in([cell.fact])):
        return cell.model_copy(update={"value": cell.value / split})
    return cell
