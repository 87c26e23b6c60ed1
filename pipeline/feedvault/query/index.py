"""The term index in an archive: adding bodies to it, and reading it."""

from collections.abc import Iterable, Iterator, Mapping

import pyarrow as pa

from feedvault.query.postings import LENGTH_PREFIX, IndexedText, Postings, postings_of
from feedvault.semantics.spellings import WILDCARD
from feedvault.semantics.terms import TOKENIZER_VERSION
from feedvault.store import Snapshot, Store
from feedvault.store.rowgroups import RowGroups
from feedvault.store.schema.index import POSTINGS

__all__ = ["IndexedText", "index_bodies", "read_lengths", "read_postings"]

_LAST_CHARACTER = "\U0010ffff"


def index_bodies(store: Store, documents: Iterable[IndexedText]) -> None:
    """Index a batch in one commit. Search ignores a body until an extraction names it."""
    store.append_arrow(POSTINGS, postings_of(documents))


def read_postings(
    reader: RowGroups, index: Snapshot, terms: Mapping[str, bool]
) -> dict[str, Postings]:
    """Those of some terms, with the positions of each that is given as True."""
    found: dict[str, Postings] = {}
    for placed in set(terms.values()):
        alike = [term for term in terms if terms[term] == placed]
        rows = _rows(reader, index, alike, ["packed_positions"] * placed)
        found |= {term: Postings.of(each) for term, each in zip(alike, rows, strict=True) if each}
    return found


def read_lengths(reader: RowGroups, index: Snapshot) -> Iterator[tuple[str, Postings]]:
    """Some of the bodies at a time, with their stemmer. Their counts are their lengths in words."""
    [rows] = _rows(reader, index, [LENGTH_PREFIX + WILDCARD], [])
    for at, term in enumerate(rows["term"].to_pylist()):
        yield term.removeprefix(LENGTH_PREFIX), Postings.of(rows.slice(at, 1))


def _rows(
    reader: RowGroups, index: Snapshot, terms: Iterable[str], more_columns: Iterable[str]
) -> Iterator[pa.Table]:
    """This tokenizer's rows for each term, which may end in a wildcard, the earliest first."""
    ranges = [(t[:-1], t[:-1] + _LAST_CHARACTER) if t.endswith(WILDCARD) else (t, t) for t in terms]
    files = sorted(index.files, key=lambda file: file.bounds.get("first_body_id", ()))
    columns = ["term", "tokenizer", "packed_bodies", *more_columns]
    for rows in reader.between(index.only(files), "term", ranges, columns):
        is_current = [each == TOKENIZER_VERSION for each in rows["tokenizer"].to_pylist()]
        yield rows if all(is_current) else rows.filter(is_current)
