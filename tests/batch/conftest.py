import itertools
import os
from importlib.util import find_spec

import pytest

from delphi.batch import Workers
from tests.acme import acme
from tests.batch.servers import dask_cluster, missing, s3_server

_folders = itertools.count()


@pytest.fixture(autouse=True)
def home(home, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    return home


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    if not find_spec("distributed"):
        missing("Dask")
    with dask_cluster(tmp_path_factory.mktemp("dask")) as address:
        yield address


@pytest.fixture(params=["processes", pytest.param("dask", marks=pytest.mark.service)])
def workers(request):
    return Workers(2) if request.param == "processes" else Workers(scheduler=request.getfixturevalue("scheduler"))


@pytest.fixture
def flags(workers):
    return ["--scheduler", workers.scheduler] if workers.scheduler else ["--jobs", workers.jobs]


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    if not find_spec("s3fs"):
        missing("s3fs")
    from s3fs import S3FileSystem

    with s3_server(tmp_path_factory.mktemp("s3")) as environment:
        with pytest.MonkeyPatch.context() as patch:
            _point_at(environment, patch)
            S3FileSystem(skip_instance_cache=True).mkdir("research")
        yield environment


@pytest.fixture
def bucket(s3, monkeypatch):
    _point_at(s3, monkeypatch)
    return f"s3://research/run {next(_folders)}"


@pytest.fixture(params=["folder", pytest.param("s3", marks=pytest.mark.service)])
def store(request, tmp_path):
    """Where there is nothing yet, on each back end."""
    return str(tmp_path / "new store") if request.param == "folder" else request.getfixturevalue("bucket")


@pytest.fixture
def snapshots(tmp_path):
    """Saves small companies in the working folder, and gives their files' names."""

    def save(count):
        company = acme()
        for ticker in (tickers := [f"AC{letter}" for letter in "ABCDEFGHIJKLMNOP"[:count]]):
            named = company.company.model_copy(update={"ticker": ticker, "name": f"Acme {ticker.title()}"})
            (tmp_path / f"{ticker}.json").write_text(company.model_copy(update={"company": named}).to_json())
        return [f"{ticker}.json" for ticker in tickers]

    return save


def _point_at(environment, patch):
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        patch.delenv(name)
    for name, value in environment.items():
        patch.setenv(name, value)
