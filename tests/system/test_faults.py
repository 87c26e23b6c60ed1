"""Whatever fails and whenever, a rerun ends with a clean run's archive: nothing missing or twice."""

import os
import random
import secrets
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import count

import psutil
import pytest
from deltalake import DeltaTable
from warcio.cli import main as warcio

from feedvault.demo import SampleWeb
from feedvault.errors import StorageError
from feedvault.settings import load_settings
from feedvault.stages.job import Job
from feedvault.stages.maintain import maintain
from feedvault.stages.pipeline import STAGES, steps_of
from feedvault.stages.subscriptions import add_sources
from feedvault.stages.verify import verify
from feedvault.store import Store
from feedvault.store.blobs.folder import FolderBlobs
from feedvault.store.schema import all_tables
from infra.servers import start_minio
from tests.support.command import LOOPBACK
from tests.support.contents import contents, save_sample_wrapper

pytestmark = pytest.mark.timeout(900)

FEEDVAULT = [sys.executable, "-m", "feedvault"]


@pytest.fixture
def web(monkeypatch):
    with SampleWeb(named=True) as running:
        for name, value in LOOPBACK.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("HTTP_PROXY", running.proxy)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield running


def start(location, *arguments):
    command = [*FEEDVAULT, *arguments, "--archive", str(location)]
    environment = os.environ | {"FEEDVAULT_WORKERS": "2"}
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)


def finish(*processes):
    for process in processes:
        _, errors = process.communicate()
        assert process.returncode == 0, errors


def prepared(location, web):
    """An archive with the sample sites subscribed to and a wrapper saved, and nothing fetched."""
    job = Job(Store.open(location, create=True), load_settings(archive=str(location)))
    add_sources(job, web.homes)
    save_sample_wrapper(job, web)
    return location


@pytest.fixture
def clean(web, tmp_path):
    finish(start(prepared(tmp_path / "clean", web), "run"))
    found = contents(tmp_path / "clean")
    assert all(found.values()), "the comparison would be empty for some view"
    return found


def assert_sound(location, expected):
    assert contents(location) == expected
    assert list(verify(Store.open(location))) == []


@dataclass
class Fuse:
    """Blows at the nth moment, where each write has one moment before it and one after."""

    remaining: int = -1

    @contextmanager
    def around(self):
        self._tick()
        yield
        self._tick()

    def _tick(self):
        self.remaining -= 1
        if self.remaining == -1:
            raise StorageError("Injected failure")


class FusedBlobs(FolderBlobs):
    def __init__(self, root, fuse):
        super().__init__(root)
        self._fuse = fuse

    @contextmanager
    def _publishing(self, key, publish):
        with self._fuse.around(), super()._publishing(key, publish) as file:
            yield file

    def delete(self, key):
        with self._fuse.around():
            super().delete(key)


@pytest.fixture
def fuse(monkeypatch):
    """deltalake writes the logs by itself, so its writing methods get the fuse too."""
    fuse = Fuse()
    for name in ("create", "create_write_transaction", "create_checkpoint", "vacuum"):
        monkeypatch.setattr(DeltaTable, name, fused(getattr(DeltaTable, name), fuse))
    return fuse


def fused(method, fuse):
    def call(*arguments, **keywords):
        with fuse.around():
            return method(*arguments, **keywords)

    return call


def fail_at_every_write(archive, step, fuse, force):
    """Run a step on copies of an archive, failing it at each moment in turn and then rerunning."""

    def run(folder):
        store = Store(FusedBlobs(folder, fuse))
        step(Job(store, load_settings(archive=str(folder)), force=force))

    for moment in count():
        copy = shutil.copytree(archive, archive.with_name(f"copy-{secrets.token_hex(4)}"))
        fuse.remaining = moment
        with suppress(StorageError):
            run(copy)
        blown, fuse.remaining = fuse.remaining < 0, -1
        if not blown:
            run(archive)
            return
        run(copy)
        yield copy


@pytest.mark.parametrize("revised", [False, True], ids=["first run", "edit and compaction"])
def test_a_failure_before_or_after_any_write_loses_nothing(web, fuse, tmp_path, revised):
    archive, steps = prepared(tmp_path / "archive", web), steps_of(*STAGES)
    if revised:
        finish(start(archive, "run"))
        web.revise()
        steps = [*steps, lambda job: maintain(job, timedelta(0))]
    for at, step in enumerate(steps):
        copies = list(fail_at_every_write(archive, step, fuse, revised))
        assert copies or revised, f"{step} wrote nothing"
        # The views after one step do not show all that the next one will take for its work.
        for folder in (ahead := shutil.copytree(archive, tmp_path / f"ahead-{at}"), *copies):
            job = Job(Store.open(folder), load_settings(archive=str(folder)), force=revised)
            for following in steps[at + 1 : at + 2]:
                following(job)
        expected = contents(ahead)
        for copy in copies:
            assert contents(copy) == expected, step
            shutil.rmtree(copy)
    assert list(verify(Store.open(archive))) == []


