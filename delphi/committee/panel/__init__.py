"""The investor panel: analysts who each judge a company by one philosophy, and what is made of their disagreement.

- One fact alone is never high conviction, and a missing one counts for neither side. With under a third of its weight
  on file, an analyst abstains. The panel's conviction is low whenever under a third of the analysts speak.
- A fact is left out where it has no meaning, such as EBITDA for a bank.
- The moderator is called if the lighter side holds a third of both sides' votes, and each has a member above low
  conviction. By the rules, a side that never reads 80% of the other's case keeps 70% of its vote, and at 95% it keeps
  40%. The moderated score also weighs each analyst by its record. Opinions under overrides are not scored.
- The regime is stressed with the VIX over 30 or the high-yield spread over 7%. Otherwise it is rising or falling, by
  the index's 40-week average. Seating by regime takes 11, 15 or 15 analysts.
- A model's claim that names one of the real people, or says "I", is refused. For 24 days after an opinion, a fact must
  pass its edge by half the gap between the test's edges (a quarter of a lone edge) to change bucket. Meanwhile the
  claims that cite it are withheld. An abstention costs no call.
- The Auditor reads the analysts' new claims in one call, and the moderator's in another. The panel reads no passages,
  so it can only strike them. An analyst whose claims are all struck abstains, and a side is marked down only while a
  claim against it stands. If the Auditor fails, the votes count unread, with a warning.
"""
