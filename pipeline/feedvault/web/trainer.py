"""Wrappers: the list of them, their records, and the trainer that makes new ones."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import APIRouter, HTTPException, Request
from pydantic import Field
from starlette.responses import Response

from feedvault.errors import WrapperError
from feedvault.stages.job import Job
from feedvault.stages.wrap.catalogue import check_name, save_wrapper, saved_wrapper, wrapper_of
from feedvault.web.context import Shared
from feedvault.web.documents import captured_page
from feedvault.web.rendering import render
from feedvault.web.training import Lesson, Trial, learn, specimens, try_on
from feedvault.web.versions import Chosen

WRAPPERS_LISTED = 500
RECORDS_SHOWN = 200

_WRAPPERS = """
    SELECT name, origin, status, reason, records, ok, broken, description,
        coalesce(url_pattern, domain) AS scope
    FROM wrappers ORDER BY status = 'broken' DESC, origin = 'user' DESC, name LIMIT ?
"""
_RECORDS = """
    SELECT object_id, url, record FROM wrapper_records WHERE wrapper = ?
    ORDER BY captured_at DESC, object_id, position LIMIT ?
"""

routes = APIRouter()
_learning = threading.Lock()  # parsed pages are shared between requests, and learning fills them in


class NamedLesson(Lesson):
    name: str
    url_pattern: str = Field(min_length=1, max_length=500)


@dataclass(frozen=True)
class Preview:
    """Examples that teach nothing are an ordinary step of training, so `error` comes with a 200."""

    description: str | None = None
    trials: Sequence[Trial] = ()
    error: str | None = None


@dataclass(frozen=True)
class Saved:
    name: str
    revision: int


@routes.get("/wrappers")
def wrappers(request: Request, context: Shared) -> Response:
    listed = context.archive.sql(_WRAPPERS, [WRAPPERS_LISTED]).to_pylist()
    return render(request, "wrappers.html", wrappers=listed, limit=WRAPPERS_LISTED)


@routes.get("/wrappers/{name}")
def records(request: Request, context: Shared, name: str) -> Response:
    saved = saved_wrapper(context.archive.store, name)
    rows = context.archive.sql(_RECORDS, [name, RECORDS_SHOWN]).to_pylist()
    return render(
        request,
        "records.html",
        wrapper=saved,
        fields=[field.name for field in wrapper_of(saved).fields],
        rows=[row | {"record": dict(row["record"])} for row in rows],
        limit=RECORDS_SHOWN,
    )


@routes.get("/objects/{object_id}/train")
def trainer(request: Request, context: Shared, version: Chosen) -> Response:
    site = urlsplit(captured_page(context, version).url).netloc
    may_save = context.may_save(request)
    return render(request, "trainer.html", version=version, scope=f"{site}/*", may_save=may_save)


@routes.post("/api/wrappers/preview")
def preview(context: Shared, lesson: Lesson) -> Preview:
    with _learning:
        pages = specimens(context, context.archive.show(lesson.version_id))
        try:
            wrapper = learn(lesson, pages)
        except WrapperError as error:
            return Preview(error=str(error))
        return Preview(wrapper.describe(), [try_on(wrapper, page) for page in pages])


@routes.post("/api/wrappers", status_code=201)
def save(request: Request, context: Shared, lesson: NamedLesson) -> Saved:
    if not context.may_save(request):
        raise HTTPException(403, "Your role may not save wrappers")
    check_name(lesson.name)
    with _learning:
        wrapper = learn(lesson, specimens(context, context.archive.show(lesson.version_id)))
    job = Job(context.archive.store, context.settings)
    saved = save_wrapper(job, lesson.name, wrapper, url_pattern=lesson.url_pattern)
    return Saved(saved.name, saved.revision)
