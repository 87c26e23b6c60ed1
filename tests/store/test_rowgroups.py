from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedvault.errors import StorageError
from feedvault.store import Snapshot, TableSpec
from feedvault.store.files import write_file


@dataclass(frozen=True)
class Cell:
    value: int | None


CELLS = TableSpec("cells", Cell, key=("value",), numbered=False, row_group_size=3)
VALUES = st.integers(0, 12)


def snapshot_of(store, values):
    rows = CELLS.to_arrow([Cell(value) for value in values])
    return Snapshot(CELLS, files=(write_file(store.blobs, CELLS, [rows]),))


@given(st.lists(VALUES | st.none(), min_size=1, max_size=20), st.booleans(), st.sets(VALUES))
def test_finds_every_row_whether_or_not_the_file_is_sorted(store, values, in_order, wanted):
    if in_order:
        values.sort(key=lambda value: (value is None, value))
    snapshot = snapshot_of(store, values)
    held = store.row_groups.holding(snapshot, "value", wanted)
    assert held["value"].to_pylist() == [value for value in values if value in wanted]
    [ranged] = store.row_groups.between(snapshot, "value", [(4, 7)])
    assert ranged["value"].to_pylist() == [value for value in values if value in range(4, 8)]


def test_reads_no_row_group_that_cannot_hold_the_value(store):
    snapshot = snapshot_of(store, range(30))
    with (store.blobs.root / snapshot.files[0].key).open("r+b") as file:
        file.write(b"PAR1" + b"\xff" * 20)
    assert store.row_groups.holding(snapshot, "value", [3, 29]).num_rows == 2
    with pytest.raises(StorageError, match="feedvault verify"):
        store.row_groups.holding(snapshot, "value", [2])
