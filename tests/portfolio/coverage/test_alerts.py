from datetime import date

import pytest

import delphi
from delphi.sources.announcements import Announcement, AnnouncementKind, last_years_results
from tests.portfolio.coverage.company import data_folder, told

MAY = {"2024-05-01": 21, "2024-05-02": 21}


def test_a_small_move_is_no_news_and_needs_no_snapshot(covered, monkeypatch):
    monkeypatch.delattr("delphi.sources.folder.DataFolder.snapshot")
    company = covered({"2024-03-18": 21})
    assert (company.alerts, company.rating, company.rating_now) == ((), "OVERWEIGHT", "OVERWEIGHT")
    assert (company.as_of, company.price, company.price_change) == (date(2024, 3, 18), 21, pytest.approx(0.05))
    assert company.next_results == date(2024, 4, 29)  # 52 weeks after 1 May 2023


def test_a_report_counts_from_the_first_close_after_it(covered, note):
    assert covered(MAY, "2024-05-01", quarter=300).alerts == ()
    company = covered(MAY, quarter=300)
    surprise = 300 / note.facts["estimate.q1.revenue"].value - 1
    assert f"10-Q on 2024-05-01. Q1 FY2024 revenue was $300, {surprise:.1%} above" in told(company)["results"]
    assert (company.needs_refresh, company.next_results) == (True, date(2024, 7, 30))


def test_nothing_after_the_date_moves_a_byte(covered):
    later = {"2024-03-18": 21, "2024-05-02": 15}
    with_future = covered(later, "2024-03-18", quarter=300, split=("2024-05-02", 2))
    assert with_future == covered({"2024-03-18": 21}, "2024-03-18")


@pytest.mark.parametrize(
    ("closes", "rating", "says", "outdated"),
    [
        ((30, 31), "EQUAL-WEIGHT", "gives Equal-weight. It is above that now", True),
        ((30, 21), "OVERWEIGHT", "gives Equal-weight. It has since come back", False),
        ((50, 51), "UNDERWEIGHT", "gives Underweight. It is above that now", True),
        ((50, 30), "EQUAL-WEIGHT", "gives Equal-weight. It is above that now", True),
    ],
)
def test_the_price_through_a_trigger_and_the_target(covered, closes, rating, says, outdated):
    company = covered(dict(zip(("2024-03-18", "2024-03-19"), closes, strict=True)))
    assert (list(told(company)), company.rating_now, company.needs_refresh) == (["trigger", "target"], rating, outdated)
    assert says in told(company)["trigger"]
    assert {alert.day for alert in company.alerts} == {date(2024, 3, 18)}


def test_a_split_restates_the_levels_and_crosses_none(covered, note):
    company = covered({"2024-03-18": 22, "2024-03-19": 10.5}, split=("2024-03-19", 2))
    assert list(told(company)) == ["event"]
    assert "split 2-for-1 on 2024-03-19" in told(company)["event"]
    assert (company.rating_now, company.price_change) == ("OVERWEIGHT", pytest.approx(0.05))
    assert company.target == note.facts["valuation.target"].value / 2
    assert covered({"2024-03-19": 15}, split=("2024-03-19", 2)).rating_now == "EQUAL-WEIGHT"


def test_after_a_spin_off_the_notes_levels_say_nothing(covered):
    company = covered({"2024-05-02": 15}, split=("2024-05-02", 1.317), quarter=190)
    assert told(company)["results"].endswith("Q1 FY2024 revenue was $190.")
    assert "spun off on 2024-05-02" in told(company)["event"]
    assert (company.rating_now, company.value, company.target) == (None, None, None)


def test_prices_on_another_basis_are_not_compared(notes_folder, tmp_path):
    folder = data_folder(tmp_path / "data")
    folder.prices("ACME", {"2024-03-15": 40, "2024-03-18": 41})
    [company] = delphi.coverage(notes_folder, data=folder.root).companies
    assert (list(told(company)), company.rating_now) == (["unchecked"], None)
    assert "2.00 times the note's" in told(company)["unchecked"]


def test_a_material_filing_is_an_event_and_a_routine_one_is_not(covered):
    events = [("2024-03-01", "2.06"), ("2024-03-18", "4.02,9.01"), ("2024-03-19", "5.07"), ("2024-03-21", "1.03")]
    company = covered({"2024-03-20": 21}, events=events)
    assert told(company) == {"event": "The company told of errors in its past statements on 2024-03-18 (8-K)."}
    assert not company.events_checked  # since that list lacks the last report


def test_a_release_is_results_and_its_guidance_is_set_against_the_last(notes_folder, tmp_path):
    folder = data_folder(tmp_path / "data", {"2024-04-22": 21})
    outlook = "For the full year 2024, we expect revenue of ${} million to ${} million."
    folder.write("documents/ACME/2024-02-01-release.txt", outlook.format(110, 120))
    folder.write("documents/ACME/2024-04-18-release.txt", outlook.format(90, 100))
    [company] = delphi.coverage(notes_folder, data=folder.root).companies
    assert told(company) == {
        "results": "The company published its earnings release on 2024-04-18.",
        "guidance": "Lower guidance for FY2024: revenue $90m to $100m.",
    }


def test_an_old_note_is_stale_and_old_prices_are_no_quiet(covered):
    assert covered({"2024-07-12": 21}, "2024-07-13").alerts == ()
    assert list(told(covered({"2024-07-12": 21}, "2024-07-14"))) == ["stale"]
    company = covered(as_of="2024-04-15")
    assert ("prices end on 2024-03-15" in told(company)["unchecked"], company.rating_now) == (True, None)


def test_the_next_results_follow_last_years_release_and_not_a_preview():
    days = {"2023-01-03": "release", "2023-01-25": "release", "2023-02-20": "report"}
    days |= {"2023-08-01": "report", "2023-11-01": "report", "2024-01-02": "release"}
    announced = [
        Announcement(day := date.fromisoformat(written), day, AnnouncementKind(kind), "")
        for written, kind in days.items()
    ]
    assert last_years_results(announced) == date(2023, 1, 25)


def test_a_bundled_company_is_checked_against_its_fixture(nvda, tmp_path):
    nvda.save(tmp_path, ["json"])
    [company] = delphi.coverage(tmp_path).companies
    assert (company.alerts, company.price, company.next_results) == ((), 180.25, date(2026, 5, 27))
