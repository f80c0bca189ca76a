import pytest

import delphi
from tests.portfolio.market import market


@pytest.fixture(scope="session")
def invented(tmp_path_factory):
    """Not to be changed."""
    return market(tmp_path_factory.mktemp("market")).root


@pytest.fixture(scope="session")
def half_year(invented):
    return delphi.backtest("ACME, bolt", "2024-01-01", data=invented, personas=invented / "personas", cutoff="2024-03")
