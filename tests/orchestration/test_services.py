import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from feedvault.orchestration.services import ServiceError, Services, free_port

# One child stays, one is orphaned and one starts its own session. Each notes its process id.
FAMILY = """
import os, time
def stay():
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)
if not os.fork():
    os.setsid()
    stay()
if not os.fork():
    if not os.fork():
        stay()
    os._exit(0)
stay()
"""
LAUNCHER = """
import signal, sys
from pathlib import Path
from feedvault.orchestration.services import Services, until_interrupted
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may be running under nohup
with until_interrupted(), Services(Path(sys.argv[1])) as services:
    services.start("family", [sys.executable, "-c", sys.argv[2]])
    services.watch()
"""


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def family_in(folder):
    log = folder / "logs" / "family.log"
    eventually(lambda: log.exists() and log.read_text().count("\n") == 3)
    return [psutil.Process(int(pid)) for pid in log.read_text().split()]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_nothing_outlives_the_launcher(tmp_path, name):
    command = [sys.executable, "-c", LAUNCHER, tmp_path, FAMILY]
    with subprocess.Popen(command, start_new_session=True) as launcher:
        family = family_in(tmp_path)
        os.killpg(launcher.pid, signal.Signals[name])

    eventually(lambda: all(map(is_gone, family)))
    assert (launcher.returncode == 0) == (name in ("SIGINT", "SIGTERM"))


def test_a_service_whose_keeper_was_killed_is_reported_and_stopped(tmp_path):
    with Services(tmp_path) as services:
        services.start("family", [sys.executable, "-c", FAMILY])
        family = family_in(tmp_path)
        (keeper,) = [p.parent() for p in family if p.parent().ppid() == os.getpid()]
        keeper.kill()
        with pytest.raises(ServiceError, match="family stopped unexpectedly"):
            services.watch()

    assert all(map(is_gone, family))


def test_a_failed_command_names_its_log(tmp_path):
    with Services(tmp_path) as services, pytest.raises(ServiceError) as failure:
        services.run("migrate", [sys.executable, "-c", "raise SystemExit('no database')"])

    assert str(services.log("migrate")) in str(failure.value)
    assert "no database" in services.log("migrate").read_text()


def test_waiting_has_an_end(tmp_path):
    with Services(tmp_path) as services, pytest.raises(ServiceError, match="waiting for rain"):
        services.wait_until(lambda: False, "rain", seconds=0)


def test_a_folder_serves_one_launcher_at_a_time(tmp_path):
    with Services(tmp_path), pytest.raises(ServiceError, match="another feedvault command"):
        Services(tmp_path).__enter__()
    with Services(tmp_path) as services:
        assert services.folder == tmp_path


def test_a_port_in_use_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ServiceError, match="use"):
        free_port(taken.getsockname()[1])
