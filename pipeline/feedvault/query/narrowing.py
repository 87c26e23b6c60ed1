"""Sparing a query the bodies when it uses none of their columns.

DuckDB keeps a join whose columns go unused, and reading just the key of every small row group of
`bodies` fetches nearly the whole table from S3. Each version has exactly one body, so leaving the
join out changes no row.
"""

import re
from contextlib import suppress

import duckdb

VIEW = "_with_bodies"

_TYPES = {"text": "VARCHAR", "html": "VARCHAR", "links": "VARCHAR[]", "images": "VARCHAR[]"}
_IN_PLAN = re.compile(rf"\b({'|'.join(_TYPES)})\b")
# Were the plan ever misread, an error would be better than a wrong answer.
_UNREAD = ", ".join(f"error('Not read')::{kind} AS {name}" for name, kind in _TYPES.items())


def narrow(connection: duckdb.DuckDBPyConnection, query: str, parameters: object) -> None:
    """Redefine the bound `VIEW` without the join, if the query's plan shows no need of it."""
    with suppress(duckdb.Error):  # running the query reports its faults
        kinds = [statement.type for statement in connection.extract_statements(query)]
        if kinds != [duckdb.StatementType.SELECT]:
            return
        plan = connection.execute(f"EXPLAIN (FORMAT json) {query}", parameters).fetchall()[0][1]
        if not _IN_PLAN.search(plan):
            connection.execute(
                f"CREATE OR REPLACE VIEW {VIEW} AS SELECT *, {_UNREAD} FROM _versions"
            )
