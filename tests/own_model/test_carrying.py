from datetime import date

import numpy as np
import pytest

from delphi import BadInput, Note, research
from delphi.sources.own_inputs import read_own_inputs
from tests.acme import acme, value

MODEL = 'as_of = 2026-03-13\n[forecast]\nwacc = "10%"\n'


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    (path := tmp_path_factory.mktemp("own") / "mine.toml").write_text(MODEL)
    return research(acme(), assumptions=path, overrides={"terminal_growth": "2%", "price": 12})


def test_a_note_keeps_what_its_user_gave_and_no_more(own):
    assert own.own_inputs.model == {"as_of": "2026-03-13", "forecast": {"wacc": "10%"}}
    assert (own.own_inputs.file, own.own_inputs.overrides) == ("mine.toml", {"terminal_growth": 0.02, "price": 12})


def test_a_note_its_json_and_its_inputs_each_give_the_same_note(own, tmp_path):
    [saved] = own.save(tmp_path, ["json"])
    assert read_own_inputs(own) == read_own_inputs(own.own_inputs) == read_own_inputs(saved)
    assert research(acme(), assumptions=saved).to_json() == own.to_json()


def test_a_later_note_takes_all_but_the_price_and_may_replace_the_old_one(own, tmp_path):
    [saved] = own.save(tmp_path, ["json"])
    later = research(acme().model_copy(update={"as_of": date(2026, 3, 16)}), assumptions=saved)
    assert (value(later, "dcf.wacc"), value(later, "dcf.terminal_growth")) == (0.1, 0.02)
    assert not later.facts["market.price"].is_override
    assert later.own_inputs.set_on == own.as_of
    assert Note.load(later.save(tmp_path, ["json"])[0]) == later


def test_a_dict_is_kept_as_plain_json():
    inputs = read_own_inputs({"as_of": date(2026, 3, 13), "forecast": {"wacc": np.float64(0.1)}, "name": None})
    assert inputs.model == {"as_of": "2026-03-13", "forecast": {"wacc": 0.1}}


@pytest.mark.parametrize(
    ("change", "message"),
    [({"ticker": "OTHER"}, "on OTHER, not on ACME"), ({"as_of": date(2027, 1, 4)}, "not yet known")],
)
def test_a_note_on_another_company_or_of_a_later_day_is_refused(own, change, message):
    with pytest.raises(BadInput, match=message):
        research(acme(), assumptions=own.own_inputs.model_copy(update=change))


def test_an_old_note_with_figures_set_by_hand_is_not_taken_for_the_desks(own):
    with pytest.raises(BadInput, match="Give the model file"):
        research(acme(), assumptions=own.model_copy(update={"own_inputs": None}))
