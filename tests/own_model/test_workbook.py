"""A workbook that comes back. Expected values are LibreOffice's, or the desk's on the same change made by name."""

import io
import re
import zipfile
from datetime import date, timedelta
from pathlib import Path

import openpyxl
import pytest

import delphi
from delphi import BadInput, research
from delphi.evidence.own_call import CellEdit, OwnInputs
from delphi.files.spreadsheet import fingerprint, parse
from delphi.sources.saved import fixture_snapshot
from delphi.sources.workbooks import read_workbook
from delphi.valuation.own_model.edited import EditedModel
from tests.acme import AS_OF, acme, run, value
from tests.faults.mutators import zipped
from tests.render.workbook.books import INVENTED, PEERS, named, on_a_model_file, opened, recalculated, with_changes

FIRM = acme(peers=PEERS)
UNRATED = acme(flows={"revenue": None})


def rewritten(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return zipped((name, change(archive.read(name))) for name in archive.namelist())


def saved(content, folder, name="mine.xlsx"):
    (path := folder / name).write_bytes(content)
    return path


@pytest.fixture(scope="module")
def small():
    """With no value it has few cells, and is quick to read."""
    return run(UNRATED).to_xlsx()


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """A bank's, with no saved results."""
    content = with_changes(run(INVENTED["bank"](), beta=1.2).to_xlsx(), terminal_growth="=0.02+0.5%", beta="1,1")
    return saved(content, tmp_path_factory.mktemp("edited"))


def test_an_edit_is_an_override_that_names_its_cell_and_replaces_an_earlier_setting(edited):
    note, by_name = (
        research(INVENTED["bank"](), assumptions=edited),
        run(INVENTED["bank"](), terminal_growth=0.025, beta=1.1),
    )
    assert value(note, "valuation.target") == pytest.approx(value(by_name, "valuation.target"))
    reason = note.facts["dcf.terminal_growth"].assumption.reason
    assert re.fullmatch(r"Set in mine\.xlsx at Assumptions!B\d+, in place of .*", reason)
    assert research(INVENTED["bank"](), assumptions=note).to_json() == note.to_json()


def test_the_call_comes_back_as_it_was_edited_and_loses_nothing(tmp_path):
    call = {"rating": "buy", "target": 40, "thesis": ["Two\nlines.", "=Old."], "conditions": ["Sales fall."]}
    content = research(UNRATED, assumptions={"call": call}).to_xlsx()
    changes = {"own_rating": "Sell", "own_target": "$25", "own_thesis_2": None, "own_thesis_3": "New."}
    note = research(UNRATED, assumptions=saved(with_changes(content, **changes), tmp_path))
    assert (note.rating, value(note, "valuation.target")) == ("UNDERWEIGHT", 25)
    assert [text.text for text in note.call.texts] == ["Two\nlines.", "New.", "Sales fall."]
    assert re.fullmatch(r"Set in mine\.xlsx at Summary!B\d+\.", note.facts["valuation.target"].assumption.reason)


def test_a_sheet_may_skip_to_the_last_row_as_libreoffice_does_after_a_deletion(small, tmp_path):
    content = rewritten(
        small, lambda part: part.replace(b"</sheetData>", b'<row r="1048576"/></sheetData>', b"tabSelected" in part)
    )
    assert content != rewritten(small, bytes)
    assert read_workbook(saved(content, tmp_path)).changed == ()


@pytest.mark.parametrize(
    ("typed", "fault"),
    [(None, "is empty"), ("n/a", "holds 'n/a'"), ("=1/0", "gives an error"), ("=-2^2", "result was not saved")],
)
def test_an_input_that_is_no_number_is_refused_by_its_cell(small, tmp_path, typed, fault):
    with pytest.raises(BadInput, match=rf"mine\.xlsx, cell \w+!B\d+ .*{fault}.* It was 30\."):
        research(UNRATED, assumptions=saved(with_changes(small, price=typed), tmp_path))


def test_nine_for_nine_percent_is_refused(small, tmp_path):
    with pytest.raises(BadInput, match=r"Statements!\w+: .* is 9, which is 900%. Type 9% or 0.09"):
        research(UNRATED, assumptions=saved(with_changes(small, ttm_effective_tax_rate=9), tmp_path))


def test_a_cell_is_found_on_a_renamed_sheet_and_read_in_its_scale(small, tmp_path):
    def renamed(part):
        return (
            part.replace(b'"Statements"', b'"Al\'s, 2"')
            .replace(b"'Statements'!", b"Statements!")
            .replace(b"Statements!", b"'Al''s, 2'!")
        )

    book = read_workbook(saved(rewritten(with_changes(small, ttm_net_income=1234), renamed), tmp_path))
    (edit,) = EditedModel(book).edits.values()
    assert (edit.fact, edit.value) == ("ttm.net_income", 1234e6)
    assert edit.place.startswith("mine.xlsx at Al's, 2!")


def test_a_formula_is_the_same_however_a_spreadsheet_spells_it():
    def identity(formula):
        return fingerprint(parse(formula)[0], [1, 1])

    assert identity("=MAX(a_1,1e-06)*0.33333333333333331") == identity("= max($B$2, 0.000001) * 0.333333333333333")
    assert identity("=MAX(A1,1)") != identity("=MAX(A1,1.001)") != identity("=MIN(A1,1.001)")


def test_a_deleted_cell_is_one_reference_that_leads_nowhere():
    template, references = parse("=COUNT(#REF!B5,DCF!#REF!,#REF!)")
    assert (template, [reference.first for reference in references]) == ("COUNT(_0,_1,_2)", [""] * 3)


def _foreign(names=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name in names:
        book.defined_names[name] = openpyxl.workbook.defined_name.DefinedName(name, attr_text="Sheet!$A$1")
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", _foreign, "is not the workbook of a Delphi note.*--format xlsx"),
        ("a.toml", lambda: _foreign(["rating"]), "an earlier version wrote it.*--format xlsx"),
        ("a.xlsm", _foreign, "with macros. Save it as a plain"),
        ("a.ods", lambda: zipped([("mimetype", b"")]), "OpenDocument file. Save it as a plain"),
        ("a.xls", lambda: b"\xd0\xcf\x11\xe0", "an old .xls workbook.*--format xlsx"),
        ("a.xlsx", lambda: zipped([("a.xml", bytes(21 * 2**20))], zipfile.ZIP_DEFLATED), "limit of 20 MB"),
    ],
)
def test_another_file_is_told_what_is_wanted(tmp_path, name, content, message):
    with pytest.raises(BadInput, match=message):
        delphi.value(saved(content(), tmp_path, name))


