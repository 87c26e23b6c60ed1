"""Markup as careless as the web's, for property-based tests."""

from hypothesis import strategies as st

TAGS = (
    *("html", "head", "body", "div", "p", "span", "a", "b", "h1", "h2", "ul", "li", "dl", "dt"),
    *("dd", "table", "tr", "td", "pre", "br", "img", "figure", "blockquote", "article", "aside"),
    *("nav", "form", "time", "cite", "script", "noscript", "svg", "o:p", "x-card", "wbr"),
)
ATTRIBUTES = (
    *("", "", "", ' class="comment"', ' id="comment-1"', ' class="entry-content"', " hidden"),
    *(' class="sidebar related"', ' class="author"', ' href="/a"', ' href="javascript:go()"'),
    *(' src="/a.png" onerror="go()"', ' datetime="2024-13-45"', ' colspan="²"', ' srcset=" ,"'),
)
TEXTS = (
    *("The old crane turns again", " ", "\n", "&lt;script&gt;", "\0", "&#1;", "クレーン", "By"),
    *("5 March 2024", "Comments", "It turned on Saturday for the first time since the flood. " * 4),
)

_opening = st.builds("<{}{}>".format, st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES))
_closing = st.sampled_from(TAGS).map("</{}>".format)
_piece = _opening | _closing | st.sampled_from(TEXTS) | st.text(max_size=4)
tag_soup = st.lists(_piece, min_size=10, max_size=60).map("".join)
