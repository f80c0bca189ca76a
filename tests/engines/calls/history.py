from engines import history

ARGUMENTS = {
    history.split_factor: (400, 40),
    history.reported_eps: (110, 50, 48, 24, 40, 4),
    history.estimate_error: (110, 100),
    history.typical_miss: ([0.1, -0.2, 0.05],),
    history.in_range: (100, 90, 120),
}
