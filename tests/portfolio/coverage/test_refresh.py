import gzip
from datetime import UTC, date, datetime

import pytest
from openpyxl import Workbook

import delphi
from delphi.evidence.usage import Usage
from tests.portfolio.coverage.company import data_folder, told
from tests.portfolio.coverage.test_folder import STORED

MAY = {"2024-05-02": 21}


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_refresh_keeps_the_view_and_the_formats_and_leaves_nothing_to_tell(first_data, tmp_path, home):
    notes, data = tmp_path / "notes", data_folder(tmp_path / "data", MAY | {"2024-09-03": 21}, quarter=300).root
    delphi.research("ACME", data=first_data, overrides={"wacc": 0.09}).save(notes, ["json", "md"])
    before = files_in(notes)
    [company] = delphi.coverage(notes, data=data, as_of="2024-05-02", refresh=True).companies
    new, after = delphi.Note.load(notes / "ACME.json"), files_in(notes)
    assert (new.as_of, new.facts["dcf.wacc"].value, new.facts["q.revenue"].value) == (date(2024, 5, 2), 0.09, 300)
    assert (list(told(company)), company.rating_now, company.needs_refresh) == (["results"], new.rating, False)
    assert {name: after[f"2024-03-15/{name}"] for name in before} == before
    assert ("ACME.md" in after, "ACME.html" in after, company.refreshed.update in after) == (True, False, True)
    assert company.refreshed.earlier == "2024-03-15/ACME.json"
    assert str(delphi.coverage(notes, data=data, as_of="2024-05-02", refresh=True)) == ""
    assert files_in(notes) == after
    delphi.coverage(notes, data=data, refresh=True)
    history = delphi.Note.load(notes / "ACME.json").history
    assert [str(past.as_of) for past in history.notes] == ["2024-03-15", "2024-05-02"]


def test_a_note_with_no_news_is_not_made_again(covered, notes_folder):
    before = files_in(notes_folder)
    assert covered(MAY, refresh=True).refreshed is None
    assert files_in(notes_folder) == before


def _with_a_judgment(data):
    desk = delphi.Desk("ACME", data=data)
    desk.judge(moat="none")
    return desk.run()


def _changed(note, **fields):
    return note.model_copy(update=fields).sealed()


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda note, data: _changed(note, usage=Usage(mind="local/small")), "local/small, as no --model is given"),
        (lambda note, data: _changed(note, weights=note.weights | {"Mine": 10.0}), "your analysts (Mine)"),
        (lambda note, data: _with_a_judgment(data), "your judgments"),
        (
            lambda note, data: _changed(delphi.research("ACME", data=data, overrides={"wacc": 0.09}), own_inputs=None),
            "the figures that you set",
        ),
    ],
)
def test_a_note_whose_inputs_cannot_be_carried_is_left_alone(covered, note, first_data, notes_folder, make, says):
    (notes_folder / "ACME.json").write_text(make(note, first_data).to_json(), encoding="utf-8")
    before = files_in(notes_folder)
    assert says in told(covered(MAY, quarter=300, refresh=True))["not_refreshed"]
    assert files_in(notes_folder) == before


def test_a_note_beside_an_edited_workbook_is_left_alone(covered, notes_folder):
    resaved = Workbook()
    resaved.active.title, resaved.properties.created = "Summary", datetime(2024, 3, 15, tzinfo=UTC)
    resaved.save(notes_folder / "ACME.xlsx")
    before = files_in(notes_folder)
    assert "ACME.xlsx has been edited" in told(covered(MAY, quarter=300, refresh=True))["not_refreshed"]
    assert files_in(notes_folder) == before


@pytest.mark.filings
def test_a_real_note_of_format_1_is_refreshed_on_later_results(data_dir, tmp_path, home):
    (tmp_path / "NVDA.json").write_bytes(gzip.decompress((STORED / "note-v1-NVDA.json.gz").read_bytes()))
    [company] = delphi.coverage(tmp_path, data=data_dir, as_of="2026-06-01", refresh=True).companies
    assert "Q1 FY2027 revenue was" in told(company)["results"]
    assert delphi.Note.load(tmp_path / "NVDA.json").as_of == date(2026, 6, 1)
    assert (tmp_path / company.refreshed.update).is_file()
