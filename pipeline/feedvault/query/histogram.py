"""Hits over time, in bars of a calendar unit that suits their spread."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from feedvault.store.packing import Integers

MOST_BARS = 100
_UNITS = ("D", "M", "Y", "10Y", "100Y")  # numpy's names, finest first


@dataclass(frozen=True)
class Bar:
    """The number of hits published from `start` to `end`, both included."""

    start: datetime
    end: datetime
    count: int


def histogram(microseconds: Integers) -> tuple[Bar, ...]:
    """Bars from the earliest of some Unix times to the latest, the empty ones too."""
    if not len(microseconds):
        return ()
    extremes = np.array([microseconds.min(), microseconds.max()], "datetime64[us]")
    for unit in _UNITS:
        first, last = extremes.astype(f"datetime64[{unit}]")
        if (last - first).astype(int) < MOST_BARS:
            break
    edges = np.arange(first, last + 2).astype("datetime64[us]")
    days = np.bincount((microseconds - edges[0].astype(int)) // 86_400_000_000)
    starts = (edges[:-1] - edges[0]).astype("timedelta64[D]").astype(int)
    counts = np.add.reduceat(days, starts)
    return tuple(
        Bar(_time(start), _time(following - 1), int(count))
        for start, following, count in zip(edges[:-1], edges[1:], counts, strict=True)
    )


def _time(instant: np.datetime64) -> datetime:
    limits = np.array(["0001-01-01", "9999-12-31T23:59:59.999999"], "datetime64[us]")
    time: datetime = np.clip(instant, *limits).item()
    return time.replace(tzinfo=UTC)
