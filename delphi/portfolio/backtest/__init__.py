"""The panel, the risk manager and the portfolio manager, replayed on what was known each day."""
