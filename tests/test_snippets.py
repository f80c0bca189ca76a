"""Runs every shell and Python block of the manual, a page at a time, with each service that they name on loopback."""

import os
import re
import shlex
from datetime import UTC, datetime

import pytest

from delphi.cli import main
from tests.batch.conftest import bucket, s3, scheduler  # noqa: F401
from tests.journal.conftest import database, postgres  # noqa: F401
from tests.live.replay import Replay, StoppedClock
from tests.live.test_bulk import ACME, facts, packed
from tests.models.server import ModelServer
from tests.portfolio.broker.conftest import paper  # noqa: F401
from tests.test_manual import PAGES, ROOT, page

pytestmark = pytest.mark.service

# The words that show a page to need a fixture, and the variable that takes the fixture's value.
NEEDS = {
    r"--data data|data=\"data\"": ("data_folder", None),
    r"--archives downloads": ("downloads", None),
    r"--live": ("sources", None),
    r"--model": ("models", "MODEL_URL"),
    r"delphi[ .]trade": ("paper", None),
    r"\$JOURNAL_URL": ("database", "JOURNAL_URL"),
    r"\$BUCKET": ("bucket", "BUCKET"),
    r"\$SCHEDULER": ("scheduler", "SCHEDULER"),
}


def blocks(path):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page(path), re.DOTALL | re.MULTILINE)


@pytest.fixture
def data_folder(data_dir, tmp_path):
    (tmp_path / "data").symlink_to(data_dir)


@pytest.fixture
def downloads(tmp_path):
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads/companyfacts.zip").write_bytes(packed({ACME: facts()}))


@pytest.fixture
def sources(data_dir, monkeypatch):
    clock = StoppedClock(datetime(2026, 3, 13, 22, tzinfo=UTC))
    monkeypatch.setattr("delphi.sources.live.settings.Clock.now", lambda _: clock.now())
    monkeypatch.setattr("delphi.sources.live.settings.Clock.sleep", lambda _, seconds: clock.sleep(seconds))
    with Replay(data_dir, clock) as server:
        monkeypatch.setenv("DELPHI_MIRROR", server.url)
        yield


@pytest.fixture
def models(monkeypatch):
    with ModelServer() as server:
        for provider, url in {"OPENAI": server.url, "ANTHROPIC": server.url.removesuffix("/v1")}.items():
            monkeypatch.setenv(f"{provider}_BASE_URL", url)
            monkeypatch.setenv(f"{provider}_API_KEY", "sk-test-0123456789abcdef")
        yield server.url


@pytest.mark.parametrize("path", [path for path in PAGES if blocks(path)], ids=lambda path: path.name)
def test_the_pages_examples_run(path, request, home, tmp_path, monkeypatch):
    code = "".join(text for _, text in blocks(path))
    assert "://" not in code, "an example takes an address from a variable, so that this test can supply it"
    for sign, (fixture, variable) in NEEDS.items():
        if re.search(sign, code):
            value = request.getfixturevalue(fixture)
            if variable:
                monkeypatch.setenv(variable, value)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for language, text in blocks(path):
        if language == "python":
            exec(text, {})
        else:
            for line in filter(None, text.splitlines()):
                run(line, monkeypatch)


def run(line, monkeypatch):
    program, *words = map(os.path.expandvars, shlex.split(line, comments=True))
    if program == "export":
        monkeypatch.setenv(*words[0].split("=", 1))
    elif program == "make":
        assert re.search(rf"^make .*(?<= ){words[0]}\b", page(".ci/run"), re.MULTILINE), line
    else:
        assert (program, main(words)) == ("delphi", 0), line
