import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from delphi.journal.store import Journal

PASSWORD = "swordfish"
_databases = itertools.count()


def _programs():
    found = [*map(Path, filter(None, [shutil.which("pg_ctl")])), *Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")]
    if found:
        return found[0].resolve().parent
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("PostgreSQL is not installed")


@pytest.fixture(scope="session")
def postgres():
    """A server of its own on loopback, which asks for a password. Gives its URL, less the database."""
    programs = _programs()
    # PostgreSQL refuses to run as root, and another user cannot enter pytest's folders.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as name, socket.socket() as probe:
        folder = Path(name)
        (folder / "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *words):
            command = [programs / program, "-D", folder / "data", *words]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "delphi", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-locale", "-N")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield f"postgresql://delphi:{PASSWORD}@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "-w", "-m", "immediate")


@pytest.fixture
def database(postgres):
    """The URL of an empty database."""
    import psycopg

    name = f"journal{next(_databases)}"
    with psycopg.connect(f"{postgres}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgres}/{name}"


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.service)])
def place(request, tmp_path):
    """Where there is no journal yet, on each back end."""
    return (
        str(tmp_path / "new" / "journal.sqlite") if request.param == "sqlite" else request.getfixturevalue("database")
    )


@pytest.fixture
def journal(place):
    with Journal(place) as opened:
        yield opened


@pytest.fixture(autouse=True)
def home(home):
    return home
