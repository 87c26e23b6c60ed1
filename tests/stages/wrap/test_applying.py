"""Users' wrappers over the archive."""

import pytest

from feedvault import Example, learn_wrapper
from feedvault.errors import NotFoundError, UsageError
from feedvault.query.wrappers import matches_pattern
from feedvault.stages.wrap.catalogue import remove_wrapper, save_wrapper
from feedvault.stages.wrap.stage import wrap

AUTHORS = "SELECT author FROM wrapped_bylines ORDER BY url"


def save_bylines(blog, **scope):
    html = blog.site.replies["/posts/1"][1]
    wrapper = learn_wrapper([Example(html, {"author": "desk b"}, "all")])
    return save_wrapper(blog.job, "bylines", wrapper, **scope)


def test_a_new_wrapper_is_applied_to_old_pages_and_then_to_new_ones_only(blog):
    blog.write_several(2)
    blog.run()
    save_bylines(blog, feed=blog.site.url("/feed.xml"))
    assert wrap(blog.job).counts["wrapper records"] == 2
    assert wrap(blog.job).counts["wrapper records"] == 0
    blog.write_several(1)
    assert blog.run(days=2).counts["wrapper records"] == 1
    assert blog.rows(AUTHORS) == [("desk b",), ("desk c",), ("desk d",)]


def test_a_new_revision_replaces_the_records_and_removal_hides_them(blog):
    first, _ = blog.write_several(2)
    assert save_bylines(blog, url_pattern=blog.site.origin).revision == 1
    assert save_bylines(blog, url_pattern=blog.site.origin).revision == 1
    blog.run()
    assert save_bylines(blog, url_pattern=first).revision == 2
    wrap(blog.job)
    assert blog.rows(AUTHORS) == [("desk b",)]
    remove_wrapper(blog.job, "bylines")
    assert blog.rows("SELECT count(*) FROM wrapper_records") == [(0,)]
    with pytest.raises(NotFoundError):
        remove_wrapper(blog.job, "bylines")


def test_a_broken_page_gives_no_records_and_is_reported(blog, feedvault):
    blog.write_several(1)
    save_bylines(blog, url_pattern=blog.site.origin)
    blog.run()
    blog.designs["classic"] = blog.designs["classic"].replace('<a class="author">{author}</a>', "")
    (url,) = blog.write_several(1)
    (failure,) = blog.run(days=2).failures
    assert (failure.subject, failure.reason) == (
        url,
        "Wrapper bylines is broken: author is missing",
    )
    assert blog.rows(AUTHORS) == [("desk b",)]
    assert "author is missing" in feedvault("status").out
    assert "author is missing" in feedvault("wrapper", "check", "--format", "csv", status=1).out


def test_a_run_is_broken_on_a_page_that_once_fitted_and_not_applicable_on_others(blog):
    blog.write_several(1)
    save_bylines(blog, url_pattern=blog.site.origin)
    blog.run()
    blog.redesign("modern")
    blog.write_several(1)
    blog.run(force=True)
    statuses = blog.rows("SELECT status FROM wrapper_runs ORDER BY url, captured_at")
    assert statuses == [("ok",), ("broken",), ("not_applicable",)]


def test_data_tables_are_queried_by_column_header(blog):
    tides = (
        "<table><caption>Tides</caption><tr><th>Port</th><th>Height</th></tr>"
        "<tr><td colspan=2>North</td></tr><tr><td>Bergen</td><td>1.4</td></tr>"
        "<tr><td colspan=2>South</td></tr><tr><td>Cork</td><td>4.1</td></tr></table>"
    )
    blog.write(
        "Tides", f"<p>{'The board measured the tides at two ports this week. ' * 8}</p>{tides}"
    )
    blog.run()
    assert blog.rows("SELECT headers FROM page_tables") == [(["Port", "Height"],)]
    high = "SELECT cut_in, record['Port'] FROM table_rows WHERE record['Height']::DOUBLE > 2"
    assert blog.rows(high) == [("South", "Cork")]


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("shop.example", True),
        ("http://shop.example/items/", True),
        ("SHOP.example/items/*", True),
        ("*.example/*/12", True),
        ("shop.example/*?colour=", True),
        ("shop.example/Items", False),
        ("shop.example/help/*", False),
        ("shop.ex", False),
        ("other.example/*", False),
    ],
)
def test_a_pattern_is_the_beginning_of_an_address(pattern, matches):
    assert matches_pattern(pattern, "https://www.shop.example/items/12?colour=red") == matches


@pytest.mark.parametrize("name", ["", "a b", "../up", "x" * 81, "shop.json"])
def test_a_name_must_be_plain(job, name):
    with pytest.raises(UsageError, match="no name for a wrapper"):
        save_wrapper(job, name, learn_wrapper([Example("<h1>Hi</h1>", {"title": "Hi"})]))
