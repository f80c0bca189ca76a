"""A note as an Excel workbook whose formulas repeat the engines' arithmetic."""

from delphi.evidence.note import NoteData
from delphi.render.house import DELPHI, House
from delphi.render.workbook.cells import Sheet
from delphi.render.workbook.comps import comps
from delphi.render.workbook.estimates import estimates, segments, workings
from delphi.render.workbook.forecast import forecast, sensitivity, values_only
from delphi.render.workbook.kernel import Kernel
from delphi.render.workbook.model import Model
from delphi.render.workbook.origins import sources
from delphi.render.workbook.record import record
from delphi.render.workbook.schedule import WIDTHS, Schedule, placed_by_name
from delphi.render.workbook.sections import added_by_user
from delphi.render.workbook.summary import summary
from delphi.render.workbook.table import quarters, years
from delphi.render.workbook.xlsx import to_xlsx

__all__ = ["workbook"]
_SCHEDULES = ("Assumptions", "Cost of capital", "Valuation")


def workbook(note: NoteData, house: House | None = None) -> bytes:
    """The .xlsx file. The same note gives the same bytes."""
    publisher = (house or DELPHI).name
    title = f"{note.company.name} ({note.ticker})"
    return to_xlsx(sheets(note, publisher), title=title, author=publisher, day=note.as_of)


def sheets(note: NoteData, house: str) -> list[Sheet]:
    model = Model(note)
    shown = _rated(model, model.kernel, house) if model.intrinsic else _not_rated(model, house)
    return [*shown, record(model, shown)]


def _not_rated(model: Model, house: str) -> list[Sheet]:
    accounts = _accounts(model, set())
    if not accounts:
        return [summary(model, house), *added_by_user(model)]
    ahead = estimates(model)
    Schedule(model, accounts[0]).add_homeless()
    shown = filter(None, [ahead, *accounts, workings(model)])
    return [summary(model, house), *shown, sources(model, accounts), *added_by_user(model)]


def _rated(model: Model, kernel: Kernel | None, house: str) -> list[Sheet]:
    usual = None if model.note.is_by_users_method else kernel
    reserved = placed_by_name([*_SCHEDULES, *([usual.sheet] if usual else [])])
    accounts, peers = _accounts(model, reserved), list(filter(None, [comps(model, reserved)]))
    yearly = [forecast(model, kernel)] if kernel else []
    method = None if usual else values_only(model, reserved)
    tables = sensitivity(model, usual, reserved) if usual else ()
    ahead = [estimates(model), segments(model)]
    assumptions, rates, valuation = schedules = [Sheet(name, WIDTHS) for name in _SCHEDULES]
    for sheet in schedules:
        sheet.title(sheet.name, model.amounts)
    for sheet in (rates, assumptions, *(yearly if usual else []), valuation):
        Schedule(model, sheet, reserved).add_sections()
    Schedule(model, assumptions).add_homeless()
    shown = [
        assumptions,
        rates,
        *ahead,
        method,
        *yearly,
        *peers,
        valuation,
        *tables[:1],
        *accounts,
        *tables[1:],
        workings(model),
    ]
    return [summary(model, house), *filter(None, shown), sources(model, [*accounts, *peers]), *added_by_user(model)]


def _accounts(model: Model, reserved: set[str]) -> list[Sheet]:
    return list(filter(None, (years(model, reserved), quarters(model, reserved))))
