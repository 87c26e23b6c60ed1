"""The render step: captures that need it are drawn in the browser, for `extract` to read again."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from feedvault import urls
from feedvault.documents.stored import StoredPage
from feedvault.errors import PageError
from feedvault.fetch.browser.chromium import BrowserError, Chromium
from feedvault.fetch.browser.drawing import draw
from feedvault.fetch.browser.installation import how_to_install
from feedvault.fetch.browser.network import SiteNetwork
from feedvault.fetch.client import Client
from feedvault.fetch.politeness import LONGEST_WAIT
from feedvault.intake.sites import open_client
from feedvault.runner.isolation import Isolated
from feedvault.runner.job import Job, Report
from feedvault.stages.render.batch import RenderingBatch
from feedvault.stages.render.judging import judge
from feedvault.stages.render.queueing import Queue
from feedvault.stages.render.remembering import SiteNeeds
from feedvault.store.pages import StoredPages
from feedvault.store.schema.crawling import CAPTURES, Capture
from feedvault.store.schema.feeds import ITEMS, Item
from feedvault.store.schema.rendering import RENDERED_TYPE, Rendering, RenderOutcome

PAGES_IN_A_TURN = 200  # of one site, so that a large one leaves time for the others
LEFT = "pages awaiting the browser"


def render_pages(job: Job) -> Report:
    settings, report = job.settings, Report()
    if settings.render == "never" and not settings.sites:
        return report
    needs = SiteNeeds(job.store)
    queue = Queue(job, needs)
    queue.fill()
    if (waiting := queue.waiting()) and how_to_install(settings.chromium) is None:
        with closing(Isolated(settings.extract_timeout)) as isolated:
            asyncio.run(_Renderer(job, needs, isolated, report).run(queue))
        waiting = queue.waiting()
    queue.finish()
    if waiting:
        report.count(LEFT, len(waiting))
    return report


class _Renderer:
    def __init__(self, job: Job, needs: SiteNeeds, isolated: Isolated, report: Report) -> None:
        self._job, self._needs, self._isolated, self._report = job, needs, isolated, report
        self._chromium, self._batch = Chromium(job.settings.chromium), RenderingBatch(job)
        self._deadline = time.monotonic() + job.settings.crawl_minutes * 60

    async def run(self, queue: Queue) -> None:
        async with open_client(self._job) as client, self._chromium:
            try:
                await self._render_all(client, queue.waiting())
                queue.fill()  # with the new pages of sites that have just turned out to need it
                await self._render_all(client, queue.waiting())
            except BrowserError as error:
                self._batch.commit()
                self._report.fail("the browser", str(error))

    async def _render_all(self, client: Client, waiting: Sequence[Rendering]) -> None:
        self._job.progress(0, len(waiting))
        for site, turn in _turns(waiting):
            if time.monotonic() < self._deadline:
                with closing(SiteNetwork(client, site, self._batch.recall)) as network:
                    await self._render_site(client, network, turn)
        self._batch.commit()

    async def _render_site(
        self, client: Client, network: SiteNetwork, turn: Sequence[Rendering]
    ) -> None:
        store = self._job.store
        times, ids = {row.captured_at for row in turn}, {row.capture_id for row in turn}
        captures = {
            c.capture_id: c for c in store.rows(CAPTURES, captured_at=times, capture_id=ids)
        }
        told = store.rows(ITEMS, address={row.address for row in turn})
        items = {item.address: item for item in sorted(told, key=lambda item: item.captured_at)}
        for row in turn:
            if row.capture_id not in captures or not self._is_wanted(row):
                self._batch.add(replace(row, outcome="skipped"), None, ())
            elif (wait := client.wait(row.url)) > LONGEST_WAIT or time.monotonic() > self._deadline:
                return
            else:
                await asyncio.sleep(wait)
                await self._render(row, captures[row.capture_id], items.get(row.address), network)
                client.rest(row.url)
            self._job.progress(1, 0)
            if self._batch.full:
                self._batch.commit()

    def _is_wanted(self, row: Rendering) -> bool:
        mode = self._job.settings.site(row.url).render
        has_passed = {
            "site": not self._needs.needs_browser(row.address),
            "brevity": self._needs.does_without(row.address),
        }
        return mode == "always" or (mode == "auto" and not has_passed.get(row.cause))

    async def _render(
        self, row: Rendering, capture: Capture, item: Item | None, network: SiteNetwork
    ) -> None:
        drawn = None
        try:
            served = StoredPages(self._job.store).load(capture, as_served=True)
            url = served.url.partition("#")[0] + urls.route(capture.url)
            page = await draw(
                self._chromium, served.html, url, network, content_type=served.content_type
            )
            if urls.is_home(page.url) and not urls.is_home(url):
                raise PageError("Its scripts lead to the front page")
            shown = StoredPage(page.encode(), page.url, RENDERED_TYPE)
            verdict = self._isolated.call(judge, served, shown, item)
            if verdict.objection:
                raise PageError(verdict.objection)
            troubles = "; ".join(page.troubles[:3]) or None
            drawn = shown if verdict.needed or row.cause != "brevity" else None
            outcome: RenderOutcome = "drawn" if drawn else "needless"
            row = replace(row, outcome=outcome, needed=verdict.needed, reason=troubles)
            self._report.count("pages rendered")
            if troubles:
                self._report.fail(row.url, f"The page may be drawn only in part: {troubles}")
        except PageError as error:
            row = replace(row, outcome="failed", reason=str(error))
            self._report.fail(row.url, f"{error}. It is kept as served")
        self._needs.note(row.address, row.needed)
        self._batch.add(row, drawn, network.take_exchanges())


def _turns(waiting: Sequence[Rendering]) -> Iterator[tuple[str, list[Rendering]]]:
    """Each site's newest pages, and then each site's next."""
    by_site: defaultdict[str, list[Rendering]] = defaultdict(list)
    for row in sorted(waiting, key=lambda row: row.captured_at, reverse=True):
        by_site[urls.registered_domain(row.url)].append(row)
    for start in range(0, max(map(len, by_site.values()), default=0), PAGES_IN_A_TURN):
        for site, rows in by_site.items():
            if turn := rows[start : start + PAGES_IN_A_TURN]:
                yield site, turn
