"""The address rules, applied to DNS answers."""

import socket

from aiohttp import ThreadedResolver
from aiohttp.abc import AbstractResolver, ResolveResult

from feedvault.fetch.addresses import PERMISSION, is_private


class PrivateAnswerError(OSError):
    """A name leads to private addresses only."""


class PublicResolver(AbstractResolver):
    """Drops private answers. The connection uses the answers checked here, with no second
    look-up, so a name cannot change its mind in between."""

    def __init__(self, resolver: AbstractResolver | None = None) -> None:
        self._resolver = resolver or ThreadedResolver()

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        answers = await self._resolver.resolve(host, port, family)
        public = [answer for answer in answers if not is_private(answer["host"])]
        if answers and not public:
            raise PrivateAnswerError(f"{host} resolves to a private address; {PERMISSION}")
        return public

    async def close(self) -> None:
        await self._resolver.close()
