"""The calls that were made and how they turned out, and the monthly run that adds to them.

A call is kept by ticker and month, with a hash of its evidence, and prices are looked up by that ticker. A company from
the user's files alone is not scored, since a listed one may share its ticker. Backdated calls set no weights for a date
in the last 7 days. Only outcomes and reviews known on `as_of` count. Every review is kept, of up to 4,000 characters.

A share with no price 30 days after maturity is scored to its last close, since dropping failures would flatter the
record. A later payout is not counted, and any other missing return is listed with its reason. An outcome that ends
early or lacks dividends is flagged, and a fuller source replaces it. `engines.track_record` gives the rubric, in which
a confidence c states a chance of (1 + c) / 2, and the intervals, whose sample is the month (for notes, the year).

A note's estimates are scored whether it was rated or not. The EPS result is net income less preferred dividends, over
the average diluted count, on the note's split basis. A fourth quarter takes the year's count. With no prices in the
source a split cannot be ruled out, so only revenue is scored.
"""
