import gzip
import json
from datetime import date, timedelta
from pathlib import Path

import pytest

from delphi import BadInput, Desk, Note, research
from delphi.desk import history
from delphi.desk.earlier_files import earlier_notes
from delphi.evidence.history import History
from tests.acme import value
from tests.desk.past import FIRST, SECOND, THIRD, on, three_years


@pytest.fixture(scope="module")
def years():
    return three_years()


@pytest.fixture(scope="module")
def today():
    return on(THIRD)


def read(snapshot, *places):
    return history.read_history(earlier_notes(places, snapshot.company.ticker, snapshot.as_of), snapshot)


def days(earlier):
    return [past.as_of for past in earlier.history.notes]


def filed(folder, note, subfolder=""):
    (path := folder / subfolder / "ACME.json").parent.mkdir(exist_ok=True)
    path.write_text(note.to_json())
    return path


def test_past_calls_stand_against_the_price_on_todays_shares(years):
    first, second, third = years
    calls = third.tables()["past_calls"]
    assert calls.index.tolist() == ["13 Mar 2025", "13 Mar 2025", "13 Mar 2024"]
    assert calls["By"].tolist() == ["Analyst", "Desk", "Desk"]
    assert calls["Rating"].str.upper().tolist() == ["OVERWEIGHT", second.call.desk_rating, first.rating]
    written = [60, value(second, "desk.valuation.target"), value(first, "valuation.target")]
    assert (2 * calls["Target"]).tolist() == written
    assert calls[["Price then", "Later price"]].to_numpy().tolist() == [[20, 25], [20, 25], [15, 20]]
    assert calls["Change"].tolist() == pytest.approx([1 / 4, 1 / 4, 1 / 3])


def test_past_estimates_stand_against_results_as_first_reported(years):
    first, _, third = years
    scored = third.tables()["past_estimates"]
    assert scored.index.tolist() == ["FY2025", "FY2025", "FY2024"]
    assert scored["Result"].tolist() == pytest.approx([1210, 1210, 1100])
    assert scored["EPS result"].tolist() == pytest.approx([152 * size / 200 for size in (1.21, 1.21, 1.1)])
    own, *desks = scored.to_dict("records")
    assert (own["By"], own["Error"]) == ("Analyst", pytest.approx(0.1))
    for row, note in zip(desks, (research(on(SECOND)), first), strict=True):
        revenue, low, high = (value(note, f"estimate.fy1.revenue{end}") for end in ("", ".low", ".high"))
        assert row["Error"] == pytest.approx(revenue / row["Result"] - 1)
        assert row["In range"] == ("Yes" if low <= row["Result"] <= high else "No")
        assert row["EPS"] == value(note, "estimate.fy1.eps") / 2


def test_the_note_verifies_alone_and_names_where_each_figure_was_written(years, today):
    first, _, third = years
    assert third.verify(source=today).passed
    assert first.checksum in third.explain(f"earlier.{FIRST}.desk.target")
    assert "### Ratings and targets" in third.to_markdown()


def test_a_history_moves_nothing_else(years, today, tmp_path):
    plain, third = research(today), years[2]
    assert research(today, history=tmp_path).to_json() == plain.to_json()
    assert "history" not in plain.to_document()
    assert plain.facts.items() <= third.facts.items()
    assert (plain.views, plain.conviction) == (third.views, third.conviction)


def test_a_figure_that_no_earlier_note_vouches_for_fails_the_audit(years):
    third = years[2]
    forged = third.model_copy(update={"history": History(notes=third.history.notes[1:])}).sealed()
    assert "no note of the history" in forged.verify().findings[0].message


def test_a_saved_desk_keeps_its_history(years, today, tmp_path):
    Desk(today, history=years[1]).save(tmp_path / "acme.desk")
    assert Desk.load(tmp_path / "acme.desk").run().to_json() == years[2].to_json()


def test_a_note_given_as_assumptions_is_history_unless_that_is_turned_off(years, today):
    assert days(Desk(today, assumptions=years[1])._workpapers.earlier) == [FIRST, SECOND]
    assert Desk(today, assumptions=years[1], history=False)._workpapers.earlier is None
    with pytest.raises(BadInput, match="folder of notes"):
        Desk(today, history=True)


