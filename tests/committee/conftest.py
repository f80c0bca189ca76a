import pytest

from tests.models.server import ModelServer


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("DELPHI_HOME", str(tmp_path))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    with ModelServer() as running:
        yield running
