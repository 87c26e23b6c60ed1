"""What tables that are built to be enormous cost."""

import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

from feedvault import read_tables
from feedvault.errors import PageError

TABLES: dict[str, Callable[[], str]] = {
    "one cell": lambda: "<tr><td>a",
    "colspan=100000 and rowspan=100000": lambda: "<tr><td colspan=100000 rowspan=100000>a<td>b",
    "2,000 rows with colspan=100000": lambda: "<tr><td colspan=100000>a<td>b" * 2000,
    "a staircase of 5,000 rowspans": lambda: "<tr><td rowspan=65534>a" * 5000,
    "10,000 rows of 10 cells": lambda: ("<tr>" + "<td>12" * 10) * 10_000,
    "200,000 rows of 10 cells": lambda: ("<tr>" + "<td>1" * 10) * 200_000,
}


class Cost(NamedTuple):
    table: str
    outcome: str
    cpu_seconds: float
    peak_megabytes: int


def costs() -> Iterator[Cost]:
    """Each table is read in a process of its own."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        yield from pool.map(_read, TABLES)


def _read(name: str) -> Cost:
    html, start = f"<table>{TABLES[name]()}</table>", time.process_time()
    try:
        rows = read_tables(html)[0].rows
        outcome = f"{len(rows):,} by {len(rows[0]):,}"
    except PageError as error:
        outcome = str(error)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return Cost(name, outcome, round(time.process_time() - start, 1), peak)
