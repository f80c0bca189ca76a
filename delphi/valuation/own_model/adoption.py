"""A model file as the overrides of a note, so that the desk tests the analyst's view in place of its own."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date

from delphi.analysis.basis import matched_shares, pro_forma
from delphi.analysis.overrides import OVERRIDABLE, by_fact_id
from delphi.errors import BadInput
from delphi.evidence.ledger import Ledger, Override, Overrides
from delphi.evidence.model_keys import MARKET, ROLL, Approach, key_name
from delphi.evidence.own_model import OwnModel
from delphi.evidence.parts import part_name, parts_in
from delphi.evidence.pins import unpinned
from delphi.evidence.snapshot import Gap, Snapshot
from delphi.sources.tickers import respell
from delphi.valuation import stages
from delphi.valuation.methods import method_for
from delphi.valuation.own_model.inputs import (
    BASE_MARGIN,
    DRIVERS,
    MARGIN,
    OPTIONS,
    ModelInputs,
    add_terminal_return,
    filled_sheet,
    lacking,
)
from engines.arithmetic import total

_DESKS_SCOPES = ("ttm.", "balance.", "dcf.", "equity.", "estimate.", "market.diluted_shares")
_BASE = ("ttm.revenue", "ttm.normalised_income")
# What each method starts from. A spin-off or a merger changes the debt as well as the year.
_WHOLE_BASE = (
    {"base.revenue", "base.operating_income", "bridge.debt"},
    {"base.book_equity", "base.return_on_equity"},
    {"base.next_revenue", "base.affo_margin"},
)
# The topic of a gap that withholds the rating, and the sets of keys of which any one answers it.
_SETTLED_BY = {"basis": _WHOLE_BASE, "balance": _WHOLE_BASE, "shares": [{"shares.count"}], "debt": [{"bridge.debt"}]}
_FIRST_MARGINS = ("dcf.margin_1", "dcf.margin_2")
_LEASES = "balance.lease_debt"
_USUAL = {"dcf.mid_year": 1.0, "dcf.margin_year": 5.0}
_NONE_UNLESS_GIVEN = ("forecast.starting_reinvestment", "failure.book_capital")
# What the file's own arithmetic may need from the desk. These never become overrides.
_BORROWED = ("base.revenue", "base.operating_income", "shares.count", *MARKET)
# Between two filings, a share count moves this far only by a split.
_SPLIT_FROM = 1.2
_COUNT = "shares.count"


def adopt(model: OwnModel, snapshot: Snapshot, overrides: Mapping[str, float]) -> tuple[Snapshot, Overrides]:
    """The snapshot with the file's warnings, and the file's overrides beneath those set by hand."""
    method = method_for(snapshot.company)
    _require_same_company(model, snapshot, method.family)
    if not model.has_figures:
        return snapshot, overrides
    settings, snapshot = _settings(model), _on_the_files_basis(model, snapshot)
    desk = stages.reported_facts(snapshot, {**settings, **overrides})
    is_complete = not lacking(model)
    current, dropped, warnings = without_stale_figures(model, snapshot, desk)
    sheet, given = _sheet(current, snapshot, desk, is_complete)
    prepared = stages.reported_facts(snapshot, overrides)
    is_unrated = stages.prepare(snapshot, prepared, method)
    warnings += _add_segments(given, model, prepared)
    _refuse_clashes(model, given, settings, overrides)
    if is_complete:
        given = dict(_left_out(current, dropped)) | given
        _carry_losses(given, sheet)
    if MARGIN in model.paths:  # The file's margin starts where the file says, and not from the desk's first two years.
        given = dict.fromkeys(_FIRST_MARGINS, Override(None, model.place(MARGIN))) | given
    given |= settings
    if is_unrated:
        given |= _for_the_default_case(given)
    warnings += _restated_alone(model, dropped, desk)
    merged: Overrides = {**given, **overrides}
    if model.pins:
        from delphi.valuation.own_model.pins import pins_for_a_note, split_warnings

        warnings += split_warnings(model, snapshot)
        pins = pins_for_a_note(model, snapshot, prepared, method.family)
        pinned = stages.reported_facts(snapshot, {**merged, **pins})
        # The file's drivers go beneath the pins. Those set by name go there too, and also replace what the pins give.
        merged = {**{unpinned(pinned, key): value for key, value in merged.items()}, **pins, **settings, **overrides}
    gaps = (Gap(topic="Own model", reason=warning, warning=True) for warning in warnings)
    return snapshot.model_copy(update={"gaps": (*snapshot.gaps, *gaps)}), merged


def without_stale_figures(model: OwnModel, snapshot: Snapshot, desk: Ledger) -> tuple[OwnModel, set[str], list[str]]:
    """The model less what is stale, the keys that give way, and a warning for each cause."""
    if model.as_of is None or model.as_of == snapshot.as_of:
        return model, set(), []
    dropped, warnings = set(), []
    # Pins stay on their periods, so a file of those alone has no forecast that new results could move.
    if (model.values or model.paths) and (filed := last_filed(snapshot)) and filed > model.as_of:
        dropped |= {name for name, key in model.keys.items() if key.reported}
        replaced = "The new figures replace its reported ones, and its" if dropped & set(model.values) else "Its"
        warnings.append(
            f"{model.file} is dated {model.as_of}, before the results known on {filed}. {replaced} forecast now "
            "starts from the new trailing year."
        )
    if _has_split(model, desk):
        dropped |= {name for name in model.keys if name == _COUNT or name.startswith("options.")}
        options = " Its employee options are left out." if "options.count" in model.values else ""
        warnings.append(
            f"The share count in {model.file} is far from today's, as after a split, so today's is used.{options}"
        )
    elif _COUNT not in dropped and _recounted(model, desk):
        dropped.add(_COUNT)
        warnings.append(f"A share count was filed after the date of {model.file}, and replaces the file's.")
    dropped |= ROLL.keys() & model.values.keys()
    return (
        replace(model, values={name: value for name, value in model.values.items() if name not in dropped}),
        dropped,
        warnings,
    )


def last_filed(snapshot: Snapshot) -> date | None:
    """When the trailing year and the balance sheet became known."""
    periods = filter(None, (snapshot.statements.ttm, snapshot.statements.balance))
    return max((line.source.known_on for period in periods for line in period.lines.values()), default=None)


def _require_same_company(model: OwnModel, snapshot: Snapshot, family: str) -> None:
    ticker, currency = snapshot.company.ticker, snapshot.statements.currency
    suited = family.replace("_", " ")
    if model.ticker and respell(model.ticker) != respell(ticker):
        problem = f"is a model of {model.ticker}, not of {ticker}. Give the right file, or correct its ticker."
    elif model.as_of and model.as_of > snapshot.as_of:
        problem = (
            f"is dated {model.as_of}, after the note's date of {snapshot.as_of}, so it may hold what was not yet "
            "known. Give a later --as-of, or correct the file's as_of."
        )
    elif model.currency not in (None, currency):
        problem = f"is in {model.currency}, but {ticker} reports in {currency}. Restate the file in {currency}."
    elif model.method != suited and (model.values or model.paths or "method" in map(key_name, model.tables)):
        problem = f'is of the method "{model.method}", but a note values {ticker} by "{suited}". '
        problem += f"Start from 'delphi assumptions {ticker} --out FILE'."
    else:
        return
    raise BadInput(f"{model.file} {problem}")


def _on_the_files_basis(model: OwnModel, snapshot: Snapshot) -> Snapshot:
    """A file of the note's own day that gives the figures in doubt has put them right."""
    if model.as_of not in (None, snapshot.as_of):
        return snapshot
    settled = {topic for topic, sets in _SETTLED_BY.items() if any(keys <= model.values.keys() for keys in sets)}
    gaps = tuple(gap for gap in snapshot.gaps if not (gap.withholds and gap.topic in settled))
    return snapshot.model_copy(update={"gaps": gaps})


