"""Kinds of page and value, each learned from one or two examples."""

import pytest

from tests.support.shop import PRODUCTS, extracted, learned, page

NAMES, PRICES, MAKERS = (list(column) for column in zip(*PRODUCTS, strict=True))


def listing(row, before="", after="", between=""):
    rows = (
        row.format(n=n, name=name, price=price, maker=maker, stripe=("odd", "even")[n % 2])
        for n, (name, price, maker) in enumerate(PRODUCTS, 1)
    )
    return page(before + between.join(rows) + after)


LISTINGS = {
    "cards": listing(
        '<div class="card" id="item-{n}"><h3>{name}</h3><span class="p">{price}</span>'
        '<span class="m">{maker}</span></div>'
    ),
    "slugs as ids": listing('<div id="{name}"><h3>{name}</h3><b>{price}</b><p>{maker}</p></div>'),
    "no classes": listing(
        "<div><span>{name}</span> <span>{price}</span> <span>{maker}</span></div>"
    ),
    "striped rows": listing(
        '<tr class="{stripe}"><td>{name}</td><td>{price}</td><td>{maker}</td></tr>',
        "<table><tr><th>Item</th><th>Price</th><th>Maker</th></tr>",
        "</table>",
    ),
    "numbered classes": listing(
        '<li class="item item-{n} pos{n}"><b class="name{n}">{name}</b>'
        " <i>{price}</i> <u>{maker}</u></li>",
        "<ol>",
        "</ol>",
    ),
    "no headers": listing(
        "<tr><td>{name}</td><td>{price}</td><td>{maker}</td></tr>", "<table>", "</table>"
    ),
    "a table each": listing(
        "<table><tr><td>Item</td><td>{name}</td></tr><tr><td>Price</td><td>{price}</td></tr>"
        "<tr><td>Maker</td><td>{maker}</td></tr></table>"
    ),
    "definitions": listing("<dt>{name}</dt><dd>{price}</dd><dd>{maker}</dd>", "<dl>", "</dl>"),
    "flat": listing("<h3>{name}</h3><p>Price: {price}</p><p>Maker: {maker}</p>"),
    "flat, unlabelled": listing("<h3>{name}</h3><p>{price}</p><p>{maker}</p>"),
    "lines": listing("<p>{name}<br>{price}<br>{maker}</p>"),
    "one block of lines": listing("<b>{name}</b><br>Price: {price}<br>Maker: {maker}<br><hr>"),
    "running text": listing("<li>{name} - {price} (by {maker})</li>", "<ul>", "</ul>"),
    "bars": listing("<li>{name} | {price} | {maker}</li>", "<ul>", "</ul>"),
    "preformatted": listing("{name}; {price}; {maker}", "<pre>", "</pre>", between="\n"),
    "signs apart from their prices": listing(
        '<div class="row"><a href="/{n}">{name}</a><div class="cost">{price}</div>'
        "<em>{maker}</em></div>"
    ).replace('cost">$', 'cost"><sup>$</sup>'),
}


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("values", [NAMES, PRICES, MAKERS], ids=["names", "prices", "makers"])
@pytest.mark.parametrize("layout", LISTINGS)
def test_a_list_is_learned_from_its_first_values(layout, values, count):
    if layout == "definitions":  # one value under a term is that term's, as on a page of details
        count += 1
    assert extracted(LISTINGS[layout], values[:count]) == values


