"""Search by meaning: a weighted sum of BM25 and the cosine of a sentence model's vectors."""

import logging
import threading
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from feedvault.errors import UsageError
from feedvault.query.any_words import plain_words
from feedvault.query.collection import Collection, Mask
from feedvault.query.phrases import Occurrences
from feedvault.query.ranking import Ranking, best, rarity, satisfying
from feedvault.query.request import Request
from feedvault.query.syntax import Leaf, Query
from feedvault.query.vectors import Block, Vector, Vectors, read_block
from feedvault.semantics.embedding import load_model
from feedvault.store import Store
from feedvault.store.schema.index import EMBEDDINGS

NEAREST = 100  # match by meaning alone, beside those that have one of the words
BEST_BY_WORDS = 1000  # have their cosines worked out, beside the shortlist
# Words count for little where the best hit has few of them, as when the question is in another
# language. Between these shares of the query's weight, what they count for rises in a line.
EARNED_SHARES = (0.15, 0.4)
WORD_WEIGHTS = (0.1, 0.7)
WORD_WEIGHT_OF_AN_ARTICLE = 0.5

logger = logging.getLogger(__name__)


class Meanings:
    def __init__(self, store: Store, model_name: str) -> None:
        self._store, self._model_name = store, model_name
        self._blocks: dict[tuple[str, str], Block | None] = {}
        self._kept: tuple[object, Vectors] | None = None
        self._loading = threading.Lock()

    def fused(
        self,
        request: Request,
        found: Mapping[Leaf, Occurrences],
        by_words: Ranking,
        collection: Collection,
        allowed: Mask,
    ) -> Ranking:
        """The ranking by words, joined by what is near to the question."""
        model, query = load_model(self._model_name), request.query
        if not query.scoring or not collection.size:
            return by_words
        vectors = self._vectors(model.fingerprint, collection)
        if not (vectors.held & collection.visible).any():
            raise UsageError(
                f"No article has a vector from {model.name} yet: run `feedvault enrich`. "
                "A snapshot has only the vectors that were made before it"
            )
        bylines = tuple(clause for clause in query.required if not Query((clause,)).scoring)
        allowed = collection.mask_of([satisfying(replace(query, required=bylines), found, allowed)])
        whole = sum(rarity(found[leaf], collection) for leaf in query.scoring)
        earned = by_words.scores.max(initial=0) / whole
        weight = float(np.interp(earned, EARNED_SHARES, WORD_WEIGHTS))
        return fuse(by_words, weight, vectors, model.embed(plain_words(request.words)), allowed)

    def near_body(
        self, body_id: int | None, by_words: Ranking, collection: Collection, allowed: Mask
    ) -> Ranking:
        """The same for an article. Its stored vector will do, so the model need not be at hand."""
        if not self._model_name:
            return by_words
        table, columns = (
            self._store.snapshot(EMBEDDINGS),
            ["body_id", "model", "model_name", "vector"],
        )
        rows = self._store.row_groups.holding(table, "body_id", [body_id], columns).to_pylist()
        if not rows:
            return by_words
        row = max(rows, key=lambda row: row["model_name"] == self._model_name)
        vectors, own = (
            self._vectors(row["model"], collection),
            np.frombuffer(row["vector"], np.int8),
        )
        return fuse(by_words, WORD_WEIGHT_OF_AN_ARTICLE, vectors, own, allowed)

    def _vectors(self, model: str, collection: Collection) -> Vectors:
        table = self._store.snapshot(EMBEDDINGS)
        with self._loading:
            if self._kept is None or self._kept[0] != (model, table, collection.slots):
                self._kept, wanted = None, {(model, file.key): file for file in table.files}
                self._blocks = {key: each for key, each in self._blocks.items() if key in wanted}
                for key in (key for key in wanted if key not in self._blocks):
                    self._blocks[key] = read_block(self._store, table, wanted[key], model)
                vectors = Vectors(list(filter(None, self._blocks.values())), collection.slots)
                self._kept = (model, table, collection.slots), vectors
                missing = np.count_nonzero(collection.visible & ~vectors.held)
                if 0 < missing < collection.size:
                    logger.warning("%d texts have no vector yet: run `feedvault enrich`", missing)
            return self._kept[1]


def fuse(
    by_words: Ranking, word_weight: float, vectors: Vectors, vector: Vector, allowed: Mask
) -> Ranking:
    """Each score runs up to 1 for its best: BM25 from 0, and the cosine from the last nearest."""
    worded = by_words.slots[best(by_words.scores, by_words.slots.take, BEST_BY_WORDS)]
    scored = np.union1d(vectors.shortlist(vector, allowed), worded[vectors.held[worded]])
    if not len(scored):
        return by_words
    cosines = vectors.cosines(vector, scored)
    nearest = best(cosines, scored.take, NEAREST)
    least, most = cosines[nearest[-1]], cosines[nearest[0]]
    closeness = np.maximum(cosines - least, 0) / max(most - least, 1e-9)

    scores, occurrences = np.zeros(len(allowed)), np.zeros(len(allowed), np.int32)
    scores[by_words.slots] = word_weight * by_words.scores / by_words.scores.max(initial=1e-9)
    scores[scored] += (1 - word_weight) * closeness
    occurrences[by_words.slots] = by_words.occurrences
    matching = np.zeros_like(allowed)
    matching[by_words.slots] = matching[scored[nearest]] = True
    slots = np.flatnonzero(matching)
    return Ranking(slots, scores[slots], occurrences[slots])
