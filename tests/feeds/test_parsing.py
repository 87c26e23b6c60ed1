import gzip
import json
from contextlib import suppress
from datetime import UTC, datetime
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedvault.errors import FeedError
from feedvault.feeds.parsing import parse_feed

URL = "http://example.org/blog/feed.xml"
XHTML = "http://www.w3.org/1999/xhtml"
NOON = datetime(2024, 3, 5, 12, tzinfo=UTC)


def rss(*items, head=""):
    listed = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel><title>Notes</title>{head}{listed}</channel></rss>'


def atom(entry, attributes=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {attributes}><entry>{entry}</entry></feed>'


def story(number):
    return f"<title>Story {number}</title><link>/{number}</link>"


def entries(text, url=URL):
    return parse_feed(text.encode(), url).entries


def stories(text):
    return [(entry.title, entry.url) for entry in entries(text)]


TWO = [("Story 1", "http://example.org/1"), ("Story 2", "http://example.org/2")]
JSON_FEED = json.dumps(
    {
        "version": "https://jsonfeed.org/version/1.1",
        "items": [{"id": n, "title": f"Story {n}", "url": f"/{n}"} for n in (1, 2)],
    }
)


@pytest.mark.parametrize(
    "text",
    [
        rss(
            "<title>Tides</title><link>http://example.org/t</link><description>High</description>"
            "<pubDate>Tue, 05 Mar 2024 12:00:00 GMT</pubDate><author>a@example.org (Ann)</author>"
        ),
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
        ' xmlns="http://purl.org/rss/1.0/" xmlns:d="http://purl.org/dc/elements/1.1/"><channel/>'
        '<item rdf:about="http://example.org/t"><title>Tides</title><d:creator>Ann</d:creator>'
        "<description>High</description><d:date>2024-03-05T12:00Z</d:date></item></rdf:RDF>",
        '<feed version="0.3" xmlns="http://purl.org/atom/ns#"><entry><title>Tides</title>'
        '<link rel="alternate" type="text/html" href="/t"/><issued>2024-03-05T12:00:00Z</issued>'
        '<content type="text/html" mode="base64">PHA+SGlnaDwvcD4=</content>'
        "<author><name>Ann</name></author></entry></feed>",
        '<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:author><a:name>Ann</a:name></a:author>'
        '<a:entry><a:title>Tides</a:title><a:link href="/t"/><a:summary>High</a:summary>'
        "<a:updated>2024-03-05T12:00:00Z</a:updated></a:entry></a:feed>",
        '{"version": "https://jsonfeed.org/version/1", "author": {"name": "Ann"}, "items": [7, {'
        '"id": "http://example.org/t", "title": "Tides", "content_text": "High", "tags": 3,'
        '"date_modified": "2024-03-05T12:00:00Z"}]}',
    ],
    ids=["rss 2.0", "rss 1.0", "atom 0.3", "atom 1.0", "json"],
)
def test_every_format_gives_the_same_entry(text):
    (entry,) = entries(text)
    assert (entry.title, entry.url, entry.description) == ("Tides", "http://example.org/t", "High")
    assert (entry.published_at, entry.authors) == (NOON, ("Ann",))


@pytest.mark.parametrize(
    "text",
    [
        "<b>Warning</b>: in <feed.php>\n<?xml version='1.0'?>" + rss(story(1), story(2)),
        "\n \ufeff<!-- <rss> by a plugin -->" + rss(story(1), story(2)),
        rss(story(1), story(2)) + "<script>track(1 < 2 && x)</script>\0",
        rss(story(1), story(2)) * 2,
        f"<html><body>{rss(story(1), story(2))}</body></html>",
        rss(story(1) + "<description>a<br>b<p>c<img src=x></description>", story(2)),
        rss("<description>1 < 2, </b><3 &#0; &#xD83D; \x0b\x1b</description>" + story(1), story(2)),
        rss("<description>use <item> and <!-- here</description>" + story(1), story(2)),
        rss("<description><![CDATA[never closed</description>" + story(1), story(2)),
        rss("<description>never closed" + story(1), story(2)),
        rss(story(1) + '<enclosure url="a.mp3?x&y" length=1 length="2">', story(2)),
        rss("<media:title>Rival</media:title>" + story(1), "<x:y/>" + story(2)),
        rss("<source><title>Rival</title><link>/no</link></source>" + story(1), story(2)),
        rss(story(1), story(2)).replace("</item>", "", 1),
        rss(story(1), story(2)).replace("</link>", "", 1),
        rss(story(1), story(2)).replace("</title><link>", "<link>", 1),
        rss(story(1), story(2)).replace("</item>", "</item><b>Notice</b>: x<br>", 1),
        rss(story(1), story(2)).replace("<item>", "</channel><item>", 1),
        rss(story(1), story(2)).replace("item>", "ITEM>").replace("<title>", "<Title>"),
        rss(story(1), "", story(2)).replace("<rss ", '<rss xmlns="http://example.org/own" '),
        rss(story(1), story(2)).replace("<rss ", '<rss xmlns:a="" xmlns:b="not a uri" '),
        "<b>Notice</b>: x<br>" + JSON_FEED + "<!-- cached -->",
        JSON_FEED.replace("}]", "},]"),
        "Notice: x\n" + JSON_FEED.replace("{", '{"title": "Notes", ', 1),
        JSON_FEED.replace('"version"', '"title"').replace("jsonfeed", "example"),
        "{debug} <!-- never closed <?xml version='1.0'?>" + rss(story(1), story(2)),
        rss('<enclosure url="a.mp3">' + story(1), "<dc:creator>Ann" + story(2)),
        rss(f"{story(1)}<item>{story(2)}</item>"),
        rss(story(1), story(2)).replace("item>", "entry>"),
        rss(story(1), story(2)).replace("<rss ", '<rss xmlns="http://www.w3.org/2005/Atom" '),
        rss(story(1), story(2)).replace("<rss ", f'<rss xmlns="{XHTML}" '),
        f"<feed><item>{story(1)}</item><item>{story(2)}</item></feed>",
        JSON_FEED.replace('"}', '",}'),
        JSON_FEED.replace('"id": 1', r""""summary": "it\'s \\", "id": 1"""),
        JSON_FEED.replace("}, {", '}, {"id": 3, "title": "a "b" c", "author": {"url": "/"}}, {'),
    ],
)
def test_junk_and_bad_markup_lose_no_item(text):
    assert stories(text) == TWO


@pytest.mark.parametrize("html", ["&lt;b&gt;" * 60_000, "x" * 11_000_000], ids=["deep", "long"])
def test_an_enormous_description_loses_no_item(html):
    assert stories(rss(f"<description>{html}</description>{story(1)}", story(2))) == TWO


@pytest.mark.parametrize("whole", [rss(story(1), story(2)), JSON_FEED], ids=["xml", "json"])
def test_a_body_cut_anywhere_gives_only_whole_items(whole):
    counts = []
    for end in range(len(whole)):
        with suppress(FeedError):
            feed = parse_feed(whole[:end].encode(), URL)
            assert feed.cut_off
            assert stories(whole[:end]) == TWO[: len(feed.entries)]
            counts.append(len(feed.entries))
    assert set(counts) == {1, 2}


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("R&D at AT&T &copy 2024", "R&D at AT&T &copy 2024"),
        ("F&ecirc;te&nbsp;&mdash; it&#146;s on &bogus;", "Fête — it’s on &bogus;"),
        ("It&amp;#8217;s Q&amp;amp;A", "It’s Q&A"),
        ("<![CDATA[It&#8217;s <em>on</em>]]>", "It’s on"),
        ("&lt;![CDATA[Wrapped]]&gt;", "Wrapped"),
        ("The &lt;p&gt; tag and Vec&lt;T&gt;", "The <p> tag and Vec<T>"),
        ("Vec<T> & x<y", "Vec<T> & x<y"),
        ("One<br/>two <b>three</b>", "One two three"),
        ("&#55357;&#56832; ok", "😀 ok"),
        ("CafÃ© â€“ open", "Café – open"),
        ("Î•Î»Î»Î¬Î´Î± ðŸ˜€", "Ελλάδα 😀"),
        ("Âme de SÃO PAULO", "Âme de SÃO PAULO"),
        ("LE CAFÉ…", "LE CAFÉ…"),
    ],
)
def test_titles_are_plain_text(written, title):
    assert entries(rss(f"<title>{written}</title>"))[0].title == title


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ('<title type="text">&lt;b&gt;a&lt;/b&gt; &amp;amp;</title>', "<b>a</b> &amp;"),
        ('<title type="html">&lt;b&gt;a&lt;/b&gt; &amp;lt;i&amp;gt;</title>', "a <i>"),
        (f'<title type="xhtml"><div xmlns="{XHTML}">a &lt;b&gt;</div></title>', "a <b>"),
        ("<title><![CDATA[It&#8217;s <b>]]></title>", "It’s <b>"),
    ],
)
def test_atom_titles_follow_their_type(written, title):
    assert entries(atom(written))[0].title == title


