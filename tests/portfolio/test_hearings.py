from datetime import date

from delphi.committee.dossier import Dossier
from delphi.sources.feed import Feed


def test_a_dossier_helped_by_another_days_is_the_one_that_would_be_made_alone(invented):
    feed, last = Feed(data=invented), None
    for day in (date(2024, 5, 3), date(2024, 2, 1), date(2024, 3, 1), date(2024, 3, 18)):
        snapshot = feed.snapshot("ACME", day, (), text=False)
        before, last, alone = last, Dossier(snapshot, alike=last), Dossier(snapshot)
        assert list(last.ledger.facts.items()) == list(alone.ledger.facts.items())
        assert last.ledger.absent == alone.ledger.absent
    assert last.ledger.facts["ratio.operating_margin"] is before.ledger.facts["ratio.operating_margin"]
