import asyncio
import json
import os
import sys
from datetime import date

import pytest

from delphi import BadInput, DelphiError
from delphi.agents.rules import RuleMind
from delphi.cli.mcp_tools import AssistantTools
from delphi.evidence.claim import Claim
from delphi.evidence.judgments import Synthesis
from delphi.render import briefing
from tests.acme import acme, run
from tests.render.workbook.books import with_changes


@pytest.fixture(scope="module")
def tools():
    return AssistantTools(None, False, date(2026, 3, 13))


def test_a_briefing_is_the_notes_call_in_a_fiftieth_of_its_size(nvda):
    brief = briefing.briefing(nvda)
    assert (brief.rating, brief.conviction, brief.origin) == (nvda.rating, nvda.conviction, "fixture")
    assert {one.id: one.value for one in brief.figures}["market.price"] == 180.25
    assert sum(one.cost for one in brief.objections) == pytest.approx(nvda.conviction.objections)
    assert "{" not in "".join(one.text for one in [*brief.thesis, *brief.risks, *brief.objections])
    assert len(brief.model_dump_json()) < len(nvda.to_json()) / 50


def test_a_company_that_cannot_be_rated_says_why_and_has_no_target():
    brief = briefing.briefing(run(acme(year=2021)))
    assert (brief.rating, brief.conviction) == ("NOT RATED", None)
    assert brief.not_rated_because
    assert "valuation.target" not in [one.id for one in brief.figures]


def test_a_lineage_is_cut_at_its_depth_or_size_and_says_where(nvda):
    head = briefing.heading(nvda)
    near = briefing.lineage(head, nvda.facts, "dcf.cost_of_equity", 0)
    assert [link.id for link in near.links] == ["dcf.cost_of_equity"]
    assert {"macro.risk_free", "market.beta", "market.premium"} <= set(near.unopened)
    far = briefing.lineage(head, nvda.facts, "valuation.target", 20)
    assert len(far.links) == briefing.MOST_FIGURES
    assert {one for link in far.links for one in link.inputs} <= {*far.unopened, *(link.id for link in far.links)}


def test_facts_come_by_id_or_scope_and_what_is_missing_is_said(tools):
    sheet = tools.company_facts("nvda", ["fy.revenue", "balance", "fy.happiness"])
    values = {one.id: one.value for one in sheet.figures}
    assert (values["fy.revenue"], "balance.cash" in values, "dcf" in sheet.scopes) == (215_938e6, True, True)
    assert list(sheet.absent) == ["fy.happiness"]
    with pytest.raises(BadInput, match="fewer scopes"):
        tools.company_facts("NVDA", ["fy", "fy-1", "fy-2", "fy-3", "fy-4", "ttm", "balance"])


def test_no_argument_reads_a_file_or_passes_the_servers_date(tools, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "NOTES").write_text("private")
    for ticker, says in (("../a.json", "not a ticker"), ("/etc/hosts", "not a ticker"), ("notes", "name of a file")):
        with pytest.raises(BadInput, match=says):
            tools.research_note(ticker)
    with pytest.raises(BadInput, match="hides all after 2026-03-13"):
        tools.valuation("NVDA", as_of=date(2026, 3, 14))


def test_a_vetoed_note_is_an_error(tools, monkeypatch):
    claim = Claim(text="Worth 999 a share.", citations=("market.price",))
    monkeypatch.setattr(RuleMind, "synthesise", lambda *_: Synthesis(summary=claim))
    monkeypatch.setattr("delphi.agents.team.Team.revise", lambda *_: {})
    with pytest.raises(DelphiError, match="vetoed"):
        tools.valuation("MSFT")


def test_without_the_extra_one_line_names_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    code, out, err = cli("mcp")
    assert (code, out, "delphi-desk[mcp]" in err) == (2, "", True)


@pytest.mark.service
def test_a_real_client_gets_a_note(nvda, tmp_path):
    from mcp import Client, StdioServerParameters

    calls = [
        ("research_note", {"ticker": "NVDA"}),
        ("valuation", {"ticker": "NVDA", "overrides": {"wacc": "9%"}}),
        ("fact_lineage", {"ticker": "NVDA", "fact_id": "fy.revenue"}),
        ("research_note", {"ticker": "NVDA", "assumptions": {"call": {"rating": "underweight", "target": 90}}}),
        ("coverage", {}),
        ("edited_workbook", {"ticker": "NVDA"}),
        ("valuation", {"ticker": "NVDA", "assumptions": "model.toml"}),
        ("company_facts", {"ticker": "ZZZZ"}),
        ("valuation", {"ticker": "NVDA", "data": "elsewhere"}),
        ("valuation", {"ticker": "NVDA", "as_of": "yesterday"}),
    ]
    strays = []
    (tmp_path / "NVDA.xlsx").write_bytes(with_changes(nvda.to_xlsx(), terminal_growth=0.02))

    async def overhear(message):
        """A line of stdout that is not protocol arrives as an exception."""
        strays.extend([message] if isinstance(message, Exception) else [])

    async def converse():
        words = ["-m", "delphi", "mcp", "--verbose", "--folder", "."]
        server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ), cwd=tmp_path)
        async with Client(server, read_timeout_seconds=120, message_handler=overhear) as client:
            return (await client.list_tools()).tools, await asyncio.gather(*(client.call_tool(*one) for one in calls))

    listed, (note, valued, traced, own, covered, edited, *refused) = asyncio.run(converse())
    assert [tool.name for tool in listed] == [
        *("research_note", "company_facts", "fact_lineage", "valuation", "edited_workbook"),
        *("earnings_preview", "earnings_update", "call_history", "coverage", "compare_companies"),
    ]
    assert all(tool.output_schema and tool.annotations.read_only_hint for tool in listed)
    assert (
        note.structured_content == json.loads(note.content[0].text) == briefing.briefing(nvda).model_dump(mode="json")
    )
    assert {one["id"]: one["value"] for one in valued.structured_content["figures"]}["dcf.wacc"] == 0.09
    assert "0001045810-26-000021" in traced.content[0].text
    assert (own.structured_content["rating"], covered.structured_content["companies"]) == ("UNDERWEIGHT", [])
    assert edited.structured_content["edits"]["dcf.terminal_growth"].startswith("NVDA.xlsx at Assumptions!")
    assert edited.structured_content["figures"][0]["value"] == 0.02
    for result, says in zip(refused, ("assumptions", "ZZZZ", "takes no 'data'", "as_of"), strict=True):
        assert (result.is_error, says in result.content[0].text) == (True, True)
    assert (strays, list(tmp_path.iterdir())) == ([], [tmp_path / "NVDA.xlsx"])
