"""The update for clients: results against each benchmark, the causes of a change in value, and its files."""

import json
import math
import re
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path

import pytest

import delphi
import engines
from delphi import BadInput, Desk
from delphi.analysis.update.comparisons import guidance_against, periods_since, results_against
from delphi.evidence.fact import Fact
from delphi.evidence.snapshot import Consensus, Estimate, Indicator
from delphi.sources.loader import Loader
from tests.acme import SOURCE, acme, figure, peer, value
from tests.own_model.test_update import FIXED, PEERS, VALUE, ending, run
from tests.render.browser import ALL_COLLISIONS
from tests.render.test_in_a_browser import serious_faults


def ledger(period, **figures):
    """Ids are written with `__` for a dot."""

    def fact(key, amount):
        unit = "USD/share" if re.search("eps|price", key) else "fraction" if "margin" in key else "USD"
        return Fact(value=float(amount), unit=unit, label=key, period=period, source=SOURCE)

    return {key.replace("__", "."): fact(key, amount) for key, amount in figures.items()}


def guided(period, scope, line, low, high):
    return ledger(
        period, **{f"{scope}__low__{line}": low, f"{scope}__high__{line}": high, f"{scope}__{line}": (low + high) / 2}
    )


EXPECTED = (
    ledger("Q3 FY2025", q__revenue=90)
    | ledger("Q4 FY2025", estimate__q1__revenue=100, estimate__q1__eps=2, estimate__q1__operating_margin=0.2)
    | ledger("Q1 FY2026", estimate__q2__revenue=120)
    | ledger("FY2025", estimate__fy1__revenue=400, estimate__fy1__consensus_revenue=405, estimate__fy1__consensus_eps=9)
    | ledger(None, consensus__revenue_current=405, estimate__revenue_to_come=105)
    | guided("Q4 FY2025", "guidance__q1", "revenue", 108, 112)
    | guided("Q4 FY2025", "guidance__q1__adjusted", "eps", 2.4, 2.6)
    | guided("FY2026", "guidance__fy2", "revenue", 440, 460)
    | guided("FY2026", "guidance__fy2", "capex", 10, 20)
)
REPORTED = (
    ledger("Q4 FY2025", q__revenue=110, q__operating_income=33, q__net_income=22)
    | ledger("Q4 FY2024", **{"q-4__revenue": 88})
    | ledger("FY2025", fy__revenue=410, fy__net_income=80)
    | ledger("Q1 FY2026", estimate__q1__revenue=115)
    | ledger(None, market__share_divisor=10, market__price=30)
    | guided("Q1 FY2026", "guidance__q1", "revenue", 112, 116)
    | guided("FY2026", "guidance__fy1", "revenue", 490, 500)
)


CALL = {
    "call": {
        "rating": "overweight",
        "target": 45,
        "thesis": ["Prices <i>hold</i> in a $9bn market."],
        "conditions": [
            {"text": "Margins slip.", "fact": "ttm.normalised_margin", "below": "18%"},
            {"text": "The shares break down.", "fact": "market.price", "below": 20},
            {"text": "The founder leaves."},
        ],
    }
}


def results(old, new, quarters):
    return {(row.period, row.line): row for row in results_against(old, new, periods_since(old, new, quarters))}


def by_cause(update, is_news):
    found = {}
    for entry in update.causes:
        if entry.is_news is is_news:
            found[entry.cause] = found.get(entry.cause, 0) + entry.amount
    return found


@pytest.fixture(scope="module")
def old():
    return run(ending(acme(peers=PEERS), date(2024, 12, 31)), **FIXED)


def test_a_result_meets_what_the_old_note_had_for_that_period():
    found = results(EXPECTED, REPORTED, 1)
    revenue = found["Q4 FY2025", "revenue"].against
    gaps = {basis: benchmark.gap for basis, benchmark in revenue.items()}
    assert gaps == pytest.approx({"year_before": 0.25, "ours": 0.1, "consensus": 5 / 105, "guidance": 0})
    assert (revenue["ours"].side, revenue["guidance"].side) == ("above", "in line")
    assert found["Q4 FY2025", "operating_margin"].against["ours"].gap == pytest.approx(0.1)
    assert found["FY2025", "revenue"].against["consensus"].gap == pytest.approx(410 / 405 - 1)


