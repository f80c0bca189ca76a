import pytest

from tests.models.server import ModelServer


@pytest.fixture
def server(home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    with ModelServer() as running:
        yield running
