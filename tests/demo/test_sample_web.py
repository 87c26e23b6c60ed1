import json
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import ProxyHandler, Request, build_opener

import feedparser
import lxml.html
import pytest

from feedvault.demo import SampleWeb


@pytest.fixture(params=[False, True], ids=["ports", "names"])
def sample(request):
    with SampleWeb(named=request.param) as web:
        yield web


def get(web, address, **headers):
    opener = build_opener(ProxyHandler({"http": web.proxy} if web.proxy else {}))
    return opener.open(Request(address, headers=headers))


def test_every_link_image_and_stylesheet_leads_somewhere(sample):
    targets = {
        urljoin(page, link)
        for page in sample.homes + sample.articles()
        for _, _, link, _ in lxml.html.parse(get(sample, page)).getroot().iterlinks()
    }
    assert targets >= {*sample.feeds, *sample.articles()}
    assert {get(sample, target).status for target in targets} == {200}


def test_feeds_are_well_formed_and_leave_older_articles_out(sample):
    formats, links = set(), []
    for feed in sample.feeds:
        body = get(sample, feed).read()
        if feed.endswith(".json"):
            links += [item["url"] for item in json.loads(body)["items"]]
            continue
        parsed = feedparser.parse(body)
        assert not parsed.bozo
        formats.add(parsed.version)
        links += [entry.link.partition("?")[0] for entry in parsed.entries]
    assert formats == {"rss20", "rss10", "atom10"}
    assert links == sample.articles(in_feeds=True)
    assert set(links) < set(sample.articles())


def test_a_page_is_not_modified_until_it_is_corrected(sample):
    address = sample.bases["lowtide"] + "/2025/10/spring-tides/"
    unchanged = {"If-None-Match": get(sample, address).headers["ETag"]}
    with pytest.raises(HTTPError, match="304"):
        get(sample, address, **unchanged)
    before = sample.articles()

    sample.revise()

    assert b"barely forty minutes" in get(sample, address, **unchanged).read()
    assert len(sample.articles()) == len(before) + 1
