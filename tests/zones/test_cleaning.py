import re

import pytest
from hypothesis import given

from feedvault.markup.dom import body_of, parse
from feedvault.markup.text import element_text
from feedvault.zones import from_feed
from feedvault.zones.cleaning import KEPT_BLOCKS, KEPT_INLINE
from tests.support.soup import tag_soup
from tests.zones.posts import ESSAY, POSTS, THEMES, URL, Post

SITE = "https://harbour.example"


def cleaned(markup):
    """What becomes of some markup in the middle of an article."""
    body = ESSAY.body.replace("<p>It squeaked.</p>", markup)
    html = Post(ESSAY.title, body, ESSAY.text).extracted().html
    middle = html.partition("its neighbour.</p>")[2].partition("<p>The harbour board")[0]
    return re.sub(r"(?<=>)\n", "", middle).strip()


@pytest.mark.parametrize(
    "markup",
    [
        "<h2>The gear</h2><p>It has <em>ninety</em> teeth, or 9×10<sup>1</sup>.</p>",
        '<ol start="3"><li>Oil it<ul><li>Twice</li></ul></li><li>Wait</li></ol>',
        "<dl><dt>Jib</dt><dd>The arm</dd></dl>",
        "<pre><code>if a &lt; b:\n\n    turn()</code></pre>",
        "<blockquote><p>It will never turn.</p></blockquote>",
        '<table><thead><tr><th colspan="2">Lifts</th></tr></thead>'
        "<tbody><tr><td>Barrel</td><td></td></tr></tbody></table>",
        "<table><tr><td><p>Barrel</p></td><td></td><td><p>Heavy</p></td></tr></table>",
        f'<figure><img src="{SITE}/gear.jpg" alt="A &quot;gear&quot;">'
        "<figcaption>The gear before it was mended</figcaption></figure>",
        "<p>One line<br>and the next</p>",
        '<p>Write to <a href="https://board.example/?a=1&amp;b=2">the board</a>.</p>',
    ],
)
def test_structure_is_kept(markup):
    assert cleaned(markup) == markup


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            '<div class="x" style="color:red"><span onclick="go()">It squeaked.</span></div>',
            "<p>It squeaked.</p>",
        ),
        (
            '<p>It <a href="javascript:go()">squeaked</a>.<script>go()</script></p>',
            "<p>It squeaked.</p>",
        ),
        (
            '<p>It squeaked.<span class="sr-only"> (sound)</span><b hidden>No.</b></p>',
            "<p>It squeaked.</p>",
        ),
        ("It squeaked.<br><br>Loudly.", "<p>It squeaked.</p><p>Loudly.</p>"),
        (
            '<p><img src="data:image/gif;base64,R0" data-src="a.jpg"><img src="/t" width="1"></p>',
            f'<p><img src="{SITE}/notes/a.jpg" alt=""></p>',
        ),
        (
            '<a href="/big.jpg"><picture><img srcset="/s.jpg 1x, /l.jpg 2x"></picture></a>',
            f'<p><img src="{SITE}/s.jpg" alt=""></p>',
        ),
    ],
)
def test_presentation_and_scripts_are_dropped(markup, expected):
    assert cleaned(markup) == expected


def test_links_are_absolute_and_honour_the_base():
    body = '<p>See <a href="plans">the plans</a>, <a href="#n1">a note</a> and so on.</p>'
    post = Post(ESSAY.title, f'<base href="/2024/">{ESSAY.body}{body}', ESSAY.text)
    assert post.extracted().links == (f"{SITE}/2024/plans",)


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("shape", ["link", "poem", "code", "table", "line breaks"])
def test_the_html_has_the_words_of_the_text(shape, theme):
    page = POSTS[shape].extracted(theme)
    assert element_text(body_of(parse(page.html))).split() == page.text.split()


@given(tag_soup)
def test_any_markup_gives_only_allowed_tags_and_loses_no_letter(html):
    page = from_feed(html, URL)
    body = body_of(parse(f"<body>{page.html}"))
    for element in body.iterdescendants():
        assert element.tag in KEPT_BLOCKS | KEPT_INLINE | {"a", "img", "br"}
        assert set(element.attrib) <= {"href", "src", "alt", "colspan", "rowspan", "start"}
        assert element.get("href", SITE).startswith(SITE)
    assert re.findall(r"\w", element_text(body)) == re.findall(r"\w", page.text)
