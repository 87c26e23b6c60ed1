"""The ranker against BM25 worked out naively from the words."""

from math import log

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedvault.query.collection import Collection, Slots
from feedvault.query.postings import IndexedText, Postings, coalesce, postings_of
from feedvault.query.ranking import K1, TITLE_WEIGHT, B, find_all, rank
from feedvault.query.syntax import Query

WORDS = st.sampled_from(["ant", "bee", "cat"])
TEXTS = st.lists(WORDS, max_size=8).map(tuple)
PHRASES = st.lists(WORDS, min_size=1, max_size=3).map(tuple)
QUERIES = st.builds(
    Query,
    st.lists(st.lists(PHRASES, min_size=1, max_size=2).map(tuple), max_size=2).map(tuple),
    st.lists(PHRASES, max_size=1).map(tuple),
)


def naive_scores(query, bodies):
    def frequency(phrase, body):
        title, text = (
            sum(words[at : at + len(phrase)] == phrase for at in range(len(words)))
            for words in body
        )
        return TITLE_WEIGHT * title + text

    def score(phrase, body):
        holders = sum(frequency(phrase, other) > 0 for other in bodies.values())
        mean = sum(len(title + text) for title, text in bodies.values()) / len(bodies) or 1
        damping = K1 * (1 - B + B * len(body[0] + body[1]) / mean)
        rarity = log(1 + (len(bodies) - holders + 0.5) / (holders + 0.5))
        return rarity * frequency(phrase, body) * (K1 + 1) / (frequency(phrase, body) + damping)

    return {
        slot: sum(score(phrase, body) for phrase in query.sought)
        for slot, body in bodies.items()
        if all(any(frequency(phrase, body) for phrase in clause) for clause in query.required)
        and not any(frequency(phrase, body) for phrase in query.excluded)
    }


@settings(max_examples=100)
@given(st.lists(st.tuples(TEXTS, TEXTS, st.booleans()), min_size=2, max_size=8), QUERIES)
def test_scores_equal_a_naive_bm25_of_the_visible_bodies(bodies, query):
    documents = [
        IndexedText(slot, " ".join(title), " ".join(text), "en")
        for slot, (title, text, _) in enumerate(bodies)
    ]
    interleaved = pa.concat_tables([postings_of(documents[::2]), postings_of(documents[1::2])])
    rows = pa.concat_tables(coalesce(interleaved.sort_by("term")))
    postings = {
        term: Postings.of(rows[at : at + 1]) for at, term in enumerate(rows["term"].to_pylist())
    }
    visible = np.array([shown for *_, shown in bodies])
    lengths = np.array([len(title + text) for title, text, _ in bodies])
    collection = Collection(Slots(np.arange(len(bodies))), lengths, lengths * 0, ["en"], visible)

    ranking = rank(query, find_all(query, postings, collection), collection, visible)

    expected = naive_scores(query, {at: body[:2] for at, body in enumerate(bodies) if body[2]})
    assert dict(zip(ranking.slots, ranking.scores, strict=True)) == pytest.approx(expected)


@given(
    st.lists(st.lists(st.integers(0, 12)), max_size=3), st.lists(st.integers(0, 12)), st.booleans()
)
def test_a_slot_is_a_place_among_the_known_bodies_whatever_their_gaps(parts, asked, in_order):
    known, asked = [body for part in parts for body in part], sorted(asked) if in_order else asked
    slots = Slots(*(np.array(part, np.int64) for part in parts)).of(np.array(asked, np.int64))
    found = slots >= 0
    assert found.tolist() == [body in known for body in asked]
    assert slots[found].tolist() == [sorted({*known}).index(b) for b in asked if b in known]
