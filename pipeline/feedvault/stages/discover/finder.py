"""From any address to the feeds behind it, each checked by parsing."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from feedvault import urls
from feedvault.errors import FeedError, PageError
from feedvault.feeds import discovery
from feedvault.feeds.model import Feed
from feedvault.feeds.parsing import parse_feed
from feedvault.fetch.client import Client
from feedvault.fetch.frontier import fetch_all
from feedvault.fetch.messages import FEED_TYPES, Fault, Request, Response
from feedvault.markup.dom import Element, parse
from feedvault.stages.job import Job
from feedvault.stages.subscriptions import with_credentials

SOURCE_TYPES = f"{FEED_TYPES}, text/html;q=0.9"


@dataclass(frozen=True)
class Fetched:
    """An address that was tried as a feed."""

    url: str
    response: Response
    feed: Feed | None
    error: str | None

    @property
    def lasting_url(self) -> str:
        """Where a feed has moved for good, so that its old and new addresses make one feed."""
        return (self.feed and self.response.moved_to) or self.url


@dataclass(frozen=True)
class Finding:
    source: Fetched
    feeds: tuple[Fetched, ...] = ()
    error: str | None = None
    """Why there are no feeds."""


async def find_feeds(
    job: Job,
    client: Client,
    addresses: Iterable[str],
    deliver: Callable[[Finding], Awaitable[None]],
    guesses: int | None = None,
) -> None:
    """Search behind many addresses at once, until the job's time is up."""
    deadline = time.monotonic() + job.settings.crawl_minutes * 60
    requests = [(url, _first_request(job, url)) for url in addresses]
    searching = asyncio.Semaphore(job.settings.connections)

    async def search(url: str, response: Response) -> None:
        try:
            await deliver(await _Finder(job, client, url).find(response, guesses))
        finally:
            searching.release()

    async with aclosing(fetch_all(client, requests, deadline=deadline)) as responses:
        searches = []
        async for url, response in responses:
            await searching.acquire()
            searches.append(asyncio.create_task(search(url, response)))
        await asyncio.gather(*searches)


def _first_request(job: Job, url: str) -> Request:
    accept = FEED_TYPES if discovery.looks_like_feed(url) else SOURCE_TYPES
    return Request(with_credentials(job, url), accept)


class _Finder:
    """Looks for feeds behind one address, asking for nothing twice."""

    def __init__(self, job: Job, client: Client, url: str) -> None:
        self._job, self._client, self._url = job, client, url
        self._tried: dict[str, Fetched] = {}

    async def find(self, response: Response, guesses: int | None = None) -> Finding:
        """Go on from the answer to its first request, trying at most `guesses` usual paths."""
        feed_like = discovery.looks_like_feed(self._url)
        source = self._tried[self._url] = _read(self._url, response)
        if source.feed:
            return Finding(source, (source,))
        # Some sites keep robots off their front page and welcome them to the feed.
        guarded = response.fault in (Fault.STATUS, Fault.REFUSED) and not response.transient
        if not response.ok and not (guarded and urls.is_home(self._url)):
            return Finding(source, error=source.error)

        feeds = await self._named_by(response)
        # An unreachable feed that the site names is worth waiting for rather than guessing past.
        if not feeds and not feed_like and self._passing_failure() is None:
            feeds = await self._guess(discovery.usual_feeds(response.url)[:guesses])
        if feeds:
            return Finding(source, tuple(feeds))
        if failed := self._passing_failure():
            return Finding(source, error=f"{failed.url}: {failed.error}")
        searched = "" if feed_like or not response.ok else ", and no feed was found on the site"
        return Finding(source, error=f"{source.error}{searched}")

    async def _named_by(self, response: Response) -> list[Fetched]:
        page = _page_of(response)
        if page is not None and (target := discovery.refresh_target(page, response.url)):
            moved = await self._fetch(target, SOURCE_TYPES)
            if moved.feed:
                return [moved]
            if (other := _page_of(moved.response)) is not None:
                page, response = other, moved.response
        if page is None:
            return []
        named = discovery.advertised_feeds(page, response.url, response.header("Link"))
        if feeds := await self._best(named, response.url):
            return feeds
        site = urls.registered_domain(response.url)
        feeds = await self._best(discovery.linked_feeds(page, response.url), response.url)
        return [one for one in feeds if one.feed and discovery.belongs_to(one.feed, site)]

    async def _guess(self, addresses: Sequence[str]) -> list[Fetched]:
        for url in addresses:
            if (feeds := await self._best([url], self._url)) or self._passing_failure():
                return feeds
        return []

    async def _best(self, addresses: Sequence[str], page_url: str) -> list[Fetched]:
        tried = await asyncio.gather(*map(self._fetch, addresses))
        chosen = discovery.choose_feeds([one.feed for one in tried if one.feed], page_url)
        return [one for one in tried if any(one.feed is feed for feed in chosen)]

    async def _fetch(self, url: str, accept: str = FEED_TYPES) -> Fetched:
        if url not in self._tried:
            request = Request(with_credentials(self._job, url, self._url), accept)
            self._tried[url] = _read(url, await self._client.get(request))
        return self._tried[url]

    def _passing_failure(self) -> Fetched | None:
        site = urls.registered_domain(self._url)
        failed = (one for one in self._tried.values() if one.response.transient)
        return next((one for one in failed if urls.registered_domain(one.url) == site), None)


def _read(url: str, response: Response) -> Fetched:
    if not response.ok:
        return Fetched(url, response, None, response.error or f"HTTP {response.status}")
    try:
        feed = parse_feed(response.body, response.url, response.content_type)
    except FeedError as error:
        return Fetched(url, response, None, str(error))
    return Fetched(url, response, feed, None)


def _page_of(response: Response) -> Element | None:
    try:
        return parse(response.body, response.content_type) if response.ok else None
    except PageError:
        return None
