"""The contents of the term index: one row a term, with the bodies that hold it as parallel lists.

A body's text counts its word positions from 0. Its title stands before that, at negative positions
and with a gap, so that no phrase runs from one into the other. Each body is also listed under a
length term, which names its stemmer and counts all of its words.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from feedvault.semantics.terms import TOKENIZER_VERSION, stemming_language, terms_of, words
from feedvault.store.packing import Integers, Lists
from feedvault.store.schema.index import POSTINGS, PostingLists

LENGTH_PREFIX = " "  # no word starts with it, and it sorts before all that do
ROW_GROUP_POSTINGS = 16_384


@dataclass(frozen=True)
class IndexedText:
    body_id: int
    title: str | None
    text: str | None
    language: str | None


@dataclass(frozen=True)
class Postings:
    """Where one term stands. `positions`, if read, holds `counts[i]` values for each body in turn.

    The bodies are in order unless two attempts overlapped. The counts may be single bytes.
    """

    body_ids: Integers
    counts: Integers
    title_counts: Integers
    positions: Integers

    @classmethod
    def of(cls, rows: pa.Table) -> "Postings":
        return cls(*(lists.values for lists in vars(PostingLists.of(rows)).values()))


def run_starts(*columns: Integers) -> Integers:
    """The indices at which a run of equal rows begins."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for values in columns:
        starts[1:] |= values[1:] != values[:-1]
    return np.flatnonzero(starts)


def ascending(values: Integers) -> bool:
    return bool((values[1:] > values[:-1]).all())


def postings_of(documents: Iterable[IndexedText]) -> pa.Table:
    """The index rows of a batch, sorted by term."""
    by_stemmer: dict[str, list[IndexedText]] = {}
    for document in sorted(documents, key=lambda each: each.body_id):
        by_stemmer.setdefault(stemming_language(document.language), []).append(document)
    tables = [_postings_in(stemmer, group) for stemmer, group in by_stemmer.items()]
    return pa.concat_tables([POSTINGS.schema.empty_table(), *tables]).sort_by("term")


def invert(
    stemmer: str,
    written: pa.DictionaryArray,
    body_ids: Integers,
    title_lengths: Integers,
    lengths: Integers,
) -> pa.Table:
    """The index rows of bodies whose words, title first, are laid end to end in `written`."""
    body = np.repeat(np.arange(len(body_ids), dtype=np.int32), lengths)
    position = np.arange(len(body)) - (np.cumsum(lengths) - lengths + title_lengths)[body]
    position -= position < 0

    vocabulary, term, token = _stemmed(written, stemmer)
    body, position = body[token], position[token].astype(np.int32)
    firsts = run_starts(term, body)
    edges = np.append(firsts, len(token))
    in_title = np.append(0, np.cumsum(position < 0))
    rows = np.append(run_starts(term[firsts]), len(firsts))
    terms = PostingLists(
        Lists(rows, body_ids[body[firsts]]),
        Lists(rows, np.diff(edges)),
        Lists(rows, np.diff(in_title[edges])),
        Lists(edges[rows], position),
    )
    whole = np.array([0, len(body_ids)])
    sizes = PostingLists(
        Lists(whole, body_ids),
        Lists(whole, lengths),
        Lists(whole, title_lengths),
        Lists(whole * 0, position[:0]),
    )
    named = (
        (sizes, pa.array([LENGTH_PREFIX + stemmer])),
        (terms, vocabulary.take(term[firsts[rows[:-1]]])),
    )
    return pa.concat_tables(lists.labelled(_labels(names)) for lists, names in named)


def coalesce(rows: pa.Table) -> Iterator[pa.Table]:
    """Sorted rows as row groups of an even weight, with the neighbours of one term joined."""
    terms, tokenizers = rows["term"], rows["tokenizer"]
    changes = pc.or_(
        pc.not_equal(terms[1:], terms[:-1]), pc.not_equal(tokenizers[1:], tokenizers[:-1])
    )
    edges = np.flatnonzero(np.concatenate([[True], changes.to_numpy(), [True]]))
    apart = vars(PostingLists.of(rows)).values()
    lists = PostingLists(*(Lists(each.edges[edges], each.values) for each in apart))
    joined = lists.labelled(rows.select(["term", "tokenizer"]).take(edges[:-1]))
    # A search reads whole row groups, so a common term must not share one with rare terms.
    weights = np.diff(lists.body_ids.edges)
    starts = run_starts(np.cumsum(weights) // ROW_GROUP_POSTINGS, weights // ROW_GROUP_POSTINGS)
    for start, end in pairwise([*starts, len(weights)]):
        yield joined[start:end]


def names_any(rows: pa.Table, body_ids: Iterable[int]) -> bool:
    """Whether some index rows hold one of these bodies."""
    return bool(np.isin(Postings.of(rows).body_ids, list(body_ids)).any())


def without(rows: pa.Table, body_ids: Iterable[int]) -> pa.Table:
    """Index rows without some bodies, and without the terms that only they had."""
    lists = PostingLists.of(rows)
    kept = ~np.isin(lists.body_ids.values, list(body_ids))
    # A length term has counts and no positions.
    is_placed = np.repeat(np.diff(lists.positions.edges) > 0, np.diff(lists.counts.edges))
    return PostingLists(
        lists.body_ids.only(kept),
        lists.counts.only(kept),
        lists.title_counts.only(kept),
        lists.positions.only(np.repeat(kept, lists.counts.values * is_placed)),
    ).labelled(rows)


def _postings_in(stemmer: str, documents: list[IndexedText]) -> pa.Table:
    written, lengths = _words_of([text for each in documents for text in (each.title, each.text)])
    title_lengths, text_lengths = lengths.reshape(-1, 2).T
    body_ids = np.array([document.body_id for document in documents], np.int64)
    return invert(stemmer, written, body_ids, title_lengths, title_lengths + text_lengths)


def _words_of(texts: list[str | None]) -> tuple[pa.DictionaryArray, Integers]:
    """The words of some texts laid end to end, and how many each text has.

    No word holds a space, so the tokenizer sees each distinct run between spaces only once.
    """
    valid = pa.array([(text or "").encode(errors="replace") for text in texts], pa.string())
    runs = pc.ascii_split_whitespace(valid)
    distinct = runs.flatten().dictionary_encode()
    split = pa.array(map(words, distinct.dictionary.to_pylist()), pa.list_(pa.string()))
    encoded = pa.ListArray.from_arrays(split.offsets, split.values.dictionary_encode())
    by_run = encoded.take(distinct.indices)
    return by_run.flatten(), np.diff(by_run.offsets.take(runs.offsets))


def _stemmed(written: pa.DictionaryArray, stemmer: str) -> tuple[pa.Array, Integers, Integers]:
    """A sorted vocabulary, and each token's term number and place, ordered by the two."""
    stems = [terms_of(word, stemmer) for word in written.dictionary.to_pylist()]
    terms = pa.array(stems, pa.list_(pa.string()))
    vocabulary = terms.values.unique().sort()
    numbered = pa.ListArray.from_arrays(terms.offsets, pc.index_in(terms.values, vocabulary))
    by_place = numbered.take(written.indices)
    keys = by_place.flatten().to_numpy().astype(np.int64) << 32
    keys |= pc.list_parent_indices(by_place).to_numpy()
    keys.sort()
    return vocabulary, keys >> 32, keys & 0xFFFFFFFF


def _labels(terms: pa.Array) -> pa.Table:
    return pa.table({"term": terms, "tokenizer": np.full(len(terms), TOKENIZER_VERSION, np.int16)})
