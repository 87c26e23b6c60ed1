"""Archives the sample web with the real ingest DAG, under a real scheduler."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from feedvault.orchestration.api import Run
from feedvault.orchestration.launcher import LocalAirflow
from feedvault.orchestration.services import LOOPBACK, ServiceError, Services
from feedvault.orchestration.wiring import INGEST
from feedvault.settings import load_settings

OVERRIDES = {
    "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "True",
    "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.2",
    "NO_PROXY": LOOPBACK,
    "no_proxy": LOOPBACK,
}


def archive_in(services: Services) -> Path:
    return services.folder / "archive"


def start_afresh(services: Services) -> LocalAirflow:
    """Start Airflow without the last demo's runs or archive, whose sites had other ports."""
    shutil.rmtree(archive_in(services), ignore_errors=True)
    for file in services.folder.glob("airflow.db*"):
        file.unlink()
    settings = load_settings(
        archive=str(archive_in(services)),
        allow_private=True,
        host_delay=0,
        workers=1,  # the sites share a host, and so would share a shard
        schedule="none",
        s3_connection="",
    )
    airflow = LocalAirflow(services, settings, overrides=OVERRIDES)
    airflow.start()
    return airflow


def ingest(airflow: LocalAirflow, sources: Sequence[str], done: Callable[[str], None]) -> None:
    """Run the DAG once, calling `done` with the name of each task as it succeeds."""
    api = airflow.api
    api.unpause(INGEST)
    run = api.trigger(INGEST, sources=sources)
    reported: set[str] = set()

    def has_ended() -> bool:
        ended = api.state(run) in ("success", "failed")
        for name in _succeeded(airflow, run):
            if name not in reported:
                reported.add(name)
                done(name)
        return ended

    airflow.services.wait_until(has_ended, INGEST)
    if api.state(run) != "success":
        raise ServiceError(f"{INGEST} failed: see {airflow.home / 'logs' / f'dag_id={INGEST}'}")


def _succeeded(airflow: LocalAirflow, run: Run) -> list[str]:
    tasks = airflow.api.tasks(run)
    unfinished = {task.task_id for task in tasks if task.state != "success"}
    return [task.task_id for task in tasks if task.task_id not in unfinished]
