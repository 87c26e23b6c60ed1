"""Whether a reading is a new version, which only an edit by the publisher may make."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from feedvault.clock import is_future
from feedvault.edits.comparison import Copy, changed_parts, shown_equally
from feedvault.edits.furniture import Elsewhere
from feedvault.edits.lines import visible
from feedvault.errors import PageError
from feedvault.ids import digest
from feedvault.runner.isolation import Isolated
from feedvault.stages.extract.assignments import Assignment, for_redoing
from feedvault.stages.extract.likeness import alike, sketch_of
from feedvault.stages.extract.reading import CaptureReader, ReadResult
from feedvault.store import Store
from feedvault.store.schema.feeds import Item
from feedvault.store.schema.objects import BODIES, Extraction
from feedvault.teaching.taught import lie_alike
from feedvault.zones import Page
from feedvault.zones.names import people_in
from feedvault.zones.reasons import is_only_doubted

CHANGES = ("title", "headline", "text", "authors", "published_at", "links", "images")
"""What `changes` can name, in its order."""
FACTS = ("title", "headline", "authors", "published_at")
VERSION_FIELDS = (
    *FACTS,
    *("content_hash", "body_id", "url", "domain", "categories", "concepts", "language"),
    *("method", "confidence", "rendered"),
)
"""What an extraction takes over from the version that it joins."""

CLOCK_ERROR = timedelta(minutes=5)
DAY = timedelta(days=1)

Edit = dict[str, Any]
"""The fields that changed. A fact has its new value, and a part of the body has None."""


def content_hash(reading: ReadResult, page: Page) -> str:
    """Equal digests save a comparison. Unequal ones prove nothing."""
    item = reading.assignment.feed_item
    told = (item.title, item.authors, item.published_at) if item else ()
    return digest(*told, *(getattr(page, name) for name in FACTS), page.html)


def ordered_at(
    assignment: Assignment, history: Collection[Extraction], now: datetime
) -> datetime | None:
    """What is seen live comes after all that was stored, even if that is dated in the future."""
    seen = assignment.capture or assignment.item
    last = max((extraction.place for extraction in history), default=now)
    is_live = seen is not None and seen.source in ("live", "feed")
    return last + timedelta(microseconds=1) if is_live and is_future(last, now) else None


class Comparer:
    """Places a batch's extractions among their objects' others.

    Texts also differ when the extractor, the template or the feed's hints do. So a neighbour that
    seems different is first read again, exactly as the new page was.
    """

    def __init__(
        self,
        store: Store,
        isolated: Isolated,
        reader: CaptureReader,
        known: Sequence[Extraction],
        unstored: Mapping[int, Page],
    ) -> None:
        self._store, self._isolated, self._reader = store, isolated, reader
        self._known, self._unstored = known, unstored

    def placed(
        self, new: Extraction, reading: ReadResult, history: Collection[Extraction]
    ) -> Extraction:
        """The extraction with its `changes`. If it is no new version, it has that one's body."""
        earlier, later = _peers(new.outcome, new.place, history)
        before, after = next(reversed(earlier), None), next(iter(later), None)
        since = self._edit(new, reading, before, earlier[-2:-1]) if before else {}
        if before and not since and (not after or after.content_hash == before.content_hash):
            return _joining(new, before)
        until = self._edit(new, reading, after) if after else {}
        if before and not since:
            new = _joining(new, before)
        elif after and not until:
            new = _joining(new, after)
        elif neighbour := before or after:
            new = _edited(new, neighbour, since if before else until)
        return replace(new, changes=_named(since), next_changes=_named(until) or None)

    def despite_old_witnesses(
        self, reading: ReadResult, history: Collection[Extraction]
    ) -> ReadResult:
        """An item vouches for the page as it was. A page that has been rewritten since is believed
        if it has its article where a good capture had it, and is not that one's teaser."""
        assignment, item = reading.assignment, reading.assignment.item
        earlier, later = _peers("good", assignment.captured_at, history)
        neighbour = next(iter([*earlier[-1:], *later]), None)
        if not (item and neighbour and reading.outcome == "doubtful"):
            return reading
        if not is_only_doubted(reading.reason):
            return reading
        unwitnessed = replace(item, description=None, content=None)
        again = self._reader.read(replace(assignment, item=unwitnessed))
        if again.outcome != "good" or (now := again.page) is None:
            return reading
        if (then := self._as_it_was(again, neighbour)) is None:
            return reading
        is_teaser = 2 * len(now.text) < len(then.text) and then.text.startswith(now.text[:-20])
        is_same = lie_alike(then, now) or alike(sketch_of(then.text), sketch_of(now.text))
        return again if is_same and not is_teaser else reading

    def _edit(
        self,
        new: Extraction,
        reading: ReadResult,
        neighbour: Extraction,
        visit_before: Sequence[Extraction] = (),
    ) -> Edit:
        """How the new extraction differs from its neighbour in time."""
        if new.content_hash == neighbour.content_hash:
            return {}
        if neighbour.outcome == "good" and self._were_fetched_differently(reading, neighbour):
            item = reading.assignment.item
            item = item and replace(item, content=None)  # of which one page has only a part
            bare = self._reader.read(replace(reading.assignment, item=item, bare=True))
            then = self._as_it_was(bare, neighbour)
            if bare.outcome == "good" and then:
                return self._differences(bare, neighbour, then, visit_before)
            return self._differences(reading, neighbour, None, visit_before)
        then = self._as_it_was(reading, neighbour)
        return self._differences(reading, neighbour, then, visit_before)

    def _were_fetched_differently(self, reading: ReadResult, neighbour: Extraction) -> bool:
        """Only one of the two was drawn in the browser, or followed to its later pages."""
        if reading.rendered != neighbour.read_rendered:
            return True
        both = (reading.assignment, self._assignment_of(neighbour))
        single = [a.capture for a in both if a and a.capture and not a.capture.later_pages]
        return all(both) and len(single) == 1 and self._reader.links_to_a_second_page(single[0])

    def _differences(
        self,
        reading: ReadResult,
        neighbour: Extraction,
        then: Page | None,
        visit_before: Sequence[Extraction],
    ) -> Edit:
        ours, theirs, now = reading.assignment, self._assignment_of(neighbour), reading.page
        assert now is not None
        old = Copy(then.html if then else self._stored(neighbour, "html"))
        parts = set() if old.html == now.html else {"text"}
        if parts:
            texts_before = "".join(self._stored(e, "text") for e in visit_before)
            elsewhere = Elsewhere(self._reader.templates.texts_beside(ours), texts_before)
            with suppress(PageError):
                if then and theirs:
                    old = self._reader.copy_of(then, replace(theirs, bare=ours.bare))
                new = self._reader.copy_of(now, ours)
                parts = self._isolated.call(changed_parts, old, new, elsewhere, now.language)
        times = neighbour.captured_at, ours.captured_at
        edit = _told_anew(theirs.feed_item if theirs else None, ours.feed_item, neighbour)
        if then is None:  # the stored HTML may be another extractor's, with other links
            return edit | dict.fromkeys(parts & {"text"})
        shown = _shown_anew(then, now, neighbour, times) | dict.fromkeys(parts)
        # After a redesign the extractor may find a headline or a name that it missed, or miss one.
        found_anew: dict[str, Iterable[str | None]] = {
            "headline": {then.headline, now.headline} & {neighbour.title},
            "authors": set(then.authors) ^ set(now.authors),
        }
        for name, phrases in found_anew.items():
            if name in shown and theirs and self._on_both(then, theirs, reading, phrases):
                del shown[name]
                if name == "headline":
                    shown.pop("title", None)
        if ours.capture and ours.capture.address != neighbour.address:
            # Its copy at another address has that site's links, pictures and byline.
            shown = {name: shown[name] for name in ("title", "headline", "text") if name in shown}
        return edit | shown

    def _on_both(
        self, then: Page, theirs: Assignment, reading: ReadResult, phrases: Iterable[str | None]
    ) -> bool:
        if reading.page and (wanted := list(filter(None, phrases))):
            with suppress(PageError):
                old = self._reader.copy_of(then, replace(theirs, bare=reading.assignment.bare))
                new = self._reader.copy_of(reading.page, reading.assignment)
                return self._isolated.call(shown_equally, old, new, wanted)
        return False

    def _as_it_was(self, reading: ReadResult, neighbour: Extraction) -> Page | None:
        """The neighbour's page, given this reading's evidence. None if it cannot be read."""
        ours, theirs = reading.assignment, self._assignment_of(neighbour)
        if theirs is None:
            return None
        if "feed" in (neighbour.method, reading.page and reading.page.method):
            again = self._reader.read(theirs)
            return None if again.unreadable else again.page
        with suppress(PageError):
            page = self._reader.page(replace(ours, capture=theirs.capture))
            return page if page and page.html else None
        return None

    def _assignment_of(self, extraction: Extraction) -> Assignment | None:
        found = self._reader.work.get(extraction.version_id)
        return found or self._known_assignments.get(extraction.version_id)

    @cached_property
    def _known_assignments(self) -> dict[str, Assignment]:
        return {a.version_id: a for a in for_redoing(self._store, self._known)}

    def _stored(self, extraction: Extraction, column: str) -> str:
        if page := self._unstored.get(extraction.body_id or 0):
            return str(getattr(page, column))
        bodies, ids = self._store.snapshot(BODIES), [extraction.body_id]
        rows = self._store.row_groups.holding(bodies, "body_id", ids, ["body_id", column])
        return "".join(rows[column].to_pylist())


