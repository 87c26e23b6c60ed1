import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedvault.errors import FeedError
from feedvault.feeds.sources import Source, read_sources, write_opml

FEED = "https://example.org/feed?a=1&b=2"


def addresses(text, encoding="utf-8"):
    listed = read_sources(text.encode(encoding))
    assert listed.problems == ()
    return [source.url for source in listed.sources]


@pytest.mark.parametrize(
    "line",
    [
        f"  {FEED}\t# slow on Mondays, unlike http://example.net/",
        f'{FEED} "Harbour notes" boats',
        f"Harbour notes: {FEED}.",
        f"Blog #2: {FEED}",
        f"- [Harbour notes]({FEED})",
        f'"Notes, harbour","{FEED}",boats',
        f"Notes;{FEED};boats",
        f"{FEED},Harbour notes",
        f"1. <{FEED}>",
        f"'{FEED}',",
        f"feed:{FEED}",
        f"\u200b{FEED}\xa0",
        FEED.removeprefix("https://"),
        f"Harbour notes: {FEED.removeprefix('https://')}",
        f"**{FEED.replace('&', '&amp;')}**",
        f"{FEED}: slow",
        f"{FEED}\\",
        f"Title,Feed URL\nNotes,{FEED}",
        f"港：{FEED}，新闻",
        FEED.replace("https", "HTTPS"),
        f"{FEED}\r{FEED}#again",
        f"# http://example.net/\n\n----\n// http://example.net/\n{FEED}",
    ],
)
def test_an_address_is_found_however_its_line_is_typed(line):
    assert addresses(line) == [FEED]


@pytest.mark.parametrize("url", ["http://example.org/a,1,2.xml", "http://example.org/?cat=a,b"])
def test_commas_within_an_address_stay(url):
    assert addresses(url) == [url]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_lists_in_windows_encodings(encoding):
    assert addresses(f"# café\r\n{FEED}\r\n", encoding) == [FEED]


def test_a_line_without_an_address_is_named_and_shows_no_password():
    listed = read_sources(f"{FEED}\nhtp://ann:secret@example.org/feed\n".encode())
    assert len(listed.sources) == 1
    assert listed.problems == (
        "line 2 has no http or https address: htp://ann:***@example.org/feed",
    )


@pytest.mark.parametrize(
    ("outline", "title"),
    [
        (f'<outline text="Salt & pepper" xmlUrl="{FEED}"/>', "Salt & pepper"),
        (f'<outline text="The "real" one" xmlUrl="{FEED}"/>', 'The "real" one'),
        (f'<outline text="a > b <i>c</i>" xmlUrl="{FEED}"/>', "a > b <i>c</i>"),
        (f"<OUTLINE TEXT='Caf&eacute; d'été' XMLURL=' {FEED} '>", "Café d'été"),
        (f'<outline\n text = "A"\n type="rss" url="{FEED}"\n/> stray', "A"),
        (f"<outline text=A xmlUrl={FEED}></outline>", "A"),
        (f'<outline text="A" xmlUrl="{FEED.replace("&", "&amp;amp;")}"/>', "A"),
    ],
)
def test_sloppy_outlines(outline, title):
    bookmark = '<outline type="link" url="http://example.net/"/>'
    dropped = '<!-- <outline xmlUrl="http://example.net/rss"/> -->'
    listed = read_sources(f"<opml><body>{bookmark}{dropped}{outline}</body></opml>".encode())
    assert listed.sources == (Source(FEED, title),)


def test_a_cut_off_export_gives_its_whole_outlines_and_says_so():
    listed = read_sources(f'<opml><body><outline xmlUrl="{FEED}"/><outline xmlUrl="htt'.encode())
    assert len(listed.sources) == 1
    assert "cut off" in listed.problems[0]


def test_a_feed_is_not_mistaken_for_a_list_of_its_links():
    with pytest.raises(FeedError, match="feedvault import"):
        read_sources(f"<rss><channel><link>{FEED}</link></channel></rss>".encode())


names = st.text("aé<>&\"'= ", min_size=1).map(lambda name: " ".join(name.split())).filter(bool)


@given(st.lists(st.tuples(names, st.sampled_from([None, "News", "News/Q&A"])), max_size=4))
def test_opml_round_trips(rows):
    sources = {Source(f"{FEED}&n={n}", *row) for n, row in enumerate(rows)}
    assert set(read_sources(write_opml(sources)).sources) == sources


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("row", ["{url}|news|3", "notes|{url}", '"a, b; c"|"{url}"|'])
@pytest.mark.parametrize("scheme", ["https://", ""])
def test_a_spreadsheets_columns_stay_out_of_its_addresses(separator, row, scheme):
    places = ["example.org/?feed=rss2", "example.net/news"]
    rows = (row.format(url=scheme + place).replace("|", separator) for place in places)
    assert addresses("\n".join(rows)) == [f"https://{place}" for place in places]


def test_a_heading_is_no_host_but_a_host_may_have_a_password():
    listed = read_sources(b"Node.js blogs\nann:secret@example.org/feed")
    assert [source.url for source in listed.sources] == ["https://ann:secret@example.org/feed"]
    assert len(listed.problems) == 1


@pytest.mark.parametrize(
    "outline",
    [
        f'<outline text="5" disks xmlUrl="{FEED}"/>',
        f'<outline text="never closed xmlUrl="{FEED}"/>',
        f'<outline description="<a href="http://example.net/">a</a>" xmlUrl="{FEED}"/>',
        f"<outline xmlUrl=“{FEED}”/>",
        f'<outline xmlUrl="{FEED}/>',
        f'<outline xmlUrl="{FEED}"',
    ],
)
def test_a_broken_tag_loses_neither_its_own_feed_nor_the_next(outline):
    text = f'<opml><body>{outline}\n<outline xmlUrl="http://example.net/"/></body></opml>'
    assert addresses(text) == [FEED, "http://example.net/"]


@pytest.mark.parametrize(
    "text",
    [
        "https://ann:my secret@",
        "ann:secret@example",
        "https://ann:12/secret@example.org/feed",
        f"htp://ann:{'secret' * 20}@example.org/",
        f'<opml><body><outline xmlUrl="htp://ann:{"secret" * 20}@example.org/"/></body></opml>',
    ],
)
def test_no_complaint_shows_a_password(text):
    (problem,) = read_sources(text.encode()).problems
    assert "ann:***@" in problem
    assert "secret" not in problem


@pytest.mark.parametrize("attributes", ['htmlUrl="http://a.example/"', 'type="include" url="b"'])
def test_an_outline_that_may_stand_for_feeds_is_not_dropped_in_silence(attributes):
    listed = read_sources(f'<opml><body><outline text="A" {attributes}/></body></opml>'.encode())
    assert "'A' has no http or https xmlUrl" in listed.problems[0]