DETAILS = {
    "label in bold": "<p><b>{label}:</b> {value}</p>",
    "label in the text": "<li>{label}: {value}</li>",
    "lines": "{label}: {value}<br>",
    "lines with bold labels": "<strong>{label}</strong>: {value}<br>",
    "definitions": "<dl><dt>{label}</dt><dd>{value}</dd></dl>",
    "rows": "<tr><td>{label}</td><td>{value}</td></tr>",
    "header cells": "<tr><th>{label}</th><td>{value}</td></tr>",
    "rows with a spacer": "<tr><td>{label}</td><td>:</td><td>{value}</td></tr>",
    "unmarked label": '<div class="row"><p class="l">{label}</p><p class="r">{value}</p></div>',
    "bare label": "<div><span>{label}</span> <span>{value}</span></div>",
    "headings": "<h4>{label}</h4><p>{value}</p>",
    "one line": "{label}: {value} | ",
}
FACTS = [
    {"Colour": "Red", "Material": "Brass", "Origin": "Norway", "Finish": "Matt"},
    {"Material": "Oak and steel", "Origin": "New Zealand"},
    {"Size": "Large", "Colour": "Navy", "Material": "Cotton", "Origin": "Peru", "Care": "Wipe"},
    {"Origin": "Ghana", "Finish": "Gloss", "Care": "Rinse"},
]


@pytest.mark.parametrize("others_seen", [0, 3])
@pytest.mark.parametrize("layout", DETAILS)
def test_a_labelled_value_is_found_wherever_its_line_moves(layout, others_seen):
    def detail_page(name, facts):
        lines = "".join(DETAILS[layout].format(label=k, value=v) for k, v in facts.items())
        holder = "table" if lines.startswith("<tr") else "div"
        return page(f'<h1>{name}</h1><{holder} class="facts">{lines}</{holder}>')

    pages = [detail_page(name, facts) for name, facts in zip(NAMES, FACTS, strict=False)]
    wrapper = learned(pages[0], ["Norway"], unlabelled=pages[1:][:others_seen])
    assert [wrapper.apply(html).values("value") for html in pages] == [[f["Origin"]] for f in FACTS]


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("{} points by someone", ["869", "7", "1,024"]),
        ("Rated {} out of 5", ["4.5", "3", "2.25"]),
        ("A film ({})", ["1999", "2004", "1987"]),
        ("Posted on {} by the night desk", ["3 March 2025", "14 May 2024", "1 June 2023"]),
        ("Write to {} today", ["help@shop.example", "a.b@c.example", "post@harbour.example"]),
        ("Call {}.", ["(505) 555-0150", "(212) 555-0199", "555-0100"]),
        ("Weight {}kg", ["12", "0.5", "130"]),
        ("ISBN {}", ["978-0-00-000000-2", "0-00-000000-X", "9780000000002"]),
        ("价格：{}元", ["120", "8.5", "3000"]),
        ("作者：{}（编辑）", ["夜班", "海港编辑部", "周末组"]),
        ("By {}", ["the night desk", "Weekend", "two of our readers"]),
    ],
)
def test_part_of_a_text_is_learned_from_one_example(line, values):
    html = page("".join(f'<p class="note">{line.format(value)}</p>' for value in values))
    assert extracted(html, values[:1]) == values


def test_values_in_running_text_are_parted_at_their_separators():
    pages = [
        page(f"<p>Genres: {genres}</p>")
        for genres in ("Drama, Crime, War", "Comedy", "Epic, Sea story")
    ]
    wrapper = learned(pages[0], ["Drama", "Crime"], unlabelled=pages[1:])
    found = [wrapper.apply(html).values("value") for html in pages]
    assert found == [["Drama", "Crime", "War"], ["Comedy"], ["Epic", "Sea story"]]


def test_a_value_may_span_several_nodes():
    row = '<h3>{maker}</h3><p><span>{n} Quay St</span>, <b>Port {n}</b> <a href="/m">Map</a></p>'
    wanted = [f"{n} Quay St, Port {n}" for n in range(1, 7)]
    assert extracted(listing(row), wanted[:2]) == wanted


def test_a_value_may_span_several_paragraphs():
    pages = [
        page(f'<h1>{n}</h1><div class="about"><p>{n} is good.</p><p>Buy it.</p></div>')
        for n in NAMES
    ]
    wrapper = learned(pages[0], ["Brass lantern is good.\nBuy it."])
    assert wrapper.apply(pages[1]).values("value") == ["Tide clock is good. Buy it."]


