import gzip
import json
from pathlib import Path

import delphi

STORED = Path(__file__).parents[2] / "stored" / "panel-v1-AAPL.json.gz"


def test_a_panel_stored_by_an_earlier_release_opens_whole_and_verifies():
    stored, panel = json.loads(gzip.decompress(STORED.read_bytes())), delphi.Panel.load(STORED)
    assert {key: panel.to_document()[key] for key in stored} == stored
    assert panel.verify().passed
    assert "In the style of Warren Buffett" in panel.to_html()


def test_an_edit_that_nothing_recomputes_fails_the_checksum():
    edited = delphi.Panel.load(STORED).model_copy(update={"warnings": ("All is well.",)})
    assert [finding.place for finding in edited.verify().findings] == ["checksum"]
