"""The two things that search is measured against: SQLite FTS5, and BM25 by a scan in DuckDB."""

import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from feedvault.archive import Archive
from feedvault.query.catalog import microseconds
from feedvault.query.ranking import K1, TITLE_WEIGHT, B
from feedvault.query.search import Request


class Fts5:
    """An optimised, contentless index of the latest versions alone, with rows in order of date.

    All of that favours it: it has no history to choose from, and a range of dates is one of rowids.
    """

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path)
        self._database.execute("PRAGMA mmap_size = 4000000000")

    @staticmethod
    def can_answer(request: Request) -> bool:
        return not (request.as_of or request.feed or request.domain or request.category)

    def top(self, request: Request) -> list[tuple[int]]:
        query = request.query
        clauses = (" OR ".join(f'"{" ".join(p)}"' for p in clause) for clause in query.required)
        match = " AND ".join(f"({clause})" for clause in clauses)
        match += "".join(f' NOT "{" ".join(phrase)}"' for phrase in query.excluded)
        dates = ""
        if request.since and request.until:
            dates = f"AND rowid BETWEEN {_second(request.since)} AND {_second(request.until)}"
        order = "rowid DESC" if request.sort == "date" else f"bm25(texts, {TITLE_WEIGHT}, 1)"
        sql = f"SELECT rowid FROM texts WHERE texts MATCH ? {dates} ORDER BY {order} LIMIT 10"
        return self._database.execute(sql, [match]).fetchall()


def build_fts5(location: str, path: Path) -> None:
    archive = Archive(location)
    latest = archive.sql(
        "SELECT body_id, epoch(published_at)::BIGINT, title FROM _versions WHERE is_latest"
    )
    labels = {body: rest for body, *rest in zip(*latest.to_pydict().values(), strict=True)}
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE VIRTUAL TABLE texts USING fts5(title, text, content='')")
        database.execute("INSERT INTO texts(texts, rank) VALUES ('hashsize', 64000000)")
        for batch in archive.reader("SELECT body_id, text FROM stored.bodies"):
            bodies = zip(*batch.to_pydict().values(), strict=True)
            rows = ((*labels[body], text) for body, text in bodies if body in labels)
            database.executemany("INSERT INTO texts(rowid, title, text) VALUES (?, ?, ?)", rows)
        database.execute("INSERT INTO texts(texts) VALUES ('optimize')")


class Scan:
    """BM25 by brute force. The lengths and the visible versions are worked out ahead, untimed."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._connection = archive.connect()
        self._connection.execute("SET threads = 1")
        self._connection.execute(
            f"CREATE TABLE lengths AS SELECT body_id, {_count('text', ' ')} + 1 AS text_length "
            "FROM stored.bodies"
        )
        self._find_visible(None)

    def look_at(self, as_of: datetime | None) -> None:
        if as_of != self._as_of:
            self._find_visible(as_of)

    def _find_visible(self, as_of: datetime | None) -> None:
        self._as_of = as_of
        query = "SELECT body_id, object_id, title, published_at, domain, categories FROM _versions"
        latest = self._archive.sql(f"{query} WHERE is_latest", as_of=as_of)
        self._connection.register("latest", latest)
        self._connection.execute(
            f"CREATE OR REPLACE TABLE visible AS SELECT *, "
            f"text_length + {_count('title', ' ')} + 1 AS length "
            "FROM latest JOIN lengths USING (body_id)"
        )

    def top(self, request: Request) -> list[tuple[str, float]]:
        query = request.query
        phrases = [*query.sought, *query.excluded]
        counts = ", ".join(
            f"{_count('text', words)} + {TITLE_WEIGHT} * {_count('title', words)} AS f{n}"
            for n, words in enumerate(map(" ".join, phrases))
        )
        holders = ", ".join(f"count(*) FILTER (f{n} > 0) AS d{n}" for n in range(len(phrases)))
        score = " + ".join(
            f"ln(1 + (total - d{n} + 0.5) / (d{n} + 0.5)) * f{n} * {K1 + 1}"
            f" / (f{n} + {K1} * (1 - {B} + {B} * length / mean))"
            for n in range(len(query.sought))
        )
        conditions = [
            *(" OR ".join(f"f{phrases.index(p)} > 0" for p in c) for c in query.required),
            *(f"f{phrases.index(phrase)} = 0" for phrase in query.excluded),
            *_filters(request),
        ]
        return self._connection.execute(f"""
            WITH counted AS MATERIALIZED (
                SELECT object_id, published_at, domain, categories, length, {counts}
                FROM stored.bodies JOIN visible USING (body_id)
            )
            SELECT object_id, {score} AS score
            FROM counted, (SELECT count(*) AS total, avg(length) AS mean, {holders} FROM counted)
            WHERE ({") AND (".join(conditions)})
            ORDER BY {"published_at" if request.sort == "date" else "score"} DESC, object_id DESC
            LIMIT 10
        """).fetchall()


def _count(column: str, text: str) -> str:
    removed = f"strlen({column}) - strlen(replace({column}, '{text}', ''))"
    return f"if(contains({column}, '{text}'), ({removed}) // {len(text)}, 0)"


def _filters(request: Request) -> list[str]:
    filters = []
    if request.since and request.until:
        filters.append(f"published_at BETWEEN '{request.since}' AND '{request.until}'")
    if site := request.domain or request.feed:  # a generated site has one feed
        filters.append(f"domain = '{site}'")
    if request.category:
        filters.append(f"list_contains(categories, '{request.category}')")
    return filters


def _second(time: datetime) -> int:
    return microseconds(time) // 1_000_000
