"""The same books kept by `bt`."""

import bt
import pandas as pd


def weights_after_fills(tapes, books):
    """By session, the share of equity in each name at that open, once its trades were done."""
    shares, cash, marks, weights = [0.0] * len(tapes), books.cash[0], [0.0] * len(tapes), {}
    for place, entry in enumerate(books.entries):
        shares[entry.name] += entry.shares
        cash += entry.cash
        is_last = all(one.session != entry.session for one in books.entries[place + 1 : place + 2])
        if entry.kind == "trade" and is_last:
            marks = [tape.opens[entry.session] for tape in tapes]
            values = [count * mark for count, mark in zip(shares, marks, strict=True)]
            weights[entry.session] = [value / (cash + sum(values)) for value in values]
    return weights


def prepared(tapes, weights, cash):
    """`bt` knows one price a row, so each session is two rows: its open, and its close."""
    sessions, names = len(tapes[0].closes), [f"name{number}" for number in range(len(tapes))]
    rows = pd.date_range("2000-01-01", periods=2 * sessions)

    def table(first, second):
        pairs = (zip(first(tape), second(tape), strict=True) for tape in tapes)
        columns = ([float(one) for pair in column for one in pair] for column in pairs)
        return pd.DataFrame(dict(zip(names, columns, strict=True)), rows)

    prices = table(lambda tape: tape.opens, lambda tape: tape.closes)
    dividends = table(lambda tape: tape.dividends, lambda _: [0] * sessions)
    splits = table(lambda tape: tape.splits, lambda _: [1] * sessions)
    targets = pd.DataFrame(list(weights.values()), [rows[2 * session] for session in weights], names)
    # Only the rows that hold an event are given, which spares `bt` a look at the others.
    events = bt.algos.CorporateActions(dividends[dividends.any(axis=1)], splits[(splits != 1).any(axis=1)])
    strategy = bt.Strategy("same", [events, bt.algos.WeighTarget(targets), bt.algos.Rebalance()])
    return bt.Backtest(strategy, prices, initial_capital=cash, integer_positions=False, progress_bar=False)


def closing_values(backtest):
    """`bt` adds a row before the first."""
    return backtest.strategy.values.iloc[2::2].tolist()
