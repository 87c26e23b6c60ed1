"""Search beside SQLite FTS5 and a DuckDB scan, on a generated archive.

    python -m benchmarks.query.search FOLDER --objects 100000

The archive and the FTS5 index are kept in FOLDER for the next run.
"""

import argparse
from datetime import timedelta
from math import isclose
from pathlib import Path
from statistics import median

from benchmarks.query.generated import url_of, write_archive
from benchmarks.query.kinds import KINDS, THREE
from benchmarks.query.measuring import in_fresh_process, print_row, timed
from benchmarks.query.peers import Fts5, Scan
from feedvault.archive import Archive
from feedvault.query.search import Request, Searcher
from feedvault.settings import MEGABYTE, Settings
from feedvault.stages.job import Job
from feedvault.stages.maintain import maintain
from feedvault.store import Store
from feedvault.store.schema.index import POSTINGS
from feedvault.store.schema.objects import BODIES

BATCH = 20_000
REPEATS = 7
LOOK_UPS = 97

Top = list[tuple[str, float]]


def compact(location: str) -> None:
    maintain(Job(Store.open(location), Settings()), grace=timedelta(0))


def first_search(location: str) -> None:
    Archive(location).search(THREE.request().words)


def every_search(location: str) -> None:
    searcher = Searcher(Store.open(location))
    for kind in KINDS.values():
        searcher.search(kind.request())


def measure_reading(archive: Archive, objects: int) -> None:
    """What it costs to read a few objects, which should not depend on how many there are."""
    urls = [url_of(number) for number in range(0, objects, objects // LOOK_UPS)]
    print_row("show: CPU ms", median(timed(archive.show, url)[1] for url in urls))
    searcher = Searcher(archive.store)
    pages = [searcher.match(THREE.request(number)) for number in range(3 * REPEATS)]
    print_row("ten hits with snippets: CPU ms", median(timed(searcher.hits, p)[1] for p in pages))


def compare(archive: Archive, fts5: Fts5, scan: Scan) -> None:
    searcher = Searcher(archive.store)

    def top(request: Request) -> Top:
        return searcher.match(request).page()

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
    parser.add_argument("--objects", type=int, default=100_000)
    options = parser.parse_args()
    folder = options.folder / str(options.objects)
    location = str(folder / "archive")
    if not folder.exists():
        in_fresh_process(write_archive, location, options.objects, BATCH)
        cost = in_fresh_process(compact, location)
        print_row("compaction: CPU s, peak MB", cost.cpu_ms / 1000, cost.peak_megabytes)

    archive = Archive(location)
    for spec in (POSTINGS, BODIES):
        files = archive.store.snapshot(spec).files
        print_row(f"{spec.name}: files, MB", len(files), sum(f.size for f in files) / MEGABYTE)
    for function in (first_search, every_search):
        cost = in_fresh_process(function, location)
        print_row(f"{function.__name__}: CPU ms, peak MB", cost.cpu_ms, cost.peak_megabytes)
    measure_reading(archive, options.objects)
    compare(archive, Fts5(archive, folder / "fts5.sqlite"), Scan(archive))


if __name__ == "__main__":
    main()
