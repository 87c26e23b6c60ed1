"""Search: choose the versions visible at a time, rank them, and describe one page of hits."""

import logging
import sys
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from datetime import datetime
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

from feedvault.query.catalog import Catalog, Moment
from feedvault.query.collection import Mask
from feedvault.query.export import table_of
from feedvault.query.feed_filter import FeedFilter, feeds_collected, feeds_named
from feedvault.query.histogram import Bar
from feedvault.query.index import read_postings
from feedvault.query.likeness import telling_words
from feedvault.query.matches import Matches
from feedvault.query.meaning import Meanings
from feedvault.query.objects import Objects
from feedvault.query.phrases import Occurrences
from feedvault.query.ranking import (
    LOOSE_TITLE_WEIGHT,
    TITLE_WEIGHT,
    Ranking,
    best,
    find_all,
    rank,
    satisfying,
    terms_needed,
)
from feedvault.query.request import Request, listed
from feedvault.query.snippets import CharacterRange, highlights_in, snippet_of
from feedvault.query.syntax import Leaf, Query, is_author, phrase_of
from feedvault.store import Snapshot, Store
from feedvault.store.packing import Integers
from feedvault.store.schema.index import POSTINGS
from feedvault.store.schema.objects import EXTRACTIONS

__all__ = ["Hit", "Matches", "Request", "Results", "Searcher"]

HITS_AT_ONCE = 1000
MOST_SIMILAR = 100

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Hit:
    object_id: str
    version_id: str
    version: int
    url: str | None
    title: str | None
    published_at: datetime | None
    captured_at: datetime
    language: str | None
    score: float
    snippet: str
    highlights: tuple[CharacterRange, ...]
    title_highlights: tuple[CharacterRange, ...]


@dataclass(frozen=True)
class Results:
    """One page of hits. `total` and `histogram` cover all the pages."""

    hits: tuple[Hit, ...]
    total: int
    histogram: tuple[Bar, ...]

    def to_arrow(self) -> pa.Table:
        return table_of(Hit, self.hits, without=("highlights", "title_highlights"))


class Searcher:
    """Keeps what it has read of an archive for as long as it holds. Threads may share one."""

    def __init__(self, store: Store, embedding_model: str = "") -> None:
        self._store = store
        self.objects = Objects(store)
        self._feeds = FeedFilter(store)
        self._meanings = Meanings(store, embedding_model)
        self._catalog: Catalog | None = None
        self._loading = threading.Lock()

    def search(self, request: Request) -> Results:
        matches = self.match(request)
        return Results(self.hits(matches), len(matches), matches.histogram())

    def match(self, request: Request, extractions: Snapshot | None = None) -> Matches:
        """What matches now, or else among some earlier snapshot's extractions."""
        query, catalog = request.query, self._catalog_of(extractions)
        moment = catalog.at(request.as_of)
        collection, found = moment.collection, self._find(query, catalog, moment)
        allowed = collection.visible
        if filters := list(self._filters(request, catalog)):
            allowed = moment.by_slot(reduce(np.logical_and, filters))
        if request.like:
            allowed = collection.mask_of([satisfying(query, found, allowed)])
            ranking = self._like(request.like, catalog, moment, allowed)
        else:
            in_title = TITLE_WEIGHT if request.mode == "all" else LOOSE_TITLE_WEIGHT
            ranking = rank(query, found, collection, allowed, title_weight=in_title)
            if request.mode == "meaning":
                ranking = self._meanings.fused(request, found, ranking, collection, allowed)
        matches = Matches(request, catalog, moment, ranking)
        return matches.one_a_story() if request.distinct else matches

    def hits(self, matches: Matches, places: Integers | None = None) -> tuple[Hit, ...]:
        """Read some of the matches, or else the page that was asked for, and cut their snippets."""
        request, places = matches.request, matches.page() if places is None else places
        object_ids, scores = matches.object_ids(places).to_pylist(), matches.ranking.scores[places]
        latest = self.objects.latest(object_ids, request.as_of, matches.catalog.extractions)
        rows = {row["object_id"]: row for row in latest}
        scored = zip(object_ids, scores.tolist(), strict=True)
        return tuple(_hit(rows[each], score, request.query) for each, score in scored)

    def every_hit(self, request: Request) -> Iterator[pa.Table]:
        """All of the hits in order, a few at a time. A wrong request fails at this call."""
        matches = self.match(replace(request, offset=0, limit=sys.maxsize))
        places = matches.page()
        parts = np.split(places, range(HITS_AT_ONCE, len(places), HITS_AT_ONCE))
        return (Results(self.hits(matches, part), 0, ()).to_arrow() for part in parts)

    def _like(self, reference: str, catalog: Catalog, moment: Moment, allowed: Mask) -> Ranking:
        article, collection = self.objects.show(reference, moment.as_of), moment.collection
        allowed = allowed & ~moment.by_slot(catalog.of_object(article.object_id))
        weights = telling_words(article.title, article.text, article.language)
        query = Query((tuple(weights),))
        ranking = rank(query, self._find(query, catalog, moment), collection, allowed, weights)
        ranking = self._meanings.near_body(article.body_id, ranking, collection, allowed)
        return ranking.only(np.sort(best(ranking.scores, ranking.slots.take, MOST_SIMILAR)))

    def _find(self, query: Query, catalog: Catalog, moment: Moment) -> dict[Leaf, Occurrences]:
        needed = terms_needed(query, moment.collection)
        postings = read_postings(self._store.row_groups, self._store.snapshot(POSTINGS), needed)
        found = find_all(query, postings, moment.collection)
        for leaf in filter(is_author, query.leaves()):
            slots = np.flatnonzero(moment.by_slot(catalog.by_author(phrase_of(leaf))))
            found[leaf] = Occurrences(slots, *np.zeros((2, len(slots)), np.int32))
        return found

    def _catalog_of(self, extractions: Snapshot | None) -> Catalog:
        with self._loading:
            extractions = extractions or self._store.snapshot(EXTRACTIONS)
            if self._catalog is None or not self._catalog.holds_for(extractions):
                self._catalog = Catalog(self._store, extractions)
                if missing := self._catalog.unindexed:
                    logger.warning(
                        "%d texts are missing from the term index: run `feedvault compact`", missing
                    )
            return self._catalog

    def _filters(self, request: Request, catalog: Catalog) -> Iterator[Mask]:
        """For each filter of a request, the rows that pass it."""
        if request.since or request.until:
            yield catalog.published_within(request.since, request.until)
        if languages := listed(request.language):
            yield catalog.in_language(languages)
        if categories := listed(request.category):
            yield catalog.in_category(categories)
        if domains := listed(request.domain):
            yield catalog.on_domain(domains)
        if feeds := listed(request.feed):
            yield self._feeds.carried(feeds_named, feeds, catalog, request.as_of)
        if collections := listed(request.collection):
            yield self._feeds.carried(feeds_collected, collections, catalog, request.as_of)


def _hit(row: Mapping[str, Any], score: float, query: Query) -> Hit:
    snippet = snippet_of(row["text"], query.sought, row["language"])
    return Hit(
        **{field.name: row[field.name] for field in fields(Hit) if field.name in row},
        score=score,
        snippet=snippet.text,
        highlights=snippet.highlights,
        title_highlights=highlights_in(row["title"] or "", query.sought, row["language"]),
    )
