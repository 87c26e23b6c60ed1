import gzip
from datetime import UTC, datetime

import pytest

from feedvault.errors import FeedError
from feedvault.feeds.history.articles import ArticleShapes, Likelihood
from feedvault.feeds.history.sitemaps import read_sitemap
from feedvault.feeds.history.wayback import read_listing

SITE = "http://example.org"
DATED = ["/news/2024/03/lock-opens/", "/news/2024/02/fares-rise/"]
FLAT = ["/lock-opens/", "/fares-rise/"]


@pytest.mark.parametrize(
    ("examples", "path", "likelihood"),
    [
        (DATED, "/news/2019/11/storm/", Likelihood.YES),
        (DATED, "/2012/01/05/first-post.html", Likelihood.IF_DATED),
        (DATED, "/news/storm/", Likelihood.IF_DATED),
        (DATED, "/news/", Likelihood.NO),
        (DATED, "/news/2019/11/", Likelihood.NO),
        (DATED, "/news/page/2/", Likelihood.NO),
        (DATED, "/news/2019/11/storm.jpg", Likelihood.NO),
        (DATED, "/news/2019/11/why-node.js", Likelihood.YES),
        (DATED, "/news/2019/11/privacy/", Likelihood.YES),
        (DATED, "/docs/install/", Likelihood.NO),
        (FLAT, "/storm-closes-harbour/", Likelihood.YES),
        (FLAT, "/projects/", Likelihood.IF_DATED),
        (FLAT, "/about-us/", Likelihood.NO),
        (FLAT, "/tag/boats/", Likelihood.NO),
        (FLAT, "/", Likelihood.NO),
        (["/?p=12"], "/?p=3", Likelihood.YES),
        (["/?p=12"], "/?cat=3", Likelihood.NO),
        (["/archives/1234"], "/archives/1999", Likelihood.IF_DATED),
    ],
)
def test_addresses_are_judged_by_those_that_the_feed_lists(examples, path, likelihood):
    assert ArticleShapes(SITE + one for one in examples).judge(SITE + path) is likelihood


@pytest.mark.parametrize(
    "body",
    [
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>{SITE}/a?b&c</loc>'
        f"<image:image><image:loc>{SITE}/i.png</image:loc></image:image></url></urlset>",
        f"{SITE}/a?b&c\r\n\r\n",
        "<rss><channel><item><link>/a?b&amp;c</link></item></channel></rss>",
    ],
    ids=["xml", "text", "feed"],
)
@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_sitemaps_in_each_form(body, packed):
    sitemap = read_sitemap(packed(body.encode()), f"{SITE}/sitemap")
    assert [page.url for page in sitemap.pages] == [f"{SITE}/a?b&c"]


def test_a_sitemap_may_not_unpack_without_limit():
    with pytest.raises(FeedError, match="more than 50 MB"):
        read_sitemap(gzip.compress(bytes(51 << 20), 1), SITE)


def test_a_listing_drops_repeated_bodies_and_passes_its_key_on_unchanged():
    body = b"""[["timestamp", "original", "statuscode", "digest"],
        ["20200101000000", "http://a.org/f", "200", "A"],
        ["20200201000000", "http://a.org/f", "301", "B"],
        ["20200301000000", "http://a.org/f", "200", "A"], [], ["org%2Ca%29+2020"]]"""
    listing = read_listing(body, "http://wayback.example/cdx?url=x&resumeKey=old")
    assert [copy.captured_at for copy in listing.copies] == [datetime(2020, 1, 1, tzinfo=UTC)]
    assert listing.more == "http://wayback.example/cdx?url=x&resumeKey=org%2Ca%29+2020"


@pytest.mark.parametrize("body", [b"<html>Busy", b'{"a": 1}', b"[1, 2]", b'[["a"], ["b"]]'])
def test_what_is_no_listing_is_an_error_rather_than_an_empty_past(body):
    with pytest.raises(FeedError, match="no listing"):
        read_listing(body, SITE)
