"""What the manual states of the code. `test_snippets.py` runs its examples."""

import re
from pathlib import Path

import pytest

import delphi
import delphi.agents
import engines
from delphi.analysis.overrides import OVERRIDABLE
from delphi.cli import COMMANDS, program
from delphi.desk.protocol import diagram
from delphi.journal.monthly.machine import TRANSITIONS as MONTHLY

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def flags_of(command):
    return {"--help", *(flag for param in command.params for flag in param.opts)}


def test_the_diagrams_are_the_transition_tables():
    assert diagram() in page("docs/concepts.md")
    assert diagram() in page("README.md")
    assert diagram(MONTHLY) in page("docs/portfolio.md")


def test_the_readme_shows_what_make_note_prints(nvda):
    assert str(nvda) in page("README.md")


def test_every_command_and_override_is_documented():
    start = page("docs/start.md")
    assert [name for name in COMMANDS if f"`delphi {name}" not in start] == []
    assert [name for name in OVERRIDABLE if f"`{name}`" not in start] == []


@pytest.mark.parametrize("package", [delphi, delphi.agents, engines], ids=lambda package: package.__name__)
def test_every_public_name_is_documented(package):
    api = page("docs/api.md")
    assert [name for name in package.__all__ if not re.search(rf"[`.]{name}[`(]", api)] == []


@pytest.mark.parametrize("path", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda path: path.name)
def test_every_command_flag_and_make_target_that_a_page_names_exists(path):
    text = page(path)
    for name, rest in re.findall(r"(?:^|`|&& )delphi ([a-z]+)([^`#\n]*)", text, re.MULTILINE):
        assert set(re.findall(r"--[\w-]+", rest)) <= flags_of(COMMANDS[name]), name
    styles = set(re.findall(r"(--[\w-]+):", page("templates/page.css")))
    assert set(re.findall(r"`(--[\w-]+)", text)) <= styles.union(*map(flags_of, [program, *COMMANDS.values()]))
    targets = set(re.findall(r"^([\w-]+):", page("Makefile"), re.MULTILINE))
    assert set(re.findall(r"(?:^|`)make ([\w-]+)", text, re.MULTILINE)) <= targets


@pytest.mark.parametrize("path", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(path)):
        target = path.parent / name if name else path
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", page(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