def test_a_workbook_of_another_company_or_a_later_day_is_refused(small, tmp_path):
    other = UNRATED.model_copy(update={"company": UNRATED.company.model_copy(update={"ticker": "BETA"})})
    with pytest.raises(BadInput, match="a workbook of ACME, not of BETA"):
        research(other, assumptions=saved(small, tmp_path))
    with pytest.raises(BadInput, match="after the note's date"):
        research(UNRATED.model_copy(update={"as_of": AS_OF - timedelta(days=1)}), assumptions=saved(small, tmp_path))


@pytest.mark.parametrize(("day", "is_stale"), [(AS_OF, False), (date(2025, 6, 2), True)])
def test_a_price_lasts_a_day_a_reported_figure_until_results_and_an_assumption_for_good(day, is_stale):
    figures = {"market.price": (12, "day"), "balance.cash": (7, "results"), "dcf.tax_rate": (0.3, "always")}
    cells = [
        CellEdit(fact=key, label=key, value=figure, place="a.xlsx at A!B1", as_of=day, lasts=lasts)
        for key, (figure, lasts) in figures.items()
    ]
    note = research(acme(as_of=AS_OF + timedelta(days=1)), assumptions=OwnInputs(as_of=day, cells=cells))
    assert [note.facts[key].is_override for key in figures] == [False, not is_stale, True]
    said = " ".join(gap.reason for gap in note.gaps if gap.warning)
    assert "market.price in a.xlsx at A!B1" in said
    assert ("balance.cash in a.xlsx at A!B1 came before the results" in said) == is_stale