@pytest.mark.parametrize(
    ("row", "attribute", "value"),
    [
        ('<p><a href="/p/{n}">{name}</a> <a href="/cart/{n}">Add</a></p>', "href", "/p/{n}"),
        ('<p><a href="/p/{n}">{name}</a> <a href="/cart/{n}">Add</a></p>', "href", "/cart/{n}"),
        ('<p><img src="/dot.gif"><img src="/i/{n}.jpg" alt="">{name}</p>', "src", "/i/{n}.jpg"),
        ('<p data-sku="A{n}">{name}</p><div data-sku="none">Soon</div>', "data-sku", "A{n}"),
        ('<p>{name} <time datetime="2025-03-0{n}">lately</time></p>', "datetime", "2025-03-0{n}"),
        ('<p><a href="/p?id={n}&amp;x=1">{name}</a></p>', "href", "/p?id={n}&x=1"),
    ],
)
def test_an_attribute_is_learned(row, attribute, value):
    wanted = [value.format(n=n) for n in range(1, 7)]
    assert extracted(listing(row), wanted[:2], attribute=attribute) == wanted


def test_an_attribute_in_the_head_is_learned():
    pages = [
        f'<meta property="og:type" content="product"><meta property="og:title" content="{name}">'
        f"<h1>{name}</h1>"
        for name in NAMES
    ]
    wrapper = learned(pages[0], NAMES[:1], attribute="content")
    assert wrapper.apply(pages[1]).values("value") == NAMES[1:2]


def test_of_several_places_the_one_that_the_examples_share_is_chosen():
    html = page(
        '<p class="teaser">New: <a href="/1">Brass lantern</a></p>'
        + "".join(f'<h3 class="name">{name}</h3><p>In stock</p>' for name in NAMES)
    )
    assert extracted(html, NAMES[:2]) == NAMES


def test_only_the_list_under_the_examples_heading_is_taken():
    def lists(**sections):
        return page(
            "".join(
                f"<h2>{heading}</h2><ul>{''.join(f'<li>{name}</li>' for name in names)}</ul>"
                for heading, names in sections.items()
            )
        )

    wrapper = learned(lists(Sold=NAMES[:2], Stocked=NAMES[2:5], Ordered=NAMES[5:]), NAMES[2:4])
    assert wrapper.apply(lists(Stocked=MAKERS[:2], Sold=NAMES)).values("value") == MAKERS[:2]


