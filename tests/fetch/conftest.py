import asyncio

import pytest

from feedvault.fetch.client import Client
from feedvault.settings import Settings
from tests.support.web import Web


@pytest.fixture
def web(monkeypatch):
    with Web() as running:
        monkeypatch.setenv("HTTP_PROXY", running.origin)
        monkeypatch.setenv("HTTPS_PROXY", running.origin)
        yield running


@pytest.fixture
def get(clock):
    """Makes the requests in turn with one client, and gives the last response."""

    def run(*requests, memory=None, **settings):
        async def main():
            chosen = Settings(**{"host_delay": 0, **settings})
            async with Client(chosen, clock=clock, memory=memory) as client:
                return [await client.get(request) for request in requests]

        return asyncio.run(main())[-1]

    return run
