import pytest

from tests.portfolio.broker.paper import KEY_ID, SECRET, Paper


@pytest.fixture
def paper(monkeypatch):
    server = Paper()
    for name, value in (("API_KEY_ID", KEY_ID), ("API_SECRET_KEY", SECRET), ("API_BASE_URL", server.url)):
        monkeypatch.setenv(f"APCA_{name}", value)
    yield server
    server.close()