def _peers(
    outcome: str, time: datetime, history: Collection[Extraction]
) -> tuple[list[Extraction], list[Extraction]]:
    """An object's extractions of one standing, up to a time and after it."""
    peers = sorted((e for e in history if e.outcome == outcome), key=lambda e: e.place)
    earlier = [e for e in peers if e.place <= time]
    return earlier, peers[len(earlier) :]


def _joining(new: Extraction, version: Extraction) -> Extraction:
    return replace(new, changes=(), **{name: getattr(version, name) for name in VERSION_FIELDS})


def _edited(new: Extraction, neighbour: Extraction, edit: Edit) -> Extraction:
    """Each fact is as the page or the feed last changed it, though the other may lag behind."""
    kept = {name: getattr(neighbour, name) or getattr(new, name) for name in FACTS}
    return replace(new, **kept | {name: edit[name] for name in FACTS if name in edit})


def _named(edit: Edit) -> tuple[str, ...]:
    return tuple(name for name in CHANGES if name in edit)


def _shown_anew(
    then: Page, now: Page, neighbour: Extraction, times: tuple[datetime, datetime]
) -> Edit:
    """The facts that the page changed. A title that was the headline stays so."""
    edit = {name: getattr(now, name) for name in FACTS if _changed(then, now, name, times)}
    if now.headline and "headline" in edit and _same(neighbour.title, then.headline):
        edit["title"] = now.headline
    if "title" in edit and _same(edit["title"], neighbour.title):
        del edit["title"]
    return edit


