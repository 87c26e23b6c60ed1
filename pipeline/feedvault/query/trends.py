"""Attention over time: the matches of some queries, beside all that was published."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from itertools import pairwise, product

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from feedvault.errors import UsageError
from feedvault.query.catalog import UNDATED, microseconds
from feedvault.query.request import Request, listed
from feedvault.query.search import Searcher
from feedvault.store.packing import Integers

MOST_SERIES = 12
MOST_PERIODS = 4000
PERIODS_AT_A_GLANCE = 100
PERIODS = {  # as numpy's units, finest first
    "day": ("D", 1),
    "week": ("D", 7),
    "month": ("M", 1),
    "quarter": ("M", 3),
    "year": ("Y", 1),
}
_FIRST_MONDAY = 4  # days after the epoch

Days = NDArray[np.datetime64]


@dataclass(frozen=True)
class Point:
    """One query in one collection, if any was named, from `start` to `end`, both included."""

    query: str
    collection: str | None
    start: date
    end: date
    matches: int
    published: int
    share: float


def trends(
    searcher: Searcher, queries: Sequence[str], request: Request, period: str
) -> list[Point]:
    """A series for each query in each of the request's collections. Empty periods are zero."""
    if period and period not in PERIODS:
        raise UsageError(f"A period is one of {', '.join(PERIODS)}, not {period!r}")
    queries, collections = listed(queries) or [""], listed(request.collection) or [""]
    if len(queries) * len(collections) > MOST_SERIES:
        raise UsageError(f"At most {MOST_SERIES} queries and collections can be compared at once")

    def times(words: str, collection: str) -> Integers:
        asked = replace(request, words=words, collection=collection, distinct=False)
        published = searcher.match(asked).published
        return published.compress(published != UNDATED)

    everything = {name: times("", name) for name in collections}
    matching = {pair: times(*pair) for pair in product(queries, collections)}
    if not len(every_time := np.concatenate(list(everything.values()))):
        return []
    first = microseconds(request.since) if request.since else int(every_time.min())
    edges = _edges(first, int(every_time.max()), period)
    bounds = edges.astype("datetime64[us]").astype(np.int64)
    totals = {name: np.histogram(each, bounds)[0].tolist() for name, each in everything.items()}
    return [
        Point(words, name or None, _date(start), _date(after - 1), some, of, some / of if of else 0)
        for (words, name), each in matching.items()
        for (start, after), some, of in zip(
            pairwise(edges), np.histogram(each, bounds)[0].tolist(), totals[name], strict=True
        )
    ]


def figures(points: Sequence[Point]) -> pa.Table:
    types = (
        pa.string(),
        pa.string(),
        pa.date32(),
        pa.date32(),
        pa.int64(),
        pa.int64(),
        pa.float64(),
    )
    schema = pa.schema(zip((field.name for field in fields(Point)), types, strict=True))
    return pa.Table.from_pylist([vars(point) for point in points], schema)


def _edges(first: int, last: int, period: str) -> Days:
    """The day on which each period starts, and the one after the last."""
    for name in [period] if period else PERIODS:
        unit, size = PERIODS[name]
        shift = _FIRST_MONDAY if name == "week" else 0
        ends = np.array([first, last], "datetime64[us]").astype(f"datetime64[{unit}]").astype(int)
        start, stop = (ends - shift) // size
        if stop - start < PERIODS_AT_A_GLANCE:
            break
    if stop - start >= MOST_PERIODS:
        raise UsageError(
            f"That is over {MOST_PERIODS:,} periods: narrow the dates, or take a longer period"
        )
    units = np.arange(start, stop + 2) * size + shift
    return np.asarray(units.astype(f"datetime64[{unit}]"), "datetime64[D]")


def _date(day: np.datetime64) -> date:
    return date.fromisoformat(str(min(day, np.datetime64(date.max))))
