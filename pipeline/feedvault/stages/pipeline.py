"""The stages in order, and their steps. `feedvault run` and the DAGs both read this table.

Steps are named rather than imported, so that reading the table loads nothing heavy.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from feedvault.stages.job import Job, Report


@dataclass(frozen=True)
class Step:
    """A function of a job. All its shards finish before the next step starts."""

    name: str
    function: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    network: bool = False
    backlog: str | None = None
    """A function that counts the work waiting in each bucket, by which to deal the buckets out."""

    def __call__(self, job: Job) -> Report:
        report: Report = resolve_name(f"feedvault.stages.{self.function}")(job, **self.arguments)
        return report

    def waiting(self, job: Job) -> Counter[int]:
        return resolve_name(f"feedvault.stages.{self.backlog}")(job) if self.backlog else Counter()


STAGES: Mapping[str, tuple[Step, ...]] = {
    "discover": (
        Step("discover", "discover:discover", network=True),
        Step("topics", "topics:revisit_topics", network=True),
    ),
    "crawl": (
        Step("poll", "crawl.polls:poll", network=True),
        Step("fetch", "crawl.pages:fetch_pages", network=True),
    ),
    "analyze": (Step("analyze", "analyze:analyze"),),
    "extract": (
        Step("extract", "extract:extract", backlog="extract:backlog"),
        Step("assets", "assets:save_site_assets", network=True, backlog="assets:backlog"),
        Step("offsite", "assets:save_offsite_assets", network=True),
    ),
    "wrap": (Step("wrap", "wrap.stage:wrap"),),
}


def steps_of(*stages: str) -> list[Step]:
    return [step for stage in stages for step in STAGES[stage]]
