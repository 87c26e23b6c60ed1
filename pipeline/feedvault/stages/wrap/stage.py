"""The wrap stage: feeds teach their channels' wrappers, and users' wrappers make records."""

import pyarrow as pa

from feedvault.query.views import select
from feedvault.stages.job import Job, Report
from feedvault.stages.wrap.applying import apply_saved
from feedvault.stages.wrap.catalogue import saved_wrapper, user_wrappers
from feedvault.stages.wrap.channels import keep_taught

HEALTH = """
    SELECT name, status, ok, broken, not_applicable, reason, broken_url FROM wrappers
    WHERE coalesce(name = ?, true) ORDER BY status != 'broken', name
"""


def wrap(job: Job) -> Report:
    report = keep_taught(job)
    for saved in user_wrappers(job.store):
        report.add(apply_saved(job, saved))
    return report


def health(job: Job, name: str | None = None) -> pa.Table:
    """How one wrapper fares, or all, once users' wrappers have seen every page in their scope."""
    for saved in [saved_wrapper(job.store, name)] if name else user_wrappers(job.store):
        if saved.origin == "user":
            apply_saved(job, saved)
    return select(job.store, HEALTH, [name])
