"""What a page that comes again costs, and that the saving loses nothing."""

import json
from datetime import UTC, datetime

import pytest

from feedvault import Example, learn_wrapper
from feedvault.edits.surroundings import KnownArticle, differ_around
from feedvault.stages.wrap.catalogue import save_wrapper
from feedvault.store.pages import StoredPages
from feedvault.store.patches import zstd
from feedvault.store.schema.crawling import CAPTURES
from feedvault.store.schema.objects import COMMENTS
from feedvault.store.warc import PATCH_PROFILE, read_record
from tests.support.articles import article_page

TITLE = "The old crane turns again"
PAGE = article_page(TITLE)
KNOWN = KnownArticle(
    ("/html/body/main/article/div",), (TITLE, "Ada Quill"), datetime(2024, 5, 11, tzinfo=UTC)
)


def with_extra(markup):
    return PAGE.replace("</body>", f"{markup}</body>")


def revisit(blog, first, second):
    blog.list("/crane", TITLE)
    for page in (first, second):
        blog.site.serve("/crane", page)
        blog.run()
    return max(blog.job.store.rows(CAPTURES), key=lambda capture: capture.captured_at)


@pytest.mark.parametrize(
    "markup",
    [
        "<script nonce='{0}'>var token = '{0}'</script>",
        "<!-- made in {0} ms -->",
        "<form><input type=HIDDEN name=csrf value={0}></form>",
        "<link rel=stylesheet href='/site.css?v={0}'>",
    ],
)
def test_what_no_reader_sees_may_differ(markup):
    assert differ_around(*(with_extra(markup.format(n)).encode() for n in (11, 12)), None)


@pytest.mark.parametrize(
    "markup",
    [
        "<p>Correction: it lifts {0} tons.</p>",
        "<img src='/chart-{0}.png'>",
        "<a title='<!--'>{0} tons</a><!-- -->",
        "<script type='math/tex'>x = {0}</script>",
        """<script type='application/ld+json'>{{"author": "Writer {0}"}}</script>""",
        """<script>var page = {{"datePublished": "2024-03-{0}"}}</script>""",
    ],
)
def test_what_could_be_an_edit_may_not(markup):
    old, new = (with_extra(markup.format(n)).encode() for n in (11, 12))
    assert not differ_around(old, new, None, KNOWN)


@pytest.mark.parametrize(
    "markup",
    [
        "<footer>{0} readers online</footer>",
        "<div class='related-posts'><article><time>{0} hours ago</time> More news</article></div>",
        "<aside><ul class=recentcomments><li>Bo on Tides</ul><div>{0} degrees</div></aside>",
    ],
)
def test_the_surroundings_of_a_known_article_may_differ(markup):
    old, new = (with_extra(markup.format(n)).encode() for n in (11, 12))
    assert differ_around(old, new, None, KNOWN)
    assert not differ_around(old, new, None)
    assert not differ_around(old, new, None, KnownArticle(("/html/body/div[9]",), ()))


@pytest.mark.parametrize(
    ("before", "markup"),
    [
        ("</article>", "<footer>Corrected on {0} May</footer>"),
        ("</main>", "<aside>By Ada Quill, {0} May</aside>"),
        ("</main>", "<aside><p>May {0}, 2024</p></aside>"),
        ("</main>", "<aside class=post-meta>{0} May</aside>"),
        ("</main>", "<aside class='note correction'>It lifts {0} tons.</aside>"),
        ("</body>", "<aside><div id=comments><p>I saw it {0} times.</p></div></aside>"),
        ("</body>", "<footer><meta itemprop=datePublished content=2024-05-{0}></footer>"),
        ("<main>", "<div class=sidebar-layout><h1>The crane</h1><p>It is {0}.</p></div>"),
    ],
)
def test_a_box_that_may_be_the_articles_is_not_among_them_whatever_its_name(before, markup):
    old, new = (PAGE.replace(before, markup.format(n) + before).encode() for n in (11, 12))
    assert not differ_around(old, new, None, KNOWN)


