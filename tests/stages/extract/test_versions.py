from feedvault.stages.extract import extract, extract_all_again
from tests.support.articles import article_page, prose

TITLE = "Mending the crane"
TEXT = prose(TITLE)
EDITED = [*TEXT, "Correction: the crane was built in 1908, and the wall eleven years later."]
WALL = """<html><head><title>Before you continue</title></head><body><div class="consent">
<h1>We value your privacy</h1><p>We and our partners use cookies to personalise content and ads.
Accept all cookies to continue.</p><button>Accept all</button></div></body></html>"""


def test_a_page_becomes_an_object_with_the_facts_of_its_item(blog):
    blog.publish("/crane", TITLE)
    blog.list("/crane", TITLE, pubDate="Sat, 01 Feb 2025 08:00:00 GMT", category="Works")
    assert blog.run().counts["new objects"] == 1
    assert blog.rows("SELECT title, text, categories, published_at::VARCHAR FROM objects") == [
        (TITLE, "\n\n".join(TEXT), ["Works"], "2025-02-01 08:00:00+00")
    ]
    assert blog.rows("SELECT concepts FROM objects") == [(["mending", "crane"],)]


def test_only_an_edit_by_the_publisher_makes_a_version(blog):
    blog.publish("/crane", TITLE, [*TEXT, "120 views"])
    blog.run()
    blog.publish("/crane", TITLE, [*TEXT, "1,302 views"], sidebar="Ferry times")
    assert not blog.run().counts["new versions"]
    blog.publish("/crane", TITLE, EDITED)
    assert blog.run().counts["new versions"] == 1
    blog.publish("/crane", TITLE, TEXT)
    blog.run()
    query = "SELECT version, contains(text, '1908') FROM object_versions ORDER BY 1"
    assert blog.rows(query) == [(1, False), (2, True), (3, False)]


def test_a_new_headline_makes_a_version_even_after_the_item_has_left_the_feed(blog, clock):
    blog.publish("/crane", TITLE)
    blog.run()
    blog.items.clear()
    blog.site.serve("/crane", article_page("Scrapping the crane", TEXT))
    clock.advance(days=1)
    blog.run()
    titles = blog.rows("SELECT title FROM object_versions ORDER BY version")
    assert titles == [(TITLE,), ("Scrapping the crane",)]


def test_learning_the_template_does_not_pass_for_an_edit(blog):
    plea = "If you enjoy these notes from the harbour, then do tell a friend about them this week."
    blog.publish("/crane", TITLE, [*TEXT, plea])
    blog.run()
    for topic in ("Buoys", "Chains", "Dredging", "Ferries", "Gulls"):
        blog.publish(f"/{topic}", topic, [*prose(topic), plea])
    blog.run()
    blog.publish("/crane", TITLE, [*TEXT, plea], sidebar="Ferry times")
    blog.run()
    assert blog.rows("SELECT max(version) FROM object_versions") == [(1,)]


def test_new_comments_attach_to_the_object_without_a_version(blog):
    first, second = ("gull42", "Good to see it turning again."), ("tern", "Who paid for the paint?")
    blog.publish("/crane", TITLE, comments=[first])
    blog.run()
    blog.publish("/crane", TITLE, comments=[first, second])
    blog.run()
    assert blog.rows("SELECT author, text FROM comments ORDER BY captured_at") == [first, second]
    assert blog.rows("SELECT count(*) FROM object_versions") == [(1,)]


def test_a_wall_never_displaces_a_good_version(blog):
    blog.publish("/crane", TITLE)
    blog.run()
    blog.site.serve("/crane", WALL)
    blog.run()
    assert blog.rows("SELECT text FROM object_versions") == [("\n\n".join(TEXT),)]


def test_a_wall_is_flagged_then_retried_and_replaced(blog, clock):
    blog.site.serve("/crane", WALL)
    blog.list("/crane", TITLE)
    blog.run()
    assert blog.rows("SELECT confidence < 0.5, reason IS NOT NULL FROM objects") == [(True, True)]
    blog.items.clear()
    blog.site.serve("/crane", article_page(TITLE))
    clock.advance(days=1)
    blog.run()
    assert blog.rows("SELECT version, text FROM object_versions") == [(1, "\n\n".join(TEXT))]


def test_the_feed_stands_in_until_the_page_can_be_had(blog):
    blog.list("/crane", TITLE, description="The crane turns again.")
    blog.run()
    assert blog.rows("SELECT method, text FROM objects") == [("feed", "The crane turns again.")]
    blog.site.serve("/crane", article_page(TITLE))
    blog.run()
    assert blog.rows("SELECT version, text FROM object_versions") == [(1, "\n\n".join(TEXT))]


def test_a_page_that_disappears_is_gone_and_readable_until_it_returns(blog):
    blog.publish("/crane", TITLE)
    blog.list("/crane", TITLE, description="The crane turns again.")
    blog.run()
    page = blog.site.replies.pop("/crane")
    assert blog.run().counts["pages gone"] == 1
    query = "SELECT gone_at IS NOT NULL, text FROM object_versions"
    assert blog.rows(query) == [(True, "\n\n".join(TEXT))]
    blog.site.replies["/crane"] = page
    blog.run()
    assert blog.rows(query) == [(False, "\n\n".join(TEXT))]


def test_extracting_again_keeps_versions_and_times_and_uses_no_network(blog):
    blog.publish("/crane", TITLE, comments=[("tern", "Who paid for the paint?")])
    blog.run()
    blog.publish("/crane", TITLE, EDITED)
    blog.run()
    query = "SELECT version_id, version, captured_at, text FROM object_versions ORDER BY version"
    before, requests = blog.rows(query), len(blog.site.requests)
    assert extract_all_again(blog.job).counts == {"captures extracted again": 2}
    assert blog.rows(query) == before
    assert blog.rows("SELECT count(*) FROM comments") == [(1,)]
    assert len(blog.site.requests) == requests


def test_a_lost_cursor_adds_nothing_twice(blog):
    blog.publish("/crane", TITLE)
    blog.run()
    blog.job.store.blobs.delete("state/cursors/extract.json")
    assert not extract(blog.job).counts
    assert blog.rows("SELECT count(*) FROM stored.bodies") == [(1,)]


def test_a_page_that_cannot_be_read_is_set_aside_and_its_batch_goes_on(blog):
    blog.site.serve("/a-scan", b"%PDF-1.7 sent as if it were a page")
    blog.list("/a-scan", "A scan")
    blog.publish("/crane", TITLE)
    assert [failure.subject for failure in blog.run().failures] == [blog.site.url("/a-scan")]
    assert blog.rows("SELECT title FROM objects") == [(TITLE,)]
    assert blog.rows("SELECT count(reason) FROM extractions WHERE outcome = 'failed'") == [(1,)]
