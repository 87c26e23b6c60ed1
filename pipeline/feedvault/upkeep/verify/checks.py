"""All the checks: first the files, then whether the tables agree with each other."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

import duckdb

from feedvault.errors import StorageError
from feedvault.runner.job import Shard
from feedvault.store import Snapshot, Store
from feedvault.store.schema.objects import EXTRACTIONS
from feedvault.upkeep.problems import Problem, unaccepted
from feedvault.upkeep.reindexing import unindexed
from feedvault.upkeep.soundness import broken_references, inspect, references, tables_of
from feedvault.upkeep.verify.warcs import asset_problems, warc_problems

WHOLE = Shard()

Check = Callable[[], Iterable[Problem]]


def verify(store: Store, shard: Shard = WHOLE) -> Iterator[Problem]:
    """Everything that is wrong and has not been accepted. It is safe beside other work.

    Each file is read by one shard, and the first also holds the tables against each other.
    """
    return unaccepted(store, _problems(store, shard))


def _problems(store: Store, shard: Shard) -> Iterator[Problem]:
    usable: dict[str, Snapshot] = {}
    whole = set()
    for spec in tables_of(store):
        snapshot, found = inspect(store, spec, lambda blob: shard.owns(blob.key))
        yield from (problem for problem in found if shard.owns(problem.subject))
        usable[spec.name] = snapshot
        if not any(problem.stops_work for problem in found):
            whole.add(spec.name)
    checks: list[tuple[Iterable[str], Check]] = [
        (usable, partial(warc_problems, store, usable.values(), shard)),
        (["assets"], partial(asset_problems, store, usable["assets"], shard)),
    ]
    if shard.index == 0:
        checks += (pair for pair in _agreements(store, usable) if whole.issuperset(pair[0]))
    for names, check in checks:
        try:
            yield from check()
        except (StorageError, duckdb.Error):
            # It may have met a damaged file that another shard reports.
            found = [p for name in names for p in inspect(store, usable[name].spec, bool)[1]]
            if shard.count == 1 or not found:
                raise


def _agreements(store: Store, tables: Mapping[str, Snapshot]) -> Iterator[tuple[list[str], Check]]:
    """Each check of rows, with the tables that it reads."""
    for name, snapshot in tables.items():
        yield [name], partial(_repeated_keys, store, snapshot)
    for child, link in references():
        yield [child.name, link.table], partial(broken_references, store, child, link)
    yield ["extractions", "postings"], partial(_unindexed, store)


def _repeated_keys(store: Store, snapshot: Snapshot) -> Iterator[Problem]:
    name, key = snapshot.spec.name, ", ".join(f'"{column}"' for column in snapshot.spec.key)
    query = f'SELECT count(*) FROM (SELECT {key} FROM "{name}" GROUP BY ALL HAVING count(*) > 1)'
    if snapshot.files and (repeated := store.sql(query, snapshot)[0][0].as_py()):
        yield Problem(name, f"tables/{name}", "holds keys more than once", rows=repeated)


def _unindexed(store: Store) -> Iterator[Problem]:
    if missing := len(unindexed(store, store.snapshot(EXTRACTIONS))):
        yield Problem("postings", "tables/postings", "lacks texts", rows=missing)
