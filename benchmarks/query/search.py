"""Search beside SQLite FTS5 and a DuckDB scan, in a folder that benchmarks.query.build has made.

python -m benchmarks.query.search FOLDER
"""

import argparse
import os
from math import isclose
from pathlib import Path
from statistics import median

from benchmarks.query.build import ARCHIVE, FTS5
from benchmarks.query.generated import url_of
from benchmarks.query.kinds import KINDS, THREE
from benchmarks.query.measuring import in_fresh_process, print_row, timed
from benchmarks.query.peers import Fts5, Scan
from feedvault.archive import Archive
from feedvault.query.search import Request, Searcher
from feedvault.store import Store

REPEATS = 7
LOOK_UPS = 97

Top = list[tuple[str, float]]


def first_search(location: str) -> None:
    Archive(location).search(THREE.request().words)


def every_search(location: str) -> None:
    searcher = Searcher(Store.open(location))
    for kind in KINDS.values():
        searcher.search(kind.request())


def count_by_domain(location: str) -> None:
    Archive(location).sql("SELECT domain, count(*) FROM objects GROUP BY ALL")


def export_objects(location: str) -> None:
    Archive(location).export("FROM objects", os.devnull, format="parquet")


def measure_reading(archive: Archive) -> None:
    """What it costs to read a few objects, which should not depend on how many there are."""
    objects = archive.results(limit=0).total
    urls = [url_of(number) for number in range(0, objects, objects // LOOK_UPS)]
    print_row("show: CPU ms", median(timed(archive.show, url)[1] for url in urls))
    searcher = Searcher(archive.store)
    pages = [searcher.match(THREE.request(number)) for number in range(3 * REPEATS)]
    print_row("ten hits with snippets: CPU ms", median(timed(searcher.hits, p)[1] for p in pages))


def compare(archive: Archive, fts5: Fts5, scan: Scan) -> None:
    searcher = Searcher(archive.store)

    def top(request: Request) -> Top:
        matches = searcher.match(request)
        ids, scores = matches.object_ids(page := matches.page()), matches.ranking.scores[page]
        return list(zip(ids.to_pylist(), scores.tolist(), strict=True))

    print_row("kind", "matches", "ranking", "FTS5", "ratio", "scan", "ratio", "same top 10")
    for name, kind in KINDS.items():
        first, *rest = (kind.request(number) for number in range(REPEATS + 1))
        matches = searcher.search(first).total
        found = top(first)
        ours = median(timed(top, each)[1] for each in rest)
        beside_fts5: tuple[object, object] = "", ""
        if fts5.can_answer(first):
            fts5.top(first)
            theirs = median(timed(fts5.top, each)[1] for each in rest)
            beside_fts5 = theirs, theirs / ours
        scan.look_at(first.as_of)
        expected, scanning = timed(scan.top, first)
        same = _same(found, expected)
        print_row(name, f"{matches:,}", ours, *beside_fts5, scanning, scanning / ours, same)


def _same(found: Top, expected: Top) -> bool:
    return len(found) == len(expected) > 0 and all(
        ours[0] == theirs[0] and isclose(ours[1], theirs[1])
        for ours, theirs in zip(found, expected, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    location = str(folder / ARCHIVE)
    archive = Archive(location)
    for function in (first_search, every_search, count_by_domain, export_objects):
        cost = in_fresh_process(function, location)
        print_row(f"{function.__name__}: CPU ms, peak MB", cost.cpu_ms, cost.peak_megabytes)
    measure_reading(archive)
    compare(archive, Fts5(folder / FTS5), Scan(archive))


if __name__ == "__main__":
    main()
