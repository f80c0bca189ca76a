import json

import pytest

from delphi.errors import BadInput
from delphi.files import read_json
from delphi.sources.sec.companyfacts import parse_company_facts
from delphi.sources.sec.skim import read_company_facts

CONCEPT = {"label": 'A "label": {"label": ]}}, ', "units": {"USD": [{"val": 1}]}}
BARE = {"units": {"USD": [{"val": 2}]}}


def written(tmp_path, facts, **layout):
    path = tmp_path / "facts.json"
    path.write_text(json.dumps({"cik": 1, "facts": facts}, **layout))
    return path


@pytest.mark.parametrize("layout", [{}, {"separators": (",", ":")}])
def test_unread_concepts_are_left_out_but_for_the_last_of_each_taxonomy(tmp_path, layout):
    names = {"dei": ["Odd", "Last"], "us-gaap": ["Odd", "Assets", "Other", "Revenues", "Last"]}
    facts = {taxonomy: dict.fromkeys(concepts, CONCEPT) for taxonomy, concepts in names.items()}
    assert read_company_facts(written(tmp_path, facts, **layout))["facts"] == {
        "dei": {"Last": CONCEPT},
        "us-gaap": dict.fromkeys(["Assets", "Revenues", "Last"], CONCEPT),
    }


def test_a_concept_with_no_label_is_not_lost_with_its_neighbour(tmp_path):
    facts = {"us-gaap": {"Odd": CONCEPT, "Assets": BARE, "Last": CONCEPT}}
    assert read_company_facts(written(tmp_path, facts))["facts"]["us-gaap"]["Assets"] == BARE


def test_a_file_that_is_cut_short_is_refused_at_its_true_place(tmp_path):
    path = written(tmp_path, {"us-gaap": dict.fromkeys("ABC", CONCEPT)})
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(BadInput, match=f"cut short.*column {path.stat().st_size}"):
        read_company_facts(path)


def test_a_real_company_gives_the_same_book(data_dir):
    path = data_dir / "sec/companyfacts/CIK0001321655.json.gz"
    skimmed, whole = (parse_company_facts(read(path), 1321655, {}) for read in (read_company_facts, read_json))
    assert skimmed.pages == whole.pages != {}
