"""Paper trading at Alpaca: read the account, turn a plan into orders, and send each at most once."""
