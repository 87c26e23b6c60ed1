"""Runs one command, and sees to it that neither it nor its offspring outlive the launcher.

The launcher starts this module as the leader of a new session and holds the other end of its
standard input. The system closes that pipe however the launcher ends, kill -9 included.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread

import psutil

GRACE_SECONDS = 3  # short, since a task may stop at any moment and the API server never quite ends
POLL_SECONDS = 0.1


def members(session: int) -> set[psutil.Process]:
    """The live processes of a session, orphans too, and descendants that started their own."""
    found = set()
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == session:
                process = psutil.Process(pid)
                found.update([process, *process.children(recursive=True)])
    return {process for process in found if process.pid != os.getpid() and _is_alive(process)}


def end_session(session: int, grace: float = GRACE_SECONDS) -> None:
    """Ask a session's processes to end, and kill those that are left after the grace."""
    left = members(session)
    if grace:
        _signal(left, signal.SIGTERM)
    deadline = time.monotonic() + grace
    while left and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        left = set(filter(_is_alive, left))
    while left := set(filter(_is_alive, left)) | members(session):
        _signal(left, signal.SIGKILL)
        time.sleep(POLL_SECONDS)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _signal(processes: set[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def keep(command: list[str]) -> int:
    ending = Event()

    def end_after(wait: Callable[[], object]) -> None:
        wait()
        ending.set()

    signal.signal(signal.SIGTERM, lambda *_: ending.set())
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    for wait in (child.wait, lambda: os.read(sys.stdin.fileno(), 1)):
        Thread(target=end_after, args=[wait], daemon=True).start()
    ending.wait()
    end_session(os.getpid())
    return child.wait()


if __name__ == "__main__":
    sys.exit(keep(sys.argv[1:]))
