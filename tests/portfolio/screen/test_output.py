import csv
import io
import json

import pytest
from bs4 import BeautifulSoup

from delphi.cli import main
from tests.portfolio.screen.market import firm

NASTY = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r\n=1", " =1", "＝1", "a;=1", 'a";=1', "\x00=1", "\u200b=1"]


def test_with_no_flag_the_fixtures_are_ranked_as_the_contract_says(capsys, tmp_path):
    assert main(["screen", "--top", "3", "--json", "--out", str(tmp_path)]) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["as_of"], document["skipped"], len(document["ranked"])) == ("2026-03-13", [], 3)
    first = document["ranked"][0]
    assert list(first["signals"]) == ["value", "quality", "growth", "momentum"]
    assert first["score"] == pytest.approx(sum(first["signals"].values()) / 4)
    assert json.loads((tmp_path / "screen.json").read_text(encoding="utf-8")) == document


def test_a_screen_of_nothing_lists_its_reasons_and_fails(capsys):
    assert main(["screen", "--as-of", "2020-01-03", "--json"]) == 2
    out, err = capsys.readouterr()
    assert len(json.loads(out)["skipped"]) == 6
    assert "No company could be scored" in err


@pytest.mark.parametrize("given", ["value", "value=1,value=2", ""])
def test_unreadable_weights_are_refused(capsys, given):
    assert main(["screen", "--weights", given]) == 2
    assert "value=2,quality=1" in capsys.readouterr().err


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_becomes_a_formula(screen, separator):
    result = screen(*(firm(f"N{at}", name=name, sector=name) for at, name in enumerate(NASTY)), top=20)
    cells = [cell for row in csv.reader(io.StringIO(result.to_csv()), delimiter=separator) for cell in row]
    assert len(result.ranked) == len(NASTY)
    assert [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@＝\t\r")) and cell[1:3] != "0."] == []


def test_the_csv_has_a_row_for_every_name_and_numbers_stay_numbers(screen):
    result = screen(firm("A", rise=None, price=10), firm("B"), firm("C", price=None), top=1)
    top, scored, skipped = csv.DictReader(io.StringIO(result.to_csv()), quoting=csv.QUOTE_NONNUMERIC)
    assert (top["ticker"], top["momentum"], top["screen.earnings_yield"]) == ("A", "", 0.152)
    assert (scored["status"], scored["score"]) == ("scored", pytest.approx(-0.25))
    assert (skipped["ticker"], skipped["note"]) == ("C", "No price is on file by 2026-03-13.")


def test_the_page_shows_names_as_text_and_opens_each_measure_to_its_sources(screen):
    result = screen(firm("A", name="<script>alert(1)</script>"), firm("B", price=None))
    page = BeautifulSoup(result.to_html(), "html.parser")
    assert not page.find("script")
    assert page.select_one(".ranks a").text == "<script>alert(1)</script>"
    assert "ttm.net_income = $152" in page.find("pre").text
    assert page.find("dd").text == "B"
