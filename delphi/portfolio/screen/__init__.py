"""The screen: many companies ranked on value, quality, growth and momentum.

A measure is winsorized at 3 × 1.4826 median absolute deviations, and scored among the companies that it suits. A return
on negative equity is missing. A signal is held within ±3. A missing signal is None, and its weight is shared among the
rest. Within a sector, three names must have the measure, since two always score ±1. Otherwise all are compared.

The index comes from the data folder's `universe/`. Members are keyed by CIK, so a renamed one is followed, two share
classes count once, and a symbol that a later member took is skipped. A rename that cannot be paired can count twice.
Live data has only today's list, less those that joined after `as_of`. A user's list may be tickers alone, and may write
`BRK.B`, `NASDAQ:AAPL`, `AAPL US Equity` or a CIK.

Every name ends in `ranked`, `others` or `skipped`. The exit code is 0 unless no name can be scored.
"""
