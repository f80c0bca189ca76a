"""The valuations that stand beside an analyst's own call: the desk's, and each scenario's. No model is asked."""

from contextlib import suppress

from delphi.agents.team import Team
from delphi.desk.machine import DeskMachine
from delphi.desk.request import StartingPoint
from delphi.desk.workpapers import DeskProgress, DeskRecord, Workpapers
from delphi.errors import BadInput
from delphi.evidence.debate import Rating
from delphi.evidence.fact import Facts
from delphi.evidence.ledger import Overrides
from delphi.evidence.note import State
from delphi.evidence.pins import unpinned
from delphi.valuation import stages
from delphi.valuation.call import add_value
from delphi.valuation.custom.definition import ValuationMethod
from delphi.valuation.own_call import DeskView, add_desk_view
from delphi.valuation.own_call.departures import add_departures


class OtherViews:
    """With `has_agents`, the desk's view takes their plan and judgments, and the rules hold its debate."""

    def __init__(
        self, workpapers: Workpapers, start: StartingPoint, method: ValuationMethod | None, has_agents: bool
    ) -> None:
        self._workpapers, self._start, self._method, self._has_agents = workpapers, start, method, has_agents
        self._by_rules: DeskView | None = None

    def take_in_call(self) -> None:
        """Pinned estimates have the desk's beside them even with no call."""
        desk = self._by_rules or self._desk_view()
        self._by_rules = None if self._has_agents else desk
        if call := self._workpapers.own_call:
            call.add_facts(self._workpapers.ledger, desk, self._revalued)
        else:
            add_desk_view(self._workpapers.ledger, desk)
        add_departures(self._workpapers.ledger, desk.facts, self._workpapers.method.intrinsic)

    def _desk_view(self) -> DeskView:
        """A price that was set by hand is no view of the company, so the desk takes it too."""
        start = self._start
        price = {fact_id: value for fact_id, value in start.overrides.items() if fact_id == "market.price"}
        plain = StartingPoint(start.snapshot.model_copy(update={"gaps": start.desk_gaps}), price)
        try:
            desk = DeskMachine(plain, self._workpapers.search, Team.of_rules(), method=self._method)
            if self._has_agents:
                desk._restore(self._research())
            while desk.state is not State.SYNTHESIS:
                desk.trigger("advance")
        except BadInput:  # Without the analyst's figures it may have no value at all.
            return DeskView(Rating.NOT_RATED, {})
        return DeskView(desk._workpapers.rating, desk._workpapers.ledger.facts)

    def _research(self) -> DeskProgress:
        """The agents' work so far, less any judgment of a person's."""
        progress = self._workpapers.progress
        views = (
            view.model_copy(update=dict.fromkeys(judged.field for judged in view.by_user))
            for view in progress.record.views
        )
        record = DeskRecord(plan=progress.record.plan, views=tuple(views))
        return DeskProgress(record=record, visited=(State.PLAN, State.RESEARCH), struck=(0, 0), cells=progress.cells)

    def _revalued(self, settings: Overrides) -> Facts:
        papers = self._workpapers
        beneath_pins = {unpinned(papers.ledger, fact_id): value for fact_id, value in settings.items()}
        overrides = {**self._start.overrides, **beneath_pins, **settings}
        ledger = stages.reported_facts(papers.snapshot, overrides, papers.ledger.facts)
        with suppress(BadInput):  # The scenario is then shown with no target.
            if not papers.not_rated_reason and not stages.prepare(papers.snapshot, ledger, papers.method):
                stages.follow_plan(ledger, papers.method, papers.record.plan)
                if not stages.add_base_case(ledger, papers.method, papers.record.plan, papers.record.views):
                    add_value(ledger, papers.method.intrinsic)
        return ledger.facts
