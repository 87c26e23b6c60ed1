"""Archives of invented text, written straight into the tables with numpy.

Words follow Zipf's law. Each starts with q and ends with x, and has neither letter inside, so no
stemmer changes one and none is part of another: a scan can count them without tokenising.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from feedvault.ids import digest
from feedvault.query.catalog import microseconds
from feedvault.query.postings import invert
from feedvault.store import Store, TableSpec
from feedvault.store.schema.feeds import ITEMS, SUBSCRIPTIONS, Subscription
from feedvault.store.schema.index import POSTINGS
from feedvault.store.schema.objects import ALIASES, BODIES, EXTRACTIONS

VOCABULARY = 200_000
MEDIAN_WORDS = 180
TITLE_WORDS = 8
SITES = 200
CATEGORIES = 50
EDITED_EVERY = 10  # a tenth of the objects have three versions
START = datetime(2020, 1, 1, tzinfo=UTC)
SPAN = timedelta(days=1500)
EDIT_DELAY = timedelta(days=20)
LETTERS = "abcdefghiklmnoprstuv"

Batch = dict[TableSpec[Any], pa.Table]


def word(rank: int) -> str:
    """The word of a rank in frequency, from 1."""
    letters = ""
    while rank:
        rank, digit = divmod(rank, len(LETTERS))
        letters += LETTERS[digit]
    return f"q{letters}x"


def url_of(number: int) -> str:
    return f"https://site{number % SITES}.example/articles/{number}"


def time_at(share: float) -> datetime:
    return START + SPAN * share


def write_archive(location: str, objects: int, batch_size: int, words: int = MEDIAN_WORDS) -> None:
    store = Store.open(location, create=True)
    subscribe(store)
    for batch in batches(objects, batch_size, words):
        commit(store, batch)


def subscribe(store: Store) -> None:
    feeds = (f"https://site{site}.example/feed" for site in range(SITES))
    store.append(SUBSCRIPTIONS, (Subscription(digest(f), 1, f, "feed", None, START) for f in feeds))


def commit(store: Store, batch: Batch) -> None:
    for spec, rows in batch.items():
        store.append_arrow(spec, rows)


def batches(objects: int, size: int, words: int = MEDIAN_WORDS) -> Iterator[Batch]:
    for first in range(0, objects, size):
        yield batch_of(np.arange(first, min(first + size, objects)), objects, words)


def batch_of(numbers: np.ndarray, objects: int, median_words: int = MEDIAN_WORDS) -> Batch:
    random = np.random.default_rng(numbers[0])
    copies = np.where(numbers % EDITED_EVERY == 0, 3, 1)
    edit = np.arange(copies.sum()) - np.repeat(np.cumsum(copies) - copies, copies)
    number = np.repeat(numbers, copies)
    published = microseconds(START) + number * (SPAN // timedelta(microseconds=objects))
    captured = published + edit * (EDIT_DELAY // timedelta(microseconds=1))
    body_ids = (published[0] // 1000 << 21) + np.arange(len(number))

    lengths = TITLE_WORDS + random.lognormal(np.log(median_words), 0.5, len(number)).astype(int)
    tokens = _zipf_words(random, lengths.sum())
    words = pa.ListArray.from_arrays(np.append(0, np.cumsum(lengths)), tokens.dictionary_decode())
    titles = pc.binary_join(pc.list_slice(words, 0, TITLE_WORDS), " ")
    texts = pc.binary_join(pc.list_slice(words, TITLE_WORDS), " ")
    title_lengths = np.full(len(number), TITLE_WORDS)

    urls = [url_of(each) for each in number.tolist()]
    article_keys = [url.removeprefix("https://") for url in urls]
    domains = [article_key.partition("/")[0] for article_key in article_keys]
    versions = [digest(*each) for each in zip(urls, edit.tolist(), strict=True)]
    shared = pa.table(
        {
            "object_id": [digest(article_key) for article_key in article_keys],
            "item_id": [digest(url) for url in urls],
            "feed_id": [digest(f"https://{domain}/feed") for domain in domains],
            "version_id": versions,
            "capture_id": versions,
            "content_hash": versions,
            "body_id": body_ids,
            "url": urls,
            "article_key": article_keys,
            "domain": domains,
            "title": titles,
            "text": texts,
            "categories": [[f"topic {each % CATEGORIES}"] for each in number.tolist()],
            "published_at": published,
            "captured_at": captured,
            "recorded_at": captured,
        }
    )
    firsts = shared.filter(edit == 0)
    return {
        ITEMS: _filled(ITEMS, firsts, revision=1, bucket=0),
        ALIASES: _filled(ALIASES, firsts),
        BODIES: _filled(BODIES, shared, html=""),
        POSTINGS: invert("en", tokens, body_ids, title_lengths, lengths),
        EXTRACTIONS: _filled(
            EXTRACTIONS, shared, generation=0, bucket=0, outcome="good", language="en"
        ),
    }


def _filled(spec: TableSpec[Any], rows: pa.Table, **constants: object) -> pa.Table:
    """A table's columns from the rows, or else from the constants, or else empty."""
    columns = {}
    for name, column in spec.columns.items():
        if name in rows.column_names:
            columns[name] = rows[name].cast(column.type)
        else:
            value = constants.get(name, [] if pa.types.is_list(column.type) else None)
            columns[name] = pa.repeat(pa.scalar(value, column.type), rows.num_rows)
    return pa.table(columns)


def _zipf_words(random: np.random.Generator, count: int) -> pa.DictionaryArray:
    """Ranks that are uniform on a logarithmic scale come up in proportion to 1 / rank."""
    ranks = np.exp(random.uniform(np.log(0.5), np.log(VOCABULARY + 0.5), count)).round()
    drawn = pa.array(ranks.astype(np.int32)).dictionary_encode()
    return pa.DictionaryArray.from_arrays(drawn.indices, _vocabulary().take(drawn.dictionary))


@cache
def _vocabulary() -> pa.Array:
    return pa.array([word(rank) for rank in range(VOCABULARY + 1)])
