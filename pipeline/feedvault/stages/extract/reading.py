"""Reading a capture for an article: the page if it can be had, and else what the feed said."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from feedvault import urls
from feedvault.documents.joining import doubted
from feedvault.documents.pdf import MAX_MEMORY
from feedvault.documents.reading import read_document
from feedvault.documents.stored import StoredPage
from feedvault.edits.comparison import Copy
from feedvault.errors import PageError
from feedvault.fetch.browser.installation import how_to_install
from feedvault.markup.pagination import next_page
from feedvault.query.wrappers import TaughtWrappers
from feedvault.runner.isolation import ChildError, Isolated, traceback_of
from feedvault.runner.job import Job
from feedvault.semantics.signifiers import Signifiers, analyse_item
from feedvault.stages.extract.assignments import Assignment
from feedvault.stages.extract.better_source import (
    better_source,
    may_do_better,
    media_of,
    title_from,
    with_links,
)
from feedvault.stages.extract.likeness import speaks_of
from feedvault.stages.extract.templates import Templates
from feedvault.store.pages import StoredPages
from feedvault.store.schema.crawling import Capture
from feedvault.store.schema.objects import SIGNIFIERS, WHOLE_IN_FEED, Extraction, Outcome
from feedvault.zones import Page, Template, from_feed
from feedvault.zones.reasons import is_only_doubted
from feedvault.zones.sections import extract_section

GONE = (404, 410)
MEDIA_TYPES = ("audio/", "video/", "image/")


@dataclass(frozen=True)
class ReadResult:
    assignment: Assignment
    outcome: Outcome
    page: Page | None = None
    concepts: tuple[str, ...] = ()
    reason: str | None = None
    complaint: str | None = None
    """What is wrong with a page that was fetched, and so has not been reported by the crawl."""
    traceback: str | None = None
    """Of the fault in our own code that caused the complaint."""
    missing: bool = False
    """The site says that there is no such page."""
    rendered: bool = False
    awaits_browser: bool = False
    """The next step will draw the page, so it is too early to complain."""

    @property
    def unreadable(self) -> bool:
        return self.complaint is not None and self.outcome != "doubtful"

    @property
    def title(self) -> str | None:
        item = self.assignment.feed_item if self.page else self.assignment.item
        return (item.title if item else None) or (self.page.title if self.page else None)

    @property
    def url(self) -> str | None:
        """Where a redirect ended counts only if the article was there, and not a wall."""
        assignment = self.assignment
        return assignment.fetched_url if self.outcome == "good" else assignment.linked_url

    @property
    def domain(self) -> str | None:
        return urls.registered_domain(self.url) if self.url else None

    def after(self, history: Sequence[Extraction]) -> ReadResult:
        """Once an object has had its page, a failure is a loss and needs no stand-in."""
        time = self.assignment.captured_at
        had_page = any(e.outcome == "good" and e.captured_at < time for e in history)
        if not had_page or self.outcome in ("good", "doubtful"):
            return self
        return replace(self, outcome="gone" if self.missing else "failed", page=None)


class CaptureReader:
    """Reads the assignments of one batch, with all that is known beside their pages."""

    def __init__(self, job: Job, isolated: Isolated, work: Sequence[Assignment]) -> None:
        self._job, self._isolated = job, isolated
        self.work = {assignment.version_id: assignment for assignment in work}
        self.templates = Templates(job.store, work)
        self._pages = StoredPages(job.store, (a.capture for a in work if a.capture))
        self._taught = TaughtWrappers(job.store, {assignment.channel[1] for assignment in work})
        items = [assignment.item for assignment in work if assignment.item]
        times, ids = {item.captured_at for item in items}, {item.item_id for item in items}
        analysed = job.store.rows(SIGNIFIERS, captured_at=times, item_id=ids)
        self._analyses = {
            (row.item_id, row.revision): Signifiers(row.concepts, row.ngrams) for row in analysed
        }

    def read_all(self) -> Iterator[ReadResult]:
        # The order in which pages happened to arrive must not decide what is learned from which.
        for assignment in sorted(self.work.values(), key=lambda a: (a.article_key, a.captured_at)):
            reading = self.read(assignment)
            if reading.page and reading.outcome == "good":
                self.templates.learn(assignment, reading.page)
            yield reading

    def read(self, assignment: Assignment) -> ReadResult:
        capture = assignment.capture
        if capture is None:
            return self._stand_in(assignment, "The item has no link")
        if capture.error:
            return self._stand_in(assignment, capture.error, missing=capture.http_status in GONE)
        if _sent_home(capture):
            return self._stand_in(assignment, "Redirected to the front page", missing=True)
        if (capture.content_type or "").lower().startswith(MEDIA_TYPES):
            return self._stand_in(
                assignment, f"{WHOLE_IN_FEED}: it links to {capture.content_type}"
            )
        assignment = replace(assignment, template=self._template(assignment))
        try:
            stored = self._load(assignment, capture)
            reading = self._judged(assignment, capture, stored)
        except PageError as error:
            stand_in = self._stand_in(assignment, str(error))
            return replace(stand_in, complaint=str(error), traceback=traceback_of(error))
        awaits_browser = reading.complaint and self._will_be_drawn(stored)
        return replace(reading, rendered=stored.rendered, awaits_browser=bool(awaits_browser))

    def page(self, assignment: Assignment) -> Page | None:
        """What the page alone gives. Raises PageError if it cannot be read."""
        if (capture := assignment.capture) is None:
            return None
        stored = self._load(assignment, capture)
        return self._page(assignment, capture, stored)

    def copy_of(self, page: Page, assignment: Assignment) -> Copy:
        """An article, with the page that it was read from."""
        if assignment.capture is None or page.method == "feed":
            return Copy(page.html)
        stored = self._load(assignment, assignment.capture)
        return Copy(page.html, stored.html, stored.content_type)

    def links_to_a_second_page(self, capture: Capture) -> bool:
        try:
            stored = self._pages.load(capture, as_served=True)
        except PageError:
            return False
        return next_page(stored.html, stored.url, stored.url, 2) is not None

    def _load(self, assignment: Assignment, capture: Capture) -> StoredPage:
        if assignment.bare:
            return self._pages.load(replace(capture, later_pages=()), as_served=True)
        return self._pages.load(capture)

    def _judged(self, assignment: Assignment, capture: Capture, stored: StoredPage) -> ReadResult:
        if (page := self._page(assignment, capture, stored)) is None:
            return self._stand_in(assignment, "The page holds other articles too")
        is_no_wall = page.reason is None or is_only_doubted(page.reason)
        if is_no_wall and _sent_to_a_section(capture, page):
            return self._stand_in(assignment, "Redirected to an unrelated page", missing=True)
        item, concepts = assignment.feed_item, self._signifiers(assignment).concepts
        told = self._told(assignment) if may_do_better(page, assignment.item) else None
        outcome, page = better_source(page, told, assignment.item, stored.html)
        if outcome != "doubtful":
            return ReadResult(assignment, outcome, page, concepts, page.reason)
        # The doubt stays, so that the page is tried again. Meanwhile a title can be found.
        if not page.html and not (item and item.title):
            return ReadResult(assignment, "failed", None, concepts, page.reason, page.reason)
        if not page.html:
            page = Page(method=page.method, confidence=page.confidence, reason=page.reason)
        return ReadResult(assignment, "doubtful", page, concepts, page.reason, page.reason)

    def _page(self, assignment: Assignment, capture: Capture, stored: StoredPage) -> Page | None:
        """None where the page is shared and only the feed can say which part is this article."""
        item = assignment.item
        if assignment.shares_page and item and not stored.is_pdf:
            if fragment := (item.url or "").partition("#")[2]:
                where = (fragment, stored.url, stored.content_type)
                if section := self._isolated.call(extract_section, stored.html, *where):
                    return section
            if item.content or item.description:
                return None
        wrappers = self._taught.of(*assignment.channel, capture.captured_at)
        evidence = self.evidence(assignment, stored)
        try:
            page = self._isolated.call(read_document, stored, wrappers, evidence)
        except ChildError as error:
            if stored.is_pdf and not error.kind:
                limit = f"{MAX_MEMORY >> 20:,} MB of memory"
                raise PageError(f"The PDF crashed its reader, or needs over {limit}") from None
            raise
        for number, later in enumerate(capture.later_pages, 2):
            if later.error and not assignment.bare:
                return doubted(page, f"page {number} could not be fetched: {later.error}")
        return page

    def _template(self, assignment: Assignment) -> tuple[int, ...]:
        return self.templates.of(assignment) if assignment.template is None else assignment.template

    def _will_be_drawn(self, stored: StoredPage) -> bool:
        settings = self._job.settings
        if stored.rendered or settings.site(stored.url).render == "never":
            return False
        return b"<script" in stored.html.lower() and how_to_install(settings.chromium) is None

    def evidence(self, assignment: Assignment, stored: StoredPage) -> dict[str, Any]:
        """All that is known beside the page, as the keywords of `extract`."""
        item = assignment.item
        return {
            "url": stored.url,
            "content_type": stored.content_type,
            "title": assignment.feed_item.title if assignment.feed_item else None,
            "description": item.description if item else None,
            "content": item.content if item else None,
            "language": item.language if item else None,
            "signifiers": self._signifiers(assignment),
            "template": Template(frozenset(self._template(assignment))),
        }

    def _stand_in(self, assignment: Assignment, reason: str, missing: bool = False) -> ReadResult:
        page, concepts = self._told(assignment), self._signifiers(assignment).concepts
        outcome: Outcome = "feed" if page else "failed"
        return ReadResult(assignment, outcome, page, concepts, reason, missing=missing)

    def _told(self, assignment: Assignment) -> Page | None:
        """The article as the feed told it, with links to its recordings."""
        if (item := assignment.item) is None:
            return None
        html = item.content or escape(item.description or "")
        if assignment.capture and (assignment.capture.content_type or "").startswith("image/"):
            html += f'<p><img src="{escape(item.url or "")}"></p>'
        media = media_of(item)
        if not (html or media):
            return None
        try:
            page = self._isolated.call(from_feed, html, item.url, item.title)
        except PageError:
            return None
        page = with_links(replace(page, title=item.title or title_from(page.text)), media)
        return page if page.html else None

    def _signifiers(self, assignment: Assignment) -> Signifiers:
        if (item := assignment.item) is None:
            return Signifiers()
        if (key := (item.item_id, item.revision)) not in self._analyses:  # it came after `analyze`
            self._analyses[key] = analyse_item(item.title, item.description, item.language)[1]
        return self._analyses[key]


def _sent_home(capture: Capture) -> bool:
    """Many sites answer for a page that they no longer have by redirecting to the front page."""
    is_page = not (urls.is_home(capture.url) or urls.route(capture.url))
    return is_page and urls.is_home(capture.final_url or capture.url)


def _sent_to_a_section(capture: Capture, page: Page) -> bool:
    """Or to a page near the top of the site, which has nothing to do with the item."""
    asked, given = urls.address(capture.url), urls.address(capture.final_url or capture.url)
    upwards = (
        asked != given
        and not urls.route(capture.url)
        and (asked.startswith(f"{given}/") or given.count("/") == 1)
    )
    return upwards and not speaks_of(f"{page.headline or ''} {page.text}", page.title)
