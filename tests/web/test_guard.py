import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

from feedvault.web import create_app
from tests.support.harbour import HOSTILE_TITLE

ARCHIVED_VIEWS = ("page", "reading", "zones", "download", "replica", "page?relay=1")


def policy_of(response):
    directives = map(str.split, response.headers["content-security-policy"].split(";"))
    return {name: values for name, *values in directives}


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000", "LOCALHOST"])
def test_loopback_names_are_answered(client, host):
    assert client.get("/static/base.css", headers={"host": host}).status_code == 200


@pytest.mark.parametrize("path", ["/", "/api/search", "/static/base.css"])
@pytest.mark.parametrize("host", ["other.example", "localhost.example", "a@localhost", "[", ""])
def test_any_other_host_name_is_refused(client, host, path):
    response = client.get(path, headers={"host": host})
    assert response.status_code == 400
    assert "--allow-host" in response.text


@pytest.mark.parametrize(
    "headers",
    [
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site", "origin": "http://localhost:9000"},
        {"origin": "http://other.example"},
        {"origin": "null"},
    ],
)
def test_another_site_may_not_write(client, headers):
    assert client.post("/api/wrappers", json={}, headers=headers).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [{}, {"sec-fetch-site": "same-origin"}, {"origin": "http://localhost", "host": "localhost"}],
)
def test_a_write_of_our_own_reaches_its_route(client, headers):
    assert "Field required" in client.post("/api/wrappers", json={}, headers=headers).text


def test_head_gives_the_headers_of_get(client, harbour):
    path = harbour.path("tides") + "/page"
    head = client.head(path)
    assert (head.status_code, head.content) == (200, b"")
    assert policy_of(head) == policy_of(client.get(path))


def test_a_write_must_be_small_and_state_its_length(client):
    assert client.post("/api/wrappers", content=b" " * 300_000).status_code == 413
    assert client.post("/api/wrappers", content=iter([b"{}"])).status_code == 411


@pytest.mark.parametrize("path", ["/", "/feeds", "/nothing", "/api/search", "/static/icon.svg"])
def test_the_interface_allows_only_its_own_files(client, path):
    response = client.get(path)
    policy = policy_of(response)
    assert policy["default-src"] == ["'none'"]
    assert {value for values in policy.values() for value in values} == {"'none'", "'self'"}
    assert response.headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize("view", ARCHIVED_VIEWS)
def test_archived_content_is_sandboxed_and_may_request_nothing(client, harbour, view):
    policy = policy_of(client.get(f"{harbour.path('wreck')}/{view}"))
    assert "allow-same-origin" not in policy["sandbox"]
    assert policy["default-src"] == policy["form-action"] == ["'none'"]
    assert policy["img-src"] == policy["font-src"] == ["data:"]
    if view in ("replica", "page?relay=1"):
        (our_script,) = policy["script-src"]
        assert our_script.startswith("'sha256-")
    else:
        assert "allow-scripts" not in policy["sandbox"]


@pytest.mark.parametrize("path", ["/?q=wreck", "{}", "{}/train", "{}/page", "{}/reading"])
def test_a_title_that_carries_script_stays_text(client, harbour, path):
    page = client.page(path.format(harbour.path("wreck")))
    assert HOSTILE_TITLE in page.text
    assert not page.all("//script[not(starts-with(@src, '/static/'))] | //*[@onerror]")


@pytest.mark.parametrize("name", ["q", "since", "as_of", "feed", "domain", "category", "sort"])
def test_what_is_typed_stays_text(client, name):
    assert "<script>" not in client.get("/", params={name: '"><script>go()</script>'}).text


def test_every_address_stays_under_the_path_where_the_interface_is_mounted(client_of, harbour):
    client = client_of(Starlette(routes=[Mount("/vault", create_app(harbour.settings))]))
    tides = harbour.path("tides")
    for path in ("/", "/feeds", "/wrappers", tides, f"{tides}/page", f"{tides}/train"):
        addresses = client.page(f"/vault{path}").all("//@href | //@src | //@action")
        ours = [address for address in addresses if address.startswith("/")]
        assert ours
        assert all(address.startswith("/vault/") for address in ours)
    assert "error" in client.get("/vault/api/objects/nothing").json()
