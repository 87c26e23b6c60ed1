"""The term index in an archive: adding bodies to it, and reading it."""

from collections.abc import Collection, Iterable

import pyarrow as pa

from feedvault.query.postings import LENGTH_PREFIX, LIST_COLUMNS, Document, Postings, postings_of
from feedvault.semantics.terms import TOKENIZER_VERSION
from feedvault.store import Snapshot, Store
from feedvault.store.rowgroups import RowGroups
from feedvault.store.schema.index import POSTINGS

__all__ = ["Document", "by_term", "index_bodies", "read_lengths", "read_postings"]

_WITH_POSITIONS = ("term", "tokenizer", *LIST_COLUMNS)
_WITHOUT_POSITIONS = _WITH_POSITIONS[:-1]


def index_bodies(store: Store, documents: Iterable[Document]) -> None:
    """Index a batch in one commit. Search ignores a body until an extraction names it."""
    store.append_arrow(POSTINGS, postings_of(documents))


def read_postings(
    reader: RowGroups, index: Snapshot, terms: Collection[str], *, positions: bool
) -> dict[str, Postings]:
    """The postings of those of the terms that the index holds."""
    columns = _WITH_POSITIONS if positions else _WITHOUT_POSITIONS
    return by_term(reader.holding(index, "term", terms, columns)) if terms else {}


def read_lengths(reader: RowGroups, index: Snapshot) -> dict[str, Postings]:
    """For each stemmer, the bodies indexed with it. Their counts are their lengths in words."""
    rows = reader.between(index, "term", LENGTH_PREFIX, LENGTH_PREFIX + "~", _WITHOUT_POSITIONS)
    return {term.removeprefix(LENGTH_PREFIX): found for term, found in by_term(rows).items()}


def by_term(rows: pa.Table) -> dict[str, Postings]:
    """Index rows as postings, leaving out those of other tokenizers."""
    terms, tokenizers = rows["term"].to_pylist(), rows["tokenizer"].to_pylist()
    lists = [rows[name] for name in LIST_COLUMNS if name in rows.column_names]
    parts: dict[str, list[Postings]] = {}
    for term, tokenizer, *values in zip(terms, tokenizers, *lists, strict=True):
        if tokenizer == TOKENIZER_VERSION:
            parts.setdefault(term, []).append(Postings(*(v.values.to_numpy() for v in values)))
    return {term: Postings.joined(each) for term, each in parts.items()}