def _in_the_desk(fact_id: str, desk: Ledger) -> str:
    """Where the desk values a pro forma year, that is the year which the file's base figures give."""
    return pro_forma(desk, fact_id) if fact_id in _BASE else fact_id


def _settings(model: OwnModel) -> dict[str, Override]:
    try:
        checked = {name: by_fact_id({name: given}) for name, given in model.settings.items()}
    except BadInput as error:
        raise BadInput(f"{model.file}, under [note]: {error}") from None
    return {
        fact_id: Override(value, model.place(f"note.{name}"))
        for name, values in checked.items()
        for fact_id, value in values.items()
        if not fact_id.startswith("default.")
    }


def _sheet(
    model: OwnModel, snapshot: Snapshot, desk: Ledger, is_complete: bool
) -> tuple[ModelInputs, dict[str, Override]]:
    own = {name: value for name, value in model.values.items() if name not in MARKET and not name.startswith("record.")}
    borrowed = {
        name: desk[_in_the_desk(key.fact_id, desk)]
        for name, key in model.keys.items()
        if name in _BORROWED and name not in own and key.fact_id in desk
    }
    sheet = filled_sheet(replace(model, values=own | borrowed), *desk.currencies("market"))
    if is_complete and model.method is Approach.DCF:
        add_terminal_return(sheet)
    ledger, usual = sheet.ledger, _USUAL | {key.fact_id: key.usual for key in model.keys.values()}
    if "market.shares" in desk:
        usual["market.diluted_shares"] = desk[matched_shares(desk)]
    given = {
        _in_the_desk(fact_id, desk): Override(ledger.facts[fact_id].value, model.place(key), usual.get(fact_id))
        for fact_id, key in sheet.keys.items()
        if fact_id.startswith(_DESKS_SCOPES) and fact_id != "ttm.operating_income" and key not in borrowed
    }
    # A note has no line for employee options, nor for leases unless it capitalises them.
    unlisted = [fact_id for fact_id in ledger.present([OPTIONS, _LEASES]) if fact_id not in desk]
    if unlisted:
        parts = [*ledger.present(["balance.claims"]), *unlisted]
        place = model.place(" and ".join(sheet.keys[part] for part in parts))
        given["balance.claims"] = Override(total([ledger[part] for part in parts]), place, 0.0)
    return sheet, {fact_id: override for fact_id, override in given.items() if fact_id not in unlisted}


