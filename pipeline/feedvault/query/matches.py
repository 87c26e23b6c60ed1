"""Every object that a request matches, as arrays, before any is read."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from feedvault.query.catalog import UNDATED, Catalog, Moment
from feedvault.query.histogram import Bar, histogram
from feedvault.query.postings import run_starts
from feedvault.query.ranking import Ranking, best
from feedvault.query.request import Request
from feedvault.store.packing import Integers


@dataclass(frozen=True)
class Matches:
    request: Request
    catalog: Catalog
    moment: Moment
    ranking: Ranking

    def __len__(self) -> int:
        return len(self.ranking.slots)

    def page(self) -> Integers:
        """The places of the hits that were asked for. Ties go by id, so pages never overlap."""
        request, end = self.request, self.request.offset + self.request.limit
        if request.sort == "archived":  # a run archives many at one instant
            chosen = best(self.archived, self.published.take, end)
        else:
            keys = self.ranking.scores if request.is_ranked else self.published
            chosen = best(keys, self._id_ranks, end)
        return chosen[request.offset :]

    def one_a_story(self) -> "Matches":
        """Of each story the best hit, or else the earliest, so that an alert tells of it once."""
        stories = self.catalog.stories(self.request.as_of)[self._rows]
        dates = np.where(self.published == UNDATED, -(UNDATED + 1), self.published)
        keys = [self._id_ranks(), dates]
        if self.request.sort == "archived":
            keys.append(self.archived)
        scores = [-self.ranking.scores] if self.request.is_ranked else []
        order = np.lexsort([*keys, *scores, stories])
        return replace(self, ranking=self.ranking.only(np.sort(order[run_starts(stories[order])])))

    def object_ids(self, places: Integers | None = None) -> pa.Array:
        return self.catalog.listing.take("object_id", self._rows_at(places))

    def to_arrow(self) -> pa.Table:
        columns = {"score": self.ranking.scores, "occurrences": self.ranking.occurrences}
        return pa.table({"object_id": self.object_ids(), **columns})

    def counts(self, facet: str) -> dict[str, int]:
        return self.catalog.counts(facet, self._rows)

    def histogram(self) -> tuple[Bar, ...]:
        return histogram(self.published[self.published != UNDATED])

    @cached_property
    def published(self) -> Integers:
        return self.catalog.published[self._rows]

    @cached_property
    def archived(self) -> Integers:
        return self.catalog.archived[self._rows]

    @cached_property
    def _rows(self) -> Integers:
        return self.moment.rows[self.ranking.slots]

    def _rows_at(self, places: Integers | None) -> Integers:
        return self._rows if places is None else self.moment.rows[self.ranking.slots[places]]

    def _id_ranks(self, places: Integers | None = None) -> Integers:
        ranks: Integers = pc.rank(self.object_ids(places)).to_numpy()
        return ranks
