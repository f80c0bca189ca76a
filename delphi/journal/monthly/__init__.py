"""The monthly run: score the past calls, screen, index the filings of the top names, and debate them."""
