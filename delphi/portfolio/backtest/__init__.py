"""The panel, the risk manager and the portfolio manager, replayed on what was known each day.

- A company with no prices or statements is left out and listed, and an unknown symbol is refused. An interrupted run
  goes on from the last finished ticker, or from a model's cached replies.
- Risk is from the past year's daily total returns. Value at risk and expected shortfall are historical, for one day, at
  95%. A name with under 60 returns has no limit, and is never bought.
- A size is marked down a step where backers who assume reversion and those who assume persistence each hold 40% of
  their votes. When every analyst abstains, the manager holds. Code writes each decision's `reason`.
- Every limit holds at the fill, and weights drift between fills. A holding within a tenth of its target is not topped
  up. With no open on file, the close serves. Other currencies are converted at the ECB's rate of each day.
- Dividends are paid in cash on the ex-date, and a spin-off is put back into the parent. A name is delisted after six
  sessions with no price. A hundredfold move is taken for a change of unit, and ends the name's prices. Any other is
  booked as real, with a warning beyond fivefold.
- Turnover is half the value traded over mean equity, a year. Intervals are the central 95% of 2,000 resamplings in
  blocks of 21 days, the same days for every line, and a run under 126 days has none. Analysts weigh by their matured
  opinions in the run, and not by the journal.
"""