def test_a_note_that_a_later_one_holds_is_not_opened_and_none_of_the_day_or_later_counts(years, today, tmp_path):
    filed(tmp_path, years[2])
    filed(tmp_path, years[1], str(SECOND))
    filed(tmp_path, years[0], str(FIRST)).write_text("gone")
    earlier = read(today, tmp_path)
    assert (earlier.history, earlier.gaps) == (years[2].history, ())
    assert earlier_notes([tmp_path, years[1]], "ACME", FIRST) == []


def test_of_two_notes_of_a_day_the_one_written_last_counts(years, today, tmp_path):
    other = years[0].model_copy(update={"disclaimer": "Another."}).sealed()
    filed(tmp_path, years[0], f"{FIRST}-2")
    filed(tmp_path, other, f"{FIRST}-10")
    assert read(today, tmp_path).history.notes[0].checksum == other.checksum


@pytest.mark.parametrize("fault", ["cut short", "rating", "target"])
def test_a_damaged_or_tampered_note_is_left_out_with_a_word(years, today, tmp_path, caplog, fault):
    path, document = filed(tmp_path, years[0]), years[0].to_document()
    if fault == "target":
        document["facts"]["valuation.target"]["value"] *= 2
    document |= {"rating": "NOT RATED"} if fault == "rating" else {}
    path.write_text(json.dumps(document)[: 5000 if fault == "cut short" else None])
    earlier = read(today, tmp_path)
    assert days(earlier) == []
    assert earlier.gaps[0].reason.startswith(f"The note of {FIRST} is left out")
    assert earlier.gaps[0].reason in caplog.text


def test_a_vetoed_note_a_what_if_and_another_company_are_left_out(years, today):
    what_if = research(on(SECOND), overrides={"price": 35}, history=years[0])
    assert days(read(today, what_if)) == [FIRST]
    assert days(read(today, years[0].model_copy(update={"status": "vetoed"}))) == []
    assert days(read(on(THIRD, name="Acme Mining"), years[0])) == []


@pytest.mark.parametrize(("factor", "tag"), [(1.281, ""), (None, "as written")])
def test_no_eps_is_scored_across_a_spin_off_or_where_no_price_tells_a_split(years, today, factor, tag):
    prices = today.market.history
    closes = {"closes": tuple(close / factor for close in prices.closes)} if factor else {"closes": (), "dates": ()}
    market = today.market.model_copy(update={"history": prices.model_copy(update=closes)})
    note = research(today.model_copy(update={"market": market}), history=years[1])
    assert note.tables()["past_estimates"]["EPS error"].isna().all()
    assert ("(as written)" in note.to_markdown()) is bool(tag)


def test_past_the_limit_notes_that_repeat_go_first_and_are_not_opened_again(years, today, monkeypatch):
    monkeypatch.setattr(history, "MOST_KEPT", 3)
    repeats = [years[0].model_copy(update={"as_of": FIRST + timedelta(later)}).sealed() for later in (1, 2)]
    earlier = read(today, *years[:2], *repeats)
    assert days(earlier) == [FIRST, FIRST + timedelta(2), SECOND]
    assert earlier.history.passed_over == (FIRST + timedelta(1),)


def test_a_note_of_format_1_counts(today):
    stored = Path(__file__).parents[1] / "stored" / "note-v1-model.json.gz"
    old = Note.model_validate_json(gzip.decompress(stored.read_bytes()))
    earlier = read(today.model_copy(update={"as_of": date(2026, 6, 1), "company": old.company}), stored)
    assert earlier.facts[f"earlier.{THIRD}.desk.target.written"].value == value(old, "valuation.target")


def test_the_command_reads_its_own_folder_and_a_batch_resumes_until_the_history_changes(cli, years, today, home):
    Path("acme.json").write_text(today.to_json())
    Path("out").mkdir()
    filed(Path("out"), years[1])
    batch = ("note", "acme.json", "NOSUCH", "--format", "json")
    assert "Wrote" in cli(*batch)[1]
    assert Path("out/ACME.json").read_text() == years[2].to_json()
    assert "Kept" in cli(*batch)[1]
    Path(f"out/{SECOND}/ACME.json").unlink()
    assert "Wrote" in cli(*batch)[1]
    assert Note.load("out/ACME.json").history is None
    assert cli(*batch, "--history", "nowhere")[0] == 2
