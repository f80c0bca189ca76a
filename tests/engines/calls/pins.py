from engines import pins

FOUR = [90, 100, 100, 110]
TWELVE, INCOME, RATES = FOUR * 3, [20, 25, 25, 30] * 3, [0.2, 0.3, 0.4]
HELD, FREE = [2, 1, 1] + [0] * 9, [0] * 12

ARGUMENTS = {
    pins.pinned_revenue: (TWELVE, FOUR, 1, pins.Pins(q2=105, fy1=420), pins.Pins(fy2=0.1), [380], 1),
    pins.added_income: (
        INCOME,
        INCOME[:4],
        TWELVE,
        FOUR,
        1,
        pins.Pins(q2=30),
        pins.Pins(fy1=0.3),
        1,
        1,
        2,
        TWELVE,
        100,
    ),
    pins.shared_revenue: (TWELVE, [INCOME, TWELVE], [HELD, FREE], 1),
    pins.period_totals: (TWELVE, FOUR, 1),
    pins.first_revenues: (100, 0.2, 0.1, 0.04, RATES),
    pins.first_margins: (0.2, 0.3, 5, 0.22, 0.24, RATES),
    pins.first_equity_years: (100, 0.05, 0.1, 0.15, 1),
    pins.yearly_growth: (380, TWELVE),
    pins.yearly_rates: (INCOME, [400, 420, 440], 0.15),
    pins.with_first_years: ([0.1] * 4, RATES),
    pins.moved_shares: ([0.5] * 4, RATES),
    pins.seasonal_shares: (RATES, FOUR, 1, 0.2, 0.25),
    pins.at_yearly_rates: (FOUR, RATES),
    pins.path_total: ([FOUR, FOUR], [FOUR]),
    pins.path_ratio: (INCOME[:4], FOUR),
}
