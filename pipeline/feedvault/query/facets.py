"""Filtering and counting a catalog's rows by their labels."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from feedvault.query.collection import Mask
from feedvault.semantics.spellings import WILDCARD
from feedvault.store.packing import Integers


class Facet:
    """Labels on rows, such as categories, each of which answers to one or more keys."""

    def __init__(self, labels: pa.ChunkedArray, keys_of: Callable[[str], Iterable[str]]) -> None:
        """`labels` has a list for each row, or else one label."""
        lists = labels.combine_chunks()
        if not pa.types.is_list(lists.type):
            lists = pa.ListArray.from_arrays(np.arange(len(lists) + 1, dtype=np.int32), lists)
        encoded = lists.flatten().fill_null("").dictionary_encode()
        self._size = len(lists)
        self._rows = pc.list_parent_indices(lists).to_numpy()
        self._codes = encoded.indices.to_numpy()
        self._codes_by_key: dict[str, set[int]] = {}
        self._labels: list[str] = encoded.dictionary.to_pylist()
        self._keys_of = keys_of
        for code, label in enumerate(self._labels):
            for key in keys_of(label):
                self._codes_by_key.setdefault(key, set()).add(code)

    def rows_with_any(self, keys: Iterable[str]) -> Mask:
        return self._rows_of(set().union(*(self._codes_by_key.get(key, ()) for key in keys)))

    def rows_with_all(self, keys: Iterable[str]) -> Mask:
        """Where one label has them all. A key may end in a wildcard."""
        return self._rows_of(set.intersection(*map(self._codes_like, keys)))

    def counts(self, rows: Integers, name_of: Callable[[str], tuple[str, str]]) -> dict[str, int]:
        """The labels on some rows, with how many of those rows a filter on each would keep.

        `name_of` gives a label's spelling and the key to which that answers.
        """
        among = np.zeros(self._size, bool)
        among[rows] = True
        distinct_rows, distinct_codes = self._without_repeats
        by_code = np.bincount(distinct_codes[among[distinct_rows]], minlength=len(self._labels))
        named = (name_of(self._labels[code]) for code in np.flatnonzero(by_code))
        spellings = {key: spelling for spelling, key in named if spelling}
        return {
            spelling: int(by_code[list(self._codes_by_key.get(key, ()))].sum())
            for key, spelling in spellings.items()
        }

    @cached_property
    def _without_repeats(self) -> tuple[Integers, Integers]:
        """Rows and codes, where "Sea" and "sea" on one row are one label."""
        first: dict[tuple[str, ...], int] = {}
        keys = (tuple(self._keys_of(label)) for label in self._labels)
        alike = np.array([first.setdefault(each, code) for code, each in enumerate(keys)], int)
        return np.divmod(np.unique(self._rows * len(alike) + alike[self._codes]), len(alike) or 1)

    def _codes_like(self, key: str) -> set[int]:
        if not key.endswith(WILDCARD):
            return self._codes_by_key.get(key, set())
        alike = (codes for each, codes in self._codes_by_key.items() if each.startswith(key[:-1]))
        return set().union(*alike)

    def _rows_of(self, codes: set[int]) -> Mask:
        mask = np.zeros(self._size, bool)
        mask[self._rows[np.isin(self._codes, list(codes))]] = True
        return mask
