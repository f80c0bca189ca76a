import io
import zipfile

import pytest

from delphi import BadInput, Note
from delphi.render.house import House
from delphi.render.workbook import workbook
from tests.acme import acme, peer, run, value
from tests.render.workbook.books import EVERY_OPTION, cells, grids, grids_of, named, on_a_model_file, opened

BLUE = "FF0000FF"


@pytest.fixture(scope="module")
def content(nvda):
    return workbook(nvda)


@pytest.fixture(scope="module")
def book(content):
    return opened(content)


def beside(book, name):
    cell = named(book, name)
    return cell.parent.cell(cell.row, 4).value


def is_blue(cell):
    return cell.font.color is not None and cell.font.color.rgb == BLUE


def texts(book):
    return " ".join(cell.value for cell in cells(book) if cell.data_type == "s")


def test_the_same_note_gives_the_same_bytes_when_saved_and_opened_again(nvda, content, tmp_path):
    (path,) = nvda.save(tmp_path, ["json"])
    assert workbook(Note.load(path)) == content
    assert opened(content).properties.created.date() == nvda.as_of


def test_terminal_growth_is_a_constant_and_the_value_a_formula(nvda, book):
    assert named(book, "terminal_growth").value == pytest.approx(value(nvda, "dcf.terminal_growth"))
    assert named(book, "dcf_value_per_share").value == (
        "=equity_value/share_divisor*(1+roll_rate*years_since)-dcf_dividends_since"
    )
    assert named(book, "cost_of_equity").value == "=risk_free+beta*premium"


def test_a_viewer_that_does_not_recalculate_shows_the_notes_figures(nvda, content):
    stored = opened(content, results=True)
    assert named(stored, "value_per_share").value == pytest.approx(value(nvda, "valuation.value_per_share"))
    assert named(stored, "ttm_revenue").value == value(nvda, "ttm.revenue") / 1e6
    assert (named(stored, "rating").value, named(stored, "check").value[:2]) == (nvda.rating, "OK")
    for live, published in zip(grids(stored), grids_of(nvda), strict=True):
        assert live == pytest.approx(published)


def test_every_constant_is_blue_and_no_formula_is(book):
    for cell in cells(book):
        is_published = (
            cell.parent.title in ("Summary", "Record")
            or "Year" in cell.number_format
            or "Terminal" in cell.number_format
        )
        if cell.data_type != "s" and not is_published:
            assert is_blue(cell) == (cell.data_type == "n"), cell


def test_each_input_has_its_source_or_reason(book):
    assert beside(book, "risk_free").startswith("FRED, DGS10, ")
    assert beside(book, "terminal_tax_rate").startswith("Default. The US federal rate")
    assert beside(book, "moat_part").startswith("Judgment. ")
    assert beside(book, "raw_beta").startswith("Computed by the desk from weekly closes")
    listed = [row for row in book["Sources"].iter_rows(min_row=5) if row[1].value]
    tabled = [
        cell for cell in cells(book) if cell.parent.title in ("Statements", "Quarters", "Comps") and is_blue(cell)
    ]
    assert len(listed) == len(tabled)
    revenue = next(row for row in listed if row[1].value == "=ttm_revenue")
    assert revenue[4].value.startswith("SEC EDGAR, us-gaap:Revenues, 10-K filed ")
    assert revenue[5].hyperlink.target.startswith("https://www.sec.gov/Archives/edgar/data/1045810/")


def test_an_override_is_an_input_and_is_marked():
    book = opened(workbook(run(wacc=0.09)))
    assert (named(book, "wacc").value, beside(book, "wacc")) == (0.09, "Set by the user.")


def test_a_path_is_a_row_of_inputs_and_the_figures_that_it_replaces_say_so():
    book = opened(workbook(on_a_model_file(EVERY_OPTION)))
    growth = next(row for row in book["DCF"].iter_rows() if row[0].value == "Revenue growth")
    assert [cell.value for cell in growth[2:12] if is_blue(cell)] == [0.1, 0.2] * 5
    assert "model.toml" in growth[-1].value
    assert beside(book, "growth_5").endswith("instead.")
    assert not beside(book, "terminal_growth").endswith("instead.")


def test_a_name_stays_text():
    names = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "https://example.com", "{=1}", "<r>&</r>"]
    rivals = [peer(ticker, 15) for ticker in "ABCDEFG"]
    note = run(acme(name=names[0], peers=tuple(rivals)))
    renamed = [entry.model_copy(update={"name": name}) for entry, name in zip(note.peers, names, strict=True)]
    book = opened(workbook(note.model_copy(update={"peers": renamed})))
    shown = [book["Summary"]["A1"], *book["Comps"][5][3:10]]
    assert sorted(cell.value.strip() for cell in shown) == sorted(["=1+1 (ACME)", *names])
    for cell in shown:
        assert (cell.data_type, cell.hyperlink) == ("s", None)
        assert cell.quotePrefix == cell.value.startswith(tuple("=+-@"))


def test_control_characters_and_footer_codes_are_made_harmless():
    note = run(acme(year=2024))
    company = note.company.model_copy(update={"name": "A\x00B\x1b\ud800 &P"})
    content = workbook(note.model_copy(update={"company": company}), House("Elm & Oak"))
    assert opened(content)["Summary"]["A1"].value == "A B   &P (ACME)"
    page = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml").decode()
    assert "Elm &amp;&amp; Oak" in page
    assert "&amp;&amp;P (ACME)" in page


def test_an_id_in_a_saved_note_cannot_become_a_formula():
    text = run().to_json().replace('"macro.risk_free"', '"a}+NOW()+{b"')
    with pytest.raises(BadInput, match="is not the id of a fact"):
        workbook(Note.model_validate_json(text))


def test_a_note_that_is_not_rated_gives_its_statements_and_the_reason():
    note = run(acme(year=2024))
    book = opened(workbook(note))
    assert book.sheetnames == ["Summary", "Statements", "Sources", "Record"]
    assert named(book, "rating").value == "NOT RATED"
    assert note.not_rated_because in texts(book)
    assert named(book, "ttm_free_cash_flow").value == "=ttm_operating_cash_flow-ttm_capex"
    assert "value_per_share" not in book.defined_names


def test_a_vetoed_note_gives_only_its_sourced_figures(sample):
    book = opened(workbook(sample("vetoed")))
    assert "The audit vetoed the note." in texts(book)
    assert {cell.parent.title for cell in cells(book) if cell.data_type == "f"} == {"Sources", "Record"}


@pytest.mark.parametrize("name", ["sparse", "hostile"])
def test_an_odd_note_has_its_disclaimer_and_shows_no_error(sample, name):
    book = opened(workbook(sample(name)), results=True)
    assert sample(name).disclaimer in texts(book)
    assert not [cell for cell in cells(book) if cell.data_type == "e"]
