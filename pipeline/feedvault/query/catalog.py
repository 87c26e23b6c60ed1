"""What a search must know of every object, as arrays that last until the archive changes.

It has a row for each extraction that found text, as `views/_listed.sql` describes.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from feedvault.query.collection import Collection, Mask, Slots
from feedvault.query.facets import Facet
from feedvault.query.index import read_lengths
from feedvault.query.listing import Listing
from feedvault.query.views import select
from feedvault.semantics.language import primary_language
from feedvault.semantics.terms import fold, words
from feedvault.store import Snapshot, Store
from feedvault.store.packing import Integers
from feedvault.store.schema.index import POSTINGS
from feedvault.store.schema.stories import STORY_MEMBERS
from feedvault.urls import host

UNDATED = np.iinfo(np.int64).min
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def microseconds(time: datetime) -> int:
    return (time - _EPOCH) // timedelta(microseconds=1)


def time_of(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=microseconds)


@dataclass(frozen=True)
class Moment:
    """The archive at one time, with the row that shows each slot that is visible then."""

    as_of: datetime | None
    collection: Collection
    rows: Integers

    def by_slot(self, by_row: Mask) -> Mask:
        """The visible slots whose rows are among some."""
        return self.collection.visible & by_row.take(self.rows)


class Catalog:
    """Its arrays and the filters' masks go by row."""

    def __init__(self, store: Store, extractions: Snapshot) -> None:
        self.extractions = extractions
        self._index = store.snapshot(POSTINGS)
        self._store = store
        self.listing = Listing(store, extractions)
        body_ids = [chunk.to_numpy() for chunk in self.listing.chunks("body_id")]
        self._slots = Slots(*body_ids)
        self._slot_of = [self._slots.of(part).astype(np.int32) for part in body_ids]
        self._replaced = self.listing.replaced(body_ids)
        del body_ids

        # The extra place at the end takes the bodies that have no slot.
        self._lengths = np.zeros(len(self._slots) + 1, np.int32)
        self._stemmer_numbers = np.full(len(self._slots) + 1, -1, np.int8)
        self._stemmers: dict[str, int] = {}
        for stemmer, indexed in read_lengths(store.row_groups, self._index):
            slots = self._slots.of(indexed.body_ids)
            np.maximum(slots, -1, out=slots)
            self._lengths[slots] = indexed.counts
            self._stemmer_numbers[slots] = self._stemmers.setdefault(stemmer, len(self._stemmers))
        self._lengths, self._stemmer_numbers = self._lengths[:-1], self._stemmer_numbers[:-1]
        self.unindexed = int(np.count_nonzero(self._stemmer_numbers < 0))
        """How many bodies this version of the tokenizer has not indexed."""
        self._past: Moment | None = None
        self._stories: tuple[object, Integers] | None = None

    def holds_for(self, extractions: Snapshot) -> bool:
        """Whether nothing has been extracted since, nor anything that was missing indexed."""
        if extractions != self.extractions:
            return False
        return not self.unindexed or self._index == self._store.snapshot(POSTINGS)

    def at(self, as_of: datetime | None) -> Moment:
        """The present is kept, and so is the last past time that was asked for."""
        if as_of is None:
            return self._present
        if not (moment := self._past) or moment.as_of != as_of:
            moment = self._past = self._moment(as_of)
        return moment

    @cached_property
    def published(self) -> Integers:
        return self._times("published_at", UNDATED)

    @cached_property
    def archived(self) -> Integers:
        """When the object entered the archive, which for a backfill is long after its capture."""
        return self._times("recorded_at")

    def stories(self, as_of: datetime | None) -> Integers:
        """A number that the object shares with the others of its story."""
        members = self._store.snapshot(STORY_MEMBERS)
        if (kept := self._stories) is None or kept[0] != (members, as_of):
            query = "SELECT object_id, story_id FROM _story_members"
            rows = select(self._store, query, snapshots=[members], as_of=as_of)
            own = self.listing.column("object_id")
            ids = pc.coalesce(rows[1].take(pc.index_in(own, rows[0])), own).combine_chunks()
            kept = self._stories = (members, as_of), ids.dictionary_encode().indices.to_numpy()
        return kept[1]

    def published_within(self, since: datetime | None, until: datetime | None) -> Mask:
        within = self.published >= (microseconds(since) if since else UNDATED + 1)
        return within & (self.published <= microseconds(until)) if until else within

    def in_language(self, languages: Iterable[str]) -> Mask:
        codes = ("und" if tag == "und" else primary_language(tag) or "" for tag in languages)
        return self._languages.rows_with_any(codes)

    def in_category(self, categories: Iterable[str]) -> Mask:
        return self._categories.rows_with_any(map(fold, categories))

    def on_domain(self, domains: Iterable[str]) -> Mask:
        """The rows from some hosts or from any host below them."""
        return self._hosts.rows_with_any(host(each).removeprefix("www.") for each in domains)

    def counts(self, facet: str, rows: Integers) -> dict[str, int]:
        """The values of the filter "domain", "language" or "category" that some rows have."""
        if facet == "domain":
            return self._hosts.counts(rows, lambda name: (host(name).removeprefix("www."),) * 2)
        if facet == "language":
            return self._languages.counts(rows, lambda tag: (primary_language(tag) or "und",) * 2)
        return self._categories.counts(rows, lambda name: (name.strip(), fold(name.strip())))

    def of_object(self, object_id: str) -> Mask:
        rows: Mask = pc.equal(self.listing.column("object_id"), object_id).to_numpy()
        return rows

    def by_author(self, name: Iterable[str]) -> Mask:
        """The rows with an author whose name has all of these words, in any order."""
        return self._authors.rows_with_all(map(fold, name))

    def _times(self, name: str, unknown: int = 0) -> Integers:
        return self.listing.array(name, np.int64, lambda t: t.view(pa.int64()).fill_null(unknown))

    @cached_property
    def _shown_within(self) -> tuple[Integers, Integers]:
        return self._times("captured_at"), self._times("outranked_at", np.iinfo(np.int64).max)

    def _moment(self, as_of: datetime | None) -> Moment:
        if as_of is None:
            is_shown = self.listing.array("outranked_at", bool, pa.Array.is_null)
        else:
            since, until = self._shown_within
            is_shown = (since <= microseconds(as_of)) & (until > microseconds(as_of))
        is_shown[self._replaced] = False
        rows, start = np.full(len(self._slots), -1, np.int32), 0
        for slots in self._slot_of:
            shown = np.flatnonzero(is_shown[start : start + len(slots)])
            rows[slots.take(shown)] = shown + start
            start += len(slots)
        collection = Collection(
            self._slots, self._lengths, self._stemmer_numbers, list(self._stemmers), rows >= 0
        )
        return Moment(as_of, collection, rows)

    @cached_property
    def _present(self) -> Moment:
        return self._moment(None)

    @cached_property
    def _languages(self) -> Facet:
        return Facet(self.listing.column("language"), lambda tag: [primary_language(tag) or "und"])

    @cached_property
    def _categories(self) -> Facet:
        return Facet(self.listing.column("categories"), lambda name: [fold(name.strip())])

    @cached_property
    def _authors(self) -> Facet:
        return Facet(self.listing.column("authors"), lambda name: map(fold, words(name)))

    @cached_property
    def _hosts(self) -> Facet:
        return Facet(self.listing.column("url"), _host_and_above)


def _host_and_above(url: str) -> list[str]:
    labels = host(url).split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]
