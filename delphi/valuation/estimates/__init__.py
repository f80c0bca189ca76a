"""Estimates for four fiscal quarters and three fiscal years.

`reported` holds last year's quarters, and `shape` the seasonal shape that the valuation's first years rest on.
`statements` scales that shape to the valuation's years and carries it down to a share, and `periods` reads it off by
fiscal period and sets it against consensus.

Every company gets revenue, net income, EPS and the diluted count. A DCF adds operating income and, for years, free cash
flow, dividends, buybacks and net debt. A bank or an insurer adds book value a share, and a utility or a finance arm
both that and operating income. A REIT adds operating income and FFO a share, on today's buildings and shares.

EPS is of one listed share, in the quote's unit, and a year's is the sum of its quarters'. A company with no quarters on
file gets years alone. Under the user's method, or with no rating, the estimates rest on consensus and the base rates
with no judgment. There are none while the statements are stale or do not belong with the share count.

With consensus, growth steps on from the last quarter's, and after analysts' two years goes halfway to year five's base
rate. Without, it starts at the next quarter's base rate. A coming 53rd week is not foreseen. Consensus EPS moves the
equity side's starting return as it does a margin, except at a REIT. Its weight is a judgment, as no history of
consensus is on file. `engines.quarters` gives the seasons and the range of revenue. Below operating income:

- Amortisation is the trailing year's, held. Tax is at the DCF's rate, and a year with a loss earns no credit.
- Interest and other income is 4 × the median quarter's, or the trailing year's before gains on securities if that is
  lower. A change in net debt bears the cost of debt.
- Minorities take their median share of the last three years' profit, and preferred stock its trailing dividend.
- Free cash flow is net income + amortisation + stock pay − reinvestment, with last year's seasonal swing.
- The dividend a share is today's. Buybacks take last year's part of the cash flow that dividends leave, up to all.
- The count moves by buybacks less stock pay, at today's market value. With no price it is held. So the price moves EPS,
  but it enters the value that way only where EPS is pinned on the equity side.
"""
