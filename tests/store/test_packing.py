from itertools import pairwise

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from feedvault.store.packing import Lists, pack, unpack

EDGE_CASES = [-32_769, -32_768, -1, 254, 255, 256, 32_766, 32_767, 32_768]
VALUES = st.integers(0, 3) | st.sampled_from(EDGE_CASES) | st.integers(-(2**62), 2**62)
LISTS = st.lists(VALUES, max_size=5)


def lists_of(rows):
    return Lists.of(pa.chunked_array([rows], pa.list_(pa.int64())))


def plain(lists):
    return [lists.values[start:end].tolist() for start, end in pairwise(lists.edges)]


@given(st.lists(st.tuples(LISTS, LISTS), min_size=1), st.sampled_from(["u1", "<i2"]), st.data())
def test_any_of_the_packed_rows_give_their_lists_back(rows, narrow, data):
    packed = pack([lists_of(column) for column in zip(*rows, strict=True)], np.dtype(narrow))
    start = data.draw(st.integers(0, len(rows)))
    pieces = pa.chunked_array([packed[start:], packed[:1]])
    first, second = map(plain, unpack(pieces, np.dtype(narrow), 2))
    assert list(zip(first, second, strict=True)) == rows[start:] + rows[:1]


@given(st.lists(LISTS))
def test_gaps_add_up_to_their_lists(rows):
    assert plain(lists_of(rows).gaps().sums()) == rows
