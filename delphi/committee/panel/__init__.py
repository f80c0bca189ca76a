"""The investor panel: analysts who each judge a company by one philosophy, and what is made of their disagreement."""

from delphi.committee.panel.persona import Premise
from delphi.committee.panel.result import Conviction, Hearing, Opinion, PanelData, View
from delphi.committee.panel.roster import Roster, read_roster
from delphi.committee.panel.seated import ROLES, SeatedPanel
from delphi.committee.panel.tally import weigh

__all__ = [
    "ROLES",
    "Conviction",
    "Hearing",
    "Opinion",
    "PanelData",
    "Premise",
    "Roster",
    "SeatedPanel",
    "View",
    "read_roster",
    "weigh",
]
