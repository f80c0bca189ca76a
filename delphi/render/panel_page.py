"""The panel as one self-contained HTML page."""

from delphi.committee.panel import Conviction, Opinion, PanelData
from delphi.committee.panel.moderator import SIDES
from delphi.evidence.judgments import Stance
from delphi.grouping import grouped
from delphi.render import panel_text
from delphi.render.document.front import dateline
from delphi.render.document.writer import Prose
from delphi.render.house import DELPHI, House
from delphi.render.page import with_cards
from delphi.render.typesetter import Typesetter

# The columns of the spread, from the most bearish to the most bullish.
_SCALE: list[tuple[Stance, Conviction | None]] = [
    *((Stance.BEARISH, conviction) for conviction in reversed(Conviction)),
    (Stance.NEUTRAL, None),
    *((Stance.BULLISH, conviction) for conviction in Conviction),
]


def panel_page(panel: PanelData, house: House | None = None) -> str:
    writer, typesetter = Prose(panel), Typesetter()
    html = (house or DELPHI).render(
        "panel.html",
        panel=panel,
        dateline=dateline(panel.as_of, panel.origin),
        words=panel_text,
        sides=SIDES,
        groups=grouped(panel.opinions, lambda one: one.group),
        spread=[(*column, [one for one in panel.opinions if _column(one) == column]) for column in _SCALE],
        fig=lambda fact_id: typesetter.show(writer.shown(fact_id)),
        prose=lambda claim: typesetter.show(writer.prose(claim)),
    )
    return with_cards(html, panel, typesetter)


def _column(opinion: Opinion) -> tuple[Stance, Conviction | None]:
    return opinion.direction, opinion.conviction if opinion.vote else None