@pytest.mark.parametrize(
    ("title", "encoding", "declared", "header"),
    [
        ("Żółte tramwaje", "iso-8859-2", None, "text/xml; charset=ISO-8859-2"),
        ("Żółte tramwaje są już", "cp1250", "windows-1250", "text/xml; charset=ISO-8859-1"),
        ("Новая библиотека", "koi8-r", "KOI8-R", "text/xml; charset=utf-8"),
        ("Новая библиотека открылась", "cp1251", None, None),
        ("新しい図書館が開館", "shift_jis", "Shift_JIS", None),
        ("新图书馆开馆了镕", "gbk", "gb2312", None),
        ("Yeni köprü açıldı", "iso-8859-9", "ISO-8859-9", None),
        ("Νέα γέφυρα", "iso-8859-7", "ISO-8859-7", None),
        ("“Café” – €4", "cp1252", "UTF-8", None),
        ("“Café” – €4", "cp1252", "ISO-8859-1", None),
        ("Été sec", "utf-8", "ISO-8859-1", None),
        ("Été sec", "utf-8", "UTF-16", None),
        ("Été sec", "utf-16", "UTF-16", None),
        ("Été sec", "utf-16-be", "UTF-16", None),
        ("Été sec", "latin-1", "no-such-encoding", None),
    ],
)
def test_text_survives_its_encoding_and_what_is_said_of_it(title, encoding, declared, header):
    declaration = f"<?xml version='1.0' encoding='{declared}'?>" if declared else ""
    body = (declaration + rss(f"<title>{title}</title>")).encode(encoding)
    assert parse_feed(body, URL, header).entries[0].title == title


