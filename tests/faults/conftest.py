import pytest

from tests.faults.campaign import Campaign


@pytest.fixture(scope="session")
def campaign(tmp_path_factory):
    return Campaign(tmp_path_factory.mktemp("faults"), seed=0)


@pytest.fixture
def seeds(campaign, monkeypatch):
    """The folder of sound files, as the current one."""
    monkeypatch.chdir(campaign.root / "seeds")
    return campaign.root / "seeds"
