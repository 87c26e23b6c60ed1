from datetime import UTC, datetime, timedelta

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from feedvault.query.histogram import MOST_BARS, histogram

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def bars_of(times):
    return histogram(np.array([(time - EPOCH) // timedelta(microseconds=1) for time in times]))


def test_a_spread_of_months_gets_a_bar_for_every_month():
    bars = bars_of([datetime(2024, month, 15, tzinfo=UTC) for month in (1, 1, 6)])
    assert [(bar.start.month, bar.count) for bar in bars] == list(enumerate([2, 0, 0, 0, 0, 1], 1))
    assert bars[1].end == datetime(2024, 2, 29, 23, 59, 59, 999999, tzinfo=UTC)


@given(st.lists(st.datetimes(timezones=st.just(UTC)), max_size=5))
def test_every_time_is_counted_in_the_bar_that_covers_it(times):
    bars = bars_of(times)
    assert len(bars) <= MOST_BARS + 1
    assert sum(bar.count for bar in bars) == len(times)
    assert all(bar.count == sum(bar.start <= time <= bar.end for time in times) for bar in bars)