def test_a_reported_figure_is_never_measured_against_an_adjusted_one():
    found = results(EXPECTED, REPORTED, 1)
    assert found["Q4 FY2025", "eps"].against["ours"].gap == pytest.approx(0.1)
    for benchmark in (found["Q4 FY2025", "eps"].against["guidance"], found["FY2025", "eps"].against["consensus"]):
        assert (benchmark.value in (2.5, 9), benchmark.gap, benchmark.side) == (True, None, None)
        assert "adjusted basis" in benchmark.remark


def test_every_missing_benchmark_has_its_reason():
    benchmarks = [benchmark for row in results(EXPECTED, REPORTED, 1).values() for benchmark in row.against.values()]
    assert {bool(benchmark.remark) for benchmark in benchmarks if benchmark.value is None} == {True}


def test_a_release_is_news_once_and_gives_the_companys_own_eps():
    released = EXPECTED | ledger("Q4 FY2025", release__revenue=110, release__eps=2.21, release__eps__prior=1.7)
    eps = results(EXPECTED, released, 0)["Q4 FY2025", "eps"]
    assert (eps.value, eps.remark, eps.against["year_before"].gap) == (2.21, None, pytest.approx(0.3))
    assert {period for period, _ in results(released, REPORTED, 1)} == {"FY2025"}


def test_guidance_meets_the_old_for_its_own_period_and_our_estimates():
    found = {(row.period, row.line): row for row in guidance_against(EXPECTED, REPORTED)}
    assert set(found) == {("Q1 FY2026", "revenue"), ("FY2026", "revenue"), ("FY2026", "capex")}
    quarter, year = found["Q1 FY2026", "revenue"].against, found["FY2026", "revenue"].against
    assert (quarter["previous"].value, quarter["ours"].value) == (None, 115)
    assert (quarter["old_estimate"].gap, year["previous"].gap) == pytest.approx((-0.05, 0.1))
    assert (found["FY2026", "capex"].value, found["FY2026", "capex"].remark) == (None, "No longer on file.")


def test_a_years_expenses_that_are_only_a_quarters_are_left_out():
    misread = guided("Q1 FY2026", "guidance__q1", "operating_expenses", 4, 4)
    misread |= guided("FY2026", "guidance__fy1", "operating_expenses", 4, 4)
    assert [row.period for row in guidance_against({}, misread)] == ["Q1 FY2026"]


def test_an_edit_is_told_from_the_results_that_came_with_it(old):
    later = ending(acme(peers=PEERS, balance={"debt": 300}), date(2024, 12, 31))
    update = delphi.diff(old, run(later, **FIXED | {"comps_weight": 0, "target_margin": 0.3}))
    # The 100 of new debt is 1 a share, and the part that the DCF values earns a little interest.
    assert by_cause(update, True) == pytest.approx({"results": -1}, abs=0.03)
    assert list(by_cause(update, False)) == ["the analyst’s edits"]
    assert math.fsum(entry.amount for entry in update.causes) == pytest.approx(update.value_change, abs=1e-12)
    assert sum(update.causes_in_cents()) == round(update.value_change * 100)


def test_a_new_peer_is_no_news_but_the_rise_in_the_others_is():
    first = run(acme(peers=PEERS), comps_weight=0.5, **FIXED)
    dearer = (*(peer(ticker, multiple * 1.1) for ticker, multiple in (("A", 14), ("B", 15))), peer("D", 16 * 1.1))
    update = delphi.diff(first, run(acme(peers=dearer), comps_weight=0.5, **FIXED))
    gained = 0.5 * 0.1 * (14 * 15 * 16) ** (1 / 3) * 200 / 100
    assert by_cause(update, True) == pytest.approx({"market prices": gained})
    assert by_cause(update, False) == pytest.approx({"other peers": 0}, abs=1e-9)


def test_consensus_that_appears_is_a_change_of_source_and_a_new_rate_is_news():
    consensus = Consensus(revenue_current=Estimate(mean=1200), revenue_next=Estimate(mean=1400), source=SOURCE)
    plain, covered = run(), run(acme(consensus=consensus, macro={"DGS10": Indicator(latest=figure(0.05))}))
    update = delphi.diff(plain, covered)
    assert by_cause(update, False)["consensus now on file"] > 0 > by_cause(update, True)["rates and risk"]
    assert "The rest is not news" in update.summary[1]
    assert list(by_cause(delphi.diff(covered, plain), False)) == ["consensus no longer on file"]


