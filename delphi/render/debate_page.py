"""A debate as one self-contained HTML page."""

from dataclasses import replace

from markupsafe import Markup

from delphi.committee.debate import DebateData
from delphi.committee.debate.reckoning import scope
from delphi.committee.diagnostics.checks import CHECKS
from delphi.render import debate_text
from delphi.render.document.front import dateline
from delphi.render.document.writer import Prose
from delphi.render.house import DELPHI, House
from delphi.render.page import with_cards
from delphi.render.tables import signed
from delphi.render.typesetter import Typesetter


def debate_page(debate: DebateData, house: House | None = None) -> str:
    writer, typesetter = Prose(debate), Typesetter()

    def worded(fact_id: str, text: str) -> Markup:
        """A figure that reads as `text`, such as the grade that it stands for."""
        return typesetter.show(replace(writer.figure(fact_id), text=text))

    html = (house or DELPHI).render(
        "debate.html",
        debate=debate,
        dateline=dateline(debate.as_of, debate.origin),
        words=debate_text,
        checks=CHECKS,
        scope=scope,
        fig=lambda fact_id: typesetter.show(writer.shown(fact_id)),
        worded=worded,
        margin=lambda fact_id: worded(fact_id, signed(debate.facts[fact_id].number, 1)),
        prose=lambda claim: typesetter.show(writer.prose(claim)),
    )
    return with_cards(html, debate, typesetter)
