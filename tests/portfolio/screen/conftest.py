import pytest

import delphi
from tests.portfolio.screen.market import saved


@pytest.fixture(autouse=True)
def home(home):
    return home


@pytest.fixture
def screen(tmp_path):
    return lambda *snapshots, **options: delphi.screen(saved(tmp_path / "saved", *snapshots), **options)
