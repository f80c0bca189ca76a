import io
from typing import get_args

import openpyxl
import pytest

import delphi
from delphi import BadInput, FactTable, Finding, Note, Section, UserFact
from delphi.evidence.section import BuiltInId
from delphi.render.document.sections import layout
from tests.render.pages import cards_by_fact

MARKUP = "<script>alert(1)</script> [a](b) {{ 7 * 7 }}"
FACTS = [
    UserFact("house.half", "half price", "per_share", lambda price: price / 2, ["market.price"]),
    UserFact("house.never", "undefined figure", "number", lambda price: None, ["market.price"]),
]
TABLES = [
    FactTable("Statements", ["market.price", ("= Half", "house.half"), ("Never", "house.never")]),
    FactTable("Statements", [("=1+1", "fy.revenue", "fy-1.revenue")], columns=["Now", "Before"]),
    FactTable("Years", [("Sales", "revenue")], over="years"),
]
HOUSE = Section("House <b>view</b>", ["Half is {house.half}, not {house.never}.", MARKUP], TABLES, after="valuation")
SECTIONS = [HOUSE, lambda note: Section(f"Rated {note.rating}", ["At {market.price}."]), lambda note: None]


@pytest.fixture(scope="module")
def note():
    """As a process without the user's code has it."""
    return Note.model_validate_json(delphi.research("NVDA", facts=FACTS, sections=SECTIONS).to_json())


def test_the_note_stores_them_under_its_checksum(note):
    assert note.sections == (HOUSE, Section(f"Rated {note.rating}", ["At {market.price}."]))
    assert note.verify().passed
    edited = note.model_copy(update={"sections": (Section("Other", ["Words."]),)})
    assert [finding.place for finding in edited.verify().findings] == ["checksum"]


def test_the_page_marks_it_places_it_and_keeps_its_text_as_text(note):
    page = note.to_html()
    assert page.index('id="valuation"') < page.index('id="user-1"') < page.index('id="sensitivity"')
    section = page.partition('id="user-1"')[2].partition("</section>")[0]
    assert 'House &lt;b&gt;view&lt;/b&gt; <span class="tag" data-tag="added by the user">' in section
    assert section.count("<small>User’s words</small>") == 2
    assert f"popovertarget={cards_by_fact(page)['house.half']}>" in section
    assert "&lt;script&gt;alert(1)&lt;/script&gt; [a](b) {{ 7 * 7 }}" in section
    assert "The user’s formula: A function of price" in page


def test_markdown_says_why_a_figure_is_missing(note):
    text, half = note.to_markdown(), note.facts["market.price"].value / 2
    assert "## House &lt;b&gt;view&lt;/b&gt; (added by the user)" in text
    assert rf"\[User’s words\] *Half is \${half:.0f}, not \[missing: its formula has no finite result" in text
    assert "Missing from Never: its formula has no finite result for these inputs." in text
    assert "<script>" not in text


def test_its_tables_are_frames_that_replace_no_other(note):
    tables, price = note.tables(), note.facts["market.price"].value
    assert tables["user_statements"]["Value"].tolist()[:2] == [price, price / 2]
    assert tables["user_statements"]["Value"].isna().tolist() == [False, False, True]
    assert tables["user_statements_2"].loc["=1+1"].tolist() == [215_938e6, 130_497e6]
    assert tables["user_years"].attrs["by_user"]
    assert "Net income" in tables["statements"].index


def test_the_workbook_has_them_on_a_sheet_where_text_is_no_formula(note):
    sheet = openpyxl.load_workbook(io.BytesIO(note.to_xlsx()))["Added by the user"]
    rows = {row[0].value: row for row in sheet.iter_rows()}
    assert rows["Half"][1].value == note.facts["market.price"].value / 2
    assert (rows["=1+1"][0].data_type, rows["=1+1"][1].data_type) == ("s", "f")
    assert f"[User’s words: {MARKUP}]" in rows
    assert "The user’s formula" in rows["Half price"][3].value


def test_any_fact_of_the_note_can_be_shown_in_every_format(note):
    arrays = [fact_id for fact_id, fact in note.facts.items() if not isinstance(fact.value, float)][:200]
    paths = FactTable("Paths", arrays, over="forecast")
    section = Section("Arrays", [f"{{{fact_id}}}" for fact_id in arrays[:50]], [FactTable("Whole", arrays), paths])
    shown = note.model_copy(update={"sections": (section,)}).sealed()
    assert len(shown.tables()["user_whole"]) == len(arrays) > 10
    assert "Arrays" in shown.to_html()
    assert "Arrays" in shown.to_markdown()
    assert "Added by the user" in openpyxl.load_workbook(io.BytesIO(shown.to_xlsx())).sheetnames


def test_a_desk_resumed_after_its_audit_gives_the_same_bytes(note, tmp_path):
    options = {"facts": FACTS, "sections": SECTIONS}
    path = delphi.Desk("NVDA", **options).run(until="AUDIT").save(tmp_path / "desk.json")
    assert delphi.Desk.load(path, **options).run().to_json() == note.to_json()


def test_a_vetoed_note_withholds_them():
    def refuse(note):
        yield Finding(place="sections", message=f"it has {len(note.sections)}")

    note = delphi.research("NVDA", sections=[Section("Size", ["{fy.revenue}"])], audit_rules=[refuse])
    assert (note.status, note.sections, note.audits[-1].findings[0].message) == ("vetoed", (), "it has 1")


def test_a_persons_objection_leaves_the_note_the_rules_own():
    desk = delphi.Desk("NVDA").run(until="RESEARCH")
    desk.object("Its customers are designing chips of their own.")
    note = desk.run()
    for text in (note.to_html(), note.to_markdown()):
        assert "Written by rules, with no language model." in text
        assert "The user’s own words are marked." in text
        assert "user’s agent" not in text


def test_a_section_can_follow_any_built_in_one():
    assert list(get_args(BuiltInId)) == [section["id"] for section in layout()["sections"]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Section(" "), "title"),
        (lambda: Section("Size", after="appendix"), "after: Input should be 'desk', 'overview'"),
        (lambda: Section("Size", ["x" * 4001]), "at most 4000"),
        (lambda: Section("Size", table=[]), "table: Extra"),
        (lambda: FactTable("Size", ["fy.revenue"], ["Now", "Before"]), "a label and 2 fact ids"),
        (lambda: delphi.Desk("NVDA", sections=[Section("Size", ["{fy.revnue}"])]), "'fy.revnue', which is not"),
        (lambda: delphi.Desk("NVDA", sections=[Section("Size", ["{revenue}"])]), "'revenue', which is not"),
        (lambda: delphi.Desk("NVDA", sections=["Size"]), "is a delphi.Section"),
        (lambda: delphi.Desk("NVDA", sections=[HOUSE] * 21), "at most 20"),
        (lambda: delphi.research("NVDA", sections=[lambda note: "Size"]), "gave a str"),
    ],
)
def test_a_bad_section_is_refused(make, message):
    with pytest.raises(BadInput, match=message):
        make()
