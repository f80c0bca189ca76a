"""A debate as one self-contained HTML page."""

from dataclasses import replace

from markupsafe import Markup

from delphi.committee.debate import DebateData
from delphi.committee.debate.reckoning import scope
from delphi.committee.diagnostics.checks import CHECKS
from delphi.render import debate_text
from delphi.render.document.writer import Prose
from delphi.render.house import House
from delphi.render.page import typeset
from delphi.render.tables import signed
from delphi.render.typesetter import Typesetter


def debate_page(debate: DebateData, house: House | None = None) -> str:
    writer, typesetter = Prose(debate), Typesetter()

    def worded(fact_id: str, text: str) -> Markup:
        """A figure that reads as `text`, such as the grade that it stands for."""
        return typesetter.show(replace(writer.figure(fact_id), text=text))

    return typeset(
        "debate.html",
        writer,
        typesetter,
        house,
        debate=debate,
        words=debate_text,
        checks=CHECKS,
        scope=scope,
        worded=worded,
        margin=lambda fact_id: worded(fact_id, signed(debate.facts[fact_id].number, 1)),
    )
