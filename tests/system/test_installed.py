"""`feedvault demo` and `feedvault airflow`, from a wheel installed far from the checkout."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest

from feedvault.demo import SampleWeb
from feedvault.orchestration.api import AirflowApi, Run
from feedvault.orchestration.wiring import INGEST

pytestmark = pytest.mark.timeout(900)

ROOT = Path(__file__).parents[2]
# Taken before the fixtures clear the proxy and cache settings, which an installer needs.
INSTALLER_ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `feedvault` command of a new virtual environment."""
    folder = tmp_path_factory.mktemp("installed")

    def uv(*arguments):
        command = [sys.executable, "-m", "uv", "--quiet", *arguments]
        subprocess.run(command, cwd=folder, env=INSTALLER_ENVIRONMENT, check=True)

    uv("build", "--wheel", "--out-dir", folder, ROOT)
    uv("venv", "--python", sys.executable, "venv")
    pins = ROOT / "infra" / "constraints.txt"
    uv("pip", "install", "--python", "venv", "--constraint", pins, *folder.glob("*.whl"))
    return folder / "venv" / "bin" / "feedvault"


def working_in(folder):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(folder):
                found.append(process)
    return found


def test_the_demo_archives_the_sample_web_and_shows_what_it_found(installed, tmp_path, feedvault):
    demo = subprocess.run([installed, "demo"], cwd=tmp_path, capture_output=True, text=True)

    assert demo.returncode == 0, demo.stderr
    assert re.search(r"http://127.0.0.1:\d+/articles/how-a-solar-sail-works", demo.stdout)
    assert "Low Tide Notes" in demo.stdout
    assert "feedvault run" in demo.stdout
    assert not working_in(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [".feedvault"]
    archive = tmp_path / ".feedvault" / "demo" / "archive"
    objects = feedvault.sql("SELECT language FROM objects", "--archive", archive)
    with SampleWeb() as web:
        assert len(objects) == len(web.articles(in_feeds=True))
    assert {row["language"] for row in objects} == {"de", "en", "fr", "ja"}


def test_airflow_runs_on_schedule_on_loopback_and_stops_whole(installed, tmp_path, services):
    environment = {**os.environ, "FEEDVAULT_WORKERS": "1", "FEEDVAULT_SCHEDULE": "@yearly"}
    services.start("feedvault", [installed, "airflow", "--port", "0"], environment, cwd=tmp_path)
    log = services.log("feedvault")
    services.wait_until(lambda: "Log in" in log.read_text(), "the invitation")
    url, passwords = re.search(r"ready at (\S+)\n.* password in (.+)", log.read_text()).groups()
    password = json.loads(Path(passwords).read_text())["admin"]
    api = AirflowApi(url, "admin", password)

    def runs():
        return api.call("GET", f"dags/{INGEST}/dagRuns")["dag_runs"]

    services.wait_until(runs, "the first scheduled run")
    run = Run(INGEST, runs()[0]["dag_run_id"])
    services.wait_until(lambda: api.state(run) in ("success", "failed"), "its end")

    assert api.state(run) == "success"
    assert api.call("GET", "assets/events")["asset_events"] == []
    assert api.call("GET", "plugins/importErrors")["import_errors"] == []
    for private in ("api/v2/dags", "feedvault/"):
        with pytest.raises(HTTPError, match="401"):
            urlopen(f"{url}/{private}")
    logged_in = {"Cookie": f"_token={api.token}"}
    assert b"feedvault" in urlopen(Request(f"{url}/feedvault/", headers=logged_in)).read()
    processes = working_in(tmp_path)
    ours = {process.pid for process in processes}
    listening = [c for c in psutil.net_connections() if c.pid in ours and c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
    assert password not in log.read_text()

    (launcher,) = [process for process in processes if process.cmdline()[1:2] == [str(installed)]]
    launcher.terminate()
    launcher.wait()

    assert not [process for process in working_in(tmp_path) if process.ppid() != os.getpid()]
