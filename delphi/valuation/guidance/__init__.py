"""Guidance in the valuation: `record` sets it against results and estimates, and `weights` moves the forecast.

- The base rate of a surprise in a quarter's revenue is the median company's, with a vintage each January since 2025.
  Before that, and for every other figure, it is zero. `guidance.q.revenue_surprise` is against the first midpoint.
- Reported growth counts as revenue does. With consensus, a guided quarter leaves the year at analysts' total. In a
  guided year, the expected surprise counts for the quarters still to come.
- A quarter's guided margin carries half into later quarters, unless consensus or a year's guidance sets them. A release
  that closes a fiscal year moves the margins by its guidance for the next.
- A reported margin gains the amortisation and charges that our adjusted one leaves out. An adjusted figure implies a
  range, as it may or may not bear stock pay, and a margin inside that range does not move.
- Guided capex adds no depreciation. It has no record where new finance leases exceed a tenth of it, since guidance may
  count them.
- A guided tax rate takes all the weight if the company's own is outside 5% to 50%.
"""
