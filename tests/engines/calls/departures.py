from engines import departures

ARGUMENTS = {
    departures.in_year: ([0.1, 0.2], 2),
    departures.compounded_rate: ([0.1, 0.2], 2),
    departures.five_years: (0.3, 0.2, 0.05),
    departures.log_gap: (0.2, 0.1, 2),
    departures.rarity: (0.2, [0.05, 0.1], [-0.1, -0.3], [0.1, 0.2], 1),
    departures.times_reached: (0.3, 0.1, [0.1, 0.4]),
    departures.cases: ([0.1, 0.4],),
}
