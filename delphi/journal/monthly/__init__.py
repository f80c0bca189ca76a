"""The monthly run: score the past calls, screen, index the filings of the top names, and debate them.

There is one run for each calendar month, source, list, criteria, mind and auditor. A killed one goes on as of the day
on which it screened. If the store has lost its note that a month was scored, scoring again adds only missing outcomes.

A step that a service or a model fails is tried again after 2 s and 10 s. The run then stops with exit code 3 if a tenth
of the screen or half the picks are still out of reach. A pick with no verdict is listed, sets the exit code, and is
tried again by the next run. A debate whose Auditor failed is not kept, and counts as a model's failure.
"""
