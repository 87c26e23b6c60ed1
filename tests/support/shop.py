"""Pages for wrappers to learn from."""

from feedvault import Example, learn_wrapper

PRODUCTS = [
    ("Brass lantern", "$24.50", "Lumen Works"),
    ("Tide clock", "$8.00", "Slack Water Co"),
    ("Oilskin coat", "$1,120.00", "Northerly"),
    ("Rope fender", "$15.25", "Lumen Works"),
    ("Deck brush with long handle", "$6.75", "Scrub & Sons"),
    ("Signal flags", "$42.00", "Northerly"),
]


def page(content):
    """Content in a template that has lists, links and figures of its own."""
    return (
        '<html><head><title>The Chandlery</title></head><body><div id="top" class="masthead">'
        '<ul class="menu"><li><a href="/">Home</a></li><li><a href="/sale">Sale</a></li>'
        '<li><a href="/help">Help</a></li></ul><p class="offer">Free post over <b>$50.00</b></p>'
        f'</div><div id="main" class="content">{content}</div>'
        '<div class="footer"><p>Open 9 to 5, since 1987</p><a href="/terms">Terms</a></div>'
    )


def product_page(name, price, maker):
    """A price of None leaves its line out."""
    priced = f'<li>Price: <span class="price">{price}</span></li>' if price else ""
    return page(
        f'<h1>{name}</h1><ul class="facts"><li>Maker: <a href="/by/{maker[:3]}">{maker}</a></li>'
        f"{priced}<li>Ships in <span>3 days</span></li></ul>"
    )


def learned(html, values, *, labelled="first", attribute=None, unlabelled=(), rejected=()):
    """A wrapper for one field, `value`."""
    example = Example(html, {"value": values}, labelled, {"value": list(rejected)})
    attributes = {"value": attribute} if attribute else None
    return learn_wrapper([example], attributes=attributes, unlabelled=unlabelled)


def extracted(html, values, **options):
    """What that wrapper finds on the page that taught it."""
    return learned(html, values, **options).apply(html).values("value")
