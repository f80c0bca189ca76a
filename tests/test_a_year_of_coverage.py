"""Meta through 2025, at the command line, with an analyst's own view.

Expected figures are those of the company's earnings releases, what the analyst typed, and what LibreOffice shows.
"""

import io
import json
import subprocess
import tomllib
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from html import unescape
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import pytest

from delphi import Note
from delphi.cli import main
from tests.render.workbook.books import named, opened

pytestmark = [pytest.mark.libreoffice, pytest.mark.filings]

VIEW = """
scale = "millions"

[call]
date = 2025-03-03
rating = "overweight"
target = 800
thesis = [
  "Better ranking lifts both time spent and the price of an ad, so growth can stay in the high teens for two years.",
  "The market fears the bill for R&D and data centres. We think a margin near 40% survives it.",
]

[[call.scenarios]]
name = "Ad recession"
probability = "20%"
text = "Tariffs drive Asian exporters out of the auction."
set = { growth_2 = "2%" }

[[call.scenarios]]
name = "Messaging pays"
probability = "15%"
text = "WhatsApp earns as Instagram does."
target = 1000

[[call.conditions]]
text = "Growth stalls."
fact = "q.revenue"
below = "44bn"
period = "Q2 FY2025"

[[call.conditions]]
text = "Spending outruns sales."
fact = "q.operating_margin"
below = "40.5%"

[[call.conditions]]
text = "A court orders Instagram to be sold."

[[call.answers]]
objection = "own.target"
text = "The model gives no credit for messaging, and we set the target on what buyers will pay for it."

[[call.answers]]
objection = "own.assumption"
text = "Management cut costs hard once before, when the return on them fell."

[estimates.Q1_FY2025]
revenue = 41_500
eps = 5.40

[estimates.FY2025]
revenue = 192_000

[estimates.FY2026]
revenue = 226_000
margin = "40%"
"""
WRITTEN = tomllib.loads(VIEW)
CALL = WRITTEN["call"]
WORDS = [*CALL["thesis"], *(entry["text"] for key in ("scenarios", "conditions", "answers") for entry in CALL[key])]
ADDED = "Guidance puts 2026 well above our old estimate, and costs with it: we raise revenue & cut the margin."
EDITS = {
    "pin_fy2026_revenue": 250_000,
    "pin_fy2026_operating_margin": 0.34,
    "terminal_growth": 0.035,
    "own_target": 850,
    "own_thesis_3": ADDED,
}


class Quarter(NamedTuple):
    """`due` is 52 weeks after the release of a year before, and `monday` the first after the results."""

    period: str
    due: str
    monday: str
    revenue: float
    operating_income: float


START = "2025-03-03"
QUARTERS = (
    Quarter("Q1 FY2025", "2025-04-23", "2025-05-05", 42_314e6, 17_555e6),
    Quarter("Q2 FY2025", "2025-07-30", "2025-08-04", 47_516e6, 20_441e6),
    Quarter("Q3 FY2025", "2025-10-29", "2025-11-03", 51_242e6, 20_535e6),
    Quarter("Q4 FY2025", "2026-01-28", "2026-02-02", 59_893e6, 24_745e6),
)
DAYS = (START, *(quarter.monday for quarter in QUARTERS))
each_quarter = pytest.mark.parametrize("quarter", QUARTERS, ids=lambda quarter: quarter.period)


class Season(NamedTuple):
    """The JSON of each step round one quarter's results. `before` is coverage on the day of the old note."""

    preview: dict
    before: dict
    coverage: dict
    update: dict


class Year(NamedTuple):
    notes: Path
    first: bytes
    seasons: dict[Quarter, Season]
    workbook: Path
    published: Path


def delphi(*words):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as errors:
        assert main([str(word) for word in words]) == 0, errors.getvalue()
    return out.getvalue()


def typed_in_libreoffice(path, cells, profile):
    """A macro types into the named cells and saves. LibreOffice's first start makes the module that holds it."""
    office = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    subprocess.run([*office, "--terminate_after_init"], check=True, capture_output=True, timeout=300)
    lines = [
        "Sub Edit",
        'Dim hidden As New com.sun.star.beans.PropertyValue\nhidden.Name = "Hidden"\nhidden.Value = True',
        f'book = StarDesktop.loadComponentFromURL("{path.as_uri()}", "_blank", 0, Array(hidden))',
        *(
            f'book.NamedRanges.getByName("{name}").ReferredCells.getCellByPosition(0, 0).Formula = "{typed}"'
            for name, typed in cells.items()
        ),
        "book.calculateAll()\nbook.store()\nbook.close(True)\nEnd Sub",
    ]
    module = profile / "user/basic/Standard/Module1.xba"
    head, _, rest = module.read_text(encoding="utf-8").partition("</script:module>")
    module.write_text(head + escape("\n" + "\n".join(lines)) + "</script:module>" + rest, encoding="utf-8")
    subprocess.run([*office, "macro:///Standard.Module1.Edit"], check=True, capture_output=True, timeout=300)


