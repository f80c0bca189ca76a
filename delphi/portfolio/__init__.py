"""From views to orders: the screen, risk limits, the manager, the backtest and the broker."""
