"""The Bull and the Bear argue from the same evidence, the Judge grades them, and code gives the verdict.

`bull`, `bear` and `judge` take two model calls each, and so does the Auditor. The library call reads and writes a
journal only if it is given one. If no claim of an opening or a ruling passes the checks by code, there is no verdict.
With no price, the verdict is on the business alone, and is not scored. A debate that is not rated is still argued.

- If a side's best point is struck, the other side answers the next, at one more call for it and for the Auditor.
- A failed claim of the rules or of a user's agent is withdrawn. If such a side loses every point, it is not rated.
- An answer is withdrawn if it is struck, or if its evidence does not bear on the point (`advocacy/factors.toml`).
- If a reason of the Judge's is struck, code puts the two scores in its place, and the grades stand.

A BUY or SELL against a screen score beyond ±0.25, or an upside beyond ±25%, is marked as tension and loses no weight.

The rules argue from `agents/advocacy/signals.toml`. A side opens on up to four factors, and concedes a point that it
has no evidence against. Their Judge grades strength by a case's signals, less up to half the best point if that is
answered; accuracy by whether the rest of the file agrees; and novelty by what a screen would not show.
"""