@pytest.fixture(scope="module")
def year(data_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("year")
    notes, published, seasons = folder / "notes", folder / "published", {}
    (view := folder / "view.toml").write_text(VIEW, encoding="utf-8")

    def on(day):
        return "--data", data_dir, "--as-of", day

    def watched(day, *options):
        return json.loads(delphi("coverage", notes, *on(day), *options, "--json"))["companies"][0]

    formats = "--format", "json,html,md,xlsx"
    delphi("note", "META", *on(START), "--assumptions", view, "--peers", "GOOGL,NFLX,MSFT", *formats, "--out", notes)
    # From here on, the notes alone carry the view.
    view.unlink()
    first = (notes / "META.json").read_bytes()
    for last_day, quarter in zip(DAYS, QUARTERS, strict=False):
        preview = json.loads(delphi("preview", notes / "META.json", "--out", notes, "--json"))
        before, coverage = watched(last_day), watched(quarter.monday, "--refresh")
        update = delphi("diff", notes / last_day / "META.json", notes / "META.json", "--out", notes, "--json")
        seasons[quarter] = Season(preview, before, coverage, json.loads(update))
    typed_in_libreoffice(workbook := notes / "META.xlsx", EDITS, folder / "profile")
    options = "--assumptions", workbook, "--history", notes, *formats, "--out", published
    delphi("note", "META", *on(DAYS[-1]), *options)
    return Year(notes, first, seasons, workbook, published)


def folders(year):
    """Oldest first, and last that of the note on the edited workbook."""
    return [*(year.notes / day for day in DAYS[:-1]), year.notes, year.published]


@cache
def note_in(folder):
    return Note.load(folder / "META.json")


def row(rows, period, line):
    [found] = (entry for entry in rows if (entry["period"], entry["line"]) == (period, line))
    return found


def alerts(season, kind):
    return " ".join(alert["text"] for alert in season.coverage["alerts"] if alert["kind"] == kind)


def text_of(path):
    return unescape(path.read_text(encoding="utf-8")).replace("\\", "")


@each_quarter
def test_the_preview_and_coverage_expect_the_results_on_one_day(year, quarter):
    preview, before, *_ = year.seasons[quarter]
    assert preview["period"] == quarter.period
    assert preview["expected_by"] == before["next_results"] == quarter.due
    assert {alert["kind"] for alert in before["alerts"]} <= {"condition"}


@each_quarter
def test_coverage_tells_of_the_results_and_refreshes_the_note(year, quarter):
    season = year.seasons[quarter]
    assert f"{quarter.period} revenue was ${quarter.revenue / 1e6:,.0f}m" in alerts(season, "results")
    assert "A court orders Instagram to be sold." in alerts(season, "reminder")
    assert (season.coverage["refreshed"]["rating"], season.coverage["refreshed"]["target"]) == ("OVERWEIGHT", 800)


@each_quarter
def test_the_update_sets_what_was_reported_against_the_preview(year, quarter):
    preview, _, _, update = year.seasons[quarter]
    for line in ("revenue", "operating_income"):
        result = row(update["reported"], quarter.period, line)
        assert result["value"] == getattr(quarter, line)
        assert result["against"]["ours"]["value"] == row(preview["expected"], quarter.period, line)["value"]
    assert sum(cause["amount"] for cause in update["causes"]) == pytest.approx(update["value_change"])
    assert all(cause["is_news"] for cause in update["causes"] if abs(cause["amount"]) > 0.005)


def test_estimates_stay_on_their_periods_as_results_come_in(year):
    previews = [season.preview["expected"] for season in year.seasons.values()]
    assert [row(previews[0], "Q1 FY2025", line)["value"] for line in ("revenue", "eps")] == [41_500e6, 5.4]
    assert [row(preview, "FY2025", "revenue")["value"] for preview in previews] == [192_000e6] * 4
    left = 192_000e6 - sum(quarter.revenue for quarter in QUARTERS[:3])
    assert row(previews[3], "Q4 FY2025", "revenue")["value"] == pytest.approx(left)
    whole = row(year.seasons[QUARTERS[3]].update["reported"], "FY2025", "revenue")
    assert (whole["value"], whole["against"]["ours"]["value"]) == (200_966e6, 192_000e6)


def test_a_condition_is_met_in_the_one_quarter_that_meets_it(year):
    for quarter, season in year.seasons.items():
        is_met = quarter.operating_income / quarter.revenue < 0.405
        assert is_met is (quarter.period == "Q3 FY2025")
        assert ("Spending outruns sales." in alerts(season, "condition")) is is_met
        assert ("thesis in doubt" in season.update["headline"]) is is_met
        growth = None if quarter is QUARTERS[0] else False
        assert [entry["met"] for entry in season.update["own_conditions"]] == [growth, is_met, None]


def test_a_condition_that_was_met_is_not_forgotten_a_quarter_later(year):
    preview, _, _, update = year.seasons[QUARTERS[3]]
    assert "already meet “Spending outruns sales”" in " ".join(preview["summary"])
    assert "but one was at our last note: “Spending outruns sales”" in " ".join(update["summary"])
    assert "thesis holds" not in " ".join(update["summary"])


def test_an_old_estimate_that_pushes_a_quarter_outside_guidance_is_flagged_wherever_it_goes(year):
    """On 29 October, Meta guided its fourth quarter to $56bn to $59bn."""
    warning = "revenue of $192.0bn leaves $50.9bn for Q4 FY2025, below the company's guidance of $56.0bn to $59.0bn"
    for page in (
        year.notes / DAYS[3] / "META.md",
        year.notes / DAYS[3] / "META.update.md",
        year.notes / "META.preview.md",
    ):
        assert warning in text_of(page).replace("’", "'"), page
    assert warning in alerts(year.seasons[QUARTERS[2]], "reminder")
    assert year.seasons[QUARTERS[0]].update["remarks"] == []


def test_a_tax_charge_does_not_read_as_a_miss_in_the_business(year):
    """The third quarter bore a one-off charge of $15.93bn."""
    told = ["miss arose below that line" in season.update["summary"][0] for season in year.seasons.values()]
    assert told == [False, False, True, False]


def test_an_update_says_when_the_model_no_longer_backs_the_rating(year):
    for season in year.seasons.values():
        is_apart = season.coverage["rating_now"] != "OVERWEIGHT"
        assert ("our model gives Equal-weight" in season.update["summary"][-1]) is is_apart
    assert year.seasons[QUARTERS[1]].coverage["rating_now"] == "EQUAL-WEIGHT"
    assert "an upgrade of your model's rating" in alerts(year.seasons[QUARTERS[2]], "condition")


def test_nothing_is_put_down_to_the_analyst_or_a_segment_that_is_not_theirs(year):
    page = text_of(year.notes / "META.md")
    assert "forecast now starts from" not in page
    assert "2,026" not in page
    assert "in year five. The first years rest on the analyst" in page
    labs = next(entry for entry in year.seasons[QUARTERS[3]].preview["segments"] if "Labs" in entry["label"])
    assert labs["against"]["trailing"]["value"] is None


def test_the_published_note_has_the_value_that_libreoffice_shows(year):
    book, facts = opened(year.workbook.read_bytes(), results=True), note_in(year.published).facts
    assert {name: named(book, name).value for name in EDITS} == EDITS
    shown = named(book, "dcf_value_per_share").value
    assert facts["dcf.value_per_share"].value == pytest.approx(shown, rel=1e-6)
    assert facts["valuation.value_per_share"].value == pytest.approx(named(book, "value_per_share").value, rel=1e-6)
    assert abs(shown / note_in(year.notes).facts["dcf.value_per_share"].value - 1) > 0.01
    assert (facts["valuation.target"].value, facts["estimate.fy1.revenue"].value) == (850, 250e9)
    assert "META.xlsx at Assumptions!" in facts["dcf.terminal_growth"].assumption.reason


def test_nothing_that_the_analyst_wrote_is_lost(year, tmp_path):
    for folder in folders(year):
        for name in ("META.html", "META.md"):
            page = text_of(folder / name)
            assert [words for words in WORDS if words not in page] == [], folder / name
        delphi("assumptions", folder / "META.json", "--out", back := tmp_path / f"{folder.name}.toml")
        given = tomllib.loads(back.read_text(encoding="utf-8"))
        if folder == year.published:
            assert given["call"] | {"date": CALL["date"]} == CALL | {"target": 850, "thesis": [*CALL["thesis"], ADDED]}
            assert ADDED in text_of(folder / "META.html")
        else:
            assert {key: given[key] for key in WRITTEN} == WRITTEN
        facts = note_in(folder).facts
        pinned = [facts[f"pin.{key}"].value for key in ("q1_fy2025.revenue", "q1_fy2025.eps", "fy2025.revenue")]
        assert pinned == [41_500e6, 5.4, 192_000e6]


def test_an_answer_stays_with_its_objection_from_note_to_note(year):
    for folder in folders(year):
        [objection] = (entry for entry in note_in(folder).objections if entry.id == "own.assumption")
        assert objection.own_answer.text == CALL["answers"][1]["text"]


def test_every_note_verifies_and_the_old_ones_are_kept_by_their_dates(year, data_dir):
    assert sorted(year.notes.parent.rglob("META.json")) == sorted(folder / "META.json" for folder in folders(year))
    assert (year.notes / START / "META.json").read_bytes() == year.first
    for folder in folders(year):
        # Reading the sources again is slow, so only the oldest note and the newest are checked against them.
        sources = ("--data", data_dir) * (folder in (year.notes / START, year.published))
        delphi("verify", folder / "META.json", *sources)
    for older, newer in pairwise(DAYS[:-1]):
        update = json.loads((year.notes / newer / "META.update.json").read_bytes())
        assert (update["old_as_of"], update["new_as_of"]) == (older, newer)


def test_the_last_note_scores_the_years_calls(year):
    page = text_of(year.published / "META.md")
    assert page.count("| Analyst | Overweight | $800 |") == 4
    assert "| Q1 FY2025 | 3 Mar 2025 | Analyst | $41.5bn | $42.3bn | −1.9% |" in page
