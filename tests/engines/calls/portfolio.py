from engines import accounting, limits, performance, risk

MANDATE = limits.Mandate(0.9, 0.05, 0.001, 0.001, 1)
AIM = limits.Aim(0.3, 0.5)

ARGUMENTS = {
    risk.annual_volatility: ([0.01, -0.02, 0.03],),
    risk.correlation_clusters: ([[0.01, 0.02, 0.04], [0.01, 0.03, 0.04]], 0.6),
    risk.tail_loss: ([0.01, -0.02, 0.03], 0.5),
    risk.weighted_returns: ([[0.01, 0.02], [0.03, 0.04]], [0.5, 0.25]),
    limits.position_limit: (0.25, 0.05, 0.25, 2, 0.7),
    limits.rebalance: (1000, [2], [100], [AIM], MANDATE, [50]),
    accounting.keep_books: (1000, [accounting.Tape([9, 10], [10, 11], [0, 1], [1, 2])], [[AIM], [AIM]], MANDATE, 0.3),
    performance.drawdowns: ([100, 90, 110],),
    performance.performance: ([100, 90, 110],),
    performance.turnover: (50, [100, 90, 110]),
    performance.block_bootstrap: ([10, 9, 11, 12, 11, 13, 14], [10, 11, 10, 11, 12, 11, 12], 1, 1),
}