def test_a_stray_legacy_byte_spoils_neither_itself_nor_the_utf8_around_it():
    body = rss("<title>Été très sec à Orléans</title>", "<title>It?s on</title>").encode()
    titles = [entry.title for entry in parse_feed(body.replace(b"?", b"\x92"), URL).entries]
    assert titles == ["Été très sec à Orléans", "It’s on"]


@pytest.mark.parametrize(
    ("item", "url"),
    [
        ("<link>/s?id=7&copy=1&region=n</link>", "http://example.org/s?id=7&copy=1&region=n"),
        ("<link><![CDATA[/s?a=1&amp;b=2]]></link>", "http://example.org/s?a=1&b=2"),
        ("<link>post</link>", "http://example.org/blog/post"),
        ("<link>www.example.net/a</link>", "http://www.example.net/a"),
        ("<link>blog.example.org/a</link>", "http://blog.example.org/a"),
        ("<link>index.php/a</link>", "http://example.org/blog/index.php/a"),
        ("<link>/a/\n    b\u200b</link>", "http://example.org/a/b"),
        ('<link rel="alternate nofollow" href="/a"/>', "http://example.org/a"),
        ('<guid isPermaLink="true">posts/a</guid>', "http://example.org/blog/posts/a"),
        ("<link>http://ann:pw@example.net/a</link>", "http://example.net/a"),
        ('<link href="/a"/>', "http://example.org/a"),
        ("<guid>http://example.org/g</guid>", "http://example.org/g"),
        ('<guid isPermaLink="false">http://example.org/g</guid>', None),
        ("<guid>c0ffee</guid>", None),
        ("<link>javascript:go()</link>", None),
        ("<link>&lt;![CDATA[/a]]&gt;</link>", "http://example.org/a"),
        ('<link><a href="/a">view</a></link>', "http://example.org/a"),
        ("<link>/%3Ca%20href%3D%22/a%22%3Eview%3C/a%3E</link>", "http://example.org/a"),
        ('<link>"http://example.net/a"</link>', "http://example.net/a"),
        ("<link>http:/example.net/a</link>", "http://example.net/a"),
        ("<link>http://example.nethttp://example.net/a</link>", "http://example.net/a"),
        ("<link>http://example.net/http://example.net/a</link>", "http://example.net/a"),
        ("<link>http://a.example/http://b.example/</link>", "http://a.example/http://b.example/"),
        ("<link/>http://example.org/a", "http://example.org/a"),
        ('<link rdf:resource="/a"/>', "http://example.org/a"),
        ('<link rel="nofollow" href="/a"/>', "http://example.org/a"),
        ('<link rel="self" href="/a"/>', "http://example.org/a"),
        ('<link rel="self" type="application/atom+xml" href="/a"/>', None),
        ("<url>/a</url>", "http://example.org/a"),
        ("<link>https://www.google.com/url?a=t&url=http://a.example/</link>", "http://a.example/"),
        ("<link>/r/1</link><feedburner:origLink>/a</feedburner:origLink>", "http://example.org/a"),
    ],
)
def test_links(item, url):
    assert entries(rss(f"<title>A</title>{item}"))[0].url == url


def test_bases_nest_and_may_be_relative():
    text = atom('<link xml:base="05/" href="a"/>', 'xml:base="../log/"')
    text = text.replace("<entry>", '<entry xml:base="2024/">')
    assert entries(text)[0].url == "http://example.org/log/2024/05/a"


def test_relative_links_on_a_feed_host_mean_the_site():
    text = rss(story(1), head="<link>http://example.org/</link>")
    assert entries(text, "http://feeds.example.net/notes")[0].url == "http://example.org/1"


