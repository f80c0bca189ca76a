import re
from pathlib import Path

import pytest

from delphi.analysis.overrides import DIALS
from delphi.desk.protocol import diagram

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_diagram_is_the_transition_table():
    assert diagram() in page("docs/architecture.md")


def test_the_readme_shows_what_make_note_prints(nvda):
    assert str(nvda) in page("README.md")


def test_every_override_is_documented():
    usage = page("docs/usage.md")
    assert [name for name in DIALS if f"`{name}`" not in usage] == []


@pytest.mark.parametrize("name", ["README.md", "docs/usage.md", "docs/models.md"])
def test_the_python_examples_run(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", page(name), re.DOTALL)[1], names)
    assert names["note"].status == "published"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []
