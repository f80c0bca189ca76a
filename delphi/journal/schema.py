"""The journal's tables, and the ordered steps that bring an older journal up to date.

Rows are only ever added. Each holds its record as a versioned JSON `document`; the other columns are for finding it.
"""

from sqlalchemy import Connection, TableClause, column, func, insert, inspect, select, table

from delphi.errors import BadInput
from delphi.journal.database import damaged


def _table(name: str, *keys: str) -> TableClause:
    return table(f"delphi_{name}", *map(column, ("position", "id", *keys, "document")))


VERSIONS = table("delphi_versions", column("version"))
CALLS = _table("calls", "kind", "ticker", "month", "as_of", "author", "mind", "evidence_hash")
OUTCOMES = _table("outcomes", "ticker", "as_of")
REVIEWS = _table("reviews", "call_id")
CHECKPOINTS = _table("checkpoints", "run", "step")

# The statements of each version, from the first. A released step is never edited: add another.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE delphi_versions (version INTEGER PRIMARY KEY)",
        """CREATE TABLE delphi_calls (
            position {serial}, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, ticker TEXT NOT NULL, month TEXT NOT NULL,
            as_of TEXT NOT NULL, author TEXT NOT NULL, mind TEXT NOT NULL, evidence_hash TEXT NOT NULL,
            document TEXT NOT NULL)""",
        "CREATE INDEX delphi_calls_by_month ON delphi_calls (month, ticker)",
        """CREATE TABLE delphi_outcomes (
            position {serial}, id TEXT NOT NULL UNIQUE, ticker TEXT NOT NULL, as_of TEXT NOT NULL,
            document TEXT NOT NULL)""",
        """CREATE TABLE delphi_reviews (
            position {serial}, id TEXT NOT NULL UNIQUE, call_id TEXT NOT NULL, document TEXT NOT NULL)""",
        """CREATE TABLE delphi_checkpoints (
            position {serial}, id TEXT NOT NULL UNIQUE, run TEXT NOT NULL, step TEXT NOT NULL,
            document TEXT NOT NULL)""",
    ),
)
_SERIAL = {"sqlite": "INTEGER PRIMARY KEY", "postgresql": "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"}


def version_of(connection: Connection, name: str) -> int:
    """Zero where there is no journal yet. A server's database may hold other tables too; a file may not."""
    tables = inspect(connection).get_table_names()
    if VERSIONS.name not in tables:
        if tables and connection.dialect.name == "sqlite":
            raise BadInput(f"{name} is a database, but not a Delphi journal. Check that it is the right file.")
        return 0
    version = connection.scalar(select(func.max(VERSIONS.c.version)))
    if not isinstance(version, int) or version < 1:
        raise damaged(name, "it has lost its version")
    if version > len(MIGRATIONS):
        raise BadInput(f"The journal {name} is of format {version}, newer than this Delphi reads. Upgrade Delphi.")
    return version


def is_current(version: int) -> bool:
    return version == len(MIGRATIONS)


def migrate(connection: Connection, name: str) -> None:
    """Under the write lock and in one transaction, so that a step runs once, and whole or not at all."""
    done = version_of(connection, name)
    for version, statements in enumerate(MIGRATIONS[done:], done + 1):
        for statement in statements:
            connection.exec_driver_sql(statement.format(serial=_SERIAL[connection.dialect.name]))
        connection.execute(insert(VERSIONS).values(version=version))