def test_kill_9_at_random_moments_loses_nothing(web, clean, tmp_path):
    archive, chance = prepared(tmp_path / "archive", web), random.Random(9)
    for _ in range(8):
        process = start(archive, "run")
        wanted = len(list(archive.rglob("*"))) + chance.randint(3, 25)
        while process.poll() is None and len(list(archive.rglob("*"))) < wanted:
            time.sleep(0.002)
        with suppress(psutil.NoSuchProcess):
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGKILL)
            process.communicate()
            assert all(ended(child) for child in children), "a worker outlived its run"
    finish(start(archive, "run"))
    assert_sound(archive, clean)


def ended(process):
    for _ in range(600):
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
                continue
        return True
    return False


@pytest.mark.parametrize("kilobytes", [100, 250, 400])
def test_a_full_disk_is_one_clear_line_and_loses_nothing(web, clean, tmp_path, kilobytes):
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        pytest.skip("this system lets no process mount a small disk of its own")
    seed, disk, saved = prepared(tmp_path / "seed", web), tmp_path / "disk", tmp_path / "saved"
    disk.mkdir()
    script = f"""
        mount -t tmpfs -o size={kilobytes}k none {disk} && cp -r {seed}/. {disk} || exit 99
        "$@" run --archive {disk}; status=$?; cp -r {disk} {saved}; exit $status
    """
    command = ["unshare", "-rm", "sh", "-c", script, "sh", *FEEDVAULT]
    full = subprocess.run(command, capture_output=True, text=True)
    assert (full.returncode, "Traceback" in full.stderr) == (1, False), full.stderr
    assert "No space left" in full.stderr.splitlines()[-1]
    finish(start(saved, "run"))
    assert_sound(saved, clean)


def test_s3_going_away_midway_loses_nothing(web, clean, services, monkeypatch):
    minio = start_minio(services, password := secrets.token_hex(8))
    for name, value in minio.environment.items():
        monkeypatch.setenv(name, value)
    location = prepared(f"s3://{minio.bucket}/news", web)
    blobs, process = Store.open(location).blobs, start(location, "run")
    while process.poll() is None and not any(blobs.list("tables/aliases")):
        time.sleep(0.01)
    services.kill("minio")
    _, errors = process.communicate()
    assert (process.returncode, "Traceback" in errors) == (1, False), errors
    start_minio(services, password, int(minio.endpoint.rpartition(":")[2]))
    finish(start(location, "run"))
    assert_sound(location, clean)


def test_minio_holds_the_same_rows_as_a_folder_even_from_two_runs_at_once(
    web, clean, minio_location
):
    prepared(minio_location, web)
    finish(start(minio_location, "run"), start(minio_location, "run"))
    assert_sound(minio_location, clean)


def test_wrong_s3_keys_get_one_line(minio_location, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret")
    process = start(minio_location, "status")
    (line,) = process.communicate()[1].splitlines()
    assert process.returncode == 1
    assert "secret key is wrong" in line
    assert "not-the-secret" not in line


def test_runs_a_backfill_and_compaction_side_by_side_give_what_they_give_in_turn(web, tmp_path):
    commands = [("run",), ("run",), ("backfill", "--via", "paging,sitemap"), ("compact",)]
    in_turn, at_once = (prepared(tmp_path / name, web) for name in ("in turn", "at once"))
    for archive in (in_turn, at_once):
        finish(start(archive, "discover"))
    for command in commands:
        finish(start(in_turn, *command))
    running = [start(at_once, *command) for command in commands]
    while any(process.poll() is None for process in running):
        finish(start(at_once, "compact"))
    finish(*running)
    assert len(contents(in_turn)["objects"]) == len(web.articles())
    assert_sound(at_once, contents(in_turn))


def test_other_tools_read_the_tables_and_the_warc_files(clean, tmp_path):
    archive = tmp_path / "clean"
    for spec in all_tables():
        if rows := Store.open(archive).snapshot(spec).rows:
            table = DeltaTable(archive / "tables" / spec.name)
            assert table.to_pyarrow_table(engine="datafusion").num_rows == rows
    with pytest.raises(SystemExit) as exit:
        warcio(["check", *map(str, archive.glob("warc/**/*.warc.gz"))])
    assert exit.value.code == 0
