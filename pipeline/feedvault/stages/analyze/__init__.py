"""The analyze stage: each item's concepts and n-grams, from its title and description."""

from contextlib import closing
from datetime import datetime

from feedvault.runner.isolation import Isolated
from feedvault.runner.job import Job, Report
from feedvault.runner.pipeline import ANALYZE
from feedvault.semantics.signifiers import Signifiers, analyse_items
from feedvault.store.cursors import Cursor
from feedvault.store.schema.feeds import ITEMS, Item
from feedvault.store.schema.objects import SIGNIFIERS, ItemSignifiers

BATCH = 2000
BATCH_SECONDS = 600  # it needs about one, as only the opening of a text is read


def analyze(job: Job) -> Report:
    report = Report()
    new_items = Cursor(job.store, ANALYZE.cursor, ITEMS, job.shard.buckets)
    job.progress(0, len(new_items))
    # The language model takes a second to load, and extraction will need it in that process too.
    with closing(Isolated(BATCH_SECONDS, "Analysis")) as isolated:
        for items in new_items.batches(BATCH):
            texts = [(item.title, item.description, item.language) for item in items]
            analyses, now = isolated.call(analyse_items, texts), job.clock()
            rows = (_row(item, *each, now) for item, each in zip(items, analyses, strict=True))
            report.count("items analysed", len(job.store.append(SIGNIFIERS, rows)))
            job.progress(len(items), 0)
    return report


def _row(item: Item, language: str | None, found: Signifiers, now: datetime) -> ItemSignifiers:
    return ItemSignifiers(
        item.item_id, item.revision, item.captured_at, language, found.concepts, found.ngrams, now
    )