def test_the_same_day_from_another_source_holds_no_news(old):
    other = ending(acme(peers=PEERS, balance={"debt": 300}, origin="fixture"), date(2024, 12, 31))
    update = delphi.diff(old, run(other, **FIXED))
    assert by_cause(update, False) == pytest.approx({"another source of data": update.value_change})


def test_time_earns_its_return_though_a_new_balance_sheet_sets_the_clock_back():
    first = run(ending(acme(), date(2025, 9, 30)), **FIXED)
    update = delphi.diff(first, run(ending(acme(as_of=date(2026, 3, 17)), date(2025, 12, 31)), **FIXED))
    earned = value(first, "dcf.opening_value") * value(first, "dcf.roll_rate") * 4 / 365.25
    assert by_cause(update, True)["time passing"] == pytest.approx(earned)


def test_an_analysts_update_gives_their_call_and_says_whether_the_thesis_holds():
    first = delphi.research(acme(), assumptions=CALL)
    update = delphi.diff(first, delphi.research(acme(flows={"operating_income": 170}), assumptions=first))
    assert [entry.state for entry in update.own_conditions] == ["met", "not met", "to judge"]
    assert (update.headline.endswith("still Overweight, target $45; thesis in doubt"), update.new_conditions) == (
        True,
        (),
    )
    assert "The desk’s own view is" in update.summary[-1]
    sent = update.to_markdown()
    assert "**Met**: Margins slip." in sent
    assert "Prices &lt;i&gt;hold&lt;/i&gt; in a \\$9bn market. \\[Analyst’s own figure\\]" in sent
    assert [entry.text for entry in delphi.preview(first).conditions] == ["Margins slip.", "The founder leaves."]


