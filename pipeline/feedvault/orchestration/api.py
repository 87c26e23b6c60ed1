"""The few calls to Airflow's REST API that the launcher and the demo make."""

import json
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

from feedvault.orchestration.services import ServiceError

TIMEOUT_SECONDS = 120
PAGE_SIZE = 100

# This Airflow is on loopback, where the user's proxy has no business.
_opener = build_opener(ProxyHandler({}))


@dataclass(frozen=True)
class Run:
    dag_id: str
    run_id: str

    @property
    def path(self) -> str:
        return f"dags/{self.dag_id}/dagRuns/{quote(self.run_id, safe='')}"


@dataclass(frozen=True)
class TaskInstance:
    task_id: str
    map_index: int
    state: str | None
    tries: int

    @property
    def is_mapped(self) -> bool:
        return self.map_index >= 0


class AirflowApi:
    def __init__(self, url: str, user: str, password: str) -> None:
        self.url = url
        self._login = {"username": user, "password": password}
        self.token = ""

    def is_up(self) -> bool:
        try:
            self._send("GET", "api/v2/version")
        except OSError:
            return False
        return True

    def is_scheduling(self) -> bool:
        return bool(self.call("GET", "monitor/health")["scheduler"]["status"] == "healthy")

    def dag_ids(self) -> set[str]:
        return {dag["dag_id"] for dag in self.call("GET", "dags")["dags"]}

    def unpause(self, dag_id: str) -> None:
        self.call("PATCH", f"dags/{dag_id}", {"is_paused": False})

    def trigger(self, dag_id: str, **parameters: object) -> Run:
        body = {"logical_date": None, "conf": parameters}
        return Run(dag_id, self.call("POST", f"dags/{dag_id}/dagRuns", body)["dag_run_id"])

    def runs(self, dag_id: str) -> list[Run]:
        rows = self.call("GET", f"dags/{dag_id}/dagRuns")["dag_runs"]
        return [Run(dag_id, row["dag_run_id"]) for row in rows]

    def state(self, run: Run) -> str:
        return str(self.call("GET", run.path)["state"])

    def has_ended(self, run: Run) -> bool:
        return self.state(run) in ("success", "failed")

    def tasks(self, run: Run) -> list[TaskInstance]:
        """The run's first hundred task instances, in the order they started."""
        query = f"limit={PAGE_SIZE}&order_by=start_date"
        rows = self.call("GET", f"{run.path}/taskInstances?{query}")["task_instances"]
        return [
            TaskInstance(row["task_id"], row["map_index"], row["state"], row["try_number"])
            for row in rows
        ]

    def result(self, run: Run, task: TaskInstance) -> Any:
        """What a task returned."""
        path = f"{run.path}/taskInstances/{task.task_id}/xcomEntries/return_value"
        return self.call("GET", f"{path}?map_index={task.map_index}")["value"]

    def call(self, method: str, path: str, body: object = None) -> Any:
        """Any call under /api/v2/, logged in."""
        try:
            if not self.token:
                self.token = self._send("POST", "auth/token", self._login)["access_token"]
            return self._send(method, f"api/v2/{path}", body)
        except HTTPError as error:
            answer = f"{error.code} {HTTPStatus(error.code).phrase}"
            raise ServiceError(f"Airflow answered {method} {path} with {answer}") from None
        except OSError as error:
            raise ServiceError(f"Airflow at {self.url} does not answer: {error}") from None

    def _send(self, method: str, path: str, body: object = None) -> Any:
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{self.url}/{path}", data, headers, method=method)
        with _opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            return json.load(response)
