"""The search page. Its address holds the whole search, so it can be shared."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field
from starlette.responses import Response

from feedvault.archive import Archive
from feedvault.errors import NotFoundError, UsageError
from feedvault.query.histogram import Bar
from feedvault.query.search import Results
from feedvault.web.context import Shared
from feedvault.web.rendering import day, render

HITS_A_PAGE = 20
FEEDS_OFFERED = 1000
FEWEST_SLOTS = 24  # so that a handful of bars do not become slabs

routes = APIRouter()


class Question(BaseModel):
    """Keywords and filters. An empty value means no filter, which is what a form sends."""

    q: str = Field("", max_length=1000, description='Words, "phrases", OR and -exclusions')
    since: str = Field("", description="Published from: 2024, 2024-03, 2024-03-05, a time or 7d")
    until: str = Field("", description="Published up to the end of this")
    as_of: str = Field("", description="Hides what was captured later")
    feed: str = Field("", description="A feed's id, address or title")
    domain: str = ""
    language: str = ""
    category: str = ""
    sort: Literal["relevance", "date"] = "relevance"

    def filters(self) -> dict[str, str]:
        given = {name: getattr(self, name).strip() for name in Question.model_fields}
        return {name: value for name, value in given.items() if value and name not in ("q", "sort")}

    def ask(self, archive: Archive, limit: int, offset: int) -> Results:
        return archive.results(self.q, **self.filters(), sort=self.sort, limit=limit, offset=offset)


class PagedQuestion(Question):
    page: int = Field(1, ge=1, le=1_000_000)


@dataclass(frozen=True)
class Column:
    """A bar of the histogram as it is drawn, in hundredths of the chart."""

    left: float
    width: float
    height: float
    label: str
    count: int
    since: str
    until: str


@routes.get("/")
def search(
    request: Request, context: Shared, question: Annotated[PagedQuestion, Query()]
) -> Response:
    archive = context.archive
    results, problem = Results((), 0, ()), None
    try:
        results = question.ask(archive, HITS_A_PAGE, (question.page - 1) * HITS_A_PAGE)
    except (UsageError, NotFoundError) as error:
        problem = str(error)
    feeds = archive.sql(
        "SELECT feed_id, coalesce(title, url) AS name FROM feeds ORDER BY lower(name) LIMIT ?",
        [FEEDS_OFFERED],
    ).to_pylist()
    if not results.total and not archive.results(limit=0).total:
        return render(request, "empty.html", feeds=len(feeds))
    return render(
        request,
        "search.html",
        400 if problem else 200,
        question=question,
        parameters=question.model_dump(exclude_defaults=True, exclude={"page"}),
        problem=problem,
        results=results,
        columns=columns_of(results.histogram),
        pages=math.ceil(results.total / HITS_A_PAGE),
        feeds=feeds,
    )


def columns_of(bars: Sequence[Bar]) -> list[Column]:
    if len(bars) < 2:
        return []
    tallest, slot = max(bar.count for bar in bars), 100 / len(bars)
    width = min(slot, 100 / FEWEST_SLOTS) * 0.8
    return [
        Column(
            left=round(slot * index + (slot - width) / 2, 3),
            width=round(width, 3),
            height=round(max(4, 100 * bar.count / tallest), 1) if bar.count else 0,
            label=_period(bar),
            count=bar.count,
            since=bar.start.date().isoformat(),
            until=bar.end.date().isoformat(),
        )
        for index, bar in enumerate(bars)
    ]


def _period(bar: Bar) -> str:
    if bar.start.year != bar.end.year:
        return f"{bar.start.year}–{bar.end.year}"
    if bar.start.month != bar.end.month:
        return str(bar.start.year)
    return day(bar.start) if bar.start.day == bar.end.day else f"{bar.start:%b %Y}"
