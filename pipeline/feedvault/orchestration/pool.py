"""Creates the crawl pool when a scheduler starts: neither a DAG file nor a task can.

Tasks wait for ever for a pool that is missing. So this plugin is an entry point of the package,
which Airflow finds wherever the DAGs can be imported, rather than a file that one could forget.
"""

from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin

from feedvault.orchestration.wiring import CRAWL_POOL, CRAWL_SLOTS

DESCRIPTION = "Keeps feedvault's ingestion and backfill off one site at once. Do not resize it."


class PoolCreator:
    @hookimpl
    def on_starting(self, component: object) -> None:
        # Tasks start too, and may not touch the database. Schedulers start as a Job.
        if type(component).__name__ == "Job":
            from airflow.models.pool import Pool

            Pool.create_or_update_pool(CRAWL_POOL, CRAWL_SLOTS, DESCRIPTION, include_deferred=False)


class PoolPlugin(AirflowPlugin):
    name = "feedvault_pool"
    listeners = [PoolCreator()]  # noqa: RUF012