def _told_anew(then: Item | None, now: Item | None, neighbour: Extraction) -> Edit:
    """The facts that the feed changed. Two feeds may call one article by two titles."""
    if then is None or now is None or then.item_id != now.item_id:
        return {}
    # Where a feed gives no date but that of the last update, that one stands in for it.
    dated = then.published_at != then.updated_at or now.published_at != now.updated_at
    said = {"title": now.title, "authors": people_in(now.authors)}
    return {
        name: value
        for name, value in (said | {"published_at": now.published_at if dated else None}).items()
        if value
        and _changed(then, now, name, (then.captured_at, now.captured_at))
        and not _same(value, getattr(neighbour, name))
    }


def _changed(then: object, now: object, name: str, times: tuple[datetime, datetime]) -> bool:
    old, new = getattr(then, name), getattr(now, name)
    if name == "published_at" and old and new:
        return not (old == new or _is_more_exact(old, new) or _follows_clock((old, new), times))
    return not (_same(old, new) or (name == "published_at" and new is None))


def _is_more_exact(one: datetime, other: datetime) -> bool:
    """Whether one is a bare day, and the other a time on that day."""
    return one.date() == other.date() and datetime.min.time() in (one.time(), other.time())


def _follows_clock(dates: tuple[datetime, datetime], times: tuple[datetime, datetime]) -> bool:
    """Some pages and feeds give the time of the request, or today's date, as the article's."""
    old_lag, new_lag = (time - date for date, time in zip(dates, times, strict=True))
    is_day = dates[0].time() == dates[1].time()
    return abs(new_lag) < 1.5 * DAY and abs(new_lag - old_lag) < (DAY if is_day else CLOCK_ERROR)


def _same(one: object, other: object) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return sorted(map(visible, one)) == sorted(map(visible, other))
    if isinstance(one, str) and isinstance(other, str):
        return visible(one) == visible(other)
    return one == other