def test_an_article_inside_what_is_called_a_sidebar_is_compared():
    page = PAGE.replace("<main>", "<main class=sidebar>").replace("h1>", "h2>")
    edited = page.replace("</p>", " It is blue.</p>", 1)
    assert not differ_around(page.encode(), edited.encode(), None, KnownArticle(KNOWN.zones, ()))


@pytest.mark.parametrize("markup", ["<script>var token = {}</script>", "<aside>{} online</aside>"])
def test_a_page_with_the_same_article_is_not_read_again_and_is_kept_as_a_patch(blog, markup):
    last = revisit(blog, with_extra(markup.format(41)), with_extra(markup.format(42)))
    assert (last.http_status, last.changed) == (200, False)
    assert blog.rows("SELECT count(*) FROM extractions") == [(1,)]
    member = blog.job.store.blobs.get_range(
        last.revisit_file, last.revisit_offset, last.revisit_length
    )
    record = read_record(member)
    assert record.fields["WARC-Profile"] == PATCH_PROFILE
    assert len(record.body) < 100
    prefix = zstd.ZstdDict(StoredPages(blog.job.store).load(last).html, is_raw=True).as_prefix
    assert zstd.decompress(record.body, prefix) == with_extra(markup.format(42)).encode()
    blog.site.serve("/crane", with_extra(markup.format(43)).replace("</p>", " It is blue.</p>", 1))
    blog.run()
    assert blog.rows("SELECT version, 'It is blue' IN text FROM objects") == [(2, True)]


@pytest.mark.parametrize(("pattern", "readings"), [("*/crane", 2), ("*/shop/*", 1)])
def test_a_page_that_a_users_wrapper_reads_is_read_whenever_it_looks_different(
    blog, pattern, readings
):
    pages = [with_extra(f"<aside><b>{n} online</b></aside>") for n in (41, 42)]
    wrapper = learn_wrapper([Example(pages[0], {"readers": "41 online"})])
    save_wrapper(blog.job, "readers", wrapper, url_pattern=pattern)
    revisit(blog, *pages)
    assert blog.rows("SELECT count(*) FROM extractions") == [(readings,)]


def test_an_edit_to_an_article_that_stands_in_a_script_is_a_version(blog):
    def page(tons):
        said = f"<p>The old crane turns again, and it can lift {tons} tons from the quay.</p>"
        more = (f"<p>Its keeper oiled wheel {n}, and the town came to watch.</p>" for n in range(9))
        state = json.dumps({"title": TITLE, "body": said + "".join(more)})
        return f"<title>{TITLE}</title><h1>{TITLE}</h1><script>window.state = {state}</script>"

    revisit(blog, page(11), page(12))
    assert blog.rows("SELECT DISTINCT method FROM extractions") == [("state",)]
    assert blog.rows("SELECT version, '12 tons' IN text FROM objects") == [(2, True)]


def test_each_comment_is_stored_once_and_keeps_its_place_on_the_page(blog):
    said = [(f"reader{n}", f"I saw it lift load number {n} this morning.") for n in range(7)]
    times = []
    for shown in ([1, 2, 4], [0, 1, 2, 3, 4], [0, 1, 3, 4], [0, 1, 3, 4, 5, 6]):
        blog.publish("/crane", TITLE, comments=[said[n] for n in shown])
        blog.run()
        times.append(blog.clock())
        rows = dict(blog.rows("SELECT author, position FROM comments"))
        assert [rows[f"reader{n}"] for n in shown] == list(range(len(shown)))
    assert blog.job.store.snapshot(COMMENTS).rows == len(rows) == 7
    url = blog.site.url("/crane")
    assert [len(blog.archive.comments(url, as_of=time)) for time in times] == [3, 5, 5, 7]
    counts = (blog.archive.sql("SELECT count(*) FROM comments", as_of=t) for t in times)
    assert [count[0][0].as_py() for count in counts] == [3, 5, 5, 7]
