import pytest

from feedvault.fetch.memory import SiteMemory
from feedvault.fetch.messages import Fault
from tests.support.web import redirect, reply, reset

ROBOTS = "http://news.example/robots.txt"
PAGE = "http://news.example/private/page"
CLOSED = "User-agent: *\nDisallow: /private/\n"


@pytest.fixture(autouse=True)
def _page(web):
    web.routes[PAGE] = reply("tides")


@pytest.mark.parametrize(
    ("rules", "allowed"),
    [
        (CLOSED, False),
        ("\ufeff" + CLOSED, False),
        (CLOSED + "Allow: /private/p*e$", True),
        (CLOSED + "\nUser-agent: FeedVault\nDisallow: /other", True),
        ("User-agent: feedvault\nDisallow: /\n\nUser-agent: *\nAllow: /", False),
        ("User-agent: otherbot\nDisallow: /", True),
        ("User-agent: feed\nDisallow: /", True),
        ("User-agent: feedvault/0.1\nDisallow: /", False),
        ("<html>No such page</html>", True),
        (CLOSED + "# padding\n" * 100_000, False),
    ],
    ids=lambda value: str(value)[:60],
)
def test_rules_are_obeyed(web, get, rules, allowed):
    web.routes[ROBOTS] = reply(rules)
    assert get(PAGE).error == (None if allowed else "disallowed by robots.txt")
    assert web.asked() == [PAGE] * allowed


@pytest.mark.parametrize("behaviour", [reply(status=403), redirect(ROBOTS)])
def test_unavailable_file_allows_everything(web, get, behaviour):
    web.routes[ROBOTS] = behaviour
    assert get(PAGE).ok


@pytest.mark.parametrize("behaviour", [reply(status=500), reply(status=429), reset])
def test_unreachable_file_forbids_everything_for_now(web, get, behaviour):
    web.routes[ROBOTS] = behaviour
    response = get(PAGE)
    assert response.fault is Fault.PUT_OFF and response.transient
    assert web.asked() == []


def test_rules_apply_at_the_target_of_a_redirect(web, get):
    web.routes |= {ROBOTS: reply(CLOSED), "http://short.example/": redirect(PAGE)}
    assert "disallowed by robots.txt" in get("http://short.example/").error


def test_file_may_be_on_another_host(web, get):
    web.routes |= {ROBOTS: redirect("http://cdn.example/r"), "http://cdn.example/r": reply(CLOSED)}
    assert get(PAGE).fault is Fault.REFUSED


def test_copy_serves_for_a_day_and_stands_in_during_an_outage(web, get, clock):
    memory = SiteMemory()
    web.routes[ROBOTS] = reply(CLOSED)
    get(PAGE, memory=memory)
    clock.advance(hours=23)
    get(PAGE, memory=memory)
    assert web.asked(robots=True) == [ROBOTS]

    web.routes[ROBOTS] = reply(status=500)
    clock.advance(hours=2)
    assert get(PAGE, PAGE, memory=memory).error == "disallowed by robots.txt"
    assert web.asked(robots=True) == [ROBOTS, ROBOTS]
