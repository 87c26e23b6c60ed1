"""The JSON API: search and objects. It takes no SQL."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from feedvault.query.objects import Comment, Version
from feedvault.query.search import Results
from feedvault.web.context import Shared
from feedvault.web.search import HITS_A_PAGE, Question
from feedvault.web.versions import Chosen

MOST_HITS = 200

routes = APIRouter(prefix="/api")


class SlicedQuestion(Question):
    limit: int = Field(HITS_A_PAGE, ge=0, le=MOST_HITS)
    offset: int = Field(0, ge=0, le=100_000_000)


@dataclass(frozen=True)
class VersionSummary:
    version_id: str
    version: int
    title: str | None
    captured_at: datetime
    last_seen_at: datetime


@routes.get("/search")
def search(context: Shared, question: Annotated[SlicedQuestion, Query()]) -> Results:
    """Ranked hits, with the number of all hits and their spread in time."""
    return question.ask(context.archive, question.limit, question.offset)


@routes.get("/objects/{object_id}")
def show(version: Chosen) -> Version:
    """An object's latest version, or the one that `version` or `as_of` chooses."""
    return version


@routes.get("/objects/{object_id}/versions")
def versions(context: Shared, object_id: str, as_of: str = "") -> list[VersionSummary]:
    """An object's versions, oldest first."""
    return [
        VersionSummary(v.version_id, v.version, v.title, v.captured_at, v.last_seen_at)
        for v in context.archive.history(object_id, as_of=as_of or None)
    ]


@routes.get("/objects/{object_id}/comments")
def comments(context: Shared, object_id: str, as_of: str = "") -> list[Comment]:
    """An object's comments, each reply after its parent."""
    return context.archive.comments(object_id, as_of=as_of or None)
