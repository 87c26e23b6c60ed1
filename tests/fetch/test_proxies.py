import pytest
from yarl import URL

from feedvault.fetch.proxies import Proxies


@pytest.mark.parametrize(
    ("no_proxy", "url", "direct"),
    [
        ("example.org", "http://example.org/", True),
        ("other.example, .Example.org", "http://www.example.org/", True),
        ("example.org", "http://notexample.org/", False),
        ("example.org:8080", "http://example.org:8080/", True),
        ("example.org:8080", "http://example.org/", False),
        ("127.0.0.0/8", "http://127.0.0.5/", True),
        ("127.0.0.0/8", "http://example.org/", False),
        ("*", "http://example.org/", True),
        ("", "http://example.org/", False),
    ],
)
def test_no_proxy_exempts_domains_ports_and_networks(monkeypatch, no_proxy, url, direct):
    monkeypatch.setenv("HTTP_PROXY", "proxy.example:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    expected = None if direct else "http://proxy.example:3128"
    assert Proxies.from_environment().for_url(URL(url)) == expected
