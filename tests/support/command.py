import json
import sys
from dataclasses import dataclass

import pytest

LOOPBACK = {
    "FEEDVAULT_ALLOW_PRIVATE": "true",
    "FEEDVAULT_HOST_DELAY": "0",
    "FEEDVAULT_WAYBACK_DELAY": "0",
    "FEEDVAULT_WORKERS": "1",
}


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str


class Command:
    """Calls the command's `main`, and checks its exit status."""

    def __init__(self, monkeypatch, capsys):
        self._monkeypatch, self._capsys = monkeypatch, capsys
        for name, value in LOOPBACK.items():
            monkeypatch.setenv(name, value)

    def __call__(self, *arguments, status=0):
        from feedvault.cli.app import main

        self._monkeypatch.setattr(sys, "argv", ["feedvault", *map(str, arguments)])
        self._capsys.readouterr()
        with pytest.raises(SystemExit) as exit:
            main()
        finished = Finished(exit.value.code or 0, *self._capsys.readouterr())
        assert finished.status == status, finished.err
        return finished

    def rows(self, *arguments):
        lines = self(*arguments, "--format", "jsonl").out.split("\n")
        return [json.loads(line) for line in lines if line]

    def sql(self, query, *flags):
        return self.rows("sql", query, *flags)
