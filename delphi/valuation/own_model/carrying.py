"""What a user gave for one note, as a note of the same day or a later one keeps it."""

import math
from bisect import bisect_right
from datetime import date

from delphi.errors import BadInput
from delphi.evidence.model_keys import key_name
from delphi.evidence.own_call import OwnInputs
from delphi.evidence.snapshot import Snapshot
from delphi.sources.prices.splits import split_behind
from delphi.sources.tickers import respell
from delphi.valuation.own_model.cells import without_stale_cells

# Two vendors' closes can differ by a little, and the smallest stock dividend is this large.
_SAME_BASIS = 0.045


def carried(inputs: OwnInputs, snapshot: Snapshot) -> OwnInputs:
    """With the snapshot's company and date, and any stock split since they were last used."""
    ticker, today = snapshot.company.ticker, snapshot.as_of
    if inputs.ticker and respell(inputs.ticker) != respell(ticker):
        raise BadInput(f"The assumptions are those of a note on {inputs.ticker}, not on {ticker}. Give the right note.")
    if inputs.as_of and inputs.as_of > today:
        raise BadInput(
            f"The assumptions are those of a note of {inputs.as_of}, after this note's date of {today}, so they may "
            "hold what was not yet known. Give a later --as-of, or an earlier note."
        )
    stamp = {"ticker": ticker, "as_of": today, "close": _close_on(snapshot, today)}
    if inputs.as_of in (None, today):
        return inputs.model_copy(update=stamp)
    overrides = {name: value for name, value in inputs.overrides.items() if name != "price"}
    split = _split_since(inputs, snapshot)
    since = {"set_on": inputs.set_on or inputs.as_of, "split": inputs.split * split}
    later = inputs.model_copy(update={**stamp, "overrides": overrides, **(since if inputs.model else {})})
    return without_stale_cells(later, snapshot, split)


def _split_since(inputs: OwnInputs, snapshot: Snapshot) -> float:
    """A snapshot holds past closes on its own day's basis, so the close that the inputs recorded shows any split."""
    restated = _close_on(snapshot, inputs.as_of or snapshot.as_of)
    if not inputs.close or not restated or math.isclose(inputs.close, restated, rel_tol=_SAME_BASIS):
        return 1.0
    split = split_behind(inputs.close / restated)
    if split is None and "call" in map(key_name, inputs.model):
        raise BadInput(
            f"Past prices of {inputs.ticker} have been divided by {inputs.close / restated:.3f} since the note of "
            f"{inputs.as_of}, as after a spin-off, so its call is on another business. Write it out with "
            "'delphi assumptions NOTE.json --out FILE', restate it, and give that file."
        )
    return float(split or 1)


def _close_on(snapshot: Snapshot, day: date) -> float | None:
    history = snapshot.market.history if snapshot.market else None
    return history.closes[at - 1] if history and (at := bisect_right(history.dates, day)) else None
