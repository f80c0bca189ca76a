"""No command replaces the user's files or work, and no result of another date is lost."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

import delphi
from tests.acme import acme
from tests.models.server import ModelServer

ALL = ("--format", "json,html,md,xlsx")
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture(autouse=True)
def _home(home):
    pass


@pytest.fixture
def saved(cli):
    """Saves a small company's snapshot of a day in March 2026, and gives the file's name."""

    def save(day=13, ticker="ACME"):
        company = acme()
        changes = {"as_of": date(2026, 3, day), "company": company.company.model_copy(update={"ticker": ticker})}
        Path(name := f"{ticker}-{day}.json").write_text(company.model_copy(update=changes).to_json())
        return name

    return save


def tree(folder="out"):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def links(folder="out"):
    return [link["href"] for link in BeautifulSoup(Path(folder, "index.html").read_text(), "html.parser")("a")]


def refused(cli, *words, folder="out"):
    before = tree(folder)
    code, out, err = cli(*words)
    assert (code, out, err.count("\n"), tree(folder)) == (2, "", 1, before)
    return err


def unsealed(path):
    """The file as version 0.1.0 wrote it."""
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path, "a") as archive:
            archive.comment = b""
    else:
        path.write_bytes(re.sub(rb"(?m)^.*delphi-seal.*\n", b"", path.read_bytes()))


def test_a_workbook_of_statements_is_not_replaced_by_the_note_made_from_it(cli):
    cli("template", "mine/NVDA.xlsx", "NVDA")
    words = ("note", "NVDA", "--statements", "mine/NVDA.xlsx", "--format", "json,xlsx", "--out", "mine")
    assert "is an input of this run" in refused(cli, *words, folder="mine")


@pytest.mark.parametrize("spelling", ["out/ACME.md", "out/../out/./ACME.md", "soft.md", "hard.md"])
@pytest.mark.parametrize("formats", ["json,md", "json"])
def test_an_input_stays_under_any_spelling_even_if_delphi_wrote_it(cli, saved, spelling, formats):
    cli("note", saved(), "--format", "json,md")
    Path("soft.md").symlink_to("out/ACME.md")
    Path("hard.md").hardlink_to("out/ACME.md")
    assert "is an input" in refused(cli, "note", saved(), "--document", spelling, "--format", formats)


def test_the_library_remembers_a_results_inputs(cli, saved):
    delphi.research(saved()).save("out", ["md"])
    with pytest.raises(delphi.BadInput, match="is an input"):
        delphi.research(saved(), documents=["out/ACME.md"]).save("out", ["md"])


def test_a_screen_does_not_replace_its_list_nor_a_snapshot_or_model_file_its_source(cli, saved):
    Path("out").mkdir()
    Path("out/screen.csv").write_text("Ticker\nNVDA\nMSFT\n")
    shutil.copy(saved(), "out/acme.json")
    for words in (
        "screen --universe out/screen.csv --out out",
        "snapshot out/acme.json --out out/acme.json",
        "assumptions out/acme.json --out out/acme.json --force",
    ):
        assert "is an input" in refused(cli, *words.split())


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("note SNAPSHOT --out out", "ACME.json"),
        ("note SNAPSHOT --out out", "ACME.html"),
        ("note SNAPSHOT --format json,md --out out", "ACME.md"),
        ("note NVDA MSFT --out out", "index.html"),
        ("debate SNAPSHOT --out out", "ACME.debate.html"),
        ("panel SNAPSHOT --out out", "ACME.panel.json"),
        ("screen --out out", "screen.csv"),
        ("score --out out", "track-record.html"),
        ("monthly --out out", "2026-03-screen.csv"),
        ("backtest AAPL --data nowhere --start 2025-01-01 --out out", "backtest.json"),
        ("snapshot NVDA --out out/mine.json", "mine.json"),
        ("assumptions NVDA --out out/mine.toml", "mine.toml"),
        ("template out/mine.csv", "mine.csv"),
    ],
)
def test_no_command_replaces_a_file_that_delphi_did_not_write(cli, saved, words, name):
    Path("out").mkdir()
    Path("out", name).write_text('{"mine": 1}')
    assert name in refused(cli, *words.replace("SNAPSHOT", saved()).split())


def test_neither_a_link_nor_another_kind_of_result_is_replaced(cli, saved):
    cli("snapshot", saved(), "--out", "out/ACME.json")
    assert "another kind of result (snapshot)" in refused(cli, "note", saved())
    Path("out/ACME.md").symlink_to("nowhere")
    assert "is a link" in refused(cli, "note", saved(), "--format", "md")


@pytest.mark.parametrize("command", ["note", "debate", "panel"])
def test_the_refusal_comes_before_a_model_is_paid(cli, saved, command):
    Path("out").mkdir()
    for name in ("ACME.html", "ACME.debate.html", "ACME.panel.html"):
        Path("out", name).write_text("mine")
    with ModelServer() as server:
        err = refused(cli, command, saved(), "--out", "out", "--model", "local/m", "--base-url", server.url)
        assert ("not a file that Delphi wrote" in err, server.requests) == (True, [])


def test_an_edited_file_is_the_users_work_wherever_the_folder_has_gone(cli, saved, monkeypatch, tmp_path):
    cli("note", saved(), *ALL, "--out", "first")
    Path("first").rename("out")
    monkeypatch.setenv("DELPHI_HOME", str(tmp_path / "another home"))
    book = openpyxl.load_workbook("out/ACME.xlsx")
    book.active["H1"] = "mine"
    book.save("out/ACME.xlsx")
    for name in ("ACME.md", "ACME.html"):
        Path("out", name).write_text(Path("out", name).read_text() + "Mine.\n")
    for ending in ("xlsx", "md", "html"):
        assert f"ACME.{ending} has been edited" in refused(cli, "note", saved(), "--format", f"json,{ending}")
    edited = tree()
    assert cli("note", saved(16), "--format", "json")[0] == 0
    assert tree("out/2026-03-13") == edited


def test_an_edited_table_of_a_screen_is_kept(cli, saved):
    words = ("screen", saved(), saved(ticker="OTHER"), "--out", "out")
    assert [cli(*words)[0], cli(*words, "--top", 1)[0], len(tree())] == [0, 0, 3]
    with Path("out/screen.csv").open("a") as table:
        table.write("mine\n")
    assert "screen.csv has been edited" in refused(cli, *words)


def test_a_seal_is_unseen_and_survives_a_change_of_line_ends(cli, saved):
    cli("note", saved(), *ALL)
    text, page = Path("out/ACME.md").read_text(), Path("out/ACME.html").read_text()
    assert "delphi-seal" not in MarkdownIt().render(text) + BeautifulSoup(page, "html.parser").get_text()
    assert openpyxl.load_workbook(io.BytesIO(Path("out/ACME.xlsx").read_bytes())).sheetnames[0] == "Summary"
    Path("out/ACME.md").write_text(text, newline="\r\n")
    assert (cli("note", saved(), *ALL, "--set", "wacc=0.09")[0], len(tree())) == (0, 4)


@pytest.mark.parametrize("formats", ["json,html", "json", "md"])
def test_a_note_of_the_same_date_is_replaced_in_place(cli, saved, formats):
    for wacc in (0.09, 0.1):
        assert cli("note", saved(), "--format", formats, "--set", f"wacc={wacc}")[0] == 0
    assert sorted(tree()) == sorted(f"ACME.{ending}" for ending in formats.split(","))


def test_an_edited_json_is_kept(cli, saved):
    cli("note", saved(), "--format", "json")
    note = json.loads(Path("out/ACME.json").read_text())
    note["facts"]["dcf.wacc"]["value"] = 0.5
    Path("out/ACME.json").write_text(json.dumps(note))
    assert cli("note", saved(), "--format", "json")[0] == 0
    assert json.loads(Path("out/2026-03-13/ACME.json").read_text()) == note


def test_yesterdays_note_is_kept_in_every_format_where_diff_can_read_it(cli, saved):
    cli("note", saved(), *ALL)
    yesterday = tree()
    code, out, _ = cli("note", saved(16))
    assert (code, "out/2026-03-13/ACME.json" in out, tree("out/2026-03-13")) == (0, True, yesterday)
    assert sorted(name for name in tree() if "/" not in name) == ["ACME.html", "ACME.json", "index.html"]
    assert str(delphi.Note.load("out/ACME.json").as_of) == "2026-03-16"
    assert cli("diff", "out/2026-03-13/ACME.json", "out/ACME.json")[0] == 0
    assert links() == ["ACME.html", "2026-03-13/ACME.html"]


def test_going_back_and_forth_between_dates_loses_nothing_and_repeats_nothing(cli, saved):
    for day in (13, 16, 13, 16):
        cli("note", saved(day))
    assert links() == ["ACME.html", "2026-03-13/ACME.html"]
    cli("note", saved(13), "--set", "wacc=0.09")
    # The later note shows the earlier one, so it changes once, and what it said before is kept.
    for _ in range(2):
        cli("note", saved(16))
        assert links() == ["ACME.html", "2026-03-16/ACME.html", "2026-03-13/ACME.html", "2026-03-13-2/ACME.html"]
    before, after = (delphi.Note.load(f"{folder}/ACME.json") for folder in ("out/2026-03-16", "out"))
    assert before.history != after.history


def test_formats_of_one_note_stay_together_and_those_of_another_leave(cli, saved):
    Path("out").mkdir()
    Path("out/ACME.xlsx").write_text("mine")
    cli("note", saved())
    cli("note", saved(), "--format", "md")
    first = tree()
    assert sorted(first) == ["ACME.html", "ACME.json", "ACME.md", "ACME.xlsx"]
    cli("note", saved(), "--format", "json", "--set", "wacc=0.09")
    assert sorted(name for name in tree() if "/" not in name) == ["ACME.json", "ACME.xlsx"]
    assert tree("out/2026-03-13") | {"ACME.xlsx": b"mine"} == first


@pytest.mark.parametrize("command", ["debate", "panel", "screen", "snapshot"])
def test_other_results_of_another_date_are_kept(cli, saved, command):
    out = "out/acme.json.gz" if command == "snapshot" else "out"
    others = (lambda day: [saved(day, "OTHER")]) if command == "screen" else (lambda day: [])
    assert cli(command, saved(), *others(13), "--out", out)[0] == 0
    earlier = tree()
    assert cli(command, saved(16), *others(16), "--out", out)[0] == 0
    assert (tree("out/2026-03-13"), len(tree())) == (earlier, 2 * len(earlier))


def test_files_with_no_seal_are_recognised_and_kept_once(cli, saved):
    words = ("note", saved(), saved(ticker="OTHER"), *ALL, "--fresh")
    cli(*words)
    for path in Path("out").iterdir():
        unsealed(path)
    old = tree()
    for _ in range(2):
        assert cli(*words)[0] == 0
        assert (tree("out/2026-03-13"), len(tree())) == (old, 2 * len(old))
    assert links() == ["ACME.html", "OTHER.html"]


def test_the_index_lists_every_note_whichever_run_or_format_wrote_it(cli, saved, monkeypatch, tmp_path):
    cli("note", saved(ticker="A"), saved(ticker="B"))
    for ticker, formats in (("C", "json"), ("D", "xlsx"), ("E", "html")):
        cli("note", saved(ticker=ticker), "--format", formats)
    cli("debate", saved(), "--out", "out")
    cli("snapshot", saved(), "--out", "out/inputs.json")
    delphi.research(saved(ticker="F")).save("out")
    assert links() == ["A.html", "B.html", "C.json", "D.xlsx", "E.html", "F.html"]
    shutil.copytree("out", "copy")
    monkeypatch.setenv("DELPHI_HOME", str(tmp_path / "another home"))
    cli("note", saved(ticker="A"), "--out", "copy")
    assert tree("copy") == tree()


def test_one_note_leaves_the_users_own_index_alone_and_says_so(cli, saved):
    cli("note", saved(ticker="A"))
    Path("out/index.html").write_text("mine")
    code, _, err = cli("note", saved(ticker="B"))
    assert (code, "No index was written" in err, Path("out/index.html").read_text()) == (0, True, "mine")


def test_a_closed_pipe_loses_no_note_and_no_exit_code(saved, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "delphi", "note", "ZZZZ", *(saved(ticker=name) for name in "ABC"), "--json"]
    environment = os.environ | {"PYTHONPATH": str(EXAMPLES.parent)}
    run = subprocess.run(words, stdout=writer, stderr=writer, env=environment, check=False)
    os.close(writer)
    assert (run.returncode, links()) == (2, ["A.html", "B.html", "C.html"])


@pytest.mark.parametrize("kept", [0, 1, 50, 4096, -4096, -10])
def test_a_journal_that_is_cut_short_is_refused_and_left_as_it_is(cli, saved, kept):
    delphi.record(delphi.research(saved()), journal="out/journal.sqlite")
    journal = Path("out/journal.sqlite")
    journal.write_bytes(journal.read_bytes()[:kept])
    for words in ("score", "journal list", f"debate {saved()}", "journal copy out/journal.sqlite out/copy.sqlite"):
        assert "journal.sqlite" in refused(cli, *words.split(), "--journal", journal)


def test_a_private_company_filed_under_a_listed_ticker_is_not_scored(cli, data_dir):
    Path("prices.csv").write_text("Date,Close\n2025-02-27,20\n2025-02-28,21\n")
    for command in ("note", "debate", "panel"):
        assert cli(command, "KO", "--statements", EXAMPLES / "acme.csv", "--prices", "prices.csv")[0] == 0
    card = delphi.score(data=data_dir)
    assert (card.scored, card.waiting) == ((), 0)
    assert "your own files alone" in str(card)
