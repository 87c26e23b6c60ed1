"""An archive written in many small runs and then compacted, beside the same one written at once.

python -m benchmarks.query.small_runs --runs 1000
"""

import argparse
from dataclasses import replace
from statistics import median
from tempfile import TemporaryDirectory

import pyarrow as pa

from benchmarks.query.generated import batches, commit, subscribe, time_at
from benchmarks.query.measuring import in_fresh_process, print_row
from benchmarks.query.search import KINDS, compact, first_search, requests
from feedvault.query.search import Results, Searcher
from feedvault.store import Store

OBJECTS_A_RUN = 20
REPEATS = 7
TIMES = [None, *(time_at(tenth / 10) for tenth in range(11))]


def answers(location: str, kinds: list[str]) -> list[Results]:
    searcher = Searcher(Store.open(location))
    asked = (replace(requests(kind)[0], as_of=as_of) for as_of in TIMES for kind in kinds)
    return [searcher.search(request) for request in asked]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    written = list(batches(runs * OBJECTS_A_RUN, OBJECTS_A_RUN))
    with TemporaryDirectory() as piecemeal, TemporaryDirectory() as at_once:
        stores = [Store.open(location, create=True) for location in (piecemeal, at_once)]
        for store in stores:
            subscribe(store)
        for batch in written:
            commit(stores[0], batch)
        commit(stores[1], {s: pa.concat_tables(b[s] for b in written) for s in written[0]})

        kinds = [kind for kind in KINDS if kind in ("OR of three", "phrase", "exclusion")]
        before = answers(piecemeal, kinds)
        print_row("before compaction: CPU ms", in_fresh_process(first_search, piecemeal).cpu_ms)
        cost = in_fresh_process(compact, piecemeal)
        print_row("compaction: CPU s, peak MB", cost.cpu_ms / 1000, cost.peak_megabytes)
        same = before == answers(piecemeal, kinds) == answers(at_once, kinds)
        print_row(f"{len(before)} searches with the same answer in all three", same)

        rounds = [
            [in_fresh_process(first_search, location).cpu_ms for location in (piecemeal, at_once)]
            for _ in range(REPEATS)
        ]
        compacted, whole = map(median, zip(*rounds, strict=True))
        print_row("compacted, at once: CPU ms; ratio", compacted, whole, f"{compacted / whole:.2f}")


if __name__ == "__main__":
    main()
