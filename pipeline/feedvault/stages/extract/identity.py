"""Which object a story is. It is decided once, at the story's first extraction."""

from collections.abc import Sequence
from datetime import datetime

from feedvault import urls
from feedvault.feeds.identity import SUCCESSOR
from feedvault.ids import digest
from feedvault.stages.extract.likeness import (
    SAME_TEXT,
    alike,
    in_one_series,
    same_title,
    sketch_of,
    speaks_of,
)
from feedvault.stages.extract.reading import Reading
from feedvault.store import Store
from feedvault.store.schema.objects import ALIASES, CLAIMS, Alias, Claim


def identify(store: Store, readings: Sequence[Reading], now: datetime) -> dict[str, str]:
    """The object of each story that has one, after giving one to each new story with a text."""
    objects = _objects_of(store, {reading.assignment.story for reading in readings})
    firsts: dict[str, Reading] = {}
    for reading in readings:
        story = reading.assignment.story
        better = story not in firsts or (reading.outcome == "good" != firsts[story].outcome)
        if reading.page and story not in objects and better:
            firsts[story] = reading
    offers = {story: _claims_of(reading, now) for story, reading in firsts.items()}
    offered = [claim for claims in offers.values() for claim in claims]
    won = {claim.address: claim for claim in store.append(CLAIMS, offered)}
    lost = {claim.address for claim in offered} - won.keys()
    standing = won | {claim.address: claim for claim in store.rows(CLAIMS, address=lost)}

    # A claim names the object that its story would found, and that story may have joined another.
    rivals = {standing[address].story for address in lost}
    joined = objects | _objects_of(store, rivals)
    for story, reading in firsts.items():
        twins = (
            rival.story
            for claim in offers[story]
            if (rival := standing[claim.address]).story != story and _same(reading, claim, rival)
        )
        founder = next(twins, story)
        joined[story] = joined.get(founder) or digest(founder)
    added = store.append(ALIASES, (Alias(story, joined[story], now) for story in firsts))
    objects |= {alias.story: alias.object_id for alias in added}
    return objects | _objects_of(store, firsts.keys() - objects.keys())


def _objects_of(store: Store, stories: set[str]) -> dict[str, str]:
    return {alias.story: alias.object_id for alias in store.rows(ALIASES, story=stories)}


def _claims_of(reading: Reading, now: datetime) -> list[Claim]:
    """The addresses by which others may come to this page, the most telling first."""
    page, assignment = reading.page, reading.assignment
    if page is None or reading.outcome != "good" or assignment.shares_page:
        return []
    links = (page.canonical_url, assignment.fetched_url)
    addresses = dict.fromkeys(urls.address(url) for url in links if url and not urls.is_home(url))
    sketch = sketch_of(page.text)
    return [Claim(address, assignment.story, reading.title, sketch, now) for address in addresses]


def _same(reading: Reading, claim: Claim, rival: Claim) -> bool:
    """A shared address proves nothing: canonicals are copied, and dead links lead to one page."""
    text, headline = (reading.page.text, reading.page.headline) if reading.page else ("", None)
    own_headline, their_headline = (
        bool(headline and title) and same_title(headline, title)
        for title in (claim.title, rival.title)
    )
    if own_headline and in_one_series(claim.title, rival.title):
        return False  # the texts of a series may differ in a few words only
    if (own_headline or their_headline) and alike(claim.sketch, rival.sketch, SAME_TEXT):
        return True  # whatever either feed calls it
    if SUCCESSOR in claim.story or not alike(claim.sketch, rival.sketch):
        return False
    return same_title(claim.title, rival.title) or (
        speaks_of(text, claim.title) and speaks_of(f"{text} {claim.title}", rival.title)
    )
