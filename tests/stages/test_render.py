"""The render step, as far as it goes without a browser. tests/system has the rest."""

import pytest

from feedvault.documents.stored import StoredPage
from feedvault.fetch.browser.settling import FOR_A_TIMER, Settling
from feedvault.stages.render.judging import Verdict, judge
from feedvault.stages.render.remembering import SiteNeeds
from tests.support.shells import article, serve_blog, shell

WAITING = "SELECT url FROM renderings WHERE outcome = 'waiting'"


def test_shells_wait_for_a_browser_until_they_can_be_read(feedvault, site, monkeypatch):
    monkeypatch.setenv("FEEDVAULT_CHROMIUM", "no-such-browser")
    feed = serve_blog(site)
    site.serve("/posts/ferry", shell(scripts=""))
    feedvault("run", feed)
    assert feedvault.sql(WAITING) == [{"url": site.url("/posts/crane")}]
    assert "install Chromium at no-such-browser" in " ".join(feedvault("status").out.split())
    assert "/app.js" not in dict(site.requests)

    site.serve("/posts/crane", shell(body=article("crane")))
    feedvault("run", "--force")
    assert feedvault.sql(WAITING) == []


def page(body):
    return StoredPage(shell(body=body).encode(), "https://example.org/posts/1", "text/html")


@pytest.mark.parametrize(
    ("served", "drawn", "needed", "is_kept"),
    [
        ("", article("crane"), True, True),
        (article("crane"), article("crane"), False, True),
        (article("crane"), "<h1>Page not found</h1>", False, False),
    ],
)
def test_a_drawn_page_is_kept_unless_it_reads_worse(served, drawn, needed, is_kept):
    verdict = judge(page(served), page(drawn), None)
    assert (verdict.needed, verdict == Verdict(needed)) == (needed, is_kept)


def test_one_odd_page_does_not_condemn_its_site_to_the_browser(store):
    needs = SiteNeeds(store)
    needs.note("example.org/quiz", True)
    assert needs.needs_browser("example.org?p=1")
    assert not needs.needs_browser("blog.example.org/a")
    needs.note("example.org/a", False)
    needs.note("example.org/b", False)
    assert not needs.needs_browser("example.org/c")


def test_a_carousel_settles_once_it_comes_round():
    state = Settling(0)
    for second, slide in enumerate([1, 2, 1, 2, 1]):
        state.see(slide, letters=1000, now=second)
    assert state.left(FOR_A_TIMER, now=4, answered_at=0) < 0
