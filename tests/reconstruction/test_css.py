import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedvault.reconstruction.css import Import, Link, parse_styles, references
from feedvault.reconstruction.inlining import Inliner
from feedvault.reconstruction.media import Asset, media_type_of

BASE = "https://tides.example/css/site.css"


def test_references_are_found_at_any_depth_and_in_any_spelling():
    css = """/* url(no.png) */ @import url("a.css") layer(old) supports(display: grid) print;
        @media screen { p { background: URL( ../b.png ), image-set("c.png" 1x, "d.png" 2x) } }
        q::before { content: "url(no.png)"; fill: url(#sea); cursor: url(data:image/png,x) }"""
    assert references(parse_styles(css, BASE)) == [
        Import(
            "https://tides.example/css/a.css",
            ("@layer old", "@supports (display: grid)", "@media print"),
        ),
        Link("https://tides.example/b.png"),
        Link("https://tides.example/css/c.png"),
    ]


def test_one_format_of_a_font_is_enough():
    css = """@font-face { font-family: Sea; src: url(s.eot);
        src: url(s.eot?#iefix) format("embedded-opentype"), local(S), url(s.woff2), url(s.ttf) }"""
    assert references(parse_styles(css, BASE)) == [Link("https://tides.example/css/s.woff2")]


def test_ordinary_rules_pass_unchanged():
    css = 'a[rel="x"] > b:not(.c\\:d)::after{margin:-1.5em calc(1px + 2%);color:#0af!important}'
    assert parse_styles(css, BASE) == (css,)


def test_deep_nesting_is_cut_short():
    assert references(parse_styles("a(" * 5000 + "url(x.png)", BASE)) == []


@given(st.lists(st.sampled_from([*"(){}[];'\"\\ \n", "url", "ur", "l", "@import", "/**/", "/a"])))
def test_written_styles_refer_to_nothing(pieces):
    written = Inliner(lambda urls: {}).css(parse_styles("".join(pieces), BASE))
    assert references(parse_styles(written, BASE)) == []


def test_a_page_cannot_grow_beyond_its_budget():
    url = "https://tides.example/css/a.png"
    inliner = Inliner(lambda urls: {url: Asset(url, "image/png", bytes(4000))}, budget=10_000)
    inliner.load([url])
    assert inliner.css(parse_styles("url(a.png)" * 50, BASE)).count("data:") == 2


@pytest.mark.parametrize(
    ("data", "label", "stylesheet", "expected"),
    [
        (b"\x89PNG\r\n\x1a\n", "text/plain", False, "image/png"),
        (b"wOF2....", "application/octet-stream", False, "font/woff2"),
        (b"<?xml version='1.0'?><svg>", "text/xml", False, "image/svg+xml"),
        (b"<!doctype html><html><svg>", "image/png", False, None),
        (b"", "image/png", False, None),
        (b"p { color: teal }", "text/plain", True, "text/css"),
        (b"\n<!doctype html>Not found", "text/css", True, None),
    ],
)
def test_an_asset_is_known_by_its_bytes(data, label, stylesheet, expected):
    assert media_type_of(data, label, stylesheet=stylesheet) == expected
