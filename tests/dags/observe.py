"""Loads and runs the DAGs, and writes what it saw to a JSON file for test_dags.py.

It is a process of its own because Airflow takes over logging and reads its settings on import,
and only one because Airflow is slow to load.
"""

import json
import sys
from pathlib import Path

from airflow.dag_processing.dagbag import DagBag
from airflow.jobs.job import Job
from airflow.models.pool import Pool
from airflow.sdk.exceptions import ParamValidationError
from airflow.utils.db import upgradedb

from feedvault.orchestration.shipping import shipped


def describe(dag):
    tasks = {
        task.task_id: {
            "after": sorted(task.upstream_task_ids),
            "mapped": task.is_mapped,
            "pool": [task.pool, task.pool_slots],
            "retries": task.retries,
            "has_timeout": task.execution_timeout is not None,
        }
        for task in dag.tasks
    }
    return {
        "schedule": dag.schedule,
        "max_active_runs": dag.max_active_runs,
        "top_level": [node.node_id for node in dag.task_group.topological_sort()],
        "tasks": tasks,
    }


def refused(dag, forms):
    def refuses(name, value):
        try:
            dag.params.get_param(name).resolve(value)
        except ParamValidationError:
            return True
        return False

    return [[name, value] for name, value in forms if refuses(name, value)]


def run(dag, **form):
    """Without a logical date, as when someone presses Trigger."""
    finished = dag.test(logical_date=None, run_conf=form)
    tasks = {task.task_id: [task.state, task.try_number] for task in finished.get_task_instances()}
    return {"state": finished.state, "tasks": tasks}


def observe(archive, feed, forms):
    loaded = set(sys.modules)
    bag = DagBag(shipped("dags"))
    seen = {
        "import_errors": bag.import_errors,
        "imported": sorted(set(sys.modules) - loaded),
        "import_made_archive": archive.exists(),
        "dags": {dag_id: describe(dag) for dag_id, dag in bag.dags.items()},
    }
    upgradedb()
    ingest, backfill = bag.dags["feedvault_ingest"], bag.dags["feedvault_backfill"]
    seen["refused"] = refused(backfill, forms)
    seen["idle"] = run(ingest)
    seen["backfill"] = run(backfill, feeds=[f" {feed}", ""], via=["paging"], since="2025-03-01")
    seen["after_backfill"] = run(ingest, sources=[feed, ""])
    seen["wrong_form"] = run(backfill, since="2025-03-01", until="2024-03-01")
    seen["maintain"] = run(bag.dags["feedvault_maintain"])
    Job()  # as a scheduler does when it starts
    seen["pools"] = {pool.pool: pool.slots for pool in Pool.get_pools()}
    return seen


if __name__ == "__main__":
    output, archive, feed, forms = sys.argv[1:]
    Path(output).write_text(json.dumps(observe(Path(archive), feed, json.loads(forms))))
