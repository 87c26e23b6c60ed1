"""Where the crawler may go. The rules are pure, and apply to links, redirects and DNS answers."""

import socket
import string
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from urllib.parse import quote, urlsplit

from yarl import URL

SCHEMES = frozenset({"http", "https"})
PERMISSION = "set FEEDVAULT_ALLOW_PRIVATE=true to allow it"
MALFORMED = (ValueError, IndexError)  # what yarl raises; the second for hosts such as "[]@"

_SENT_AS_THEY_ARE = "".join(set(string.punctuation) - set('"<>'))
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")


def refusal(url: str, *, allow_private: bool = False) -> str | None:
    """Why the address must not be requested, or None if it may be."""
    try:
        # Parsed as the HTTP library will parse it, so that both see the same host.
        parsed = URL(url)
        host = parsed.raw_host
        as_given(url)
    except MALFORMED:
        return "not a valid address"
    if parsed.scheme not in SCHEMES:
        return "not an http or https address"
    if not host:
        return "not a valid address"
    if not allow_private and is_private(host):
        return f"{host} is a private address; {PERMISSION}"
    return None


@lru_cache(maxsize=64)  # each hop asks twice
def as_given(address: str) -> URL:
    """For the wire. Only what cannot be sent is escaped, as an address may be signed as spelled."""
    usual, parts = URL(address), urlsplit(address)
    has_dot_segments = not {".", ".."}.isdisjoint(parts.path.split("/"))
    path, query = (
        quote(part, _SENT_AS_THEY_ARE, errors="replace")
        for part in (usual.raw_path if has_dot_segments else parts.path, parts.query)
    )
    return URL.build(
        scheme=usual.scheme,
        authority=usual.raw_authority,
        path=path,
        query_string=query,
        encoded=True,
    )


@lru_cache(maxsize=4096)
def is_private(host: str) -> bool:
    """Whether a host is `localhost`, or an IP address that is not on the public internet."""
    name = host.lower().rstrip(".")
    if name == "localhost" or name.endswith(".localhost"):
        return True
    address = _ip_literal(name)
    return address is not None and not _is_public(address)


def _ip_literal(host: str) -> IPv4Address | IPv6Address | None:
    try:
        if ":" in host:
            return ip_address(host.partition("%")[0])
        # Resolvers also read 127.1, 0x7f000001 and 2130706433 as addresses.
        return IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast
    if address in _NAT64:
        return _is_public(IPv4Address(address.packed[-4:]))
    if carried := address.ipv4_mapped or address.sixtofour:
        return _is_public(carried)
    return address in _GLOBAL_UNICAST and address.is_global