def test_the_edited_workbook_stays_where_the_note_is_written(cli, small):
    UNRATED.save("acme.json")
    assert cli("note", "acme.json", "--format", "json,xlsx")[0] == 0
    (path := Path("out/ACME.xlsx")).write_bytes(mine := with_changes(small, price=12))
    assert cli("note", "acme.json", "--assumptions", path, "--format", "json")[0] == 0
    assert value(delphi.Note.load("out/ACME.json"), "market.price") == 12
    code, _, said = cli("note", "acme.json", "--assumptions", path, "--format", "xlsx")
    assert (code, "is an input of this run" in said, path.read_bytes()) == (2, True, mine)


def every_input_moved(content):
    """All but the whole numbers, each by its own part."""
    book, file = opened(content), io.BytesIO()
    blue = (cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.font.color)
    for number, cell in enumerate(cell for cell in blue if cell.font.color.rgb == "FF0000FF"):
        if cell.data_type == "n" and cell.value and not (abs(cell.value) <= 10 and cell.value == int(cell.value)):
            cell.value *= 1 - number % 7 / 300
    book.save(file)
    return file.getvalue()


def year_typed_over(content, label, figure):
    book, file = opened(content), io.BytesIO()
    next(row for row in book["DCF"].iter_rows() if row[0].value == label)[4].value = figure
    book.save(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    """For each, its company, the file that LibreOffice saved, and the results in it."""
    plain, amazon = run(FIRM).to_xlsx(), fixture_snapshot("AMZN")
    trials = {
        "unedited": (FIRM, plain),
        "firm": (FIRM, every_input_moved(plain)),
        "parts": (amazon, every_input_moved(research(amazon, method="sum-of-the-parts").to_xlsx())),
        "rates": (FIRM, with_changes(plain, wacc=0.11, risk_free=0.015)),
        "year": (FIRM, year_typed_over(plain, "Revenue", 1500)),
        "model file": (acme(), with_changes(on_a_model_file({"forecast": {"tax_rate": 0.3}}).to_xlsx(), premium=0.06)),
        "result": (FIRM, year_typed_over(plain, "Net reinvestment", 5)),
    }
    books = recalculated({key: trial[1] for key, trial in trials.items()}, folder := tmp_path_factory.mktemp("lo"))
    return {key: (trials[key][0], folder / f"out/{at}.xlsx", books[key]) for at, key in enumerate(trials)}


@pytest.mark.libreoffice
def test_an_unedited_one_gives_the_same_note(trials):
    assert research(FIRM, assumptions=trials["unedited"][1]).to_json() == run(FIRM).to_json()


@pytest.mark.parametrize("name", ["firm", "parts", "year", "model file"])
@pytest.mark.libreoffice
def test_an_edited_one_gives_what_it_shows(trials, name):
    company, path, book = trials[name]
    note = research(company, assumptions=path)
    shown = {"dcf_value_per_share": note.method.intrinsic, "value_per_share": "valuation.value_per_share"}
    for cell, fact_id in (shown | {"target": "valuation.target"}).items():
        assert value(note, fact_id) == pytest.approx(named(book, cell).value, rel=1e-9)
    assert named(book, "check").value[:2] != "OK"


@pytest.mark.libreoffice
def test_what_the_desk_would_decide_again_is_held_and_comes_back_with_the_edits(trials, tmp_path):
    _, path, book = trials["rates"]
    valued, note = delphi.value(path), research(FIRM, assumptions=path)
    shown = pytest.approx(named(book, "dcf_value_per_share").value, rel=1e-9)
    assert (valued.value_per_share, value(note, "dcf.value_per_share")) == (shown, shown)
    assert {cell.fact for cell in note.own_inputs.cells if cell.is_held} == {
        "dcf.terminal_growth",
        "dcf.terminal_wacc",
    }
    assert re.search(r"typed over at Cost of capital!B\d+ \(cost of capital\)", valued.warnings[0])
    assert valued.warnings[0] in str(valued)
    assert valued.warnings[0] in note.to_markdown().replace("\\", "")
    assert research(FIRM, assumptions=saved(note.to_xlsx(), tmp_path)).to_json() == note.to_json()


@pytest.mark.libreoffice
def test_a_result_that_is_typed_over_is_refused_by_its_cell(trials):
    with pytest.raises(BadInput, match=r"typed over at DCF!E\d+, which no assumption can stand for"):
        delphi.value(trials["result"][1])
