"""HTTP_PROXY, HTTPS_PROXY and NO_PROXY, read once."""

import urllib.request
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address, ip_network

from yarl import URL


@dataclass(frozen=True)
class Proxies:
    http: str | None = None
    https: str | None = None
    exempt: tuple[str, ...] = ()

    @classmethod
    def from_environment(cls) -> "Proxies":
        found = urllib.request.getproxies_environment()
        exempt = tuple(found.get("no", "").lower().replace(",", " ").split())
        return cls(found.get("http"), found.get("https"), exempt)

    def for_url(self, url: URL) -> str | None:
        proxy = self.https if url.scheme == "https" else self.http
        if not proxy or any(_covers(entry, url) for entry in self.exempt):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"


def _covers(entry: str, url: URL) -> bool:
    """Whether a NO_PROXY entry (a domain, a host and port, a network or *) covers the address."""
    host = url.raw_host or ""
    if "/" in entry:
        with suppress(ValueError):
            return ip_address(host) in ip_network(entry, strict=False)
    suffix = "." + entry.lstrip("*.")
    return entry == "*" or f".{host}".endswith(suffix) or f".{host}:{url.port}".endswith(suffix)
