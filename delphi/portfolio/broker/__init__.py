"""Paper trading at Alpaca: read the account, turn a plan into orders, and send each at most once.

- The address is `https://paper-api.alpaca.markets` or loopback, and no redirect is followed. A key `AK…` is refused.
- An order's id is `delphi-SESSION-SYMBOL-N`. N rises only after a cancel, a rejection or an expiry. After a timeout the
  id is looked up before it is sent again. After three tries its fate is unknown, and the other orders are held.
- Open orders and partial fills count as filled. A resting sell, such as a stop, only reserves its shares.
- In a closed market, orders queue for the open. A buy that has no room until the sells fill is held for a later run,
  and a rejected sell holds every buy.
- If every name is stale, the plan is shown, nothing is sent, and `--submit` exits with 2. Nothing is sent either if the
  session ends while the plan is being made.
- A short is left alone. So is a holding whose price at Alpaca is over 1.4 times from its close, as after a split.
"""
