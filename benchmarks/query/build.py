"""Generates the archive that the other query benchmarks read, compacts it, and indexes it in FTS5.

python -m benchmarks.query.build FOLDER --objects 100000
"""

import argparse
from datetime import timedelta
from pathlib import Path

from benchmarks.query.generated import MEDIAN_WORDS, write_archive
from benchmarks.query.measuring import in_fresh_process, print_row
from benchmarks.query.peers import build_fts5
from feedvault.runner.job import Job
from feedvault.settings import MEGABYTE, Settings
from feedvault.store import Store
from feedvault.store.schema.index import POSTINGS
from feedvault.store.schema.objects import BODIES
from feedvault.upkeep.compact import maintain

BATCH = 20_000
ARCHIVE = "archive"
FTS5 = "fts5.sqlite"


def compact(location: str) -> None:
    maintain(Job(Store.open(location), Settings()), grace=timedelta(0))


def build(folder: Path, objects: int, words: int, *, with_fts5: bool) -> None:
    location = str(folder / ARCHIVE)
    in_fresh_process(write_archive, location, objects, BATCH, words)
    cost = in_fresh_process(compact, location)
    print_row("compaction: CPU s, peak MB", cost.cpu_ms / 1000, cost.peak_megabytes)
    for spec in (POSTINGS, BODIES):
        files = Store.open(location).snapshot(spec).files
        print_row(f"{spec.name}: files, MB", len(files), sum(f.size for f in files) / MEGABYTE)
    if with_fts5:
        in_fresh_process(build_fts5, location, folder / FTS5)
        print_row("FTS5: MB", (folder / FTS5).stat().st_size / MEGABYTE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--objects", type=int, default=100_000)
    parser.add_argument("--words", type=int, default=MEDIAN_WORDS, help="in the median text")
    parser.add_argument("--no-peers", action="store_true", help="build no FTS5 index")
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"{options.folder} exists: name a new folder")
    build(options.folder, options.objects, options.words, with_fts5=not options.no_peers)


if __name__ == "__main__":
    main()
