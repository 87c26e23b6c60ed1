"""The rules alone: nothing here opens a connection."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedvault.fetch.addresses import refusal
from feedvault.fetch.resolver import PrivateAnswerError, PublicResolver

PRIVATE = [
    *("localhost", "LOCALHOST.", "feeds.localhost", "127.0.0.1", "127.8.9.1:8080", "0.0.0.0"),
    *("10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1", "224.0.0.1"),
    *("127.1", "2130706433", "0x7f000001", "0177.0.0.1", "127.0.0.1.", "１２７.０.０.１", "0"),
    *("[::1]", "[::]", "[fe80::1%25eth0]", "[fd00::1]", "[ff02::1]", "[fec0::1]", "[::7f00:1]"),
    *("[::ffff:10.0.0.1]", "[64:ff9b::a00:1]", "[2002:a00:1::]", "example.org@127.0.0.1"),
]
PUBLIC = [
    *("example.org", "localhost.example.org", "10.example.org", "8.8.8.8", "172.32.0.1"),
    *("[2606:4700::1111]", "[::ffff:8.8.8.8]", "[64:ff9b::808:808]", "bücher.example", "cafe"),
]


@pytest.mark.parametrize("host", PRIVATE)
def test_private_host_is_refused_unless_allowed(host):
    assert "FEEDVAULT_ALLOW_PRIVATE" in refusal(f"http://{host}/feed")
    assert refusal(f"http://{host}/feed", allow_private=True) is None


@pytest.mark.parametrize("host", PUBLIC)
def test_public_host_is_allowed(host):
    assert refusal(f"https://{host}/feed") is None


@pytest.mark.parametrize(
    "url",
    ["file:///etc/hosts", "ftp://example.org/", "data:,x", "ws://example.org", "/feed", "http://",
     "http://[bad/", "http://example.org:port/", ""],
)  # fmt: skip
def test_other_schemes_and_broken_addresses_are_always_refused(url):
    assert refusal(url, allow_private=True)


@given(st.text("ab.:@[]%\\/ 01\x00é。"))
def test_any_text_gets_a_verdict(text):
    assert refusal(f"http://{text}") != ""


class Answers:
    def __init__(self, *addresses):
        self.addresses = addresses

    async def resolve(self, host, port, family):
        return [{"hostname": host, "host": address} for address in self.addresses]


def test_private_dns_answers_are_dropped_from_among_public_ones():
    resolver = PublicResolver(Answers("10.0.0.1", "8.8.8.8", "::1"))
    assert [found["host"] for found in asyncio.run(resolver.resolve("a.example"))] == ["8.8.8.8"]


def test_name_with_only_private_answers_is_refused():
    with pytest.raises(PrivateAnswerError, match=r"a\.example resolves to a private"):
        asyncio.run(PublicResolver(Answers("192.168.0.9")).resolve("a.example"))