def test_the_files_stand_beside_the_note_and_an_edited_one_is_kept(cli, tmp_path, old):
    delphi.Note._of(old).save("out", ["json"])
    note = (tmp_path / "out/ACME.json").read_bytes()
    (tmp_path / "delphi.toml").write_text('format = "json,xlsx"', "utf-8")
    words = ("diff", "out/ACME.json", "out/ACME.json", "--out", "out")
    assert (cli(*words)[0], cli(*words)[0], cli("preview", "out/ACME.json", "--out", "out", "--format", "md")[0]) == (
        0,
        0,
        0,
    )
    names = ["ACME.json", "ACME.preview.md", "ACME.update.html", "ACME.update.json", "ACME.update.md"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == names
    assert (tmp_path / "out/ACME.json").read_bytes() == note
    assert json.loads((tmp_path / "out/ACME.update.json").read_text("utf-8"))["headline"].startswith("No new results")
    sent = tmp_path / "out/ACME.update.md"
    sent.write_text("Dear client,\n" + sent.read_text("utf-8"), "utf-8")
    assert "has been edited" in cli(*words)[2]
    assert "Choose from html, md, json" in cli(*words, "--format", "xlsx")[2]


def test_a_name_stays_text_on_the_page_and_in_markdown(old):
    named = old.model_copy(update={"company": old.company.model_copy(update={"name": "<b>A</b> [x](y)"})})
    for result in (delphi.diff(named, named), delphi.preview(named)):
        assert "&lt;b&gt;A" in result.to_html()
        assert "&lt;b&gt;A&lt;/b&gt; \\[x\\](y)" in result.to_markdown()


def test_a_surprise_is_worth_what_the_engine_gives_for_it(nvda):

    ahead = delphi.preview(nvda)
    beat = next(entry for entry in ahead.surprises if (entry.line, entry.side) == ("revenue", "beat"))
    factor = value(nvda, "estimate.q1.revenue.high") / value(nvda, "estimate.q1.revenue")
    rerun = engines.value(replace(nvda.drivers, revenue=nvda.drivers.revenue * factor)).value_per_share
    weight = 1 - value(nvda, "dcf.comps_weight")
    assert beat.value_change == pytest.approx(weight * (rerun - value(nvda, "dcf.value_per_share")))
    assert (ahead.period, ahead.expected_by) == ("Q1 FY2027", date(2026, 5, 27))
    # Nvidia guided to $78.0bn, give or take 2%, and had reported $44,062m a year before.
    revenue = ahead.expected[0].against
    assert (revenue["guidance"].low, revenue["year_before"].value) == pytest.approx((76.44e9, 44_062e6))
    assert "beat the midpoint of guidance in 8 of the last 8" in " ".join(str(ahead).split())


def test_a_saved_note_is_previewed_as_it_stands(nvda):
    with pytest.raises(BadInput, match="Leave out as_of, or give its ticker"):
        delphi.preview(nvda, as_of="2026-01-02")


@pytest.mark.parametrize("name", ["NVDA", "bank", "not-rated"])
def test_a_note_of_format_1_has_an_update_and_a_preview(name):
    note = delphi.Note.load(Path(__file__).parents[1] / f"stored/note-v1-{name}.json.gz")
    assert "No new results" in delphi.diff(note, note).to_html()
    assert "no estimates by fiscal period" in delphi.preview(note).to_markdown()


@pytest.fixture(scope="module")
def real(data_dir):
    @cache
    def note(ticker, day):
        desk = Desk(Loader(data=data_dir).snapshot(ticker, date.fromisoformat(day), peers=())).run(until="SYNTHESIS")
        return desk._workpapers.draft(desk.usage)

    return note


@pytest.mark.filings
def test_nvidias_release_and_then_its_report_across_the_split(real):
    """The figures are those of its releases of 22 May and 28 August 2024."""
    before, released, later = (real("NVDA", day) for day in ("2024-03-01", "2024-05-23", "2024-08-29"))
    first = {row.line: row for row in delphi.diff(before, released).reported}
    assert (first["revenue"].value, first["eps"].value, first["revenue"].against["guidance"].value) == (
        26_044e6,
        5.98,
        24e9,
    )
    second = delphi.diff(released, later)
    assert {row.period for row in second.reported} == {"Q2 FY2025"}
    eps = next(row for row in second.reported if row.line == "eps")
    assert (eps.value, eps.against["ours"].value) == pytest.approx(
        (0.67, value(released, "estimate.q2.eps") / 10), abs=0.005
    )
    both = delphi.diff(before, later)
    compute = both.segment_results[0]
    assert (compute.period, compute.value) == ("Q1 FY2025 to Q2 FY2025", (22_675 + 26_446) * 1e6)
    assert [row.value for row in both.reported if row.line == "revenue"] == [30_040e6, 26_044e6]
    assert math.fsum(entry.amount for entry in both.causes) == pytest.approx(
        value(later, VALUE) - value(before, VALUE) / 10
    )


@pytest.mark.filings
def test_a_fourth_quarter_is_expected_and_its_segments_are_the_year_less_nine_months(real):
    before, after = real("NVDA", "2024-11-25"), real("NVDA", "2025-03-03")
    assert delphi.preview(before).expected_by == date(2025, 2, 19)
    update = delphi.diff(before, after)
    assert (update.segment_results[0].period, update.segment_results[0].value) == ("Q4 FY2025", 36_036e6)
    assert {row.period for row in update.reported} == {"Q4 FY2025", "FY2025"}


@pytest.fixture(scope="module")
def pages(nvda):
    own = delphi.research("NVDA", assumptions=CALL, overrides={"wacc": 0.15})
    update = delphi.diff(nvda, own).model_copy(update={"reported": tuple(results(EXPECTED, REPORTED, 1).values())})
    return {"update": update, "preview": delphi.preview(own)}


@pytest.mark.browser
@pytest.mark.parametrize(("name", "scheme"), [("update", "light"), ("preview", "dark")])
def test_a_page_fits_a_desk_a_phone_and_paper_and_is_accessible(browser, tmp_path, pages, name, scheme):
    with browser.new_page(offline=True, color_scheme=scheme) as tab:
        tab.goto(pages[name].save(tmp_path, ["html"])[0].as_uri())
        # The last is A4 less its margins.
        for width, media in ((1440, "screen"), (375, "screen"), (688, "print")):
            tab.set_viewport_size({"width": width, "height": 900})
            tab.emulate_media(media=media)
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            assert tab.evaluate(ALL_COLLISIONS) == []
            assert width != 375 or serious_faults(tab) == []
