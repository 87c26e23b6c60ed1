"""Background processes that start, are watched and stop together."""

import fcntl
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NoReturn, Self

from feedvault.errors import FeedvaultError
from feedvault.orchestration import keeper

LOOPBACK = "127.0.0.1"
PATIENCE_SECONDS = 600
POLL_SECONDS = 0.5

Command = Sequence[str | Path]


class ServiceError(FeedvaultError):
    """Airflow, or a server that it needs, did not start or did not keep running."""


class Services:
    """The processes that work in one folder. Each writes to logs/NAME.log there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._keepers: dict[str, subprocess.Popen[bytes]] = {}
        self._held = ExitStack()

    def __enter__(self) -> Self:
        try:
            (self.folder / "logs").mkdir(parents=True, exist_ok=True)
            lock = self._held.enter_context((self.folder / "lock").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            self._held.close()
            taken = isinstance(error, BlockingIOError)
            cause = "another feedvault command is using it" if taken else error.strerror
            raise ServiceError(f"Cannot work in {self.folder}: {cause}") from None
        return self

    def __exit__(self, *exception: object) -> None:
        with self._held:
            for process in self._keepers.values():
                process.terminate()  # all at once, so that their graces do not add up
            for name in list(self._keepers):
                self.stop(name)

    def log(self, name: str) -> Path:
        return self.folder / "logs" / f"{name}.log"

    def start(
        self,
        name: str,
        command: Command,
        environment: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> None:
        self.log(name).unlink(missing_ok=True)
        with self.log(name).open("ab") as log:  # appending, so that logrotate can truncate it
            self._keepers[name] = subprocess.Popen(
                [sys.executable, "-P", "-m", keeper.__name__, *command],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=environment,
                cwd=cwd,
                start_new_session=True,
            )

    def run(
        self, name: str, command: Command, environment: Mapping[str, str] | None = None
    ) -> None:
        """Run a command to its end."""
        self.start(name, command, environment)
        status = self._keepers[name].wait()
        self.stop(name)
        if status:
            raise ServiceError(f"{name} failed: see {self.log(name)}")

    def stop(self, name: str) -> None:
        process = self._keepers.pop(name)
        process.communicate()
        # A keeper that was itself killed has left its command running.
        keeper.end_session(process.pid)

    def kill(self, name: str) -> None:
        """End a service as a power cut would."""
        keeper.end_session(self._keepers[name].pid, grace=0)
        self.stop(name)

    def wait_until(
        self, ready: Callable[[], object], what: str, seconds: float = PATIENCE_SECONDS
    ) -> None:
        """Wait for `what`, but no longer than every service keeps running."""
        deadline = time.monotonic() + seconds
        while not ready():
            if time.monotonic() > deadline:
                logs = self.folder / "logs"
                raise ServiceError(f"Gave up waiting for {what} after {seconds:.0f} s: see {logs}")
            self._pause()

    def watch(self) -> NoReturn:
        """Wait until a service fails or the user interrupts."""
        while True:
            self._pause()

    def _pause(self) -> None:
        for name, process in self._keepers.items():
            if process.poll() is not None:
                raise ServiceError(f"{name} stopped unexpectedly: see {self.log(name)}")
        time.sleep(POLL_SECONDS)


def free_port(wanted: int = 0) -> int:
    """The wanted port if nothing listens on it, or for 0, any free one."""
    try:
        with socket.create_server((LOOPBACK, wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise ServiceError(
            f"Cannot listen on {LOOPBACK}:{wanted}: {cause}. Choose another --port"
        ) from None


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


@contextmanager
def until_interrupted() -> Iterator[None]:
    """Treat Ctrl-C and SIGTERM alike, as the ordinary way to leave the block."""
    with ExitStack() as restoring, suppress(KeyboardInterrupt):
        for number in (signal.SIGINT, signal.SIGTERM):
            previous = signal.signal(number, signal.default_int_handler)
            restoring.callback(signal.signal, number, previous)
        yield