def _add_segments(given: dict[str, Override], model: OwnModel, desk: Ledger) -> Iterator[str]:
    """A segment that the file names is found by its name, since filings renumber them. It yields any warnings."""
    scopes = parts_in(desk.facts)
    by_name = {" ".join(part_name(desk.facts, scope).split()): scope for scope in scopes}
    for number, name in model.segments.items():
        if name and name not in by_name:
            yield f"{model.file} has a segment, {name}, that the note's forecast lacks, so it moves only the totals."
            continue
        scope = by_name[name] if name else f"{scopes[0].partition('.')[0] if scopes else 'segment'}.{number}"
        for driver in ("growth_1", "growth_2", "target_margin"):
            value = model.values.get(key := f"segments.{number}.{driver}")
            if value is not None and (not name or f"{scope}.{driver}" in desk):
                given[f"{scope}.{driver}"] = Override(value, model.place(key))


def _left_out(model: OwnModel, dropped: set[str]) -> Iterator[tuple[str, Override]]:
    """A file that can be valued alone has the same value in a note, so what it leaves out does not apply."""
    for name, key in model.keys.items():
        if name not in {*model.values, *dropped} and (key.usual is not None or name in _NONE_UNLESS_GIVEN):
            yield key.fact_id, Override(key.usual, f"{model.file} by leaving out {name}", key.usual)


def _carry_losses(given: dict[str, Override], sheet: ModelInputs) -> None:
    """A tax loss of zero still lets new losses be carried forward, so it counts where the forecast makes some."""
    margins = sheet.ledger.present([BASE_MARGIN, *_FIRST_MARGINS, "dcf.target_margin", "dcf.margin_path"])
    if "dcf.tax_losses" in given and any(min(sheet.ledger.facts[margin].numbers) < 0 for margin in margins):
        given["dcf.tax_losses"] = given["dcf.tax_losses"]._replace(usual=None)


def _refuse_clashes(
    model: OwnModel, given: Mapping[str, Override], settings: Mapping[str, Override], overrides: Mapping[str, float]
) -> None:
    for fact_id in settings.keys() & given.keys():
        raise BadInput(f"One figure is set in {given[fact_id].place}, and in {settings[fact_id].place}. Set it once.")
    for name, driver in DRIVERS.items():
        if name in model.paths and model.keys[name].fact_id in given:
            shaping = {*driver.quoted, *["dcf.margin_year", *_FIRST_MARGINS] * (name == MARGIN)} & {
                *settings,
                *overrides,
            }
            for option in (option for option, setting in OVERRIDABLE.items() if shaping & set(setting.fact_ids)):
                raise BadInput(f"{option} cannot be set, as {model.file} gives {name} year by year. Change it there.")


def _restated_alone(model: OwnModel, dropped: set[str], desk: Ledger) -> Iterator[str]:
    for table in ("research", "leases"):
        option = f"capitalise_{table}"
        keys = {name for name in model.values if name.startswith(f"{table}.")}
        if keys and not desk.present(OVERRIDABLE[option].fact_ids):
            as_reported = "the new results, the peers" if keys <= dropped else "the peers"
            yield (
                f"{model.file} capitalises {table}, but {as_reported} and past years are as reported. "
                f"Set {option} to restate them too."
            )


def _for_the_default_case(given: Mapping[str, Override]) -> dict[str, Override]:
    """Where the desk could not value the company alone, the analyst's view is its starting point too."""
    return {
        default: given[fact_id]
        for option in OVERRIDABLE.values()
        for fact_id in option.fact_ids
        for default in option.fact_ids
        if fact_id in given and default.startswith("default.")
    }


def _has_split(model: OwnModel, desk: Ledger) -> bool:
    count, counts = model.values.get(_COUNT), desk.present(["market.diluted_shares", "market.shares"])
    if not isinstance(count, float) or not counts:
        return False
    return not desk[counts[0]] / _SPLIT_FROM < count < desk[counts[0]] * _SPLIT_FROM


def _recounted(model: OwnModel, desk: Ledger) -> bool:
    shares = desk.facts.get("market.shares")
    return bool(
        _COUNT in model.values and model.as_of and shares and shares.source and shares.source.known_on > model.as_of
    )
