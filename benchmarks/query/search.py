"""Search beside SQLite FTS5 and a DuckDB scan, on a generated archive.

    python -m benchmarks.query.search FOLDER --objects 100000

The archive and the FTS5 index are kept in FOLDER for the next run.
"""

import argparse
from dataclasses import replace
from math import isclose
from pathlib import Path
from statistics import median

from benchmarks.query.generated import time_at, url_of, word, write_archive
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
REPEATS = 5
TENTH = {"since": time_at(0.45), "until": time_at(0.55)}

# Words by their rank: 10 is in 78 % of the texts, 100 in 15 %, 1,000 in 1.6 %, 20,000 in 0.08 %.
KINDS = {
    "one rare word": ("{}", [20_000], {}),
    "one middling word": ("{}", [1000], {}),
    "one common word": ("{}", [10], {}),
    "OR of two": ("{} OR {}", [100, 3000], {}),
    "OR of three": ("{} OR {} OR {}", [100, 1000, 10_000], {}),
    "OR of three, one common": ("{} OR {} OR {}", [10, 300, 5000], {}),
    "OR of two rare": ("{} OR {}", [10_000, 20_000], {}),
    "AND of two": ("{} {}", [100, 1000], {}),
    "AND of common and rare": ("{} {}", [10, 20_000], {}),
    "exclusion": ("{} -{}", [300, 100], {}),
    "phrase": ('"{} {}"', [100, 300], {}),
    "phrase of common words": ('"{} {}"', [10, 20], {}),
    "OR of two, a tenth of the dates": ("{} OR {}", [100, 3000], TENTH),
    "OR of two, newest first": ("{} OR {}", [100, 3000], {"sort": "date"}),
    "OR of two, as of a past time": ("{} OR {}", [100, 3000], {"as_of": time_at(0.9)}),
    "OR of two, one feed": ("{} OR {}", [100, 3000], {"feed": "site7.example"}),
    "OR of two, one category": ("{} OR {}", [100, 3000], {"category": "topic 7"}),
}


def requests(kind: str) -> list[Request]:
    """Queries of one kind, each with other words, so that no answer can be remembered."""
    pattern, ranks, options = KINDS[kind]
    return [
        Request(pattern.format(*(word(rank + shift) for rank in ranks)), **options)
        for shift in range(REPEATS + 1)
    ]


def compact(location: str) -> None:
    maintain(Job(Store.open(location), Settings()))


def first_search(location: str) -> None:
    Archive(location).search(requests("OR of three")[0].words)


def every_search(location: str) -> None:
    searcher = Searcher(Store.open(location))
    for kind in KINDS:
        searcher.search(requests(kind)[0])


def compare(archive: Archive, fts5: Fts5) -> None:
    searcher = Searcher(archive.store)
    times = {options.get("as_of") for *_, options in KINDS.values()}
    scans = {as_of: Scan(archive, as_of) for as_of in times}

    def top(request: Request) -> list[tuple[str, float]]:
        return searcher.match(request).page()

    print_row("kind", "ranking", "whole search", "FTS5", "ratio", "scan", "ratio", "same top 10")
    for kind in KINDS:
        warm_up, *rest = requests(kind)
        searcher.search(warm_up)
        answerable = fts5.top(warm_up) is not None
        ours = median(timed(top, each)[1] for each in rest)
        whole = median(timed(searcher.search, each)[1] for each in rest)
        theirs = median(timed(fts5.top, each)[1] for each in rest)
        expected, scan = timed(scans[warm_up.as_of].top, rest[0])
        found = top(rest[0])
        same = len(found) == len(expected) > 0 and all(
            a[0] == b[0] and isclose(a[1], b[1]) for a, b in zip(found, expected, strict=True)
        )
        beside_fts5 = (theirs, theirs / ours) if answerable else ("", "")
        print_row(kind, ours, whole, *beside_fts5, scan, scan / ours, same)

    hits = requests("one middling word")
    with_snippets = median(timed(searcher.search, each)[1] for each in hits)
    without = median(timed(searcher.search, replace(each, limit=0))[1] for each in hits)
    print_row("reading ten hits and their snippets, ms", with_snippets - without)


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
    urls = [url_of(number) for number in range(0, options.objects, options.objects // 97)]
    print_row("show, ms", median(timed(archive.show, url)[1] for url in urls))
    compare(archive, Fts5(archive, folder / "fts5.sqlite"))


if __name__ == "__main__":
    main()
