"""Pauses are checked from below only, which a slow machine cannot fail."""

import asyncio
import threading
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from feedvault.fetch.client import Client
from feedvault.fetch.frontier import fetch_all
from feedvault.fetch.messages import Fault, Request, Response
from feedvault.fetch.politeness import REST, Trouble, pause_after, retry_after
from feedvault.settings import Settings
from tests.support.web import reply

NOW = datetime(2025, 3, 1, 12, tzinfo=UTC)


def answer(status, **headers):
    fields = tuple((name.replace("_", "-"), value) for name, value in headers.items())
    return Response("http://news.example/", NOW, status, headers=fields)


def gaps(web):
    return [later.at - earlier.at for earlier, later in pairwise(web.hits)]


def fetched(urls, on_each=lambda url: None, *, deadline=float("inf"), **settings):
    async def main():
        arrived = []
        async with Client(Settings(**settings)) as client:
            requests = [(url, Request(url)) for url in urls]
            async for url, _ in fetch_all(client, requests, deadline=deadline):
                arrived.append(url)
                on_each(url)
        return arrived

    return asyncio.run(main())


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry_After": "120"}, 120),
        ({"Retry_After": "Sat, 01 Mar 2025 12:05:00 GMT"}, 300),
        ({"Retry_After": "Sat, 01 Mar 2025 09:01:00 GMT", "Date": "1 Mar 2025 09:00:00 GMT"}, 60),
        ({"Retry_After": "Sat, 01 Mar 2020 12:00:00 GMT"}, 0),
        ({"Retry_After": "9" * 400}, 7 * 24 * 3600),
        ({"Retry_After": "soon"}, None),
        ({"Retry_After": "-5"}, None),
    ],
)
def test_retry_after_is_a_number_or_a_date(headers, seconds):
    assert retry_after(answer(429, **headers)) == seconds


def test_back_off_doubles_until_the_site_is_rested():
    trouble, pauses = Trouble(), []
    for _ in range(11):
        pause, trouble = pause_after(answer(503), trouble, delay=1, elapsed=0, jitter=0)
        pauses.append(pause)
    assert pauses == [1, 2, 4, 8, 8, 8, 8, 8, 8, 8, REST]


def test_jitter_lengthens_a_back_off_and_an_answer_ends_it():
    assert pause_after(answer(429), Trouble(1, 1), delay=1, elapsed=0, jitter=1)[0] == 3
    assert pause_after(answer(404), Trouble(5, 30), delay=1, elapsed=0, jitter=1) == (1, Trouble())


def test_site_that_keeps_timing_out_is_rested():
    timed_out = Response("http://news.example/", NOW, fault=Fault.NETWORK)
    _, trouble = pause_after(timed_out, Trouble(), delay=1, elapsed=30, jitter=0)
    assert pause_after(timed_out, trouble, delay=1, elapsed=30, jitter=0)[0] == REST


def test_delay_covers_all_hosts_of_a_registered_domain(web):
    fetched(["http://a.example.org/", "http://b.example.org/"], host_delay=0.05)
    assert len(web.hits) == 4 and min(gaps(web)) >= 0.05


def test_crawl_delay_overrides_a_shorter_delay(web):
    web.routes["http://news.example/robots.txt"] = reply("User-agent: *\nCrawl-delay: 0.1")
    fetched([f"http://news.example/{n}" for n in range(3)], host_delay=0)
    assert len(web.hits) == 4 and min(gaps(web)) >= 0.1


def test_short_retry_after_is_waited_out(web, get):
    web.routes["http://news.example/1"] = reply(status=429, Retry_After="0.5")
    get("http://news.example/1", "http://news.example/2")
    assert len(web.hits) == 3 and gaps(web)[-1] >= 0.5


def test_a_first_request_for_a_minute_is_waited_out_rather_than_rested():
    throttled = answer(429, Retry_After="60")
    assert pause_after(throttled, Trouble(), delay=1, elapsed=1, jitter=0)[0] == 60


def test_service_that_is_known_to_want_a_pause_gets_it_without_asking(web, get):
    web.routes["http://news.example/1"] = reply(status=429)
    get(Request("http://news.example/1", pause_if_throttled=0.5), "http://news.example/2")
    assert gaps(web)[-1] >= 0.5


def test_long_retry_after_puts_the_site_off(web, get, clock):
    web.routes["http://news.example/1"] = reply(status=503, Retry_After="7200")
    response = get("http://news.example/1", "http://news.example/2")
    assert response.fault is Fault.PUT_OFF
    assert response.retry_at > clock() + timedelta(minutes=110)
    assert web.asked() == ["http://news.example/1"]


def test_slow_site_holds_up_no_other(web):
    released = threading.Event()
    slow = [f"http://slow.example/{n}" for n in range(30)]
    quick = [f"http://quick.example/{n}" for n in range(3)]
    web.routes |= dict.fromkeys(slow, lambda handler: released.wait(20) and reply()(handler))
    waiting = set(quick)

    def note(url):
        waiting.discard(url)
        if not waiting:
            released.set()

    arrived = fetched(slow + quick, note, host_delay=0, connections=6)
    assert sorted(arrived[:3]) == quick and len(arrived) == 33


def test_nothing_starts_after_the_deadline(web):
    assert fetched(["http://news.example/"], deadline=0) == []
    assert web.hits == []