def test_a_column_is_followed_by_its_header_when_the_columns_move():
    def table(*order):
        rows = [("Item", "Price", "Maker"), *PRODUCTS]
        cells = ("".join(f"<td>{row[at]}</td>" for at in order) for row in rows)
        return page(f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>")

    wrapper = learned(table(0, 1, 2), MAKERS[:1])
    assert wrapper.apply(table(2, 0, 1)).values("value") == MAKERS


def test_a_column_is_followed_past_cells_that_span_rows():
    html = page(
        "<table><tr><td rowspan=2>2023</td><td>Spring fair</td><td>Bergen</td></tr>"
        "<tr><td>Autumn fair</td><td>Cork</td></tr>"
        "<tr><td>2024</td><td>Boat show</td><td>Kiel</td></tr></table>"
    )
    assert extracted(html, ["Bergen"]) == ["Bergen", "Cork", "Kiel"]


def test_a_column_of_links_is_read_where_a_cell_has_none():
    table = "<table><tr><th>No<th>Port<tr><td>1<td><a href=/a>Cork</a><tr><td>2<td>{}</table>"
    wrapper = learned(page(table.format("<a href=/b>Kiel</a>")), ["Cork"])
    assert wrapper.apply(page(table.format("Oslo"))).values("value") == ["Cork", "Oslo"]


def test_a_row_is_followed_by_its_header():
    def table(*labels):
        rows = (
            f"<tr><th>{it}</th><td>{it[0]}1</td><td>{it[0]}2</td><td>{it[0]}3</td></tr>"
            for it in labels
        )
        return page(
            f"<table><tr><th></th><th>Mon</th><th>Tue</th><th>Wed</th></tr>{''.join(rows)}</table>"
        )

    wrapper = learned(table("High", "Low", "Wind"), ["L1", "L2"])
    assert wrapper.apply(table("Low", "Rain", "High")).values("value") == ["L1", "L2", "L3"]


def test_one_cell_is_known_by_its_row_and_column():
    def table(*labels):
        rows = (f"<tr><th>{it}</th><td>{it[0]}1</td><td>{it[0]}2</td></tr>" for it in labels)
        return page(f"<table><tr><th></th><th>Mon</th><th>Tue</th></tr>{''.join(rows)}</table>")

    wrapper = learned(table("High", "Low", "Wind"), ["L2"], labelled="all")
    assert wrapper.apply(table("Low", "Rain", "High")).values("value") == ["L2"]


def test_replies_are_found_with_the_comments_that_they_answer():
    def comment(name, *replies):
        thread = f"<ol class=replies>{''.join(replies)}</ol>" if replies else ""
        return f"<li class=comment><div><b class=who>{name}</b> agrees</div>{thread}</li>"

    thread = comment("Ada", comment("Bea", comment("Cai"))) + comment("Dov")
    html = page(f"<ol class=comments>{thread}</ol>")
    assert extracted(html, ["Ada"]) == ["Ada", "Bea", "Cai", "Dov"]
    assert extracted(html, ["Ada", "Dov"], labelled="all") == ["Ada", "Dov"]


def test_a_title_is_not_taken_from_the_list_that_every_page_has():
    recent = "".join(f"<li><a href=/{at}>{name}</a>" for at, name in enumerate(NAMES[:4]))
    first, *others = (page(f"<h1>{name}</h1><ul class=latest>{recent}</ul>") for name in NAMES)
    assert learned(first, NAMES[:1], unlabelled=others).apply(others[-1]).values("value") == [
        NAMES[-1]
    ]


def test_a_list_of_links_is_learned_from_a_page_that_has_one():
    shelves = [
        ["Things that make a boat better"],
        ["oak", "tar", "Rope"],
        ["pine", "Hemp"],
        ["ash"],
    ]
    first, *others = (
        page(f"<p class=tags>{', '.join(f'<a href=/t>{tag}</a>' for tag in tags)}</p>")
        for tags in shelves
    )
    assert (
        learned(first, shelves[0], unlabelled=others).apply(others[0]).values("value") == shelves[1]
    )


def test_an_id_made_of_a_headings_words_does_not_single_it_out():
    sections = (f"<h2 id={name.lower().replace(' ', '-')}>{name}</h2><p>New" for name in NAMES)
    html = page("".join(sections) + "<h3>Notes</h3>")
    others = [html.replace("New", word) for word in ("Old", "Used")]
    assert extracted(html, NAMES[:1], unlabelled=others) == NAMES


@pytest.mark.parametrize(
    ("row", "box"),
    [
        ('<div><span class="label">Shelf {0}</span><h3 class="name">{1}</h3></div>', "div"),
        ('<p><a class="post" href="/200{0}/entry">{1}</a></p>', "div"),
        ("<tr><td>{0}.<td><a href=/>{1}</a>", "table"),
    ],
    ids=["a badge over a heading", "a year in a link", "a rank"],
)
def test_what_only_the_first_record_has_does_not_single_it_out(row, box):
    titles = ["Knots: 12 that hold well", "Tar and twine", "Why we sail at night", "On oars"]
    rows = "".join(row.format(*numbered) for numbered in enumerate(titles, 1))
    assert extracted(page(f"<{box}>{rows}</{box}>"), titles[:1]) == titles


@pytest.mark.parametrize("written", ["/item/caf%C3%A9", "../item/café", "//shop.example/item/café"])
def test_a_link_may_be_given_as_a_browser_copies_it(written):
    links = [written, written.replace("caf", "th")]
    html = page("".join(f'<p class=item><a href="{link}">Buy</a>' for link in links))
    copied = ["https://shop.example/item/caf%C3%A9"]
    assert extracted(html, copied, attribute="href") == links