@pytest.mark.parametrize(
    ("site", "url"),
    [("http://localhost:4000/", "http://example.org/a"), ("/", "http://localhost:4000/a")],
)
def test_only_a_site_built_for_its_preview_is_moved_to_the_feeds_host(site, url):
    text = rss("<link>http://localhost:4000/a</link>", head=f"<link>{site}</link>")
    assert entries(text)[0].url == url


@pytest.mark.parametrize(
    "date",
    [
        '<pubDate><time datetime="2024-03-05T12:00:00Z">03/05/2024 - 13:00</time></pubDate>',
        '<pubDate>&lt;time datetime="2024-03-05T12:00:00Z"&gt;Tuesday&lt;/time&gt;</pubDate>',
        "<publishDate>2024-03-05 12:00</publishDate>",
        "<lastBuildDate>2024-03-05 12:00</lastBuildDate>",
    ],
)
def test_dates_in_markup_and_under_other_names(date):
    assert entries(rss(story(1) + date))[0].published_at == NOON


def test_an_escaped_cdata_section_and_an_empty_creator_hide_nothing():
    (entry,) = entries(
        rss("<description>&lt;![CDATA[High]]&gt;</description><dc:creator/><author>Ann</author>")
    )
    assert (entry.description, entry.authors) == ("High", ("Ann",))


def test_an_unknown_date_keeps_its_text_and_a_later_element_may_stand_in():
    unknown, updated = entries(
        rss(
            story(1) + "<pubDate>soon</pubDate>",
            story(2) + "<pubDate>soon</pubDate><dc:date>2024-03-05T12:00:00Z</dc:date>",
        )
    )
    assert (unknown.published_at, unknown.published_raw) == (None, "soon")
    assert updated.published_at == NOON


def test_content_stays_html_and_opens_a_missing_description():
    html = "<p>High &amp; dry</p><p>" + "word " * 400 + "</p>"
    (entry,) = entries(rss(f"<content:encoded>{escape(html)}</content:encoded>"))
    assert entry.content == html
    assert entry.description.startswith("High & dry word")
    assert len(entry.description) <= 1000


def test_comment_links_and_counts():
    (wordpress,) = entries(
        rss(
            "<title>A</title><comments>/a#c</comments><wfw:commentRss>/a/feed</wfw:commentRss>"
            "<slash:comments>3</slash:comments>"
        )
    )
    (threaded,) = entries(
        atom(
            '<title>A</title><link rel="replies" type="text/html" href="/a#c" thr:count="3"/>'
            '<link rel="replies" type="application/atom+xml" href="/a/feed"/>'
        )
    )
    for entry in (wordpress, threaded):
        assert (entry.comments_url, entry.comments_feed_url, entry.comment_count) == (
            "http://example.org/a#c",
            "http://example.org/a/feed",
            3,
        )


def test_declared_entities_expand_once_and_files_are_never_read(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    dtd = (
        f'<!DOCTYPE rss [<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY name "Caf&#233;">'
        '<!ENTITY twice "&name;&name;">]>'
    )
    (entry,) = entries(dtd + rss("<title>&name; &file; &twice;</title>"))
    assert entry.title == "Café &file; &name;&name;"


def test_a_gzipped_file_is_unpacked():
    assert len(parse_feed(gzip.compress(rss(story(1)).encode()), URL).entries) == 1


def test_a_feed_with_no_items_is_a_feed():
    assert parse_feed(rss().encode(), URL).title == "Notes"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b" ", "empty"),
        (b"<!doctype html><p>Accept cookies?", "HTML page"),
        (b"<html><script>x = '<rss>'</script></html>", "HTML page"),
        (b"<html><feed class=x><item>Home</item></feed></html>", "HTML page"),
        (b'{"error": "slow down"}', "no JSON Feed"),
        (b"<urlset><url><loc>http://example.org/</loc></url></urlset>", "no RSS"),
        (b"%PDF-1.4 \xff\xfe", "no RSS"),
        (b"\x1f\x8bnot gzip", "gzip"),
    ],
)
def test_what_is_no_feed_is_refused_with_the_reason(body, reason):
    with pytest.raises(FeedError, match=reason):
        parse_feed(body, URL)


PIECES = [
    *("<item>", "</item>", "<title>", "</title>", "<link>", "<author>", "<name>", "<category>"),
    *(
        "<content type='x' mode='base64'>",
        "<description>",
        "<![CDATA[",
        "]]>",
        "<!--",
        "<a:b c:d='",
    ),
    *("&", "&#", ";", "<", ">", "\0", "é", "http://[", " xml:base='http://['", "<xmlns:x>", "text"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_a_damaged_item_never_costs_the_one_before(pieces):
    assert stories(rss(story(1), "".join(pieces)))[0] == TWO[0]
