"""Fetching pages: those of new items, and those whose retry or revisit is due."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from feedvault import urls
from feedvault.fetch.client import Client
from feedvault.fetch.frontier import fetch_each
from feedvault.fetch.messages import Request
from feedvault.intake.captures import CaptureBatch
from feedvault.intake.credentials import page_credentials
from feedvault.intake.following import FetchedArticle, fetch_article
from feedvault.intake.revisits import patch_if_alike, plainly_read
from feedvault.intake.sites import open_client
from feedvault.intake.visits import Visit
from feedvault.runner.job import Job, Report
from feedvault.stages.crawl.agenda import Agenda
from feedvault.store.schema.crawling import Capture

LEFT = "pages left for the next run"
COMMIT_SECONDS = 30  # so that what has come does not wait for a slow site


def fetch_pages(job: Job) -> Report:
    agenda = Agenda(job)
    report = visit_pages(job, agenda.visits)
    if not report.counts[LEFT]:
        agenda.finish()
    return report


def visit_pages(job: Job, visits: Sequence[Visit]) -> Report:
    job.progress(0, len(visits))
    return asyncio.run(_visit_all(job, visits)) if visits else Report()


async def _visit_all(job: Job, visits: Sequence[Visit]) -> Report:
    report, batch, left = Report(), CaptureBatch(job), len(visits)
    logged_in = page_credentials(job)
    requests = ((visit, replace(visit.request, url=logged_in(visit.url))) for visit in visits)
    deadline = time.monotonic() + job.settings.crawl_minutes * 60
    plain = plainly_read(job.store, (visit.held for visit in visits if visit.held))

    async def fetch(client: Client, request: Request) -> tuple[FetchedArticle, bytes | None]:
        article = await fetch_article(client, request)
        held = plain.get(urls.address(request.url)) if plain else None
        if held is None or article.later or not article.response.body:
            return article, None
        return article, await asyncio.to_thread(patch_if_alike, job.store, article.response, held)

    async with (
        open_client(job) as client,
        aclosing(
            fetch_each(client, requests, partial(fetch, client), deadline=deadline)
        ) as articles,
    ):
        commit_at = time.monotonic() + COMMIT_SECONDS
        arrival = asyncio.ensure_future(anext(articles, None))
        try:
            while True:
                await asyncio.wait([arrival], timeout=commit_at - time.monotonic())
                if arrival.done():
                    if (arrived := arrival.result()) is None:
                        break
                    visit, (article, patch) = arrived
                    batch.add_visit(visit, article.response, article.later, patch=patch)
                    left -= 1
                    job.progress(1, 0)
                    arrival = asyncio.ensure_future(anext(articles, None))
                if batch.full or time.monotonic() >= commit_at:
                    _tally(report, await asyncio.to_thread(batch.commit))
                    commit_at = time.monotonic() + COMMIT_SECONDS
        finally:
            arrival.cancel()
            await asyncio.wait([arrival])
    _tally(report, batch.commit())
    if left:
        report.count(LEFT, left)
    return report


def _tally(report: Report, captures: Iterable[Capture]) -> None:
    for capture in captures:
        if capture.error:
            report.fail(capture.url, capture.error)
        else:
            report.count("pages fetched" if capture.changed else "pages unchanged")
